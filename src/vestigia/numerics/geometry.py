"""Affine maps of (x, y, 1), with y pointing down, and maps sampled between their cells."""

import math

import numpy as np


def shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def similarity(angle_deg: float = 0, zoom: float = 1, mirrored: bool = False) -> np.ndarray:
    """About the origin: mirror left to right, then turn anticlockwise and enlarge."""
    cos, sin = zoom * math.cos(math.radians(angle_deg)), zoom * math.sin(math.radians(angle_deg))
    flip = -1 if mirrored else 1
    return np.array([[flip * cos, sin, 0], [-flip * sin, cos, 0], [0, 0, 1]])


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Points (n, 2) under one matrix, or under each of a stack of them."""
    return points @ matrix[..., :2, :2].mT + matrix[..., None, :2, 2]


def grid_points(shape: tuple[int, ...]) -> np.ndarray:
    """(x, y) of every cell, row by row."""
    return np.indices(shape[:2]).reshape(2, -1)[::-1].T.astype(float)


def warped(cells: np.ndarray, matrices: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A (rows, columns, channels) map under each matrix, bilinear and zero outside.

    The result is (matrices, *shape, channels).
    """
    padded = np.zeros((cells.shape[0] + 3, cells.shape[1] + 3, cells.shape[2]), cells.dtype)
    padded[1:-2, 1:-2] = cells
    at = moved(grid_points(shape), np.linalg.inv(matrices)).reshape(-1, 2) + 1
    at = np.clip(at, 0, (cells.shape[1] + 1, cells.shape[0] + 1)).astype(np.float32)
    (x, y), (column, row) = (at % 1).T, at.astype(np.intp).T
    stride = padded.shape[1]
    corners = (row * stride + column)[:, None] + (0, 1, stride, stride + 1)
    shares = np.stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y], axis=1)
    values = np.einsum("nk,nkc->nc", shares, padded.reshape(-1, cells.shape[2]).take(corners, 0))
    return values.reshape(len(matrices), *shape, -1)
