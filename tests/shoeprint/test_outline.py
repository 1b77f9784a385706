import cv2
import numpy as np
import pytest

from vestigia.errors import InputError
from vestigia.numerics.geometry import shift, similarity
from vestigia.shoeprint.preprocess.image import NormalisedImage
from vestigia.shoeprint.preprocess.outline import hull_of, inside_border
from vestigia.shoeprint.wear.contact_map import _ground_and_ink


def whole(pixels):
    return NormalisedImage(pixels, np.full_like(pixels, 255), np.eye(3))


@pytest.mark.parametrize("seed", range(20))
def test_the_hull_of_row_ends_is_that_of_every_pixel(seed):
    random = np.random.default_rng(seed)
    mask = random.random(random.integers(1, 40, 2)) < random.choice([0.01, 0.1, 0.9])
    mask[random.integers(len(mask)), random.choice([0, -1])] = True
    naive = cv2.convexHull(np.argwhere(mask)[:, ::-1].astype(np.int32)).reshape(-1, 2)
    assert set(map(tuple, hull_of(mask))) == set(map(tuple, naive))


def test_an_empty_mask_has_no_hull():
    with pytest.raises(InputError, match="no tread"):
        hull_of(np.zeros((5, 5), bool))


@pytest.mark.parametrize(
    "matrix",
    [
        shift(3, -2),
        shift(3.5, 0),
        shift(4.5, -2.5),
        shift(0, 29) @ similarity(90),
        similarity(0, 2),
        similarity(5),
    ],
)
def test_a_warp_is_cubic_even_where_it_copies(matrix):
    pixels = np.random.default_rng(0).integers(256, size=(40, 30), dtype=np.uint8)
    naive = cv2.warpAffine(
        pixels, matrix[:2], (45, 45), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    np.testing.assert_array_equal(whole(pixels).warp(matrix, (45, 45)).pixels, naive)


@pytest.mark.parametrize("frame", [40, 220])
def test_a_darker_or_lighter_frame_is_cut_off_but_a_bar_across_one_end_is_not(frame):
    pixels = np.full((200, 100), 128, np.uint8)
    pixels[:10] = frame
    corners = hull_of(pixels > 0)
    assert inside_border(whole(pixels), corners) is None
    pixels[:, -8:] = frame
    inner = inside_border(whole(pixels), corners).pixels
    assert (inner == 128).all()
    assert inner.size > 0.9 * 190 * 92


@pytest.mark.parametrize("inverted", [False, True])
def test_ground_and_ink_are_quantiles_of_the_two_shades(inverted):
    random = np.random.default_rng(0)
    shades = random.integers(180, 256, (80, 80), dtype=np.uint8)
    shades[30:37, 20:60] = random.integers(70, size=(7, 40))
    ink = shades[shades < 70]
    expected = np.array([np.median(shades[shades > 70]), np.quantile(ink, 0.1)])
    found = _ground_and_ink(255 - shades if inverted else shades, np.ones(shades.shape, bool))
    np.testing.assert_allclose(found, 255 - expected if inverted else expected, atol=1e-4)
