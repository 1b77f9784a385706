import numpy as np
import pytest

from vestigia.numerics.covariance import unit_length
from vestigia.numerics.inverted_index import sparse_key
from vestigia.shoeprint.dense import shortlist
from vestigia.templates import Block, References

WORDS, COUNT = 90, 40


def packed(vectors, dictionary, size):
    keys = list(map(sparse_key, vectors))
    groups = [keys[n : n + size] for n in range(0, len(keys), size)]
    return References([Block.pack(own, shortlist.index(own, dictionary)) for own in groups])


@pytest.mark.parametrize("seed", range(3))
def test_the_shortlist_is_a_naive_one_for_any_segments_and_threads(seed, monkeypatch):
    random = np.random.default_rng(seed)
    dictionary = unit_length(random.normal(size=(WORDS, 8)))
    vectors = random.random((150, WORDS)) * (random.random((150, WORDS)) < random.random(WORDS))
    vectors = np.tile(vectors.astype(np.float16), (3, 1))  # So there is a tie for the last place
    maps = list(random.normal(size=(3, 2, 2, 8)) * [[[[1]]], [[[5]]], [[[30]]]])

    rarity = np.log((1 + len(vectors)) / (1 + np.count_nonzero(vectors, axis=0)))
    asked = [(shortlist._asked(each, dictionary) * rarity).astype(np.float16) for each in maps]
    scores = np.array([(vectors.astype(float) * each).sum(axis=1) for each in asked]).T
    best = ((scores - scores.mean(axis=0)) / scores.std(axis=0)).max(axis=1)
    expected = np.sort(np.argsort(-best, kind="stable")[:COUNT])

    for size, threads in (450, 1), (64, 1), (64, 2), (7, 5), (7, 30):
        monkeypatch.setenv("VESTIGIA_THREADS", str(threads))
        found = shortlist.best_by_words(packed(vectors, dictionary, size), maps, dictionary, COUNT)
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("seed", range(3))
def test_a_key_holds_the_nearest_words_of_each_vector_that_shows_tread(seed):
    random = np.random.default_rng(seed)
    dictionary, coarse = unit_length(random.normal(size=(WORDS, 8))), random.normal(size=(3, 4, 8))
    coarse = unit_length(coarse) * [[[1]], [[0.5]], [[0.01]]]
    nearest = np.argsort(-(coarse[:2] @ dictionary.T))[..., : shortlist.WORDS_PER_VECTOR]
    assert shortlist.key(coarse, dictionary)["words"].tolist() == np.unique(nearest).tolist()
    assert not len(shortlist.key(0 * coarse, dictionary)["words"])


def test_a_map_with_no_words_still_gets_a_full_shortlist():
    references = packed(np.eye(WORDS), np.eye(WORDS), 32)
    found = shortlist.best_by_words(references, [np.zeros((2, 2, WORDS))], np.eye(WORDS), COUNT)
    assert found.tolist() == list(range(COUNT))
