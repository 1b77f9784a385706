"""One probe's coarse maps against those of many stored marks.

The probe is mirrored and half turned, and the marks are not, so each needs just one map a part.
"""

from collections.abc import Sequence

import numpy as np

from vestigia.numerics import correlation
from vestigia.numerics.covariance import unit_length
from vestigia.numerics.threads import parallel_map
from vestigia.shoeprint.dense.coarse import COLUMN_SHIFTS, GRID, REFERENCES_AT_ONCE
from vestigia.shoeprint.dense.template import BYTES_PER_UNIT
from vestigia.templates import References

# Half steps that carry a small mark to either end of a sole.
ROW_SHIFTS = tuple(np.arange(-16, 17) / 2)
MARKS_A_JOB = 256


def gist(coarse: np.ndarray) -> np.ndarray:
    """Which kinds of tread a map holds, wherever they lie: how its channels go together."""
    vectors = coarse.reshape(-1, coarse.shape[-1]).astype(np.float32)
    return unit_length((vectors.T @ vectors)[np.triu_indices(vectors.shape[1], 1)])


class Sweep:
    def __init__(self, maps: Sequence[np.ndarray], marks: References) -> None:
        """`maps` are the probe's, one for each way that it may lie."""
        self._maps, self._marks = maps, marks
        self._spectra = correlation.probe_spectra(np.stack(maps), GRID)

    def shortlist(self, count: int) -> np.ndarray:
        """The rising rows of the marks whose gist is most like the probe's."""
        if len(self._marks) <= count:
            return np.arange(len(self._marks))
        own = np.column_stack([gist(each) for each in self._maps])
        likeness = [(block.stack("gist") @ own).max(axis=1) for block in self._marks.blocks]
        return np.sort(leaders(np.concatenate(likeness), count))

    def _scores(self, maps: np.ndarray) -> np.ndarray:
        runs = np.split(maps, range(REFERENCES_AT_ONCE, len(maps), REFERENCES_AT_ONCE))
        spectra = (correlation.reference_spectra(run, GRID) for run in runs)
        shifts = ROW_SHIFTS, COLUMN_SHIFTS
        peaks = [correlation.peak_values(each, self._spectra, GRID, *shifts) for each in spectra]
        return np.vstack(peaks) / BYTES_PER_UNIT

    def of_likeliest_parts(self, rows: np.ndarray) -> np.ndarray:
        """A rough score for each of these rising rows."""

        def of_job(some: np.ndarray) -> np.ndarray:
            return self._scores(self._marks.take("likeliest", some)).max(axis=1)

        return np.concatenate(list(parallel_map(of_job, _jobs(rows, 1))))

    def of_every_part(self, rows: np.ndarray) -> list[np.ndarray]:
        """For each of these marks, (parts, ways)."""

        def of_job(some: np.ndarray) -> list[np.ndarray]:
            maps = [self._marks.array("coarse", row) for row in some.tolist()]
            ends = np.cumsum([len(each) for each in maps])
            return np.split(self._scores(np.concatenate(maps)), ends[:-1])

        return [each for done in parallel_map(of_job, _jobs(rows, 8)) for each in done]


def _jobs(rows: np.ndarray, parts: int) -> list[np.ndarray]:
    size = MARKS_A_JOB // parts
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def best_of(swept: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([each.max() for each in swept])


def leaders(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` highest, highest first."""
    return np.argsort(-values, kind="stable")[:count]
