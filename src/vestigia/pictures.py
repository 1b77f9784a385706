"""Arrays as pictures for a page."""

import base64
import functools
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from vestigia.method import Pose
from vestigia.numerics.geometry import resizing, shift
from vestigia.samples.sample import Picture, Sample

# Sharp at the size that a page shows it, and small enough to embed by the dozen.
DISPLAY_PX = 720
# The shares of a picture that an overlay shows as bare paper and as full ink.
PAPER_SHARE, FULL_INK_SHARE = 0.35, 0.02
PROBE_RGB, REFERENCE_RGB = (255, 128, 0), (0, 127, 255)  # Together they make black.
# The ground's shading is judged in a copy of this size, from the lightest cell within a few.
SHADING_PX, SHADING_CELLS = 96, 9
# Unrelated pictures correlate within about this, and must not be inverted by chance.
CHANCE_CORRELATION = 0.12
DETAIL_SHARE = 0.02  # Of a picture's length: finer than shading, and as coarse as its pattern


def reduced(pixels: np.ndarray, longest: int = DISPLAY_PX) -> np.ndarray:
    factor = longest / max(pixels.shape[:2])
    if factor >= 1:
        return pixels
    size = [max(1, round(side * factor)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def as_jpeg(pixels: np.ndarray, longest: int = DISPLAY_PX) -> bytes:
    file = io.BytesIO()
    Image.fromarray(reduced(pixels, longest)).save(file, "JPEG", quality=85)
    return file.getvalue()


def data_uri(pixels: np.ndarray, longest: int = DISPLAY_PX) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(pixels, longest)).decode()}"


def contact_sheet(sample: Sample, longest: int = DISPLAY_PX) -> np.ndarray:
    """A sample's pictures side by side, or one above another if they are wide."""
    pictures = [reduced(picture.pixels, longest) for picture in sample.pictures]
    heights, widths = np.array([pixels.shape for pixels in pictures]).T
    if widths.sum() > heights.sum():
        return np.vstack(
            [np.pad(p, ((0, 0), (0, max(widths) - len(p.T))), "edge") for p in pictures]
        )
    return np.hstack([np.pad(p, ((0, max(heights) - len(p)), (0, 0)), "edge") for p in pictures])


@dataclass(frozen=True, eq=False)
class Inking:
    """How much darker than its ground a picture is: 0 for bare ground, 255 for full ink."""

    ground: np.ndarray  # Its shade, in a small copy of the picture
    shades: np.ndarray  # For each darkness, the ink

    @classmethod
    def of(cls, pixels: np.ndarray, usable: np.ndarray | None = None) -> "Inking":
        window = (SHADING_CELLS,) * 2
        ground = cv2.morphologyEx(reduced(pixels, SHADING_PX), cv2.MORPH_CLOSE, np.ones(window))
        ground = cv2.blur(ground, window)
        darkness = cv2.subtract(cv2.resize(ground, pixels.shape[::-1]), pixels)
        counted = None if usable is None else usable.view(np.uint8)
        lighter = cv2.calcHist([darkness], [0], counted, [256], [0, 256]).cumsum()
        paper, full = np.searchsorted(
            lighter, lighter[-1] * np.array([PAPER_SHARE, 1 - FULL_INK_SHARE])
        )
        shades = np.clip((np.arange(256) - paper) * (255 / max(full - paper, 1)), 0, 255)
        return cls(ground, shades.astype(np.uint8))

    def __call__(self, part: np.ndarray, box: Sequence[float] = (0, 0, 1, 1)) -> np.ndarray:
        """`box` is where the part lies, in shares of the picture: left, top, right, bottom."""
        left, top, right, bottom = np.multiply(box, self.ground.shape[::-1] * 2)
        steps = np.diag([(right - left) / part.shape[1], (bottom - top) / len(part), 1])
        matrix = shift(left - 0.5, top - 0.5) @ steps @ shift(0.5, 0.5)
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, part.shape[::-1]
        ground = cv2.warpAffine(self.ground, matrix[:2], size, None, flags, cv2.BORDER_REPLICATE)
        return cv2.LUT(cv2.subtract(ground, part), self.shades)


def ink(pixels: np.ndarray, usable: np.ndarray | None = None) -> np.ndarray:
    amount = Inking.of(pixels, usable)(pixels)
    return amount if usable is None else amount * usable


def printed(*inks: tuple[np.ndarray, tuple[int, int, int]]) -> np.ndarray:
    """RGB: each `ink` in its colour, one over another on white."""
    layers = (
        cv2.merge([cv2.convertScaleAbs(amount, alpha=1 - channel / 255) for channel in rgb])
        for amount, rgb in inks
    )
    return 255 - functools.reduce(cv2.add, layers)


def with_mask_hatched(picture: Picture, longest: int = DISPLAY_PX) -> np.ndarray:
    """So that a reader sees what took no part in the score."""
    shown = reduced(picture.pixels, longest)
    if picture.mask is None:
        return shown
    stripes = np.where(np.indices(shown.shape).sum(axis=0) % 12 < 2, 150, 235).astype(np.uint8)
    return np.where(reduced(picture.mask.astype(np.uint8), longest), shown, stripes)


@dataclass(frozen=True, eq=False)
class Aligned:
    """A pair in one frame."""

    probe: np.ndarray
    covered: np.ndarray  # Where the probe has usable pixels
    reference: np.ndarray
    known: np.ndarray | None = None  # Where the reference has, if not everywhere
    inverted: bool | None = None  # The probe, in the overlay; if None, when it is `opposite`

    @functools.cached_property
    def opposite(self) -> bool:
        """One is clearly light on dark where the other is dark on light.

        Stripes that are half a period out of place look so too, but a small shift mends them.
        """
        reach_px = math.ceil(DETAIL_SHARE * max(self.reference.shape))
        probe, reference = (
            pixels - cv2.blur(pixels, (4 * reach_px + 1,) * 2)
            for pixels in (self.probe.astype(np.float32), self.reference.astype(np.float32))
        )
        probe *= self.covered
        shifted = cv2.matchTemplate(np.pad(reference, reach_px), probe, cv2.TM_CCORR)
        chance = (
            CHANCE_CORRELATION * np.linalg.norm(probe) * np.linalg.norm(reference[self.covered])
        )
        return bool(-shifted[reach_px, reach_px] > max(chance, shifted.max()))

    @property
    def _inverts(self) -> bool:
        return self.opposite if self.inverted is None else self.inverted

    @property
    def caption(self) -> str:
        return "Overlay, probe inverted" if self._inverts else "Overlay"

    def overlay(self) -> np.ndarray:
        """RGB: dark in the probe alone is orange, in the reference alone blue, in both black."""
        probe = 255 - self.probe if self._inverts else self.probe
        inks = ink(probe, self.covered), ink(self.reference, self.known)
        return printed(*zip(inks, (PROBE_RGB, REFERENCE_RGB), strict=True))


def align(probe: Picture, reference: Picture, pose: Pose, longest: int = DISPLAY_PX) -> Aligned:
    shown = reduced(reference.pixels, longest)
    matrix = resizing(reference.pixels.shape, shown.shape) @ np.array([*pose.matrix, (0, 0, 1)])
    return Aligned(*placed(probe, matrix, shown.shape[::-1]), shown)


def placed(
    picture: Picture, matrix: np.ndarray, size: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The picture under a 3 × 3 matrix, and where it has usable pixels."""
    # Reduce first, because warping alone would alias a large photograph.
    longest = max(1, round(max(picture.pixels.shape) * np.sqrt(abs(np.linalg.det(matrix)))))
    small = reduced(picture.pixels, longest)
    usable = np.ones_like(small) if picture.mask is None else picture.mask.view(np.uint8)
    matrix = (matrix @ resizing(small.shape, picture.pixels.shape))[:2]
    covered = cv2.warpAffine(reduced(usable, longest), matrix, size, flags=cv2.INTER_NEAREST) > 0
    return cv2.warpAffine(small, matrix, size, borderMode=cv2.BORDER_REPLICATE), covered
