"""Ranks of FID-300's marks among 40,000 references, most of them simulated.

`--quick` ranks a tenth of the marks, and makes no exhaustive search.
"""

import sys

import numpy as np

from benchmarks.common import print_table
from benchmarks.shoeprint import fid300
from benchmarks.shoeprint.scale import dense_splicer, grown


def best_exhaustive_ranks(large, marks, ranks):
    """An exhaustive search is slow, so the marks in the top 12 are taken to stay there."""
    doubtful, best = np.flatnonzero(ranks > 12), ranks.copy()
    best[doubtful] = fid300.ranks(large, [marks[n] for n in doubtful], exhaustive=True)
    return best


if __name__ == "__main__":
    small, marks, quick = fid300.gallery(), fid300.samples("marks.csv"), "--quick" in sys.argv
    large = grown(small, dense_splicer(small, marks), 40_000)
    marks = marks[:: 10 if quick else 1]
    ranks, held_out = fid300.ranks(large, marks), fid300.is_held_out(marks)
    found = {"tuning": ranks[~held_out], "held-out": ranks[held_out], "all": ranks}
    rows = [
        [f"{len(own)} {title}", f"{np.mean(own == 1):.1%}", f"{np.mean(own <= 12):.1%}"]
        for title, own in found.items()
    ]
    if not quick:
        most = np.mean(best_exhaustive_ranks(large, marks, ranks) <= 12)
        rows.append(
            [f"{len(marks)} all, the most that `--exhaustive` could reach", "", f"{most:.1%}"]
        )
    print_table(["Marks, among 40,000", "Rank-1", "Top 12"], rows)
