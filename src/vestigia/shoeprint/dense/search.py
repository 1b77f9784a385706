"""A dense search, from the mark to a score for every reference."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from vestigia.method import Scores
from vestigia.shoeprint.dense.config import Config, Depth
from vestigia.shoeprint.dense.findings import findings, fitted_ppi
from vestigia.shoeprint.dense.lead import tread_detail
from vestigia.shoeprint.dense.request import Request
from vestigia.shoeprint.dense.rerank import reranked
from vestigia.shoeprint.dense.trials import Setting, Trial, best_trial
from vestigia.shoeprint.preprocess.mark import Mark
from vestigia.shoeprint.preprocess.outline import TYPICAL_LENGTH_MM
from vestigia.templates import Arrays, References

SIZED_BY_OUTLINE = (
    f"The best reference has no known scale: its outline was taken as {TYPICAL_LENGTH_MM} mm long."
)
# Between the last reference that a pass kept and the first that it left out.
STEP_DOWN = 0.01


def search(
    marks: Sequence[Mark], references: References, model: Arrays, options: Request, config: Config
) -> Scores:
    """Several marks are of one shoe: each finds its own pose, and their scores are averaged."""
    count = len(references)
    wanted = count if options.exhaustive else options.wanted

    # Hypotheses: each mark's feature map at every likely pose, in the scale and colours that fit.
    setting = Setting(references, model, options, config)
    trials = [best_trial(mark, setting) for mark in marks]
    poses = [trial.poses for trial in trials]

    # Shortlist: in a large gallery, the references that share the marks' rarer kinds of tread.
    listed = trials[0].listed if len(trials) == 1 else setting.listed(list(chain(*poses)))

    # Coarse pass: every hypothesis on each of those.
    cascades = [trial.cascade(listed) for trial in trials]
    peaks = np.mean([each.peaks for each in cascades], axis=0)
    depth = _depth(trials, count, config)
    leading = _best(peaks, max(depth.compared, wanted))

    # Fine pass: the leading references, each at its own best hypotheses.
    fine = [each.closely(leading) for each in cascades]
    scores = np.mean([each.scores for each in fine], axis=0)
    best = _best(scores, max(depth.reranked, wanted))
    rows = listed[leading[best]]

    # Re-rank: the best of those, by their pixels and their wear.
    each = tuple(
        reranked(trial, matches.of(best), rows) for trial, matches in zip(trials, fine, strict=True)
    )

    # Whoever left the cascade keeps their order, below all who went further.
    values = np.full(count, -1.0)
    values = _raised(values, listed, peaks)
    values = _raised(values, listed[leading], scores)
    values = _raised(values, rows, np.mean([own.values[rows] for own in each], axis=0))

    row = int(values.argmax())
    notes = (SIZED_BY_OUTLINE,) if references.array("sized_by_outline", row) else ()
    from_vectors = references.array("to_picture", row)
    ppis = [fitted_ppi(own.matrices[best[rows == row][0]], from_vectors) for own in fine]
    found = tuple(map(findings, marks, trials, ppis))
    detail = math.hypot(*(tread_detail(own) for own in poses))
    whole = replace(each[0], values=values, notes=notes, detail=detail, findings=found)
    return whole if len(marks) == 1 else replace(whole, parts={}, each=each)


def _depth(trials: Sequence[Trial], count: int, config: Config) -> Depth:
    if count > config.shortlisted:
        in_doubt = any(trial.leaves_doubt(config.sure_of_shortlist) for trial in trials)
        return config.depth_in_doubt if in_doubt else config.depth_shortlisted
    is_scaled = all(trial.is_at_stated_scale for trial in trials)
    return config.depth if is_scaled else config.depth_unscaled


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """The rising places of the highest scores."""
    return np.sort(np.argsort(-scores, kind="stable")[:count])


def _raised(values: np.ndarray, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """`scores` for `rows`, with the other values moved to lie just below them."""
    moved = values + (scores.min() - values[rows].min() - STEP_DOWN)
    moved[rows] = scores
    return moved
