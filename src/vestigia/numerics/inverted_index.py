"""The word–image matrix, whose rows are the inverted lists."""

from collections.abc import Mapping, Sequence

import numpy as np

from vestigia.numerics.threads import parallel_list, spare_threads

Arrays = Mapping[str, np.ndarray]

# Enough to tell a copy of a sole from its neighbours, at a third of a whole key's cost.
TELLING_WORDS = 64


def sparse_key(vector: np.ndarray) -> dict[str, np.ndarray]:
    """The words that an image has and their weights, to be kept in its template."""
    words = np.flatnonzero(vector)
    return {"words": words.astype(np.uint16), "weights": vector[words].astype(np.float16)}


def invert(keys: Sequence[Arrays], size: int) -> Arrays:
    """For each of `size` words, the images that have it, in compressed-row form."""
    words = np.concatenate([key["words"] for key in keys])
    images = np.repeat(np.arange(len(keys), dtype=np.uint16), [len(key["words"]) for key in keys])
    order = np.argsort(words, kind="stable")
    return {
        "starts": np.cumsum([0, *np.bincount(words, minlength=size)], dtype=np.int32),
        "images": images[order],
        "weights": np.concatenate([key["weights"] for key in keys])[order].astype(np.float32),
        "count": np.array(len(keys)),
    }


def lookup(keys: Sequence[Arrays], parts: Sequence[Arrays]) -> np.ndarray:
    """(keys, images): the sum, over a key's words, of an image's weight times the key's.

    `parts` are results of `invert`, which are read where they lie. Their images run end to end.
    """
    from vestigia.numerics.inverted_lists import sum_lists

    words = np.concatenate([key["words"] for key in keys])
    asked = np.concatenate([key["weights"] for key in keys], dtype=np.float32)
    key_starts = np.cumsum([0, *(len(key["words"]) for key in keys)])
    firsts = np.cumsum([0, *(int(part["count"]) for part in parts)])
    scores = np.zeros((len(keys), firsts[-1]), np.float32)

    def look_up(numbers: np.ndarray) -> None:
        for n in numbers:
            lists = parts[n]["starts"], parts[n]["images"], parts[n]["weights"]
            sum_lists(*lists, words, asked, key_starts, scores[:, firsts[n] : firsts[n + 1]])

    parallel_list(look_up, np.array_split(np.arange(len(parts)), min(spare_threads(), len(parts))))
    return scores


def restricted(index: Arrays, rows: np.ndarray) -> Arrays:
    """What `invert` would give for just these rising rows of its keys."""
    from vestigia.numerics.inverted_lists import SUMS, keep_images

    numbers = np.full(SUMS, -1, np.int32)
    numbers[rows] = np.arange(len(rows))
    starts, images, weights = keep_images(
        index["starts"], index["images"], index["weights"], numbers
    )
    return {"starts": starts, "images": images, "weights": weights, "count": np.array(len(rows))}


def resemblances(keys: Sequence[Arrays], parts: Sequence[Arrays], rarity: np.ndarray) -> np.ndarray:
    """`lookup` of each key's most telling words alone, scaled so that its own image gets 1."""
    short = []
    for key in keys:
        kept = np.sort(np.argsort(-key["weights"] * rarity[key["words"]])[:TELLING_WORDS])
        weights = key["weights"][kept].astype(np.float32)
        short.append({"words": key["words"][kept], "weights": weights / (weights @ weights)})
    return lookup(short, parts)


def list_lengths(parts: Sequence[Arrays]) -> np.ndarray:
    """For each word, how many images have it."""
    return np.diff(sum(part["starts"].astype(np.int64) for part in parts))
