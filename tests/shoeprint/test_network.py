import hashlib
from pathlib import Path

import numpy as np
import onnx
import pytest

from vestigia.numerics.geometry import grid_points, moved
from vestigia.shoeprint.dense.method import Dense
from vestigia.shoeprint.dense.network import NETWORK
from vestigia.shoeprint.dense.poses import POSES, pose_matrix, posed, posed_channels
from vestigia.shoeprint.preprocess.contrast import normalise_contrast
from vestigia.synthetic.marks import draw_mark, draw_reference

SHAPE = (8, 6)


def contrast_of(pixels):
    return normalise_contrast(pixels, np.ones_like(pixels))


@pytest.fixture(scope="module")
def contrast():
    rows, columns = map(NETWORK.input_side, SHAPE)
    mark = draw_mark(draw_reference(3), np.random.default_rng(0))
    return contrast_of(mark[60 : 60 + rows, 50 : 50 + columns])


def test_the_shipped_file_is_small_and_is_the_one_that_galleries_record():
    content = NETWORK.file.read_bytes()
    assert Dense.networks() == (hashlib.sha256(content).hexdigest(),)
    assert len(content) < 5e6


def test_it_gives_what_pytorch_gave_in_floats():
    """`training/export.py` stored these from the network that it exported."""
    pixels, *expected = np.load(Path(__file__).with_name("pytorch_outputs.npz")).values()
    vectors, weights, tread = NETWORK.outputs(contrast_of(pixels))
    assert np.vecdot(vectors, expected[0]).min() > 0.99
    np.testing.assert_allclose(weights, expected[1], atol=0.02)
    np.testing.assert_allclose(tread, expected[2], atol=0.04)


@pytest.mark.parametrize("pose", range(1, POSES))
def test_one_pass_gives_every_quarter_turn_and_mirroring_exactly(contrast, pose):
    plain = NETWORK(contrast, SHAPE)
    real = NETWORK(np.ascontiguousarray(posed(contrast, pose)), posed(plain.tread, pose).shape)
    channels = posed_channels(plain.vectors.shape[2], pose)
    np.testing.assert_allclose(posed(plain.vectors, pose)[..., channels], real.vectors, atol=1e-5)
    np.testing.assert_allclose(posed(plain.weights, pose), real.weights, atol=1e-5)
    np.testing.assert_allclose(posed(plain.tread, pose), real.tread, atol=1e-5)
    assert not np.allclose(posed(plain.vectors, pose), real.vectors, atol=1e-2)


@pytest.mark.parametrize("pose", range(POSES))
def test_a_pose_moves_pixels_as_its_matrix_says(pose):
    image = np.arange(15).reshape(3, 5)
    turned = posed(image, pose)
    places = moved(grid_points(image.shape) - (2, 1), pose_matrix(pose))
    x, y = (places + np.array(turned.shape[::-1]) // 2).astype(int).T
    assert turned[y, x].tolist() == image.ravel().tolist()


def test_any_number_of_threads_gives_the_same_vectors(contrast, monkeypatch):
    found = []
    for threads in "13":
        monkeypatch.setenv("VESTIGIA_THREADS", threads)
        found.append(NETWORK.outputs(contrast)[0])
    assert np.array_equal(*found)


def test_no_weight_can_overflow_a_16_bit_sum_of_two_products():
    constants = onnx.load_from_string(NETWORK.file.read_bytes()).graph.initializer
    weights = [a for a in map(onnx.numpy_helper.to_array, constants) if a.dtype == np.int8]
    assert 0 < 2 * 255 * max(int(np.abs(each).max()) for each in weights) < 2**15


def test_tread_is_told_from_bare_floor():
    random = np.random.default_rng(0)
    pixels = random.normal(175, 9, (257, 385)).astype(np.uint8)
    pixels[:, :192] = draw_mark(draw_reference(3), random)[40:297, 20:212]
    tread = NETWORK.outputs(contrast_of(pixels))[2]
    assert tread[:, 2:10].mean() > 0.6 > 0.3 > tread[:, 16:].mean()


def test_a_large_image_gives_the_same_in_strips(monkeypatch):
    contrast = np.random.default_rng(0).uniform(-1, 1, (16 * 50 + 1, 65)).astype(np.float32)
    monkeypatch.setattr(NETWORK, "most_pixels", contrast.size // 3)
    for strips, whole in zip(NETWORK.in_strips(contrast), NETWORK.outputs(contrast), strict=True):
        np.testing.assert_allclose(strips, whole, atol=1e-5)
