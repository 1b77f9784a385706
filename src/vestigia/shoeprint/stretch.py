"""Letting each part of a mark slide a little, as it would on another size of the same shoe."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vestigia.numerics.threads import parallel_list
from vestigia.shoeprint.close_look import Matches

NEIGHBOURHOOD_CELLS = 1.5
# Matches of one shape are stretched this many at a time, which fits a core's cache.
AT_ONCE = 8


def _around(references: Sequence[np.ndarray], corners: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The same shape from each reference, starting at its corner, and zero outside it."""
    windows = np.zeros((len(references), *shape, references[0].shape[2]), np.float32)
    starts, stops, insets = (
        np.maximum(a, 0).tolist() for a in (corners, corners + shape, -corners)
    )
    for n, cells in enumerate(references):
        (top, left), (bottom, right), (down, across) = starts[n], stops[n], insets[n]
        part = cells[top:bottom, left:right]
        windows[n, down : down + part.shape[0], across : across + part.shape[1]] = part
    return windows


def _gains(references: Sequence[np.ndarray], marks: np.ndarray, corners: np.ndarray) -> np.ndarray:
    count, rows, columns, _ = marks.shape
    around = _around(references, corners - 1, np.array([rows + 2, columns + 2]))
    slid = sliding_window_view(around, (rows, columns), axis=(1, 2)).transpose(4, 5, 0, 1, 2, 3)
    agreement = np.vecdot(slid, marks.transpose(1, 2, 0, 3)[:, :, :, None, None])
    local = cv2.GaussianBlur(
        agreement.reshape(rows, columns, -1),
        (0, 0),
        NEIGHBOURHOOD_CELLS,
        borderType=cv2.BORDER_CONSTANT,
    )
    by_slide = np.ascontiguousarray(local.reshape(-1, count, 9).T)
    return (by_slide.max(axis=0) - by_slide[4]).sum(axis=1)


def stretch_gains(
    references: Sequence[np.ndarray], rigid: Matches, chosen: np.ndarray
) -> np.ndarray:
    """What each chosen match gains if its neighbourhoods may slide by a cell; 0 for the others."""
    alike = defaultdict(list)
    for n in chosen.tolist():
        alike[rigid.cells[n].shape].append(n)
    runs = [each[n : n + AT_ONCE] for each in alike.values() for n in range(0, len(each), AT_ONCE)]

    def run_gains(run: list[int]) -> np.ndarray:
        return _gains(
            [references[n] for n in run], np.stack([*rigid.cells[run]]), rigid.corners[run]
        )

    gains = np.zeros(len(references))
    gains[np.concatenate(runs)] = np.concatenate(parallel_list(run_gains, runs))
    return gains
