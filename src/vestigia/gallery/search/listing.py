"""One state of a gallery, arranged for filtering and paging.

A column is read from the catalogue when it is first tested, and kept until it changes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.gallery.identity import folded
from vestigia.gallery.results import Entry
from vestigia.gallery.search.filters import Column, ColumnTest
from vestigia.gallery.storage.samples import Samples
from vestigia.gallery.storage.state import State

# Every sample has these, and a test may name them.
NAMES = {"subject": Samples.subject_names, "sample": Samples.sample_names}
# A column with more values than this is filtered by typing, not from a list.
MAX_LISTED_VALUES = 500


@dataclass(frozen=True)
class Page:
    total: int  # How many samples pass
    entries: list[Entry]
    subject_samples: dict[str, int]  # How many each of these entries' subjects has in all
    notes: tuple[str, ...] = ()


class UnknownColumnError(VestigiaError):
    """A test names a column that no sample has."""


class Listing:
    """Each method takes the `samples` of a transaction that sees this state."""

    def __init__(self, state: State, samples: Samples, earlier: "Listing | None") -> None:
        self.state, self._id_limit = state, state.settings["next_id"]
        self._columns: dict[int | str, Column] = {}
        self._order: np.ndarray | None = None
        self._last_words: tuple[list[str], np.ndarray] | None = None
        self._headings = samples.columns()
        if earlier and earlier.state.settings["naming"] == state.settings["naming"]:
            # A column's total changes with any of its cells.
            self._order, self._columns = (
                earlier._order,
                {
                    key: column
                    for key, column in earlier._columns.copy().items()
                    if isinstance(key, str) or earlier._headings[key] == self._headings.get(key)
                },
            )

    def _column(self, samples: Samples, key: int | str) -> Column:
        if key not in self._columns:
            if isinstance(key, str):
                column = Column(key, NAMES[key](samples), self._id_limit, is_names=True)
            else:
                column = Column(self._headings[key][0], samples.cells(key), self._id_limit)
            self._columns[key] = column
        return self._columns[key]

    def passing(
        self, samples: Samples, tests: Sequence[ColumnTest]
    ) -> tuple[np.ndarray, tuple[str, ...]]:
        """By sample ID, whether it passes every test; and what a user must know of that."""
        names: dict[int | str, str] = {name: name for name in NAMES}
        names |= {number: name for number, (name, _) in self._headings.items()}
        keys = {folded(name): key for key, name in names.items()}
        passes, notes = np.ones(self._id_limit, bool), []
        for test in tests:
            if folded(test.column) not in keys:
                known = ", ".join(names.values())
                raise UnknownColumnError(
                    f"there is no column {test.column!r}; the columns are {known}"
                )
            own, own_notes = self._column(samples, keys[folded(test.column)]).passing(test)
            passes &= own
            notes += own_notes
        return passes, tuple(dict.fromkeys(notes))

    def _holding(self, samples: Samples, words: list[str]) -> np.ndarray:
        """By sample ID, whether each word is in one of its names or columns."""
        if (last := self._last_words) is None or last[0] != words:
            keys: list[int | str] = [*NAMES, *self._headings]
            columns = [self._column(samples, key) for key in keys]
            found = [np.any([column.holding(word) for column in columns], axis=0) for word in words]
            last = self._last_words = words, np.all(found, axis=0)
        return last[1]

    def page(self, samples: Samples, tests: Sequence[ColumnTest], words: str, part: slice) -> Page:
        """In order of subject, then of sample."""
        passes, notes = self.passing(samples, tests)
        if wanted := folded(words).split():
            passes &= self._holding(samples, wanted)
        if self._order is None:
            self._order = samples.in_order()
        places = np.flatnonzero(passes.take(self._order))
        entries = samples.read(self._order[places[part]].tolist())
        return Page(len(places), entries, samples.counts({e.subject for e in entries}), notes)

    def columns(self, samples: Samples) -> dict[str, dict[str, int]]:
        """For each column, how many samples have each value. Spellings of one value are joined."""
        counted = {}
        for column in (self._column(samples, key) for key in self._headings):
            values, spellings, counts = column.values, dict[str, str](), dict[str, int]()
            if len(values.texts) <= MAX_LISTED_VALUES:
                for text, count in zip(values.texts, values.counts.tolist(), strict=True):
                    shown = spellings.setdefault(folded(text), text)
                    counts[shown] = counts.get(shown, 0) + count
            counted[column.name] = counts
        return counted
