"""The compiled loops of the index. Only a search imports them, because Numba is slow to load."""

from contextlib import suppress
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

# An image's number has 16 bits, so none can fall outside this many sums, whatever a file holds.
SUMS = 2**16
# A segment's lists are too short for the processor to see the next one coming. Asking for each
# this far ahead makes a lookup three times as fast.
LISTS_AHEAD = 8
WEIGHTS_A_CACHE_LINE = 16


def _typed_prefetch(_typing: Any, array: Any, at: Any) -> Any:
    """A hint that `array[at]` will be read soon. It changes nothing, and cannot fault."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        to_read, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, to_read, keep_close, is_data])

    return types.void(array, at), generate


_prefetch: Any = intrinsic(_typed_prefetch)


@njit(nogil=True)
def sum_lists(
    starts: np.ndarray,
    images: np.ndarray,
    weights: np.ndarray,
    words: np.ndarray,
    asked: np.ndarray,
    key_starts: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill each row of `scores` with the sum of one key's lists, each times its weight in `asked`.

    An image adds its terms in the order of the words, whichever images share its lists.
    """
    # Unsigned, which spares every step a test for a negative index.
    firsts, ends = np.zeros(len(words), np.uint64), np.zeros(len(words), np.uint64)
    for n, word in enumerate(words):
        if word + 1 < len(starts):
            firsts[n] = max(starts[word], 0)
            ends[n] = max(min(starts[word + 1], len(images), len(weights)), 0)
    sums, count = np.empty(SUMS, np.float32), min(scores.shape[1], SUMS)
    for key in range(len(scores)):
        sums[:count] = 0
        for n in range(key_starts[key], key_starts[key + 1]):
            soon = min(n + LISTS_AHEAD, len(words) - 1)
            for line in range(np.int64(firsts[soon]), np.int64(ends[soon]), WEIGHTS_A_CACHE_LINE):
                _prefetch(weights, line)
                _prefetch(images, line)
            weight = asked[n]
            for at in range(firsts[n], ends[n]):
                sums[images[at]] += weight * weights[at]
        for image in range(count):
            scores[key, image] = sums[image]


@njit(nogil=True)
def keep_images(
    starts: np.ndarray, images: np.ndarray, weights: np.ndarray, numbers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The lists with each image given its new number, and without those whose number is -1."""
    size = min(len(images), len(weights))
    new_starts = np.zeros_like(starts)
    new_images, new_weights = np.empty(size, images.dtype), np.empty(size, weights.dtype)
    at = kept = np.uint64(0)
    for word in range(1, len(starts)):
        end = np.uint64(max(min(starts[word], size), 0))
        while at < end:  # With no branch on the image, which the processor could not foresee
            number = numbers[images[at]]
            new_images[kept], new_weights[kept] = number, weights[at]
            kept += np.uint64(number >= 0)
            at += np.uint64(1)
        new_starts[word] = kept
    return new_starts, new_images[:kept].copy(), new_weights[:kept].copy()


with suppress(RuntimeError):  # Numba has no folder to write in, so each process compiles anew
    sum_lists.enable_caching()
    keep_images.enable_caching()
