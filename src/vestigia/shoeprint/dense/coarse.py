"""The coarse pass: every hypothesis against every listed reference, at half resolution."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from vestigia.numerics import correlation
from vestigia.numerics.threads import parallel_list
from vestigia.shoeprint.dense.hypotheses import Hypothesis
from vestigia.shoeprint.dense.places import SOLE_ROWS
from vestigia.shoeprint.dense.template import BYTES_PER_UNIT
from vestigia.templates import References

# In steps of the coarse map: the grid of the transform, and the shifts that are tried.
GRID = (22, 10)
COLUMN_SHIFTS = range(-2, 3)
LEAST_ROW_SHIFT = 4
HYPOTHESES_AT_ONCE = 24
REFERENCES_AT_ONCE = 2 * correlation.LANES


@dataclass(frozen=True, eq=False)
class _Batch:
    numbers: slice  # Of its hypotheses
    spectra: np.ndarray
    row_shifts: correlation.Shifts


class CoarsePass:
    def __init__(self, hypotheses: Sequence[Hypothesis], references: References) -> None:
        self._references = references
        starts = range(0, len(hypotheses), HYPOTHESES_AT_ONCE)
        self._batches = parallel_list(partial(_batch, hypotheses), starts)

    def _transformed(self, rows: np.ndarray) -> np.ndarray:
        return correlation.reference_spectra(self._references.take("coarse", rows), GRID)

    def _scores(self, spectra: np.ndarray) -> np.ndarray:
        peaks = [
            correlation.peak_values(spectra, batch.spectra, GRID, batch.row_shifts, COLUMN_SHIFTS)
            for batch in self._batches
        ]
        return np.hstack(peaks) / BYTES_PER_UNIT

    def scores(self, rows: np.ndarray, keep_spectra: bool) -> np.ndarray:
        """(rows, hypotheses). Spectra are worth keeping if later searches have the same rows."""
        runs = _runs(rows)
        if not keep_spectra:
            return np.vstack(parallel_list(lambda r: self._scores(self._transformed(r)), runs))
        kept = self._references.cached("spectra", lambda: parallel_list(self._transformed, runs))
        return np.vstack(parallel_list(self._scores, kept))

    def shifts(self, rows: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """(rows, hypotheses, 2): from a reference's middle to the mark's, in whole vectors.

        Only the `chosen` pairs are sure to be filled in.
        """
        shifts = np.zeros((*chosen.shape, 2), int)

        def of_run(places: np.ndarray) -> None:
            spectra = self._transformed(rows[places])
            for batch in self._batches:
                wanted = np.flatnonzero(chosen[places, batch.numbers].any(axis=0))
                if len(wanted):
                    probes = correlation.some_poses(batch.spectra, wanted)
                    peaks = correlation.peaks(
                        spectra, probes, GRID, batch.row_shifts, COLUMN_SHIFTS
                    )
                    shifts[places[:, None], batch.numbers.start + wanted] = np.rint(
                        2 * peaks.shifts
                    )

        # References that want the same hypotheses go together.
        parallel_list(of_run, map(np.sort, _runs(np.argsort(chosen.argmax(axis=1)))))
        return shifts


def _runs(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(REFERENCES_AT_ONCE, len(rows), REFERENCES_AT_ONCE))


def _row_shifts(height: int) -> correlation.Shifts:
    """Far enough for a mark with so many rows to reach either end of a sole, in half steps."""
    slack = max((SOLE_ROWS - height) // 4 + 2, LEAST_ROW_SHIFT)
    return tuple(np.arange(-2 * slack, 2 * slack + 1) / 2)


def _batch(hypotheses: Sequence[Hypothesis], start: int) -> _Batch:
    numbers = slice(start, start + HYPOTHESES_AT_ONCE)
    maps = np.stack([each.coarse for each in hypotheses[numbers]])
    shortest = min(len(each.vectors) for each in hypotheses[numbers])
    return _Batch(numbers, correlation.probe_spectra(maps, GRID), _row_shifts(shortest))
