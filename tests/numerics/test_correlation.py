import numpy as np
import pytest
from scipy.signal import correlate as naive_correlate

from vestigia.numerics import correlation


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_direct_correlation(seed):
    random = np.random.default_rng(seed)
    height, width, rows, columns, channels = random.integers(1, 9, 5)
    references = random.normal(size=(20, height, width, channels))
    probes = random.normal(size=(3, rows, columns, channels))
    grid = height + rows - 1, width + columns - 1
    shifts = range(1 - rows, height), range(1 - columns, width)
    transformed = (
        correlation.reference_spectra(references, grid),
        correlation.probe_spectra(probes, grid),
    )

    surfaces = correlation.correlate(*transformed, grid, *shifts)
    peaks = correlation.peaks(*transformed, grid, *shifts)

    for r, reference in enumerate(references):
        for p, probe in enumerate(probes):
            expected = naive_correlate(reference, probe, method="direct")[..., channels - 1]
            np.testing.assert_allclose(surfaces[:, :, p, r], expected, atol=1e-3)
            assert peaks.values[r, p] == pytest.approx(expected.max(), abs=1e-3)
            row, column = np.unravel_index(expected.argmax(), expected.shape)
            assert tuple(peaks.shifts[r, p]) == (shifts[0][row], shifts[1][column])


@pytest.mark.parametrize("seed", range(4))
def test_a_corner_stands_for_blank_cells_before_the_maps(seed):
    random = np.random.default_rng(seed)
    maps = random.integers(-127, 128, (5, 6, 4, 3), np.int8)
    top, left = random.integers(0, 4, 2).tolist()
    padded = np.pad(maps, ((0, 0), (top, 1), (left, 1), (0, 0))).astype(float)

    placed = correlation.reference_spectra(maps, (11, 8), (top, left))

    np.testing.assert_allclose(placed, correlation.reference_spectra(padded, (11, 8)), atol=1e-2)
