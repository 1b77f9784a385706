"""One score for each probe and enrolled subject that were compared."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from vestigia.errors import VestigiaError
from vestigia.tabular import Row, Tabular


@dataclass(frozen=True, eq=False)
class ScoreTable(Tabular):
    """`scores[n]` is `probes[rows[n]]` against `subjects[columns[n]]`; NaN is a failure.

    A list of pairs and not a matrix, because other systems' protocols compare only some pairs.
    """

    probes: Sequence[str]
    probe_subjects: Sequence[str]
    subjects: Sequence[str]
    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray
    # False for bare lists of genuine and impostor scores, which say nothing of any search.
    ranked: bool = True

    @classmethod
    def from_lists(cls, genuine: ArrayLike, impostor: ArrayLike) -> "ScoreTable":
        """Each score is taken as that of a probe and a subject of its own."""
        same, different = (np.ravel(np.asarray(each, np.float64)) for each in (genuine, impostor))
        rows = np.arange(len(same) + len(different), dtype=np.int32)
        names = list(map(str, range(1, len(rows) + 1)))
        columns, subjects = np.minimum(rows, len(same)), [*names[: len(same)], "another"]
        return cls(names, names, subjects, rows, columns, np.concatenate([same, different]), False)

    @classmethod
    def from_matrix(
        cls,
        scores: ArrayLike,
        probe_subjects: Sequence[object],
        subjects: Sequence[object],
        probes: Sequence[str] | None = None,
    ) -> "ScoreTable":
        """From (probes, subjects) scores, each probe's true subject and each column's subject."""
        matrix, height, width = np.asarray(scores, np.float64), len(probe_subjects), len(subjects)
        if matrix.shape != (height, width) or not matrix.size:
            raise VestigiaError(
                f"{height} probes and {width} subjects do not fit scores of shape {matrix.shape}"
            )
        if len(set(map(str, subjects))) < width:
            raise VestigiaError("a subject has several columns; keep the best of its scores")
        return cls(
            probes or [str(number) for number in range(1, height + 1)],
            list(map(str, probe_subjects)),
            list(map(str, subjects)),
            np.repeat(np.arange(height, dtype=np.int32), width),
            np.tile(np.arange(width, dtype=np.int32), height),
            matrix.ravel(),
        )

    @classmethod
    def joined(cls, tables: Sequence["ScoreTable"]) -> "ScoreTable":
        """Of tables that share no subject."""
        tops = np.cumsum([0, *(len(table.probes) for table in tables)])
        lefts = np.cumsum([0, *(len(table.subjects) for table in tables)])
        return cls(
            [probe for table in tables for probe in table.probes],
            [subject for table in tables for subject in table.probe_subjects],
            [subject for table in tables for subject in table.subjects],
            np.concatenate([table.rows + top for table, top in zip(tables, tops, strict=False)]),
            np.concatenate([t.columns + left for t, left in zip(tables, lefts, strict=False)]),
            np.concatenate([table.scores for table in tables]),
        )

    def records(self) -> Iterator[Row]:
        """One for each score."""
        pairs = zip(self.rows.tolist(), self.columns.tolist(), self.scores.tolist(), strict=True)
        for row, column, score in pairs:
            probe = {"probe": self.probes[row], "probe_subject": self.probe_subjects[row]}
            yield probe | {"subject": self.subjects[column], "score": score}

    @cached_property
    def subject_numbers(self) -> np.ndarray:
        """Each probe's subject as its column, or as a number past the last if it has none."""
        numbers = {subject: column for column, subject in enumerate(self.subjects)}
        return np.array([numbers.setdefault(s, len(numbers)) for s in self.probe_subjects], "i4")

    @cached_property
    def is_genuine(self) -> np.ndarray:
        return self.subject_numbers[self.rows] == self.columns

    @cached_property
    def is_impostor(self) -> np.ndarray:
        """Pairs of different subjects that have a score."""
        return ~(self.is_genuine | np.isnan(self.scores))

    @property
    def genuine(self) -> np.ndarray:
        return self.own_scores[~np.isnan(self.own_scores)]

    @property
    def impostor(self) -> np.ndarray:
        return self.scores[self.is_impostor]

    @cached_property
    def mated(self) -> np.ndarray:
        """For each probe, whether it was put against its own subject."""
        return np.bincount(self.rows[self.is_genuine], minlength=len(self.probes)) > 0

    @cached_property
    def own_scores(self) -> np.ndarray:
        """Each probe's score against its own subject, or NaN."""
        own = np.full(len(self.probes), np.nan)
        own[self.rows[self.is_genuine]] = self.scores[self.is_genuine]
        return own

    @cached_property
    def best_scores(self) -> np.ndarray:
        """Each probe's highest score; NaN marks a failure to acquire."""
        best = np.full(len(self.probes), np.nan)
        np.fmax.at(best, self.rows, self.scores)
        return best

    @cached_property
    def not_enrolled(self) -> list[str]:
        """The subjects that have no score at all, though their probes or others have some."""
        failed, count = np.isnan(self.scores), len(self.subjects)
        if not failed.any():
            return []
        has_score = np.bincount(self.columns[~failed], minlength=count) > 0
        tried = self.columns[failed & ~np.isnan(self.best_scores)[self.rows]]
        return [self.subjects[column] for column in np.unique(tried) if not has_score[column]]

    @cached_property
    def strangers(self) -> np.ndarray:
        """For each probe, whether it was searched for in full though its subject was not there."""
        return ~self.mated & ~np.isnan(self.best_scores) & self.ranked

    @cached_property
    def ranks(self) -> np.ndarray:
        """Where each probe's own subject comes, behind any tie. Infinite if it has no score."""
        ahead = self.rows[self.scores >= self.own_scores[self.rows]]
        ranks = np.bincount(ahead, minlength=len(self.probes))
        return np.where(ranks > 0, ranks, np.inf)

    @property
    def found_scores(self) -> np.ndarray:
        """Each probe's score if its own subject comes first, or else NaN."""
        return np.where(self.ranks == 1, self.own_scores, np.nan)

    def cmc(self) -> np.ndarray:
        ranks = self.ranks[self.mated]
        if not (len(ranks) and self.ranked):
            return np.empty(0)
        counts = np.bincount(
            ranks[np.isfinite(ranks)].astype(int), minlength=len(self.subjects) + 1
        )
        return counts[1 : len(counts) - len(self.not_enrolled)].cumsum() / len(ranks)

    def identification_rates(self, threshold: float) -> tuple[float | None, float | None]:
        """FPIR and rank-1 FNIR. Each is None without probes of its sort that bear on it."""
        alarms = self.best_scores[self.strangers] >= threshold
        misses = ~(self.found_scores[self.mated & self.ranked] >= threshold)
        fpir, fnir = (float(errors.mean()) if len(errors) else None for errors in (alarms, misses))
        return fpir, fnir
