"""A dense search, from the mark to a score for every reference."""

import numpy as np

from vestigia.method import Scores
from vestigia.shoeprint.dense.coarse import CoarsePass
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.fine import fine_pass
from vestigia.shoeprint.dense.hypotheses import hypotheses
from vestigia.shoeprint.dense.locating import locate
from vestigia.shoeprint.dense.request import Request
from vestigia.shoeprint.dense.shortlist import shortlist
from vestigia.shoeprint.preprocess.mark import Mark
from vestigia.shoeprint.preprocess.outline import TYPICAL_LENGTH_MM
from vestigia.shoeprint.wear_ranking import wear_scores
from vestigia.templates import Arrays, References

SIZED_BY_OUTLINE = (
    f"The best reference has no known scale: its outline was taken as {TYPICAL_LENGTH_MM} mm long."
)


def search(
    mark: Mark, references: References, model: Arrays, options: Request, config: Config
) -> Scores:
    count = len(references)
    wanted = count if options.exhaustive else options.wanted

    # Prepare: where the tread is, and how large it may be.
    tread = locate(mark, options.upright, config)

    # Hypotheses: the mark's feature map at every likely pose.
    poses = hypotheses(mark, tread, model, options, config)

    # Shortlist: in a large gallery, the references that share the mark's rarer kinds of tread.
    listed = shortlist(references, poses, model, max(config.shortlisted, wanted))

    # Coarse pass: every hypothesis on each of those.
    coarse, is_small = CoarsePass(poses, references), count <= config.shortlisted
    coarse_scores = coarse.scores(listed, keep_spectra=is_small)
    peaks = coarse_scores.max(axis=1)
    compared = config.compared if is_small and mark.picture.ppi else config.compared_in_doubt
    leading = np.sort(np.argsort(-peaks, kind="stable")[: max(compared, wanted)])
    rows = listed[leading]

    # Fine pass: the leading references, each at its own best hypotheses.
    maps = [references.array("vectors", row) for row in rows.tolist()]
    fine = fine_pass(poses, maps, coarse_scores[leading], coarse.shifts(rows), config)
    matrices = np.full((count, 2, 3), np.nan)
    matrices[rows] = (references.take("to_picture", rows) @ fine.matrices)[:, :2]

    # The rest keep their order, below every reference that was compared closely.
    values = np.full(count, peaks.min() - 1.0)
    values[listed] = peaks
    values += fine.scores.min() - peaks[leading].min() - 1
    values[rows] = fine.scores

    # Re-rank: wear tells two shoes of one pattern apart, where the print is clear enough.
    best = rows[np.argsort(-fine.scores, kind="stable")]
    clear = best[values[best] > config.clear_score][: None if options.exhaustive else config.worn]
    wear = np.full(count, np.nan)
    wear[clear] = wear_scores(mark.picture, [references[row] for row in clear], matrices[clear])
    values += config.wear_weight * np.fmax(wear, 0)

    notes = tread.scale.notes
    if references.array("sized_by_outline", int(values.argmax())):
        notes += (SIZED_BY_OUTLINE,)
    return Scores(values, matrices, {"wear": wear}, notes, close=np.isfinite(matrices[:, 0, 0]))
