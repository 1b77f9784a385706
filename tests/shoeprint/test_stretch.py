from itertools import product

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from vestigia.shoeprint.close_look import Matches
from vestigia.shoeprint.stretch import NEIGHBOURHOOD_CELLS, stretch_gains


def naive_gain(reference, mark, corner):
    local = {}
    for slide in product((-1, 0, 1), repeat=2):
        agreement = np.zeros(mark.shape[:2])
        for cell in np.ndindex(agreement.shape):
            at = corner + cell + slide
            if (at >= 0).all() and (at < reference.shape[:2]).all():
                agreement[cell] = mark[cell] @ reference[tuple(at)]
        local[slide] = gaussian_filter(agreement, NEIGHBOURHOOD_CELLS, mode="constant")
    return (np.max([*local.values()], axis=0) - local[0, 0]).sum()


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_sliding_cell_by_cell(seed):
    random, count = np.random.default_rng(seed), 24
    references = [
        random.integers(-99, 99, (*random.integers(3, 9, 2), 4), "i1") for _ in range(count)
    ]
    maps = [random.standard_normal((rows, 5, 4), np.float32) for rows in (4, 4, 7)]
    marks = np.fromiter((maps[n] for n in random.integers(3, size=count)), object)
    corners = random.integers(-10, 11, (count, 2)) // random.integers(1, 5, (count, 1))
    chosen = random.permutation(count)[4:]

    gains = stretch_gains(references, Matches(None, marks, corners, None), chosen)

    expected = np.zeros(count)
    expected[chosen] = [naive_gain(references[n], marks[n], corners[n]) for n in chosen]
    assert expected.max() > 0
    np.testing.assert_allclose(gains, expected, rtol=1e-3, atol=1e-2)
