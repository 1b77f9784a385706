"""The scale of a picture, read from a ruler in it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.samples.ruler.chequers import by_chequers
from vestigia.samples.ruler.corner import Corner, find_corner
from vestigia.samples.ruler.halves import by_half_centimetres
from vestigia.samples.ruler.straight_edges import SHORTEST_PX, SURVEY_PX, straight_edges
from vestigia.samples.ruler.stretch import Stretch
from vestigia.samples.ruler.ticks import by_counting
from vestigia.samples.sample import MM_PER_INCH

__all__ = ["Corner", "RulerReading", "read_ruler"]

NARROWEST_PX = 11
MOST_EDGES = 20
# Ticks are counted in a copy of at most this length.
COUNTING_PX = 3600
# Two stretches of one ruler, seen at a slant, may differ by this much. Two rulers that differ by
# more cannot both give the picture's scale.
SLANT = 0.13
# The reading is the longest of the stretches that are this near to the typical one.
ALIKE = 0.02


@dataclass(frozen=True)
class RulerReading:
    """Two ticks, as (x, y) with pixel centres at whole numbers, and the distance between them."""

    start: tuple[float, float]
    end: tuple[float, float]
    length_mm: float
    is_chequered: bool = False  # Then the blocks were taken to be centimetres
    corner: Corner | None = None  # If the scale is L-shaped

    @property
    def ppi(self) -> float:
        return math.dist(self.start, self.end) / self.length_mm * MM_PER_INCH


def read_ruler(pixels: np.ndarray) -> RulerReading | None:
    """A long stretch of ruler in an 8-bit grey picture; None if there is any doubt."""
    if min(pixels.shape) < NARROWEST_PX or max(pixels.shape) < SHORTEST_PX:
        return None
    pyramid = _pyramid(pixels)
    edges = straight_edges(pyramid[-1], MOST_EDGES)
    level = sum(max(each.shape) > COUNTING_PX for each in pyramid[:-1])
    counted = by_counting(pyramid[level], edges, 2 ** (len(pyramid) - 1 - level))
    ticked = [each.enlarged(2**level) for each in counted] or by_half_centimetres(pyramid, edges)
    stretches = ticked or [
        each.enlarged(2 ** (len(pyramid) - 1)) for each in by_chequers(pyramid[-1], edges)
    ]
    if not stretches:
        return None
    typical, (corner, *arms) = _typical(stretches), find_corner(stretches) or (None,)
    if not all(any(_agree(s, other, SLANT) for other in (typical, *arms)) for s in stretches):
        return None
    alike = (each for each in stretches if _agree(each, typical, ALIKE))
    longest = max(alike, key=lambda each: each.length_mm)
    start, _, end = ((float(x), float(y)) for x, y in longest.points)
    return RulerReading(start, end, longest.length_mm, not ticked, corner)


def _typical(stretches: list[Stretch]) -> Stretch:
    """The one of median scale, each counting by its length."""
    ordered = sorted(stretches, key=lambda each: each.px_per_mm)
    totals = np.cumsum([each.length_mm for each in ordered])
    return ordered[totals.searchsorted(totals[-1] / 2)]


def _agree(first: Stretch, second: Stretch, leeway: float) -> bool:
    return abs(math.log(first.px_per_mm / second.px_per_mm)) <= leeway


def _pyramid(pixels: np.ndarray) -> list[np.ndarray]:
    pyramid = [np.ascontiguousarray(pixels)]
    while max(pyramid[-1].shape) > SURVEY_PX and min(pyramid[-1].shape) > SHORTEST_PX:
        height, width = pyramid[-1].shape
        even = pyramid[-1][: height // 2 * 2, : width // 2 * 2]
        pyramid.append(cv2.resize(even, (width // 2, height // 2), interpolation=cv2.INTER_AREA))
    return pyramid
