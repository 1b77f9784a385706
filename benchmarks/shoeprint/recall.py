"""Ranks of FID-300's marks among 40,000 references, most of them simulated.

`--quick` ranks a tenth of the marks.
"""

import sys

import numpy as np

from benchmarks.common import print_table
from benchmarks.shoeprint import fid300
from benchmarks.shoeprint.scale import dense_splicer, grown
from vestigia.method import SearchOptions

ROUNDING = 1e-4


def could_reach_the_top(searcher, mark):
    """Whether the true sole's own score would be in a search's top 12.

    An exhaustive search gives it that score, and can only add rivals.
    """
    true = searcher.only(np.array(searcher.entries.rows_of(mark.subject)))
    (own,) = true.score_sample(mark, SearchOptions(exhaustive=True)).values
    return np.sum(searcher.score_sample(mark, SearchOptions()).values > own + ROUNDING) < 12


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
    searcher, pairs = large.searcher(), zip(marks, ranks, strict=True)
    most = np.mean([rank <= 12 or could_reach_the_top(searcher, mark) for mark, rank in pairs])
    rows.append([f"{len(marks)} all, the most that `--exhaustive` could reach", "", f"{most:.1%}"])
    print_table(["Marks, among 40,000", "Rank-1", "Top 12"], rows)
