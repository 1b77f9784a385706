"""The first cut of a large gallery: an inverted index of the words nearest each coarse vector."""

from collections.abc import Sequence

import numpy as np

from vestigia.numerics import inverted_index
from vestigia.numerics.covariance import unit_length
from vestigia.numerics.inverted_index import invert, list_lengths, lookup, sparse_key
from vestigia.numerics.selection import highest
from vestigia.numerics.sparse_coding import learn_dictionary
from vestigia.numerics.threads import parallel_list
from vestigia.shoeprint.dense.hypotheses import Hypothesis
from vestigia.templates import Arrays, References

WORDS = 2048
WORDS_PER_VECTOR = 3
# Dirt moves a mark's vector off its own few words, so it asks for those near it too.
WORDS_ASKED = 5
# Roots, so that many words in common count for more than one that both have plenty of.
KEPT_POWER, ASKED_POWER = 0.25, 0.5
# A vector shorter than this share of the longest shows no tread, and has no words.
FAINTEST = 0.15


def _vectors(coarse: np.ndarray) -> np.ndarray:
    vectors = coarse.reshape(-1, coarse.shape[-1])
    return vectors[vectors.any(axis=1)]


def learn_words(coarse_maps: Sequence[np.ndarray]) -> np.ndarray:
    return learn_dictionary(np.concatenate([_vectors(coarse) for coarse in coarse_maps]), WORDS)


def shows_tread(coarse: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(coarse, axis=-1)
    return lengths > FAINTEST * lengths.max()


def nearness(coarse: np.ndarray, dictionary: np.ndarray, count: int) -> np.ndarray:
    """(vectors that show tread, words): how far each of the `count` nearest leads the next."""
    likeness = coarse[shows_tread(coarse)] @ dictionary.T
    following = min(count + 1, len(dictionary))
    likeness -= np.partition(likeness, -following, axis=1)[:, -following, None]
    return likeness.clip(0, None, out=likeness)


def pooled_key(nearness: np.ndarray) -> Arrays:
    return sparse_key(unit_length(nearness.max(axis=0, initial=0) ** KEPT_POWER))


def key(coarse: np.ndarray, dictionary: np.ndarray) -> Arrays:
    return pooled_key(nearness(coarse, dictionary, WORDS_PER_VECTOR))


def index(templates: Sequence[Arrays], dictionary: np.ndarray) -> Arrays:
    return invert(templates, len(dictionary))


def _asked(coarse: np.ndarray, dictionary: np.ndarray) -> np.ndarray:
    return nearness(coarse, dictionary, WORDS_ASKED).sum(axis=0) ** ASKED_POWER


def _rarity(references: References) -> np.ndarray:
    lengths = list_lengths([block.index for block in references.blocks])
    return np.log((1 + len(references)) / (1 + lengths))


def resemblances(templates: Sequence[Arrays], references: References) -> np.ndarray:
    rarity = references.cached("rarity", lambda: _rarity(references))
    return inverted_index.resemblances(templates, [b.index for b in references.blocks], rarity)


def shortlist(
    references: References, hypotheses: Sequence[Hypothesis], model: Arrays, count: int
) -> np.ndarray:
    """The rising rows of at most `count` references."""
    if len(references) <= count:
        return np.arange(len(references))
    return best_by_words(references, [h.coarse for h in hypotheses], model["dictionary"], count)


def best_by_words(
    references: References, coarse_maps: Sequence[np.ndarray], dictionary: np.ndarray, count: int
) -> np.ndarray:
    """The rows of the `count` references that share most rare words with any of the maps.

    Each map's scores are standardised over the gallery, so that none is favoured for its size.
    """
    rarity = references.cached("rarity", lambda: _rarity(references))
    keys = parallel_list(lambda m: sparse_key(_asked(m, dictionary) * rarity), coarse_maps)
    best = np.full(len(references), -np.inf, np.float32)
    for scores in lookup(keys, [block.index for block in references.blocks]):
        scores -= scores.mean()
        scores /= np.sqrt(np.square(scores).mean()) + 1e-12
        np.maximum(best, scores, out=best)
    rows = highest(best, count)
    if len(rows) > count:  # A tie for the last place
        rows = np.sort(rows[np.argsort(-best[rows], kind="stable")[:count]])
    return rows
