"""Error rates for the probes that share a value in a column."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.evaluation import Evaluation
from vestigia.evaluation.bootstrap import Bootstrap
from vestigia.gallery.identity import folded, tidy_columns
from vestigia.gallery.results import Entry
from vestigia.samples.capture import CAPTURE_COLUMN
from vestigia.samples.source import SampleSource
from vestigia.validation.record import Group, Rate

NOT_GIVEN = "(not given)"
# A column with more values is a name or a note, and is shown only if it is asked for.
MOST_VALUES = 12


class Columns:
    """A probe's own columns. Where it has none of a name, its true subject's count."""

    def __init__(self, probes: Sequence[SampleSource], references: Iterable[Entry]) -> None:
        self._own = {folded(name) for probe in probes for name in _own_columns(probe)}
        self._names = {CAPTURE_COLUMN: CAPTURE_COLUMN, "subject": "subject"}
        self._of_subject: dict[str | None, dict[str, str]] = {}
        for entry in references:
            self._of_subject.setdefault(entry.subject, {}).update(self._folded(entry.columns))
        for probe in probes:
            self._folded(_own_columns(probe))

    def _folded(self, columns: Mapping[str, str]) -> dict[str, str]:
        for name in columns:
            self._names.setdefault(folded(name), name)
        return {folded(name): value for name, value in columns.items()}

    def named(self, asked: str) -> str:
        if folded(asked) not in self._names:
            known = ", ".join(self._names.values())
            raise VestigiaError(f"neither probes nor gallery have a column {asked!r}, only {known}")
        return self._names[folded(asked)]

    def values(self, name: str, probes: Sequence[SampleSource]) -> list[str]:
        """Each probe's. Those that differ only in case are spelt as the first was."""
        key, spellings = folded(name), dict[str, str]()

        def value(probe: SampleSource) -> str:
            if key == "subject":
                return probe.subject or NOT_GIVEN
            own = self._folded(_own_columns(probe))
            columns = own if key in self._own else self._of_subject.get(probe.subject, {})
            text = columns.get(key, NOT_GIVEN)
            return spellings.setdefault(folded(text), text)

        return list(map(value, probes))

    def worth_showing(self, probes: Sequence[SampleSource]) -> list[str]:
        """The capture if any is given, and each of the probes' columns that sorts them."""
        own = [name for key, name in self._names.items() if key in self._own]
        sorts = range(2, min(MOST_VALUES + 1, len(probes)))
        return [n for n in own if n == CAPTURE_COLUMN or len(set(self.values(n, probes))) in sorts]


def _own_columns(probe: SampleSource) -> dict[str, str]:
    captures = sorted({image.capture for image in probe.images if image.capture})
    return tidy_columns({CAPTURE_COLUMN: " and ".join(captures), **probe.columns})


class Grouper:
    def __init__(self, run: Evaluation, top: int) -> None:
        self.table, self.top = run.table, top
        self.margins = replace(run.table, scores=run.table.scores - run.thresholds)
        self.bootstrap = Bootstrap(run.table)

    def groups(self, values: Sequence[str]) -> list[Group]:
        """`values` has one for each probe."""
        each = np.array(values, object)
        return [self.group(value, each == value) for value in sorted(set(values))]

    def group(self, value: str, members: np.ndarray) -> Group:
        table, mated = self.table, members & self.table.mated
        return Group(
            value,
            probes=int(members.sum()),
            subjects=len(np.unique(table.subject_numbers[members])),
            failed_to_acquire=int(np.isnan(table.best_scores[members]).sum()),
            rank_1=self._share(mated, table.ranks == 1),
            in_top=self._share(mated, table.ranks <= self.top),
            frr=self._share(mated, ~(self.margins.own_scores >= 0)),
            fmr=self._false_matches(members),
        )

    def _share(self, among: np.ndarray, events: np.ndarray) -> Rate | None:
        if not among.any():
            return None
        return Rate(float(events[among].mean()), *self.bootstrap.share(among, events))

    def _false_matches(self, members: np.ndarray) -> Rate | None:
        pairs = self.margins.is_impostor & members[self.table.rows]
        if not pairs.any():
            return None
        rows, margins = self.table.rows[pairs], self.margins.scores[pairs]
        resampled = self.bootstrap.shares_passing(rows, margins, np.zeros(1))
        interval = self.bootstrap.interval(resampled[:, 0], members)
        return Rate(float(np.mean(margins >= 0)), *interval)
