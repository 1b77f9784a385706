"""Affine maps of (x, y, 1), with y pointing down, and maps sampled between their vectors."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np


def shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def similarity(angle_deg: float = 0, zoom: float = 1, mirrored: bool = False) -> np.ndarray:
    """About the origin: mirror left to right, then turn anticlockwise and enlarge."""
    cos, sin = zoom * math.cos(math.radians(angle_deg)), zoom * math.sin(math.radians(angle_deg))
    flip = -1 if mirrored else 1
    return np.array([[flip * cos, sin, 0], [-flip * sin, cos, 0], [0, 0, 1]])


def resizing(before: Sequence[int], after: Sequence[int]) -> np.ndarray:
    """From the pixels of a picture of one shape to those of the same picture in another."""
    down, across = np.divide(after[:2], before[:2])
    return shift(-0.5, -0.5) @ np.diag([across, down, 1]) @ shift(0.5, 0.5)


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Points (n, 2) under one matrix, or under each of a stack of them."""
    return points @ matrix[..., :2, :2].mT + matrix[..., None, :2, 2]


def grid_points(shape: tuple[int, ...]) -> np.ndarray:
    """(x, y) of every place, row by row."""
    return np.indices(shape[:2]).reshape(2, -1)[::-1].T.astype(float)


def filtered_map(vectors: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """A (rows, columns, channels) map with its rows mixed by `down`, its columns by `across`."""
    rows, columns, channels = vectors.shape
    return across @ (down @ vectors.reshape(rows, -1)).reshape(-1, columns, channels)


@lru_cache(maxsize=512)
def _interpolation(count: int, side: int, step: float) -> np.ndarray:
    at = ((np.arange(count) - (count - 1) / 2) * step + (side - 1) / 2).clip(0, side - 1)
    return np.maximum(1 - np.abs(at[:, None] - np.arange(side)), 0).astype(np.float32)


def resampled_map(vectors: np.ndarray, shape: tuple[int, int], step: float) -> np.ndarray:
    """A (rows, columns, channels) map read bilinearly at every `step`, about its middle."""
    rows, columns, _ = vectors.shape
    down, across = _interpolation(shape[0], rows, step), _interpolation(shape[1], columns, step)
    return filtered_map(vectors, down, across)
