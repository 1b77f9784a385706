"""Runs made from other runs' scores: those of a file, and of several systems together."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from vestigia.errors import VestigiaError
from vestigia.evaluation.metrics import eer_threshold, threshold_at_fmr
from vestigia.evaluation.score_file import read_scores
from vestigia.evaluation.score_fusion import fuse_scores
from vestigia.evaluation.summary import Evaluation, evaluate_scores
from vestigia.evaluation.table import ScoreTable

NEGATED = "the distances are negated, so that higher is closer, and so are the thresholds"


def run_of_file(table: ScoreTable, name: str, distances: bool) -> Evaluation:
    """Scores that plainly run the other way are refused."""
    run = evaluate_scores(replace(table, scores=-table.scores) if distances else table, name)
    if run.looks_reversed:
        advice = "leave out --distances" if distances else "if they are distances, add --distances"
        raise VestigiaError(
            f"{name}: impostors come out closer than genuine pairs (EER {run.eer:.0%}); {advice}"
        )
    return replace(run, notices=[*run.notices, NEGATED]) if distances else run


def threshold_of_file(file: Path, fmr: float | None, distances: bool) -> float:
    """At that FMR, or else at the EER."""
    table = run_of_file(read_scores(file), str(file), distances).table
    if fmr is None:
        return eer_threshold(table.genuine, table.impostor)
    return threshold_at_fmr(table.impostor, fmr)


def fused_run(runs: Mapping[str, Evaluation], name: str) -> Evaluation:
    """Its last notice gives the rule."""
    fused = fuse_scores([run.table for run in runs.values()])
    run, rule = evaluate_scores(fused.table, name), fused.rule
    terms = zip(rule.weights, runs, rule.neutral, strict=True)
    text = " ".join(f"{weight:+.4g} × ({system} {-zero:+.4g})" for weight, system, zero in terms)
    formula = f"for new probes, log10 LR = {rule.intercept:.4g} {text}"
    return replace(run, notices=[*fused.notices, *run.notices, formula])
