"""The coarse pass's correlation against OpenCV's `matchTemplate`, at the same whole shifts."""

from functools import partial

import cv2
import numpy as np

from benchmarks.common import print_table, seconds
from benchmarks.shoeprint import fid300
from vestigia.numerics import correlation
from vestigia.numerics.threads import parallel_list
from vestigia.shoeprint.dense.coarse import COLUMN_SHIFTS, GRID, REFERENCES_AT_ONCE
from vestigia.shoeprint.dense.config import CONFIG
from vestigia.shoeprint.dense.hypotheses import hypotheses
from vestigia.shoeprint.dense.locating import locate
from vestigia.shoeprint.dense.request import Request
from vestigia.shoeprint.preprocess.mark import read_mark

# The time of `matchTemplate` is proportional to the references, so this many are timed.
SAMPLED = 16
ROUNDS = 7
ROW_SHIFTS = range(-5, 6)


def match_template(references, poses):
    """A call that finds the references' peaks. Each pose is cut down to its own vectors."""
    templates = []
    for pose in poses:
        left, top, width, height = cv2.boundingRect(pose.any(axis=2).astype(np.uint8))
        planes = pose[top : top + height, left : left + width].transpose(2, 0, 1).copy()
        rows = np.arange(top + ROW_SHIFTS.start, top + ROW_SHIFTS.stop + height - 1)
        columns = np.arange(left + COLUMN_SHIFTS.start, left + COLUMN_SHIFTS.stop + width - 1)
        templates.append((planes, np.ix_(rows % GRID[0], columns % GRID[1])))

    def laid_out(vectors):
        on_grid = np.zeros((vectors.shape[2], *GRID), np.float32)
        on_grid[:, : vectors.shape[0], : vectors.shape[1]] = vectors.transpose(2, 0, 1)
        return [(np.ascontiguousarray(on_grid[:, *part]), planes) for planes, part in templates]

    def peaks(pairs):
        method = [cv2.TM_CCORR] * poses.shape[3]
        return [sum(map(cv2.matchTemplate, image, planes, method)).max() for image, planes in pairs]

    return partial(parallel_list, peaks, [*map(laid_out, references)])


def row(references, poses):
    runs = np.split(references, range(REFERENCES_AT_ONCE, len(references), REFERENCES_AT_ONCE))
    transform = partial(correlation.reference_spectra, grid=GRID)
    spectra, probes = parallel_list(transform, runs), correlation.probe_spectra(poses, GRID)

    def ours(run):
        return correlation.peak_values(run, probes, GRID, ROW_SHIFTS, COLUMN_SHIFTS)

    theirs = match_template(references[:SAMPLED], poses)
    np.testing.assert_allclose(theirs(), ours(spectra[0])[:SAMPLED], rtol=1e-3)
    jobs = (
        theirs,
        partial(parallel_list, ours, spectra),
        partial(parallel_list, lambda run: ours(transform(run)), runs),
    )
    theirs_s, at_hand_s, whole_s = np.median(
        [[seconds(j, 3) for j in jobs] for _ in range(ROUNDS)], 0
    )
    theirs_s *= len(references) / SAMPLED
    ratios = (f"{theirs_s / ours_s:,.0f}×" for ours_s in (at_hand_s, whole_s))
    return [len(poses), f"{1000 * at_hand_s:.1f}", *ratios]


def rows(searcher, mark):
    for options in Request(upright=True, mirror=False), Request():
        tread = locate(mark, options.upright, CONFIG)
        poses = hypotheses(mark, tread, searcher.method.model, options, CONFIG)
        yield row(searcher.references.stack("coarse"), np.stack([each.coarse for each in poses]))


if __name__ == "__main__":
    mark = read_mark(fid300.samples("marks.csv")[0].picture)
    header = "Hypotheses", "ms", "Against `matchTemplate`", "Transforms included"
    print_table(header, rows(fid300.gallery().searcher(), mark))
