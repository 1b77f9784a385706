"""A picture brought to the working scale, with the part of it that may count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.numerics.geometry import shift, similarity
from vestigia.samples.sample import Picture

PX_PER_MM = 2
# Less than this holds too few tread elements to tell soles apart.
SMALLEST_PX = 32
SMALLEST_MM = 16
# A map this near to whole pixels differs from them by rounding error alone.
ROUNDING_PX = 1e-9


@dataclass(frozen=True, eq=False)
class NormalisedImage:
    pixels: np.ndarray
    usable: np.ndarray  # 255 where pixels may count, else 0
    matrix: np.ndarray  # From the picture's pixels to these

    def warp(self, matrix: np.ndarray, size: Sequence[int]) -> "NormalisedImage":
        """Under a further affine map, on a canvas of (width, height)."""
        zoom = math.sqrt(abs(cv2.determinant(matrix)))
        # Interpolation alone would alias a strong reduction.
        image = self.resized(zoom) if zoom < 0.75 else self
        rest = (matrix if image is self else matrix @ self.matrix @ np.linalg.inv(image.matrix))[:2]
        back = cv2.invertAffineTransform(rest)
        # Where pixels land on pixels, copying gives what interpolation would, ten times as fast.
        how = cv2.INTER_NEAREST if abs(back - back.round()).max() < ROUNDING_PX else cv2.INTER_CUBIC
        pixels = cv2.warpAffine(image.pixels, rest, size, None, how, cv2.BORDER_REPLICATE)
        usable = cv2.warpAffine(image.usable, rest, size, None, cv2.INTER_NEAREST)
        return NormalisedImage(pixels, usable, matrix @ self.matrix)

    def resized(self, zoom: float) -> "NormalisedImage":
        height, width = self.pixels.shape
        size = max(1, round(width * zoom)), max(1, round(height * zoom))
        if size == (width, height):
            return self
        stretch = np.diag([size[0] / width, size[1] / height, 1])
        return NormalisedImage(
            at_size(self.pixels, size),
            cv2.resize(self.usable, size, interpolation=cv2.INTER_NEAREST_EXACT),
            shift(-0.5, -0.5) @ stretch @ shift(0.5, 0.5) @ self.matrix,
        )

    def mirrored(self) -> "NormalisedImage":
        flip = shift(self.pixels.shape[1] - 1, 0) @ similarity(mirrored=True)
        return NormalisedImage(
            cv2.flip(self.pixels, 1), cv2.flip(self.usable, 1), flip @ self.matrix
        )

    def around(self, points: np.ndarray, margin_px: float) -> "NormalisedImage":
        """The part that holds these points (x, y) and a margin."""
        left, top = np.floor(points.min(axis=0) - margin_px).clip(0).astype(int)
        right, bottom = np.ceil(points.max(axis=0) + margin_px).astype(int)
        part = np.s_[top : bottom + 1, left : right + 1]
        return NormalisedImage(
            self.pixels[part], self.usable[part], shift(-left, -top) @ self.matrix
        )

    def filled(self) -> "NormalisedImage":
        """With unusable pixels replaced by the shade around them, so that they leave no edge."""
        if self.usable.all():
            return self
        coarse = [side // 8 + 1 for side in self.pixels.shape[::-1]]
        shade, cover = (
            cv2.GaussianBlur(
                cv2.resize(a, coarse, interpolation=cv2.INTER_AREA).astype("f4"), (0, 0), 2
            )
            for a in (self.pixels & self.usable, self.usable)
        )
        overall = cv2.mean(self.pixels, self.usable)[0]
        around = ((255 * shade + 20 * overall) / (cover + 20)).clip(0, 255).astype(np.uint8)
        ground = cv2.resize(around, self.pixels.shape[::-1])
        return NormalisedImage(np.where(self.usable, self.pixels, ground), self.usable, self.matrix)


def at_size(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """OpenCV halves ten times as fast as it reduces by any other amount."""
    if size[0] * size[1] > pixels.shape[0] * pixels.shape[1]:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)
    height, width = pixels.shape[:2]
    if width >= 4 * size[0] and height >= 4 * size[1] and not (width % 2 or height % 2):
        halved = cv2.resize(pixels, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        return at_size(halved, size)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def check_size(picture: Picture) -> None:
    height, width = picture.pixels.shape
    if min(height, width) < SMALLEST_PX:
        raise InputError(
            f"too small: {width} × {height} pixels, and {SMALLEST_PX} a side are needed"
        )
    if picture.px_per_mm and min(height, width) / picture.px_per_mm < SMALLEST_MM:
        across = min(height, width) / picture.px_per_mm
        raise InputError(
            f"too small: {across:.1f} mm across at {picture.ppi:g} ppi; check the scale"
        )


def resampled(picture: Picture, zoom: float) -> NormalisedImage:
    if picture.mask is None:
        image = NormalisedImage(picture.pixels, np.full((1, 1), 255, np.uint8), np.eye(3)).resized(
            zoom
        )
        return NormalisedImage(image.pixels, np.full_like(image.pixels, 255), image.matrix)
    # Filled first, so that nothing under the mask bleeds into its neighbours.
    usable = picture.mask.astype(np.uint8) * np.uint8(255)
    return NormalisedImage(picture.pixels, usable, np.eye(3)).filled().resized(zoom)
