"""How far a search can be trusted. The levels were set on half of FID-300's marks.

A first candidate is trusted by how far it leads the second. Among wrong soles that margin hardly
depends on their number, so one level serves a small collection and a large one.
"""

from collections.abc import Sequence

import numpy as np

from vestigia.method import Lead
from vestigia.shoeprint.dense.hypotheses import Hypothesis

# Less tread than this, as `tread_detail` counts it, seldom finds its sole.
LEAST_DETAIL = 1.8
STRONG_MARGIN = 0.55
# The best wrong sole of a large collection seldom scores less. A small one may have no such rival.
LEAST_RIVAL = 1.0


def tread_detail(hypotheses: Sequence[Hypothesis]) -> float:
    """About the root of the number of vectors that show clear tread, in the likeliest place."""
    return float(np.linalg.norm(hypotheses[0].vectors))


def lead_of(detail: float, best: Sequence[float]) -> Lead:
    if detail < LEAST_DETAIL:
        return "none"
    is_ahead = len(best) > 1 and best[0] - max(best[1], LEAST_RIVAL) >= STRONG_MARGIN
    return "strong" if is_ahead else "weak"
