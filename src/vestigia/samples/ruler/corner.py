"""The rectangle that the two arms of an L-shaped scale span, as the camera saw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vestigia.samples.ruler.stretch import Stretch

# A right angle seen at a slant may look this much wider or narrower, and one arm this much longer.
MOST_SKEW_DEG, MOST_FORESHORTENING = 25, 1.45
SHORTEST_ARM_MM = 40
# An arm is not followed further than this many of its own lengths to the corner.
MOST_GAP = 1.5


@dataclass(frozen=True)
class Corner:
    """Four points in order round a rectangle. The first two span its width."""

    corners: tuple[tuple[float, float], ...]
    width_mm: float
    height_mm: float


def find_corner(stretches: Sequence[Stretch]) -> tuple[Corner, Stretch, Stretch] | None:
    """The largest, with its two arms."""
    arms = [each for each in stretches if each.length_mm >= SHORTEST_ARM_MM]
    pairs = sorted(combinations(arms, 2), key=lambda pair: -pair[0].length_mm * pair[1].length_mm)
    return next(((found, *pair) for pair in pairs if (found := _spanned(*pair))), None)


def _spanned(first: Stretch, second: Stretch) -> Corner | None:
    cosine = first.span @ second.span / np.linalg.norm(first.span) / np.linalg.norm(second.span)
    unlike = abs(np.log(first.px_per_mm / second.px_per_mm))
    if abs(cosine) > np.sin(np.radians(MOST_SKEW_DEG)) or unlike > np.log(MOST_FORESHORTENING):
        return None
    apart = second.points[0] - first.points[0]
    shares = np.linalg.solve(np.column_stack([first.span, -second.span]), apart)
    if abs(shares - 0.5).max() > 0.5 + MOST_GAP:
        return None
    origin = first.points[0] + shares[0] * first.span
    (width_mm, a, depth_a), (height_mm, b, depth_b) = map(_arm, (first, second), shares)
    if min(depth_a, depth_b, depth_a + depth_b - 1) < 1 / MOST_FORESHORTENING**2:
        return None
    # Weighted by their distances from the camera, the corners of a rectangle add up as vectors.
    opposite = (depth_a * a + depth_b * b - origin) / (depth_a + depth_b - 1)
    corners = tuple((float(x), float(y)) for x, y in (origin, a, opposite, b))
    return Corner(corners, round(width_mm, 2), round(height_mm, 2))


def _arm(stretch: Stretch, corner_share: float) -> tuple[float, np.ndarray, float]:
    """Millimetres from the corner to the further end, that end, and its depth over the corner's."""
    middle = (stretch.points[1] - stretch.points[0]) @ stretch.span / (stretch.span @ stretch.span)
    # The last mark is this many times as far from the camera as the first.
    depth = middle / (1 - middle)
    corner = corner_share / (depth - (depth - 1) * corner_share)  # As a share of the true length
    end = int(corner < 0.5)
    corner_depth, end_depth = (1 + (depth - 1) * share for share in (corner, end))
    length_mm = abs(end - corner) * stretch.length_mm
    return float(length_mm), stretch.points[2 * end], float(end_depth / corner_depth)
