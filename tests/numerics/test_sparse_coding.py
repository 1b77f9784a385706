import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp

from vestigia.numerics.covariance import unit_length
from vestigia.numerics.inverted_index import invert, list_lengths, lookup, sparse_key
from vestigia.numerics.sparse_coding import learn_dictionary, matching_pursuit, max_pool


def dense_codes(codes, size):
    dense = np.zeros((len(codes.atoms), size))
    np.add.at(dense, (np.arange(len(dense))[:, None], codes.atoms), codes.coefficients)
    return dense


@pytest.mark.parametrize("seed", range(5))
def test_pursuit_agrees_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    dictionary, signals = unit_length(random.normal(size=(90, 24))), random.normal(size=(300, 24))
    expected = orthogonal_mp(dictionary.T, signals.T, n_nonzero_coefs=seed + 1).T
    codes = matching_pursuit(signals, dictionary, seed + 1)
    np.testing.assert_allclose(dense_codes(codes, 90), expected, atol=1e-8)


def test_the_weight_ends_a_pursuit_when_no_atom_correlates_above_it():
    random = np.random.default_rng(0)
    dictionary, signals = (unit_length(random.normal(size=(n, 16))) for n in (60, 50))
    dense = dense_codes(matching_pursuit(signals, dictionary, 16, min_correlation=0.15), 60)
    assert np.abs((signals - dense @ dictionary) @ dictionary.T).max() <= 0.15
    assert np.count_nonzero(dense, axis=1).max() < 12


def test_repeated_atoms_and_empty_signals_give_finite_codes():
    dictionary = np.eye(3)[[0, 0, 1]]
    codes = matching_pursuit(np.array([[2.0, 0, 1], [0, 0, 0]]), dictionary, 3)
    np.testing.assert_allclose(dense_codes(codes, 3), [[2, 0, 0], [0, 0, 0]])


def test_max_pooling_keeps_each_atoms_largest_coefficient():
    codes = matching_pursuit(np.array([[1.0, 3, 0], [2, -4, 0]]), np.eye(3), 2)
    assert max_pool(codes, 3).tolist() == [2, 3, 0]


def test_k_means_fits_better_than_its_start():
    random = np.random.default_rng(0)
    signals = unit_length(np.eye(8)[random.integers(8, size=900)] + random.normal(0, 0.2, (900, 8)))
    start, learned = (learn_dictionary(signals, 12, iterations) for iterations in (0, 6))
    assert (signals @ learned.T).max(axis=1).mean() > (signals @ start.T).max(axis=1).mean() + 0.05


def test_the_index_agrees_with_a_dense_product_however_it_is_cut():
    random = np.random.default_rng(0)
    vectors = (random.random((43, 70)) * (random.random((43, 70)) < 0.2)).astype(np.float16)
    vectors[[1, 9]] = 0
    keys = list(map(sparse_key, vectors))
    queries, keys = keys[:3], keys[3:]
    parts = [invert(keys[:25], 70), invert(keys[25:26], 70), invert(keys[26:], 70)]
    found = lookup(queries, parts)
    np.testing.assert_allclose(found, vectors[:3].astype(float) @ vectors[3:].T, 1e-5)
    np.testing.assert_array_equal(found, lookup(queries, [invert(keys, 70)]))
    np.testing.assert_array_equal(list_lengths(parts), np.count_nonzero(vectors[3:], axis=0))
    assert not lookup(queries[1:2], parts).any()


def test_a_lookup_keeps_within_lists_that_contradict_themselves():
    part = {
        "starts": np.array([-7, 2, 10**9], np.int32),
        "images": np.array([0, 65_535, 1], np.uint16),
        "weights": np.ones(3, np.float32),
        "count": np.array(2),
    }
    assert lookup([sparse_key(np.ones(50))], [part]).tolist() == [[1, 1]]
