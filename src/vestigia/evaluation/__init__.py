"""Scores as error rates and decisions."""

from vestigia.evaluation.folds import CrossValidation, cross_validate
from vestigia.evaluation.likelihood import LikelihoodMap, cross_validated_cllr, fit_likelihood_map
from vestigia.evaluation.metrics import (
    cllr,
    cmc,
    det_curve,
    eer,
    eer_threshold,
    error_rates,
    fnmr_at_fmr,
    identification_rates,
    threshold_at_fmr,
)
from vestigia.evaluation.score_file import read_score_lists, read_scores, write_scores
from vestigia.evaluation.score_fusion import FusionRule, fit_fusion_rule, fuse_scores
from vestigia.evaluation.summary import Evaluation, evaluate_scores
from vestigia.evaluation.table import ScoreTable

__all__ = [
    "CrossValidation",
    "Evaluation",
    "FusionRule",
    "LikelihoodMap",
    "ScoreTable",
    "cllr",
    "cmc",
    "cross_validate",
    "cross_validated_cllr",
    "det_curve",
    "eer",
    "eer_threshold",
    "error_rates",
    "evaluate_scores",
    "fit_fusion_rule",
    "fit_likelihood_map",
    "fnmr_at_fmr",
    "fuse_scores",
    "identification_rates",
    "read_score_lists",
    "read_scores",
    "threshold_at_fmr",
    "write_scores",
]
