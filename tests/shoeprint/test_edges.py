from itertools import product

import cv2
import numpy as np
import pytest

from vestigia.numerics.geometry import shift
from vestigia.samples.sample import Picture
from vestigia.shoeprint.dense.config import CONFIG
from vestigia.shoeprint.dense.edges import (
    BLANK,
    PATCH_PX,
    SLIDES,
    WINDOW_PX,
    MarkPatches,
    stored_edges,
    without_grain,
)
from vestigia.shoeprint.dense.hypotheses import Hypothesis
from vestigia.shoeprint.dense.template import render_sole
from vestigia.synthetic.marks import PPI


def whole(pixels):
    """A sole's own patches, what is stored of it, and the matrix that lays one on the other."""
    sole = render_sole(Picture(pixels, PPI))
    hypothesis = Hypothesis(sole.usable()[..., None].astype(np.float32), sole.canvas.matrix, 1)
    patches = MarkPatches(without_grain(sole.even), hypothesis, CONFIG)
    return patches, stored_edges(sole), sole.canvas.matrix


def test_correlations_agree_with_sliding_pixel_by_pixel(soles):
    mark = whole(soles[0])[0]
    shape = WINDOW_PX, WINDOW_PX, mark.patches.shape[2]
    windows = np.random.default_rng(0).standard_normal(shape, np.float32)
    expected = np.zeros((SLIDES, SLIDES, shape[2]))
    for down, across in product(range(SLIDES), repeat=2):
        under = windows[down : down + PATCH_PX, across : across + PATCH_PX]
        expected[down, across] = (under * mark.patches).sum(axis=(0, 1))
    expected /= PATCH_PX * np.sqrt(np.square(windows).mean(axis=(0, 1)) + BLANK)
    np.testing.assert_allclose(mark.correlations(windows), expected, atol=1e-5)


@pytest.mark.parametrize("number", range(3))
def test_a_sole_agrees_with_what_is_stored_of_it_and_not_with_another(soles, number):
    mark, stored, matrix = whole(soles[number])
    unmoved = mark.correlations(mark.windows(stored, matrix))[SLIDES // 2, SLIDES // 2]
    assert np.median(unmoved) > 0.7
    own = mark.score(stored, matrix)
    assert own > 2 * mark.score(whole(soles[number + 3])[1], matrix)
    # The fine pass places a mark to about a quarter of a vector.
    assert mark.score(stored, shift(0.2, -0.2) @ matrix) > 0.75 * own


def test_tread_may_be_the_light_or_the_dark(soles):
    mark, stored, matrix = whole(soles[0])
    own = mark.score(stored, matrix)
    assert mark.score(0xEE - stored, matrix) == pytest.approx(own, rel=0.02)


def test_the_same_elements_at_another_spacing_agree_less(soles):
    mark, stored, matrix = whole(soles[1])
    height, width = soles[1].shape
    larger = cv2.resize(soles[1], None, fx=1.25, fy=1.25)
    top, left = (np.subtract(larger.shape, soles[1].shape) // 2).tolist()
    _, other, to_other = whole(larger[top : top + height, left : left + width].copy())
    assert mark.score(other, to_other) < 0.7 * mark.score(stored, matrix)
