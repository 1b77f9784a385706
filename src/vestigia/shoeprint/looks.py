"""Every way of looking at a mark (mirroring, turn, size, part), each predicted cheaply.

The network runs on a few views. Every look is a view's cells, moved and passed through channel
maps. The set of looks depends on the mark alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from vestigia.numerics.geometry import grid_points, moved, shift, similarity, warped
from vestigia.numerics.threads import parallel_map
from vestigia.shoeprint.head import TURN_STEP_DEG, as_if_turned, step_map
from vestigia.shoeprint.mark import Mark
from vestigia.shoeprint.network import CELL_PX
from vestigia.shoeprint.patches import Patch, mark_patch

# A view serves the looks within one step of it, so views are three steps apart.
VIEW_TURN_DEG = 3 * TURN_STEP_DEG
# Half of a sole's (width, length) at the working scale.
SOLE_REACH_PX = np.array([112, 296])
# How far apart the parts of a large picture are. Correlation covers the shifts between.
PART_STEP_PX = np.array([112, 224])
# A look that fits less of the tread on a sole than this share of the best cannot win.
LEAST_FIT = 0.75
MOST_PLACES = 24


@dataclass(frozen=True)
class Look:
    """`pose` takes the mark's image upright to the working scale, the part's centre to (0, 0)."""

    pose: np.ndarray
    view: Patch
    mirrored: bool
    quarter_turns: int
    turn_steps: int
    zoom_steps: int
    rows: float  # The mark's height in this pose, in cells

    @property
    def is_its_view(self) -> bool:
        return not (self.mirrored or self.quarter_turns or self.turn_steps or self.zoom_steps)


@dataclass(frozen=True)
class _Place:
    fit: float
    steps: int  # Of turn, from the mark's base angle
    centre: np.ndarray


def _centres(corners: np.ndarray) -> np.ndarray:
    """Where a sole may be centred on an upright shape."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    counts = np.maximum(np.ceil((high - low - 2 * SOLE_REACH_PX) / PART_STEP_PX), 1).astype(int)
    return (low + high) / 2 + (grid_points(tuple(counts[::-1])) - (counts - 1) / 2) * PART_STEP_PX


def _places(mark: Mark, zoom: float, view: Patch) -> list[_Place]:
    """The turns (up to a half turn) and parts at which a sole could hold most of the tread."""
    points = moved(grid_points(view.cover.shape), mark.image.matrix @ np.linalg.inv(view.matrix))
    places: list[_Place] = []
    for steps in range(-1, 2 if mark.options.upright else 180 // TURN_STEP_DEG - 1):
        turn = similarity(mark.base_angle_deg + steps * TURN_STEP_DEG, zoom)
        centres = _centres(moved(mark.corners, turn))
        inside = (np.abs(moved(points, turn) - centres[:, None]) <= SOLE_REACH_PX).all(axis=2)
        fits = inside @ view.weights.ravel()
        places += map(_Place, fits, [steps] * len(fits), moved(centres, np.linalg.inv(turn)))
    places.sort(key=lambda place: -place.fit)
    return [place for place in places[:MOST_PLACES] if place.fit >= LEAST_FIT * places[0].fit]


def _view(mark: Mark, zoom: float, turn_deg: float) -> Patch:
    return mark_patch(mark, similarity(mark.base_angle_deg + turn_deg, zoom))


def _looks_near(mark: Mark, zooms: tuple[float, ...]) -> Iterator[Look]:
    """The looks at up to three neighbouring sizes, which share their views."""
    middle = (len(zooms) - 1) // 2
    views = {0: _view(mark, zooms[middle], 0)}
    mirrorings = (False, True) if mark.options.mirror else (False,)
    half_turns = (0,) if mark.options.upright else (0, 1)
    for number, zoom in enumerate(zooms):
        for place in _places(mark, zoom, views[0]):
            eighths, turn_steps = divmod(place.steps + 1, 3)
            if eighths % 2 not in views:
                views[1] = _view(mark, zooms[middle], VIEW_TURN_DEG)
            turn = similarity(mark.base_angle_deg + place.steps * TURN_STEP_DEG, zoom)
            pose = turn @ shift(*-place.centre)
            rows = np.ptp(moved(mark.corners, pose)[:, 1]) / CELL_PX
            for mirrored, half in product(mirrorings, half_turns):
                # Mirroring last reverses the turns that were made before it.
                sign = -1 if mirrored else 1
                yield Look(
                    similarity(180 * half, 1, mirrored) @ pose,
                    views[eighths % 2],
                    mirrored,
                    (sign * (eighths // 2) + 2 * half) % 4,
                    sign * (turn_steps - 1),
                    number - middle,
                    rows,
                )


def plan_looks(mark: Mark) -> list[Look]:
    groups = [mark.zooms[start : start + 3] for start in range(0, len(mark.zooms), 3)]
    planned = parallel_map(lambda zooms: list(_looks_near(mark, zooms)), groups[::-1])
    return [look for looks in planned for look in looks]


def halved(cells: np.ndarray) -> np.ndarray:
    """Smoothed, so that every second cell can stand for its neighbours."""
    return cv2.GaussianBlur(cells, (3, 3), 0, borderType=cv2.BORDER_CONSTANT)


def predict(
    mark: Mark, looks: list[Look], mean: np.ndarray, projection: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """Each look's weighted, projected cells at half resolution: (looks, *shape, channels).

    The looks share a view, a mirroring and a quarter turn.
    """
    view, first = looks[0].view, looks[0]
    vectors = as_if_turned(view.cells, first.mirrored, first.quarter_turns)
    to_cells = shift((shape[1] - 1) / 2, (shape[0] - 1) / 2) @ similarity(0, 1 / (2 * CELL_PX))
    to_image = mark.image.matrix @ np.linalg.inv(view.matrix)
    matrices = to_cells @ np.array([look.pose for look in looks]) @ to_image
    maps = warped(halved((vectors - mean) * view.weights), matrices, shape)
    steps = np.array([step_map(look.turn_steps, look.zoom_steps) @ projection for look in looks])
    return (maps.reshape(len(looks), -1, len(mean)) @ steps).reshape(len(looks), *shape, -1)
