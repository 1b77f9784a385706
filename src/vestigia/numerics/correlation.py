"""Correlation of multi-channel maps over many shifts, for many references and poses at once.

Maps are (count, height, width, channels). In the Fourier domain the sum over channels, for every
reference and pose, is one matrix product per frequency. The grids are small, so the transforms
are matrix products too, and the inverse one yields only the shifts that were asked for.

Complex numbers are kept as a real and an imaginary plane, and references lie along the last axis.
Each product then reads the one before it as it stands, with a reference in each vector lane.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from vestigia.numerics.runtime import product

Grid = tuple[int, int]
# Shifts need not be whole: a surface is interpolated between them from its spectrum.
Shifts = range | tuple[float, ...]

# A run of references is fastest as a multiple of this, and small enough to stay in cache.
LANES = 16


@dataclass(frozen=True)
class Peaks:
    values: np.ndarray  # (references, poses)
    shifts: np.ndarray  # (references, poses, 2): the (row, column) of the probe's first vector


def _cosines_and_sines(size: int, frequencies: int, positions: Shifts) -> np.ndarray:
    """The parts of exp(-2πi f p / size), as (frequencies, 2, positions)."""
    signed = (np.arange(frequencies) + (size - 1) // 2) % size - (size - 1) // 2
    phase = np.outer(signed, positions) * (-2 * np.pi / size)
    return np.stack([np.cos(phase), np.sin(phase)], axis=1).astype(np.float32)


@lru_cache(maxsize=256)
def _down(size: int, rows: Shifts) -> np.ndarray:
    """From real rows to (frequency, part). The other half of the frequencies mirrors these."""
    return _cosines_and_sines(size, size // 2 + 1, rows).reshape(-1, len(rows))


@lru_cache(maxsize=256)
def _across(size: int, columns: Shifts) -> np.ndarray:
    """From (part, column) to (frequency, part)."""
    waves = _cosines_and_sines(size, size, columns)
    times_i = np.stack([-waves[:, 1], waves[:, 0]], axis=1)
    return np.concatenate([waves, times_i], axis=2).reshape(2 * size, -1)


@lru_cache(maxsize=256)
def _inverses(grid: Grid, rows: Shifts, columns: Shifts) -> tuple[np.ndarray, np.ndarray]:
    # Each frequency but the first and the Nyquist one also stands for its mirror image.
    counts = np.where(2 * np.arange(grid[0] // 2 + 1) % grid[0] == 0, 1, 2).repeat(2)
    down = _down(grid[0], rows).T * counts / (grid[0] * grid[1])
    return np.ascontiguousarray(down, np.float32), _across(grid[1], columns).T.copy()


def transformed(planes: np.ndarray, grid: Grid) -> np.ndarray:
    """(height, width, planes) to (frequencies, 2, planes)."""
    height, width, count = planes.shape
    by_row = planes.astype(np.float32, order="C", copy=False).reshape(height, -1)
    partial = product(_down(grid[0], range(height)), by_row)
    across = _across(grid[1], range(width))
    return product(across, partial.reshape(-1, 2 * width, count)).reshape(-1, 2, count)


def reference_spectra(maps: np.ndarray, grid: Grid) -> np.ndarray:
    """(frequencies, 2 × channels, references).

    Correlation is circular on `grid`. It is exact for a shift that carries no probe vector round
    the edge and back onto the reference.
    """
    count, height, width, channels = maps.shape
    planes = cv2.transpose(maps.reshape(count, -1)).reshape(height, width, -1)
    return transformed(planes, grid).reshape(-1, 2 * channels, count)


def probe_spectra(maps: np.ndarray, grid: Grid) -> np.ndarray:
    """(frequencies, 2 × poses, 2 × channels): each multiplies by a spectrum's conjugate."""
    poses, height, width, channels = maps.shape
    spectra = transformed(maps.transpose(1, 2, 0, 3).reshape(height, width, -1), grid)
    real, imaginary = spectra.reshape(-1, 2, poses, channels).swapaxes(0, 1)
    matrices = np.empty((len(spectra), 2, poses, 2, channels), np.float32)
    matrices[:, 0, :, 0] = matrices[:, 1, :, 1] = real
    matrices[:, 0, :, 1] = imaginary
    np.negative(imaginary, out=matrices[:, 1, :, 0])
    return matrices.reshape(len(spectra), 2 * poses, -1)


def some_poses(probes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Those of `probe_spectra`."""
    return probes.take(np.concatenate([numbers, numbers + probes.shape[1] // 2]), axis=1)


def at_shifts(spectra: np.ndarray, grid: Grid, rows: Shifts, columns: Shifts) -> np.ndarray:
    """The inverse transform: (frequencies, 2, planes) to (rows, columns, planes)."""
    down, across = _inverses(grid, rows, columns)
    partial = product(across, spectra.reshape(grid[0] // 2 + 1, 2 * grid[1], -1))
    return product(down, partial.reshape(down.shape[1], -1)).reshape(len(rows), len(columns), -1)


def plane_by_plane(
    references: np.ndarray, probes: np.ndarray, grid: Grid, rows: Shifts, columns: Shifts
) -> np.ndarray:
    """Surfaces (rows, columns, planes) from `transformed` planes, each probe on its reference."""
    products = references * probes[:, :1]
    products[:, 0] += references[:, 1] * probes[:, 1]
    products[:, 1] -= references[:, 0] * probes[:, 1]
    return at_shifts(products, grid, rows, columns)


def correlate(
    references: np.ndarray, probes: np.ndarray, grid: Grid, rows: Shifts, columns: Shifts
) -> np.ndarray:
    """Surfaces (rows, columns, poses, references) from `reference_spectra` and `probe_spectra`.

    The value at shift (r, c) is the sum of probe[y, x] · reference[y + r, x + c].
    """
    surfaces = at_shifts(product(probes, references), grid, rows, columns)
    return surfaces.reshape(len(rows), len(columns), -1, references.shape[2])


def peak_values(
    references: np.ndarray, probes: np.ndarray, grid: Grid, rows: Shifts, columns: Shifts
) -> np.ndarray:
    """The highest value of each surface of `correlate`, as (references, poses)."""
    return correlate(references, probes, grid, rows, columns).max(axis=(0, 1)).T


def peaks(
    references: np.ndarray, probes: np.ndarray, grid: Grid, rows: Shifts, columns: Shifts
) -> Peaks:
    """`peak_values`, and the shift at which each lies."""
    surfaces = correlate(references, probes, grid, rows, columns)
    surfaces = surfaces.reshape(-1, *surfaces.shape[2:])
    values = surfaces.max(axis=0)
    row, column = np.divmod((surfaces == values).argmax(axis=0).T, len(columns))
    shifts = np.stack([np.array(rows)[row], np.array(columns)[column]], axis=-1)
    return Peaks(values.T, shifts)
