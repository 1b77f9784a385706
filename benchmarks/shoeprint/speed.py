"""Whole searches of FID-300 with `dense`, beside exhaustive SIFT on the same threads."""

import sys
from functools import partial

import numpy as np

from benchmarks.common import data_folder, print_table
from benchmarks.shoeprint import fid300, sift_baseline
from vestigia.samples.inputs import collect

# The machine's speed drifts, so the baseline and the searches take turns, on other marks each time.
ROUNDS = 7


def one_round(gallery, references, marks, uncropped):
    loaded = [mark.load() for mark in marks]
    sift_s = sift_baseline.seconds_a_pair(loaded, references) * len(references)
    search_s = partial(fid300.seconds_a_search, gallery)
    return sift_s, {
        "`--upright --no-mirror`": search_s(marks, upright=True, mirror=False),
        "`--upright`": search_s(marks, upright=True),
        "Any pose (the default), marks turned at random": search_s(fid300.at_random_poses(loaded)),
        "Any pose, scale withheld": search_s(fid300.without_scale(loaded[::6])),
        "Any pose, uncropped photographs": search_s(uncropped[::6]),
    }


def search_rows(rounds):
    gallery, references = fid300.gallery(), fid300.samples("references.csv")
    sets = [collect(data_folder("fid300") / name) for name in ("marks.csv", "uncropped.csv")]
    fid300.seconds_a_search(gallery, sets[0][-3:])  # Opens the network for one thread too
    timed = (one_round(gallery, references, *(s[n::ROUNDS] for s in sets)) for n in range(rounds))
    sift_s, searches = zip(*timed, strict=True)
    yield ["Exhaustive SIFT, matching only", f"{1000 * np.median(sift_s):,.0f}", "1"]
    for title in searches[0]:
        taken = [each[title] for each in searches]
        least, median, most = np.percentile(np.divide(sift_s, taken), [0, 50, 100])
        digits = int(median < 10)
        ratios = f"{median:.{digits}f} ({least:.{digits}f}–{most:.{digits}f})"
        yield [title, f"{1000 * np.median(taken):,.0f}", ratios]


if __name__ == "__main__":
    rows = search_rows(1 if "--quick" in sys.argv else ROUNDS)
    print_table(["One warm search", "ms", "Times faster (range)"], rows)
