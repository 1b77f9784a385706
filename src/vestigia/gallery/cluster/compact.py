"""Scores as they cross the network, without a NaN or a floor for each reference left out."""

from dataclasses import dataclass

import numpy as np

from vestigia.method import Scores


@dataclass(frozen=True, eq=False)
class _Mostly:
    """An array that holds one value nearly everywhere."""

    shape: tuple[int, ...]
    usual: np.generic
    places: np.ndarray
    others: np.ndarray


def _shrunk(array: np.ndarray) -> np.ndarray | _Mostly:
    if array.dtype not in (np.float32, np.float64) or not array.size:
        return array
    flat = array.ravel()
    least, bits = flat.argmin(), flat.view(f"u{flat.itemsize}")  # The first NaN, if there is one
    differs = bits != bits[least]
    if np.count_nonzero(differs) > len(flat) // 4:  # Their places would outweigh the saving
        return array
    places = np.flatnonzero(differs)
    return _Mostly(array.shape, flat[least], places, flat[places])


def _restored(array: np.ndarray | _Mostly) -> np.ndarray:
    if isinstance(array, np.ndarray):
        return array
    whole = np.full(array.shape, array.usual)
    whole.put(array.places, array.others)
    return whole


class CompactScores:
    def __init__(self, scores: Scores) -> None:
        self._values, self._notes = _shrunk(scores.values), scores.notes
        self._matrices = None if scores.matrices is None else _shrunk(scores.matrices)
        self._parts = {name: _shrunk(np.asarray(part)) for name, part in scores.parts.items()}
        self._close = None if scores.close is None else np.flatnonzero(scores.close)
        self._each, self._detail = list(map(CompactScores, scores.each)), scores.detail
        self._findings = scores.findings

    def restored(self) -> Scores:
        matrices = None if self._matrices is None else _restored(self._matrices)
        parts = {name: _restored(part) for name, part in self._parts.items()}
        values, close = _restored(self._values), None
        if self._close is not None:
            close = np.zeros(len(values), bool)
            close[self._close] = True
        each = tuple(own.restored() for own in self._each)
        return Scores(
            values, matrices, parts, self._notes, close, each, self._detail, self._findings
        )
