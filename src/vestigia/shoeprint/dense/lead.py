"""How far a search can be trusted. The levels were set on half of FID-300's marks.

A first candidate is trusted by how far it leads the second. Among wrong soles that margin hardly
depends on their number, so one level serves a small collection and a large one.
"""

import math
from collections.abc import Sequence

import numpy as np

from vestigia.method import Lead
from vestigia.shoeprint.dense.hypotheses import Hypothesis

# Less tread than this, as `tread_detail` counts it, seldom finds its sole.
LEAST_DETAIL = 1.8
# A clear mark sets even a look-alike well ahead of the rest, so it must give a wider margin.
LEAST_MARGIN, MARGIN_PER_DETAIL = 0.4, 0.11
# The best wrong sole of a large collection mostly scores more. A small one may have no such rival.
LEAST_RIVAL = 1.5


def tread_detail(hypotheses: Sequence[Hypothesis]) -> float:
    """About the root of the number of vectors that show clear tread, in the likeliest place."""
    return float(np.linalg.norm(hypotheses[0].vectors))


def lead_of(detail: float, best: Sequence[float], marks: int) -> Lead:
    """`detail` is that of all the marks, whose scores are averaged."""
    if detail < LEAST_DETAIL:
        return "none"
    margin = max(LEAST_MARGIN, MARGIN_PER_DETAIL * detail / math.sqrt(marks))
    is_ahead = len(best) > 1 and best[0] - max(best[1], LEAST_RIVAL) >= margin
    return "strong" if is_ahead else "weak"
