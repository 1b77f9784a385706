"""Drawn shoe soles: an outline cut into zones, each with a tread motif of its own."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

# A motif maps positions in millimetres to a field that is positive where rubber touches.
Motif = Callable[[np.ndarray, np.ndarray, Generator], np.ndarray]

# Along the sole from the toe, and each edge's distance from the axis, as shares of its length.
STATIONS = (0, 0.012, 0.05, 0.13, 0.25, 0.35, 0.46, 0.57, 0.68, 0.8, 0.9, 0.96, 0.99, 1)
OUTER_EDGE = (
    -0.03,
    0.02,
    0.07,
    0.125,
    0.168,
    0.18,
    0.165,
    0.145,
    0.138,
    0.138,
    0.126,
    0.09,
    0.045,
    0,
)
INNER_EDGE = (
    0.03,
    0.075,
    0.12,
    0.158,
    0.178,
    0.17,
    0.125,
    0.092,
    0.1,
    0.126,
    0.122,
    0.09,
    0.045,
    0,
)
WIDTH_SHARE = 0.42


def noise(shape: tuple[int, ...], grain_px: float, random: Generator) -> np.ndarray:
    """Smooth noise of about unit variance."""
    coarse = random.standard_normal([int(side / grain_px) + 2 for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def to_nearest(values: np.ndarray, period: float) -> np.ndarray:
    """The distance to the nearest multiple of `period`."""
    return np.abs(values - period * np.rint(values / period))


def _bars(x: np.ndarray, y: np.ndarray, random: Generator) -> np.ndarray:
    period, bend = random.uniform(5, 15), random.uniform(-0.008, 0.008)
    return period * random.uniform(0.22, 0.36) - to_nearest(y + bend * x**2, period)


def _zigzag(x: np.ndarray, y: np.ndarray, random: Generator) -> np.ndarray:
    return _bars(x, y + random.uniform(0.5, 1.1) * to_nearest(x, random.uniform(10, 44)), random)


def _waves(x: np.ndarray, y: np.ndarray, random: Generator) -> np.ndarray:
    return _bars(x, y + random.uniform(1.5, 4) * np.sin(x / random.uniform(2.5, 7)), random)


def _rings(x: np.ndarray, y: np.ndarray, random: Generator) -> np.ndarray:
    return _bars(0 * x, np.hypot(x, y * random.uniform(0.7, 1)), random)


def _rays(x: np.ndarray, y: np.ndarray, random: Generator) -> np.ndarray:
    radius, step = np.hypot(x, y), 2 * np.pi / random.integers(12, 26)
    spokes = radius * to_nearest(np.arctan2(y, x), step) - random.uniform(1, 2)
    return np.minimum(spokes, to_nearest(radius, random.uniform(14, 30)) - 1.3)


def _studs(x: np.ndarray, y: np.ndarray, random: Generator) -> np.ndarray:
    across = random.uniform(8, 22)
    down = across * random.uniform(0.8, 1.3)
    stagger = random.choice([0, 0.5]) * across * np.round(y / down)
    u, v = to_nearest(x + stagger, across), to_nearest(y, down) * (across / down)
    shapes = (np.hypot(u, v), np.maximum(u, v), (u + v) * 0.8, np.maximum(u, u / 2 + v * 0.87))
    solid = across * random.uniform(0.3, 0.41) - shapes[random.integers(len(shapes))]
    hollow = np.minimum(solid, across * 0.19 - solid)
    return (solid, solid, hollow, -solid)[random.integers(4)]


def _lugs(x: np.ndarray, y: np.ndarray, random: Generator) -> np.ndarray:
    rows = to_nearest(y + random.uniform(-0.7, 0.7) * np.abs(x), random.uniform(14, 26))
    return np.minimum(rows - random.uniform(2, 4), to_nearest(x, random.uniform(18, 36)) - 2)


MOTIFS: tuple[Motif, ...] = (_bars, _zigzag, _zigzag, _waves, _rings, _rays, _studs, _studs, _lugs)


def _tread(x: np.ndarray, y: np.ndarray, centre_y: float, random: Generator) -> np.ndarray:
    turn = random.choice([0, random.uniform(-0.8, 0.8)])
    x, y = x - random.uniform(-12, 12), y - centre_y - random.uniform(-15, 15)
    along, across = y * np.cos(turn) + x * np.sin(turn), x * np.cos(turn) - y * np.sin(turn)
    return MOTIFS[int(random.integers(len(MOTIFS)))](across, along, random)


def draw_outline(
    length_mm: float, px_per_mm: float, random: Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pixel, in millimetres: x from the axis, y from the toe, and depth from the edge."""
    height, width = round(length_mm * px_per_mm), round(length_mm * px_per_mm * WIDTH_SHARE)
    y, x = np.mgrid[:height, :width].astype(np.float32) / px_per_mm
    x -= length_mm * WIDTH_SHARE / 2
    along = y[:, :1] / length_mm
    breadth = length_mm * random.uniform(0.94, 1.08)
    outer, inner = (breadth * np.interp(along, STATIONS, edge) for edge in (OUTER_EDGE, INNER_EDGE))
    outline = cv2.GaussianBlur(
        ((x < outer) & (x > -inner)).astype(np.float32), (0, 0), 2 * px_per_mm
    )
    inside = np.pad(outline > 0.5, 1).astype(np.uint8)
    return x, y, cv2.distanceTransform(inside, cv2.DIST_L2, 5)[1:-1, 1:-1] / px_per_mm


def draw_sole(seed: int, length_mm: float = 290, px_per_mm: float = 2) -> np.ndarray:
    """Contact in 0..1 of a right shoe's print, toe up. Each seed is another pattern."""
    random = np.random.default_rng([seed, 0x501E])
    x, y, depth_mm = draw_outline(length_mm, px_per_mm, random)
    cuts = np.array([0, random.uniform(0.1, 0.26), random.uniform(0.48, 0.56), 0.71, 1]) * length_mm
    bowed = y + random.uniform(-0.4, 0.4) * x + random.uniform(-0.007, 0.007) * x**2
    zone = np.digitize(bowed, cuts[1:-1])
    treads = [_tread(x, y, (cuts[n] + cuts[n + 1]) / 2, random) for n in range(4)]
    if random.random() < 0.4:  # A raised arch leaves no print
        treads[2][:] = -1
    field = np.choose(zone, treads)
    for cut in cuts[1:-1]:
        field = np.minimum(field, np.abs(bowed - cut) - 1.5)
    for centre_y in (0.32 * length_mm, 0.86 * length_mm):
        if random.random() < 0.45:
            beyond = np.hypot(x - random.uniform(-14, 8), y - centre_y) - random.uniform(13, 24)
            inset = np.maximum(_tread(x, y, centre_y, random), beyond + 2)
            field = np.minimum(np.where(beyond < 0, inset, field), np.abs(beyond - 1) - 1)
    rim_mm = random.choice([0, 3.5, 13])
    if rim_mm:
        rim = np.full_like(field, 1) if rim_mm < 5 else to_nearest(y, random.uniform(11, 19)) - 2
        field = np.minimum(np.where(depth_mm < rim_mm, rim, field), np.abs(depth_mm - rim_mm) - 1)
    return np.clip(np.minimum(field, depth_mm - 0.5) * px_per_mm + 0.5, 0, 1).astype(np.float32)
