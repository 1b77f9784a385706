"""Searching turns, sizes and shifts of one square map against many."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import cv2
import numpy as np

from vestigia.numerics.correlation import LANES, peaks, probe_spectra, reference_spectra

# Maps are transformed and correlated this many at a time, which keeps the products in cache.
SPECTRA_RUN = 2 * LANES


@dataclass(frozen=True)
class PoseSearch:
    """Maps are (cells, cells, channels)."""

    cells: int
    angles_deg: Sequence[float]
    zooms: Sequence[float]
    reach_cells: int

    @property
    def grid(self) -> tuple[int, int]:
        # Not padded: a map's rim is mostly off the skin, so little is there to wrap round.
        return self.cells, self.cells

    @cached_property
    def matrices(self) -> np.ndarray:
        """(poses, 3, 3), about the centre of a map."""
        centre = ((self.cells - 1) / 2,) * 2
        poses = [cv2.getRotationMatrix2D(centre, a, z) for a in self.angles_deg for z in self.zooms]
        return np.stack([np.vstack([pose, [0, 0, 1]]) for pose in poses])

    def spectra(self, maps: Iterable[np.ndarray]) -> list[np.ndarray]:
        waiting = iter(maps)
        runs = iter(lambda: list(islice(waiting, SPECTRA_RUN)), [])
        return [reference_spectra(np.stack(run), self.grid) for run in runs]

    def best(
        self, posed: np.ndarray, references: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each reference's highest correlation, and the 3 × 3 matrix that takes the probe there.

        `posed` holds the probe under each of `matrices`; `references` comes from `spectra`.
        """
        reach = range(-self.reach_cells, self.reach_cells + 1)
        probes = probe_spectra(posed, self.grid)
        found = [peaks(run, probes, self.grid, reach, reach) for run in references]
        values = np.concatenate([each.values for each in found])
        shifts = np.concatenate([each.shifts for each in found])
        rows, poses = np.arange(len(values)), values.argmax(axis=1)
        matrices = self.matrices[poses]
        matrices[:, :2, 2] += shifts[rows, poses, ::-1]
        return values[rows, poses], matrices


def in_frames(matrices: np.ndarray, probe: np.ndarray, references: np.ndarray) -> np.ndarray:
    """Poses between maps as `Scores.matrices`, given each map's own matrix onto its frame."""
    return (references @ matrices @ np.linalg.inv(probe))[:, :2]
