"""One print: its outline, long axis and heel. Points are (x, y) millimetres, y down the picture."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from vestigia.trail.contact import CELL_MM

# The heel centre is the middle of this much of the print's rear.
HEEL_SHARE = 0.3
# Kept round the outline, for the soft edge of the print.
MARGIN_CELLS = 3
# Anything this narrow behind the heel or ahead of the toe is a scratch or a speck.
SPUR_MM = 12
# A midfoot with less than this share of the contact is too slight to place on its own.
MIDFOOT_SHARE = 0.08


def left_of(direction: np.ndarray) -> np.ndarray:
    """A quarter turn anticlockwise, as seen in the picture."""
    return np.stack([direction[..., 1], -direction[..., 0]], axis=-1)


def turn_deg(start: np.ndarray, end: np.ndarray) -> float:
    """The angle from one direction to another, anticlockwise."""
    return float(np.degrees(np.arctan2(end @ left_of(start), end @ start)))


@dataclass(frozen=True, eq=False)
class Print:
    patch: np.ndarray  # This print's contact alone, 1 where it is strong
    patch_origin: np.ndarray
    marked: np.ndarray  # (cells, 2): every point in contact
    outline: np.ndarray  # (corners, 2), convex
    centre: np.ndarray
    axis: np.ndarray  # Unit vector from heel to toe
    set_aside: str | None = None  # Why it takes no part in any measure

    def turned_round(self) -> "Print":
        return replace(self, axis=-self.axis)

    @cached_property
    def _own_frame(self) -> tuple[np.ndarray, np.ndarray]:
        """Each marked point's share of the way from heel to toe, and its millimetres leftwards."""
        along = (self.marked - self.centre) @ self.axis
        share = (along - along.min()) / max(np.ptp(along), CELL_MM)
        return share, (self.marked - self.centre) @ left_of(self.axis)

    @cached_property
    def length_mm(self) -> float:
        return float(np.ptp(self.outline @ self.axis))

    @cached_property
    def width_mm(self) -> float:
        return float(np.ptp(self.outline @ left_of(self.axis)))

    @cached_property
    def heel(self) -> np.ndarray:
        share, _ = self._own_frame
        rear = cv2.convexHull(self.marked[share <= HEEL_SHARE])[:, 0]
        across = rear @ left_of(self.axis)
        along = (self.outline @ self.axis).min() + self.length_mm * HEEL_SHARE / 2
        return along * self.axis + (across.min() + across.max()) / 2 * left_of(self.axis)

    def _edges(self, start: float, stop: float) -> tuple[float, float] | None:
        """The right and left edges of a band across the print."""
        share, across = self._own_frame
        band = across[(share >= start) & (share <= stop)]
        return (float(band.min()), float(band.max())) if len(band) else None

    @property
    def taper(self) -> float:
        """How much wider the front is than the rear, as a share of the width."""
        front, rear = self._edges(0.65, 1), self._edges(0, 0.35)
        return float(np.ptp(front or 0) - np.ptp(rear or 0)) / max(self.width_mm, CELL_MM)

    @property
    def arch_mm(self) -> float:
        """How far the midfoot lies to the left of the heel and toe: positive in a left foot.

        A high arch leaves no midfoot. The back of the ball, against the toes, then stands for it.
        """
        share, across = self._own_frame
        limits = (0, 0.2), (0.35, 0.6), (0.55, 0.75), (0.8, 1)
        bands = [across[(share >= start) & (share <= stop)] for start, stop in limits]
        heel, middle, ball, toe = (float(band.mean()) if len(band) else 0 for band in bands)
        trust = min(1, len(bands[1]) / len(across) / MIDFOOT_SHARE)
        return trust * (middle - (heel + toe) / 2) + (1 - trust) * (ball - toe)


def measure(cells: np.ndarray, hull: np.ndarray, threshold: float) -> Print:
    """The print inside a hull of cells. Its axis is the principal one of its filled outline."""
    start = np.maximum(hull.min(axis=0) - MARGIN_CELLS, 0)
    stop = hull.max(axis=0) + MARGIN_CELLS + 1
    window = cells[start[1] : stop[1], start[0] : stop[0]]
    inside = cv2.fillConvexPoly(np.zeros_like(window), hull - start, 1)
    rows, columns = np.nonzero((window > int(threshold)) & (inside > 0))
    marked = ((np.column_stack([columns, rows]) + start) * CELL_MM).astype(np.float32)
    near = cv2.dilate(inside, np.ones((3, 3), np.uint8), iterations=MARGIN_CELLS - 1)
    patch = (window * near).astype(np.float32) / np.float32(
        np.percentile(window[rows, columns], 95)
    )
    marked = _without_spurs(marked, _moments(marked)[2])
    return Print(patch, start * CELL_MM, marked, *_moments(marked))


def _moments(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The convex outline of some points, its centre and its long axis."""
    outline = cv2.convexHull(points)[:, 0]
    moments = cv2.moments(outline)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    angle = np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    return outline, centre, np.array([np.cos(angle), np.sin(angle)])


def _without_spurs(points: np.ndarray, axis: np.ndarray) -> np.ndarray:
    points = points[np.argsort(points @ axis)]
    across = points @ left_of(axis)
    first, last = (
        np.argmax(np.maximum.accumulate(run) - np.minimum.accumulate(run) > SPUR_MM)
        for run in (across, across[::-1])
    )
    return points[first : len(points) - last]
