"""The box, at any of some turns and sizes, that holds the greatest sum of a map."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.numerics.geometry import moved, shift, similarity


@dataclass(frozen=True, eq=False)
class Patch:
    to_map: np.ndarray  # From its own (column, row) to the map's
    values: np.ndarray  # (length, width)
    gain: float = 0

    def corners(self, margin: float | np.ndarray = 0) -> np.ndarray:
        """`margin` may be one for its width and one for its length."""
        middle = (np.array(self.values.shape[::-1]) - 1) / 2
        reach = (middle + 0.5 + margin) * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        return moved(middle + reach, self.to_map)


def fullest_patch(
    values: np.ndarray, level: float, lengths: Mapping[int, Sequence[int]], turns_deg: Iterable[int]
) -> Patch:
    """Each value gains by how far it exceeds `level`. `lengths` has those for each width."""
    return max((_at_turn(values, level, lengths, turn) for turn in turns_deg), key=lambda p: p.gain)


def _at_turn(
    values: np.ndarray, level: float, lengths: Mapping[int, Sequence[int]], turn_deg: float
) -> Patch:
    turn, last = similarity(turn_deg), np.array(values.shape[::-1]) - 1
    corners = moved(last * [(0, 0), (1, 0), (1, 1), (0, 1)], turn)
    matrix = shift(*-corners.min(axis=0).round()) @ turn
    size = np.ptp(corners, axis=0).round().astype(int) + 1
    turned = cv2.warpAffine(values, matrix[:2], size.tolist())
    sums, best = cv2.integral(turned - level, sdepth=cv2.CV_32F), (-np.inf, 0, 0, 1, 1)
    for width in (each for each in lengths if each <= size[0]):
        across = sums[:, width:] - sums[:, :-width]
        for length in (each for each in lengths[width] if each <= size[1]):
            _, gain, _, (x, y) = cv2.minMaxLoc(across[length:] - across[:-length])
            best = max(best, (gain, x, y, width, length))
    gain, x, y, width, length = best
    return Patch(np.linalg.inv(matrix) @ shift(x, y), turned[y : y + length, x : x + width], gain)
