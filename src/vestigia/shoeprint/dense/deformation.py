"""How well a mark fits a reference near one place, if each part of it may slide a little.

Another size of one shoe has the same tread in slightly other places, and soles bend as they roll.
"""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import as_strided

from vestigia.numerics.geometry import grid_points, moved, shift, similarity
from vestigia.shoeprint.dense.config import Config

# A part is a square of this many vectors a side, and is tried this many vectors each way.
PART = 3
REACH = 2
SLIDES = 2 * REACH + 1
# A part is expected at some half step, and the whole mark is moved by up to one vector.
HALF_STEPS = 4 * REACH + 1
MOVES = np.array([shift(*xy) for xy in grid_points((5, 5)) / 2 - 1])


class DeformableMark:
    """A mark's weighted vectors, cut into parts."""

    def __init__(self, vectors: np.ndarray, config: Config) -> None:
        rows, columns, channels = vectors.shape
        self.shape = rows + -rows % PART, columns + -columns % PART
        self._config = config
        self._rows = np.zeros((self.shape[0], channels, self.shape[1]), np.float32)
        self._rows[:rows, :, :columns] = vectors.mT
        lengths = np.sqrt(np.einsum("rcx,rcx->rx", self._rows, self._rows))
        by_part = lengths.reshape(-1, PART, self.shape[1] // PART, PART).sum(axis=(1, 3))
        self._weights = by_part.reshape(-1, 1) + np.float32(1e-9)

    def cosines(self, windows: np.ndarray) -> np.ndarray:
        """(windows, parts, slides): each part's weighted mean cosine at each slide.

        The windows are `REACH` larger than `shape` all round.
        """
        (rows, columns), (count, _, wide, channels) = self.shape, windows.shape
        # The rows that one row of the mark may meet lie end to end, so one product covers them.
        bands = as_strided(windows, (count, rows, SLIDES * wide, channels), windows.strides)
        products = (bands @ self._rows).reshape(count, rows // PART, PART, -1).sum(axis=2)
        sums = products.reshape(-1, wide * columns) @ _diagonals(columns)
        sums = sums.reshape(count, rows // PART, SLIDES, columns // PART, SLIDES).swapaxes(2, 3)
        return sums.reshape(count, -1, SLIDES**2) / self._weights

    def best_fits(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each window: the best total of the parts' evidence, and the correction for it.

        A part counts with a soft maximum of its cosines about the place where it is expected.
        """
        config = self._config
        keen = np.exp(config.keenness * self.cosines(windows)).reshape(-1, SLIDES**2)
        expected = np.log(keen @ _nearness(config.slide)) / config.keenness
        found = evidence(expected, config.evidence_knee, config.evidence_steepness)
        found = found.reshape(len(windows), -1, HALF_STEPS**2) * self._weights
        matrices, places = _corrections(self.shape, config)
        totals = found.reshape(len(windows), -1).take(places, axis=1).sum(axis=1)
        return totals.max(axis=1), matrices[totals.argmax(axis=1)]


def evidence(cosines: np.ndarray, knee: float, steepness: float) -> np.ndarray:
    """0 at 0, and steep only for good agreement: dirt may hide a part, but seldom mimics one."""
    ramp = np.log1p(np.exp(steepness * (cosines - knee)))
    return (ramp - float(np.log1p(np.exp(-steepness * knee)))) / steepness


@lru_cache(maxsize=16)
def _diagonals(columns: int) -> np.ndarray:
    """From (window's column, mark's column) to (part, slide across)."""
    matrix = np.zeros((columns + 2 * REACH, columns, columns // PART, SLIDES), np.float32)
    column, slide = np.indices((columns, SLIDES))
    matrix[column + slide, column, column // PART, slide] = 1
    return matrix.reshape(-1, columns // PART * SLIDES)


@lru_cache(maxsize=4)
def _nearness(slide: float) -> np.ndarray:
    """From whole slides to the half steps at which a part may be expected."""
    apart = np.arange(SLIDES)[:, None] - np.arange(HALF_STEPS) / 2
    near = np.exp(-((apart / slide) ** 2) / 2)
    near /= near.sum(axis=0)
    return np.kron(near, near).astype(np.float32)


@lru_cache(maxsize=128)
def _corrections(shape: tuple[int, int], config: Config) -> tuple[np.ndarray, np.ndarray]:
    """Their matrices, and as (parts, corrections) the flat half step where each expects a part."""
    rows, columns = shape
    middle = shift((columns - 1) / 2, (rows - 1) / 2)
    changes = np.array([similarity(*each) for each in product(config.turns_deg, config.zooms)])
    matrices = (MOVES @ (middle @ changes @ np.linalg.inv(middle))[:, None]).reshape(-1, 3, 3)
    centres = PART * grid_points((rows // PART, columns // PART)) + (PART - 1) / 2
    steps = np.rint(2 * (moved(centres, matrices) - centres + REACH)).clip(0, HALF_STEPS - 1)
    places = steps.astype(int) @ (1, HALF_STEPS) + HALF_STEPS**2 * np.arange(len(centres))
    return matrices, np.ascontiguousarray(places.T)
