"""A dense search, from the mark to a score for every reference."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from vestigia.method import Scores
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.findings import findings, fitted_ppi
from vestigia.shoeprint.dense.fine import Matches
from vestigia.shoeprint.dense.lead import tread_detail
from vestigia.shoeprint.dense.request import Request
from vestigia.shoeprint.dense.trials import Setting, best_trial
from vestigia.shoeprint.preprocess.mark import Mark
from vestigia.shoeprint.preprocess.outline import TYPICAL_LENGTH_MM
from vestigia.shoeprint.wear_ranking import wear_scores
from vestigia.templates import Arrays, References

SIZED_BY_OUTLINE = (
    f"The best reference has no known scale: its outline was taken as {TYPICAL_LENGTH_MM} mm long."
)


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
    is_sure = count <= config.shortlisted and all(trial.is_at_stated_scale for trial in trials)
    compared = config.compared if is_sure else config.compared_in_doubt
    leading = np.sort(np.argsort(-peaks, kind="stable")[: max(compared, wanted)])
    rows = listed[leading]

    # Fine pass: the leading references, each at its own best hypotheses.
    fine = [each.closely(leading) for each in cascades]
    scores = np.mean([each.scores for each in fine], axis=0)

    # The rest keep their order, below every reference that was compared closely.
    values = np.full(count, peaks.min() - 1.0)
    values[listed] = peaks
    values += scores.min() - peaks[leading].min() - 1

    # Re-rank: wear tells two shoes of one pattern apart, where the print is clear enough.
    worn = None if options.exhaustive else config.worn
    each = tuple(
        _with_wear(trial.mark, matches, rows, values, references, worn, config)
        for trial, matches in zip(trials, fine, strict=True)
    )
    values[rows] = np.mean([own.values[rows] for own in each], axis=0)

    row = int(values.argmax())
    notes = (SIZED_BY_OUTLINE,) if references.array("sized_by_outline", row) else ()
    from_vectors = references.array("to_picture", row)
    ppis = [fitted_ppi(own.matrices[rows.searchsorted(row)], from_vectors) for own in fine]
    found = tuple(map(findings, marks, trials, ppis))
    detail = math.hypot(*(tread_detail(own) for own in poses))
    whole = replace(each[0], values=values, notes=notes, detail=detail, findings=found)
    return whole if len(marks) == 1 else replace(whole, parts={}, each=each)


def _with_wear(
    mark: Mark,
    fine: Matches,
    rows: np.ndarray,
    others: np.ndarray,
    references: References,
    most: int | None,
    config: Config,
) -> Scores:
    """One mark's scores: its own for `rows`, and `others` for the rest."""
    values, matrices = others.copy(), np.full((len(others), 2, 3), np.nan)
    values[rows], matrices[rows] = fine.scores, fine.matrices[:, :2]
    best = rows[np.argsort(-fine.scores, kind="stable")]
    clear = best[values[best] > config.clear_score][:most]
    wear = np.full(len(values), np.nan)
    wear[clear] = wear_scores(mark.picture, [references[row] for row in clear], matrices[clear])
    values += config.wear_weight * np.fmax(wear, 0)
    return Scores(values, matrices, {"wear": wear}, close=np.isfinite(matrices[:, 0, 0]))
