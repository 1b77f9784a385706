"""The fine pass: each reference against its own best hypotheses, at full resolution."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.numerics.threads import parallel_list
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.deformation import REACH, DeformableMark
from vestigia.shoeprint.dense.hypotheses import Hypothesis
from vestigia.shoeprint.dense.template import BYTES_PER_UNIT

# So many windows and their products fit a core's cache.
REFERENCES_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class Matches:
    scores: np.ndarray
    matrices: np.ndarray  # From the picture's pixels to each reference's (column, row)
    hypotheses: np.ndarray  # The `Hypothesis` that fits each best

    @classmethod
    def none(cls, count: int) -> "Matches":
        return cls(np.full(count, -np.inf), np.zeros((count, 3, 3)), np.empty(count, object))

    def of(self, places: np.ndarray) -> "Matches":
        return Matches(self.scores[places], self.matrices[places], self.hypotheses[places])

    def improve(self, places: np.ndarray, others: "Matches") -> None:
        """Take those of `others`, which are for these places, that score higher."""
        better = others.scores > self.scores[places]
        self.scores[places[better]] = others.scores[better]
        self.matrices[places[better]] = others.matrices[better]
        self.hypotheses[places[better]] = others.hypotheses[better]


def best_hypotheses(coarse_scores: np.ndarray, config: Config) -> np.ndarray:
    """(references, hypotheses): whether the pair is worth a fine pass."""
    ranked = np.sort(coarse_scores, axis=1)[:, -config.hypotheses_each :]
    best = ranked[:, -1:]
    least = np.maximum(ranked[:, :1], best - (1 - config.least_share) * np.abs(best))
    return coarse_scores >= least


def fine_pass(
    hypotheses: Sequence[Hypothesis],
    references: Sequence[np.ndarray],
    chosen: np.ndarray,
    coarse_shifts: np.ndarray,
    config: Config,
) -> Matches:
    """A reference's result depends on no other reference."""
    jobs = [
        (number, rows[start : start + REFERENCES_AT_ONCE])
        for number, rows in enumerate(map(np.flatnonzero, chosen.T))
        for start in range(0, len(rows), REFERENCES_AT_ONCE)
    ]

    def matched(job: tuple[int, np.ndarray]) -> Matches:
        number, rows = job
        maps = [references[row] for row in rows.tolist()]
        return _matches(hypotheses[number], maps, coarse_shifts[rows, number], config)

    found = Matches.none(len(references))
    for (_, rows), matches in zip(jobs, parallel_list(matched, jobs), strict=True):
        found.improve(rows, matches)
    return found


def _matches(
    hypothesis: Hypothesis, references: Sequence[np.ndarray], shifts: np.ndarray, config: Config
) -> Matches:
    mark = DeformableMark(hypothesis.vectors, config)
    spare = np.array([each.shape[:2] for each in references]) - hypothesis.vectors.shape[:2]
    corners = spare // 2 + shifts
    windows = _windows(references, corners - REACH, np.add(mark.shape, 2 * REACH))
    totals, corrections = mark.best_fits(windows)
    matrices = corrections @ hypothesis.matrix
    matrices[:, :2, 2] += corners[:, ::-1]
    return Matches(totals * hypothesis.fine_scale, matrices, np.full(len(totals), hypothesis))


def _windows(
    references: Sequence[np.ndarray], corners: np.ndarray, shape: np.ndarray
) -> np.ndarray:
    """The same shape from each reference, starting at its corner, and zero outside it."""
    windows = np.zeros((len(references), *shape, references[0].shape[2]), np.int8)
    starts, stops, insets = (
        np.maximum(a, 0).tolist() for a in (corners, corners + shape, -corners)
    )
    for n, vectors in enumerate(references):
        (top, left), (bottom, right), (down, across) = starts[n], stops[n], insets[n]
        part = vectors[top:bottom, left:right]
        windows[n, down : down + part.shape[0], across : across + part.shape[1]] = part
    return windows * np.float32(1 / BYTES_PER_UNIT)
