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


def test_a_smooth_surface_is_interpolated_between_whole_shifts():
    grid, shifts = (12, 8), (-1.5, 0, 0.25, 2.5)

    def waves(y, x):
        return np.cos(2 * np.pi * (2 * y / 12 - x / 8) + 1) + np.sin(2 * np.pi * (y / 12 + x / 4))

    references = correlation.reference_spectra(waves(*np.indices(grid))[None, ..., None], grid)
    point = correlation.probe_spectra(np.ones((1, 1, 1, 1)), grid)
    surface = correlation.correlate(references, point, grid, shifts, shifts)[..., 0, 0]
    np.testing.assert_allclose(
        surface, waves(np.array(shifts)[:, None], np.array(shifts)), atol=1e-5
    )
