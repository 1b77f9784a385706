"""A mark's own pixels on a reference's, at the pose that the fine pass found.

The network says what kind of tread is where. Soles of one kind still differ in the size and
spacing of their elements, which only the pixels show.
"""

from dataclasses import replace

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vestigia.numerics.geometry import shift, similarity
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.deformation import evidence
from vestigia.shoeprint.dense.hypotheses import Hypothesis
from vestigia.shoeprint.dense.rendering import Rendering
from vestigia.shoeprint.preprocess.image import NormalisedImage

# One pixel a millimetre.
PX_PER_VECTOR = 8
TO_PIXELS = similarity(0, PX_PER_VECTOR)
# Grain goes before an image is reduced, and broad shapes after: edges and thin lines are left.
GRAIN_SIGMA_PX, BROAD_SIGMA_PX = 1, 2
# A patch of the mark is tried this far each way.
PATCH_PX, REACH_PX = 12, 4
WINDOW_PX, SLIDES = PATCH_PX + 2 * REACH_PX, 2 * REACH_PX + 1
# A reference keeps four bits a pixel: so many steps each side of zero.
STEPS = 7
# Added to the mean square of a window, so that a nearly blank one agrees with nothing.
BLANK = 0.002
# Patches with less than this share of the greatest weight would add only time.
FAINTEST = 0.15


def without_grain(even: NormalisedImage) -> NormalisedImage:
    return replace(even, pixels=cv2.GaussianBlur(even.pixels, (5, 5), GRAIN_SIGMA_PX))


def _edges(smooth: NormalisedImage, matrix: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """`matrix` leads from the picture's pixels to those of the result."""
    rest = matrix @ np.linalg.inv(smooth.matrix)
    small = cv2.warpAffine(smooth.pixels, rest[:2], shape[::-1].tolist())
    return small - cv2.GaussianBlur(small, (11, 11), BROAD_SIGMA_PX)


def stored_edges(sole: Rendering) -> np.ndarray:
    """What is kept of a reference's pixels. Two of them share a byte."""
    shape = PX_PER_VECTOR * (np.array(sole.canvas.shape) - 1)
    edges = _edges(without_grain(sole.even), TO_PIXELS @ sole.canvas.matrix, shape)
    steps = np.rint(STEPS * (edges.clip(-1, 1) + 1)).astype(np.uint8)
    return steps[:, ::2] << 4 | steps[:, 1::2]


def _unpacked(stored: np.ndarray) -> np.ndarray:
    steps = np.stack([stored >> 4, stored & 15], axis=-1).reshape(len(stored), -1)
    return steps * np.float32(1 / STEPS) - 1


def _tiles(pixels: np.ndarray, side: int) -> np.ndarray:
    return sliding_window_view(pixels, (side, side))[::PATCH_PX, ::PATCH_PX]


class MarkPatches:
    """What one hypothesis covers of a mark, cut into patches that each find their own fit."""

    def __init__(self, smooth: NormalisedImage, hypothesis: Hypothesis, config: Config) -> None:
        weights = np.linalg.norm(hypothesis.vectors, axis=2)
        covered = PX_PER_VECTOR * (np.array(weights.shape) - 1)
        self._shape = PATCH_PX * np.maximum(np.rint(covered / PATCH_PX), 1).astype(int)
        to_pixels = shift(*(self._shape - 1 - covered)[::-1] / 2) @ TO_PIXELS
        self._matrix, self._config = to_pixels @ hypothesis.matrix, config
        weights = cv2.warpAffine(weights, to_pixels[:2], self._shape[::-1].tolist())
        each = _tiles(weights, PATCH_PX).mean(axis=(2, 3))
        self._kept = each >= FAINTEST * each.max()
        self._weights = each[self._kept] * (
            hypothesis.trust / (float(np.linalg.norm(each)) + 1e-12)
        )
        patches = _tiles(_edges(smooth, self._matrix, self._shape) * weights, PATCH_PX)[self._kept]
        self.patches = patches / (np.linalg.norm(patches, axis=(1, 2), keepdims=True) + 1e-12)
        self._spectra = np.fft.rfft2(self.patches, (WINDOW_PX, WINDOW_PX)).conj()

    def windows(self, stored: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """Of a reference, round each patch. `matrix` leads from the picture to its vectors."""
        back = TO_PIXELS @ matrix @ np.linalg.inv(shift(REACH_PX, REACH_PX) @ self._matrix)
        size = (self._shape[::-1] + 2 * REACH_PX).tolist()
        how = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        laid = cv2.warpAffine(_unpacked(stored), back[:2], size, flags=how)
        return _tiles(laid, WINDOW_PX)[self._kept]

    def correlations(self, windows: np.ndarray) -> np.ndarray:
        """(patches, slides down, slides across)."""
        products = np.fft.irfft2(np.fft.rfft2(windows) * self._spectra)[:, :SLIDES, :SLIDES]
        squares = np.square(windows).mean(axis=(1, 2), keepdims=True)
        return products / (PATCH_PX * np.sqrt(squares + BLANK))

    def score(self, stored: np.ndarray, matrix: np.ndarray) -> float:
        """Tread may be the dark or the light, but is the same all over a mark."""
        config = self._config
        near = np.exp(-((np.arange(-REACH_PX, REACH_PX + 1) / config.patch_slide_px) ** 2) / 2)
        near = (near / near.sum()).astype(np.float32)
        keen = np.exp(config.keenness * self.correlations(self.windows(stored, matrix)))
        expected = np.log([near @ keen @ near, near @ (1 / keen) @ near]) / config.keenness
        found = evidence(expected, config.patch_knee, config.evidence_steepness)
        return float((found @ self._weights).max())
