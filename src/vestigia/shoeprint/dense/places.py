"""Where a sole may lie in a mark's picture, at each turn and size, and how likely each is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vestigia.numerics.geometry import moved, similarity
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.locating import Tread
from vestigia.shoeprint.dense.network import NETWORK
from vestigia.shoeprint.dense.rendering import Canvas
from vestigia.shoeprint.preprocess.mark import Mark

# The vectors that a sole covers.
SOLE_COLUMNS, SOLE_ROWS = 13, 37
# Half the (width, height) of the most of a mark that is laid on one.
REACH_PX = np.array([128, 320])


@dataclass(frozen=True, eq=False)
class Place:
    """A sole-sized part of the mark's image, which stands upright once it is zoomed and turned."""

    zoom: float
    turn_deg: float  # From the tread's own angle, up to half a turn
    order: int  # 0 for the fullest place at this zoom and turn
    low: np.ndarray  # The corners (x, y) of the tread that it holds, when upright
    high: np.ndarray
    log_prior: float  # 0 for the likeliest


@dataclass(frozen=True, eq=False)
class Plan:
    """One pass of the network, and the places that it serves, each with its corners."""

    zoom: float
    canvas: Canvas | None  # None if the pass that located the tread will do
    places: Sequence[tuple[Place, np.ndarray]]


def plan_renderings(mark: Mark, tread: Tread, upright: bool, config: Config) -> list[Plan]:
    """The likeliest first. Places a quarter turn apart share a rendering."""
    places, groups = _places(tread, upright, config), defaultdict(list)
    for place in places:
        groups[place.zoom, place.turn_deg % 90, place.order].append(place)
    plans, vectors = [], 0
    for (zoom, turn_deg, _), group in groups.items():
        if vectors > config.most_vectors and zoom != places[0].zoom:
            continue
        corners, canvas = [_corners(place, mark, tread, config) for place in group], None
        if (zoom, turn_deg) != (tread.scale.zoom, 0):
            pose = similarity(tread.angle_deg + turn_deg, zoom)
            canvas = Canvas.showing(np.vstack(corners), pose, mark.image)
            vectors += canvas.shape[0] * canvas.shape[1]
        plans.append(Plan(zoom, canvas, list(zip(group, corners, strict=True))))
    return plans


def _places(tread: Tread, upright: bool, config: Config) -> list[Place]:
    lean = config.upright_turn_deg
    turns = (0, -lean, lean) if upright else np.arange(0, 180, config.turn_step_deg).tolist()
    likely = []
    for zoom, zoom_prior in tread.log_priors.items():
        found = [place for turn in turns for place in _fullest(tread, zoom, turn, config)]
        gain = zoom_prior - max(place.log_prior for place in found)
        likely += [
            replace(place, log_prior=place.log_prior + gain)
            for place in found
            if place.log_prior + gain >= config.least_log_prior
        ]
    return sorted(likely, key=lambda place: -place.log_prior)


def _fullest(tread: Tread, zoom: float, turn_deg: float, config: Config) -> Iterator[Place]:
    """The places that hold most tread and share none."""
    points = moved(tread.points, similarity(tread.angle_deg + turn_deg, zoom))
    columns, rows = ((points - points.min(axis=0)).T / NETWORK.stride_px + 0.5).astype(int)
    width, height, left = columns.max() + 1, rows.max() + 1, tread.shares
    for order in range(config.most_places):
        mass = np.bincount(rows * width + columns, left, width * height).reshape(height, width)
        within = cv2.boxFilter(
            mass, -1, (SOLE_COLUMNS, SOLE_ROWS), normalize=False, borderType=cv2.BORDER_CONSTANT
        )
        _, share, _, (x, y) = cv2.minMaxLoc(within)
        held = (abs(columns - x) <= SOLE_COLUMNS // 2) & (abs(rows - y) <= SOLE_ROWS // 2)
        inside, left = points[held], left * ~held
        log_prior = config.misfit_cost * (share - 1)
        yield Place(zoom, turn_deg, order, inside.min(axis=0), inside.max(axis=0), log_prior)
        if left.sum() < config.least_second_share * share:
            return


def _corners(place: Place, mark: Mark, tread: Tread, config: Config) -> np.ndarray:
    """In the mark's image, with a margin that stays within the picture."""
    pose = similarity(tread.angle_deg + place.turn_deg, place.zoom)
    whole, middle = moved(mark.corners, pose), (place.low + place.high) / 2
    reach = np.minimum((place.high - place.low) / 2 + config.margin_px, REACH_PX)
    (left, top), (right, bottom) = np.clip(
        [middle - reach, middle + reach], whole.min(axis=0), whole.max(axis=0)
    )
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    return moved(corners, np.linalg.inv(pose))
