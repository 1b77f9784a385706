"""The long straight edges of a picture, and strips of pixels cut along them."""

from dataclasses import dataclass

import cv2
import numpy as np

# Rulers are looked for in a copy of at most this length, and then read at a finer one.
SURVEY_PX = 1100
# Blurs a ruler's finest ticks into a band, whose border is then an edge too.
BLUR_PX = 1.3
EDGE_THRESHOLDS = 12, 30
ANGLES = 360
# An edge pixel votes for this many angles on each side of its own gradient's.
ANGLE_SLACK = 7
SHORTEST_PX = 48
LONGEST_GAP_PX = 30
OFF_LINE_PX = 1.5
# Seen close up, an edge lined with ticks is ragged; reduced by this much it is straight again.
FAR = 3


@dataclass(frozen=True, eq=False)
class Edge:
    start: np.ndarray  # (x, y)
    direction: np.ndarray  # Of unit length
    length_px: float

    @property
    def normal(self) -> np.ndarray:
        return np.array([-self.direction[1], self.direction[0]])

    def point(self, along_px: float, across_px: float) -> np.ndarray:
        return self.start + along_px * self.direction + across_px * self.normal

    def enlarged(self, zoom: float) -> "Edge":
        return Edge((self.start + 0.5) * zoom - 0.5, self.direction, self.length_px * zoom)

    def strip(
        self, pixels: np.ndarray, first_row_px: float, rows: int, step_px: float = 1
    ) -> np.ndarray:
        """Rows parallel to the edge, `step_px` apart, as float32."""
        matrix = np.column_stack(
            [self.direction, self.normal * step_px, self.point(0, first_row_px)]
        )
        size = int(self.length_px) + 1, rows
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, matrix, size, None, flags, cv2.BORDER_REPLICATE).astype("f4")


def straight_edges(pixels: np.ndarray, most: int) -> list[Edge]:
    """Up to `most` sharp edges, and a few that are straight only from further away."""
    edges = _sharp_edges(pixels, most)
    if min(pixels.shape) >= SHORTEST_PX:
        small = cv2.resize(pixels, None, fx=1 / FAR, fy=1 / FAR, interpolation=cv2.INTER_AREA)
        distant = [edge.enlarged(FAR) for edge in _sharp_edges(small, most // 3)]
        edges += [edge for edge in distant if not any(_repeats(edge, other) for other in edges)]
    return edges


def _sharp_edges(pixels: np.ndarray, most: int) -> list[Edge]:
    """Best supported first: a Hough transform in which a pixel votes only along its own edge."""
    smooth = cv2.GaussianBlur(pixels, (0, 0), BLUR_PX)
    dx, dy = cv2.spatialGradient(smooth)
    found = np.flatnonzero(cv2.Canny(dx, dy, *EDGE_THRESHOLDS, L2gradient=True) > 0)
    y, x = (axis.astype("f4") for axis in np.divmod(found, pixels.shape[1]))
    own = np.arctan2(dy.ravel()[found], dx.ravel()[found])
    own = np.rint(own * ANGLES / np.pi).astype(np.int16) % ANGLES
    order = np.argsort(own, kind="stable")
    x, y, own = x[order], y[order], own[order]

    reach = int(np.hypot(*pixels.shape)) + 2
    angles = np.arange(ANGLES) * np.pi / ANGLES
    cos, sin = np.cos(angles).astype("f4"), np.sin(angles).astype("f4")
    # Angles wrap round, so the pixels are listed twice and each angle's voters are one slice.
    x, y, own = np.tile(x, 2), np.tile(y, 2), np.concatenate([own, own + ANGLES])
    lowest = (np.arange(ANGLES) - ANGLE_SLACK) % ANGLES
    voters = list(map(slice, *np.searchsorted(own, [lowest, lowest + 2 * ANGLE_SLACK + 1])))
    votes = np.empty((ANGLES, 2 * reach), "f4")
    for angle, some in enumerate(voters):
        offsets = x[some] * cos[angle] + y[some] * sin[angle] + (reach + 0.5)
        votes[angle] = np.bincount(offsets.astype(np.intp), minlength=2 * reach)
    votes = cv2.boxFilter(votes, -1, (2, 1), anchor=(0, 0), normalize=False)
    peaks = np.flatnonzero(votes >= SHORTEST_PX * 0.6)
    peaks = peaks[votes.flat[peaks] == cv2.dilate(votes, np.ones((7, 7), np.uint8)).flat[peaks]]

    edges: list[Edge] = []
    for peak in peaks[np.argsort(-votes.flat[peaks], kind="stable")[: 3 * most]]:
        angle, offset = divmod(int(peak), 2 * reach)
        xs, ys = x[voters[angle]], y[voters[angle]]
        near = abs(xs * cos[angle] + ys * sin[angle] - (offset + 0.5 - reach)) < OFF_LINE_PX
        edge = _longest_run(np.column_stack([xs[near], ys[near]]), (-sin[angle], cos[angle]))
        if edge and not any(_repeats(edge, other) for other in edges):
            edges.append(edge)
            if len(edges) == most:
                break
    return edges


def _longest_run(points: np.ndarray, direction: tuple[float, float]) -> Edge | None:
    along = points @ direction
    order = np.argsort(along)
    runs = np.split(order, np.flatnonzero(np.diff(along[order]) > LONGEST_GAP_PX) + 1)
    run = points[max(runs, key=len)]
    if len(run) < SHORTEST_PX * 0.6:
        return None
    fitted, centre = cv2.fitLine(run, cv2.DIST_L2, 0, 0.01, 0.01).reshape(2, 2).astype(float)
    along = (run - centre) @ fitted
    length_px = float(np.ptp(along))
    return (
        Edge(centre + along.min() * fitted, fitted, length_px) if length_px >= SHORTEST_PX else None
    )


def _repeats(edge: Edge, other: Edge) -> bool:
    """Whether a strip along `other` shows the same rows as one along `edge`."""
    first, last = (
        (edge.point(along, 0) - other.start) @ other.normal for along in (0, edge.length_px)
    )
    if abs(first) > 10 or abs(first - last) > 1:
        return False
    middle = (edge.point(edge.length_px / 2, 0) - other.start) @ other.direction
    return (
        abs(middle - other.length_px / 2) + abs(edge.length_px - other.length_px)
        < 0.3 * other.length_px
    )
