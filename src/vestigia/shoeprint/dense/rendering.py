"""A part of a picture at some turn and size, as the network reads it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vestigia.numerics.geometry import grid_points, moved, shift, similarity
from vestigia.shoeprint.dense.network import NETWORK, FeatureMap
from vestigia.shoeprint.preprocess.contrast import normalise_contrast
from vestigia.shoeprint.preprocess.image import NormalisedImage


@dataclass(frozen=True, eq=False)
class Canvas:
    matrix: np.ndarray  # From the picture's pixels to (column, row) of a feature map
    shape: tuple[int, int]

    @classmethod
    def showing(cls, corners: np.ndarray, pose: np.ndarray, image: NormalisedImage) -> "Canvas":
        """Round some points of `image`, which `pose` takes to the working scale."""
        pose = similarity(0, 1 / NETWORK.stride_px) @ pose
        placed = moved(corners, pose)
        low, high = placed.min(axis=0), placed.max(axis=0)
        columns, rows = steps = np.maximum(np.round(high - low), 2).astype(int)
        matrix = shift(*(steps - low - high) / 2) @ pose @ image.matrix
        return cls(matrix, (int(rows) + 1, int(columns) + 1))

    def warp(
        self, image: NormalisedImage, zoom: float, size: Sequence[int], how: int
    ) -> np.ndarray:
        """The image on (width, height) pixels about the same middle, `zoom` of them a vector."""
        from_middle = shift((1 - self.shape[1]) / 2, (1 - self.shape[0]) / 2)
        matrix = shift((size[0] - 1) / 2, (size[1] - 1) / 2) @ similarity(0, zoom) @ from_middle
        matrix = matrix @ self.matrix @ np.linalg.inv(image.matrix)
        return cv2.warpAffine(image.pixels, matrix[:2], size, flags=how)


@dataclass(frozen=True, eq=False)
class Rendering:
    canvas: Canvas
    even: NormalisedImage  # What it was made from
    features: FeatureMap

    def usable(self) -> np.ndarray:
        """Whether each vector lies on or beside a part of the picture that counts."""
        near = cv2.dilate(self.even.usable, np.ones((NETWORK.stride_px + 1,) * 2, np.uint8))
        to_image = self.even.matrix @ np.linalg.inv(self.canvas.matrix)
        points = moved(grid_points(self.canvas.shape), to_image).round().astype(int)
        x, y = nearest = points.clip(0, np.array(near.shape[::-1]) - 1).T
        beside = np.abs(points.T - nearest).max(axis=0) <= NETWORK.stride_px
        return (beside & (near[y, x] > 0)).reshape(self.canvas.shape)


def evened(image: NormalisedImage, zoom: float = 1) -> NormalisedImage:
    """Resized to the working scale by `zoom`, with its contrast normalised there."""
    image = image.resized(zoom)
    return replace(image, pixels=normalise_contrast(image.pixels, image.usable))


def render(even: NormalisedImage, canvas: Canvas) -> Rendering:
    size = [NETWORK.input_side(side) for side in canvas.shape[::-1]]
    pixels = canvas.warp(even, NETWORK.stride_px * NETWORK.enlargement, size, cv2.INTER_CUBIC)
    return Rendering(canvas, even, NETWORK(pixels, canvas.shape))


def render_whole(image: NormalisedImage) -> Rendering:
    """All of an image that is at the working scale, as it lies."""
    corners = np.array([(0, 0), image.pixels.shape[::-1]])
    return render(evened(image), Canvas.showing(corners, np.eye(3), image))
