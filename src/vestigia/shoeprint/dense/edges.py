"""A mark's own pixels on a reference's, at the pose that the fine pass found.

The network says what kind of tread is where. Soles of one kind still differ in the size and
spacing of their elements, which only the pixels show.
"""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vestigia.numerics import correlation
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
GRID = (WINDOW_PX, WINDOW_PX)
# A reference keeps four bits a pixel: so many steps each side of zero.
STEPS = 7
_PAIRS = np.column_stack(np.divmod(np.arange(256, dtype=np.float32), 16)) / STEPS - 1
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


def _tiles(pixels: np.ndarray, side: int) -> np.ndarray:
    """(side, side, tiles down, tiles across), a patch apart."""
    tiles = sliding_window_view(pixels, (side, side))[::PATCH_PX, ::PATCH_PX]
    return tiles.transpose(2, 3, 0, 1)


class MarkPatches:
    """What one hypothesis covers of a mark, cut into patches that each find their own fit."""

    def __init__(self, smooth: NormalisedImage, hypothesis: Hypothesis, config: Config) -> None:
        weights = np.linalg.norm(hypothesis.vectors, axis=2)
        covered = PX_PER_VECTOR * (np.array(weights.shape) - 1)
        self._shape = PATCH_PX * np.maximum(np.rint(covered / PATCH_PX), 1).astype(int)
        to_pixels = shift(*(self._shape - 1 - covered)[::-1] / 2) @ TO_PIXELS
        self._matrix, self._config = to_pixels @ hypothesis.matrix, config
        weights = cv2.warpAffine(weights, to_pixels[:2], self._shape[::-1].tolist())
        each = _tiles(weights, PATCH_PX).mean(axis=(0, 1))
        kept = each >= FAINTEST * each.max()
        self._weights = each[kept] * (hypothesis.trust / (float(np.linalg.norm(each)) + 1e-12))
        patches = _tiles(_edges(smooth, self._matrix, self._shape) * weights, PATCH_PX)[..., kept]
        self.patches = patches / (np.linalg.norm(patches, axis=(0, 1)) + 1e-12)
        self._spectra = correlation.transformed(self.patches, GRID)

        # Where each pixel of each window lies, once a reference is laid under the mark.
        rows, columns = (self._shape + 2 * REACH_PX).tolist()
        down, across = np.nonzero(kept)
        within = np.add.outer(columns * np.arange(WINDOW_PX), np.arange(WINDOW_PX))
        self._places = np.add.outer(within, PATCH_PX * (columns * down + across))
        self._size = columns, rows
        self._from_laid = np.linalg.inv(shift(REACH_PX, REACH_PX) @ self._matrix)

    def windows(self, stored: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """Of a reference, round each patch. `matrix` leads from the picture to its vectors."""
        edges = _PAIRS.take(stored, axis=0).reshape(len(stored), -1)
        back, how = TO_PIXELS @ matrix @ self._from_laid, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(edges, back[:2], self._size, flags=how).take(self._places)

    def correlations(self, windows: np.ndarray) -> np.ndarray:
        """(slides down, slides across, patches)."""
        spectra, slides = correlation.transformed(windows, GRID), range(SLIDES)
        products = correlation.plane_by_plane(spectra, self._spectra, GRID, slides, slides)
        squares = np.einsum("yxp,yxp->p", windows, windows) / WINDOW_PX**2
        return products / (PATCH_PX * np.sqrt(squares + BLANK))

    def score(self, stored: np.ndarray, matrix: np.ndarray) -> float:
        """Tread may be the dark or the light, but is the same all over a mark."""
        config, near = self._config, _nearness(self._config.patch_slide_px)
        agreement = self.correlations(self.windows(stored, matrix)).reshape(SLIDES**2, -1)
        keen = np.exp(config.keenness * agreement)
        expected = np.log([near @ keen, near @ (1 / keen)]) / config.keenness
        found = evidence(expected, config.patch_knee, config.evidence_steepness)
        return float((found @ self._weights).max())


@cache
def _nearness(slide_px: float) -> np.ndarray:
    """How likely a patch is to make each slide."""
    near = np.exp(-((np.arange(-REACH_PX, REACH_PX + 1) / slide_px) ** 2) / 2)
    return (np.kron(near, near) / near.sum() ** 2).astype(np.float32)
