"""The samples that a search's references belong to, row by row."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.gallery.results import Entry
from vestigia.gallery.storage.samples import Samples
from vestigia.gallery.storage.state import State
from vestigia.gallery.storage.store import Store


class ChangedError(VestigiaError):
    """Samples were edited or removed after a snapshot of them was taken."""


class Entries:
    """Those held in memory."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._known = dict(enumerate(entries))
        self.ids = np.array([entry.id for entry in entries], int)

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.take(range(len(self))))

    def __getitem__(self, row: int) -> Entry:
        return self.take([row])[0]

    def take(self, rows: Sequence[int]) -> list[Entry]:
        return [self._known[row] for row in rows]

    def only(self, rows: np.ndarray) -> "Entries":
        return Entries(self.take(rows.tolist()))

    def subjects(self) -> list[str]:
        """That of each row."""
        return [entry.subject for entry in self]

    def subject_count(self) -> int:
        return len(set(self.subjects()))

    def rows_of(self, subject: str) -> np.ndarray:
        return np.flatnonzero([owner == subject for owner in self.subjects()])


class StoredEntries(Entries):
    """Read from the catalogue when they are asked for, so a search reads its candidates alone."""

    def __init__(self, store: Store, state: State, ids: np.ndarray) -> None:
        super().__init__(())
        self._store, self._state, self.ids = store, state, ids

    @contextmanager
    def _samples(self) -> Iterator[Samples]:
        with self._store.reading() as tables:
            if tables.settings().get("edition") != self._state.settings["edition"]:
                raise ChangedError(f"{self._store.folder} was changed meanwhile; try again")
            yield tables.samples

    def take(self, rows: Sequence[int]) -> list[Entry]:
        if missing := [row for row in rows if row not in self._known]:
            with self._samples() as samples:
                found = samples.read(self.ids[missing].tolist())
            self._known.update(zip(missing, found, strict=True))
        return super().take(rows)

    def only(self, rows: np.ndarray) -> "StoredEntries":
        return StoredEntries(self._store, self._state, self.ids[rows])

    def subjects(self) -> list[str]:
        if len(self._known) == len(self):
            return super().subjects()
        with self._samples() as samples:
            names = samples.subject_names()
        owners = np.empty(names.ids.max() + 1, object)
        owners[names.ids] = np.repeat(np.array(names.texts, object), names.counts)
        return owners[self.ids].tolist()

    def subject_count(self) -> int:
        settings = self._state.settings
        if len(self) == settings["samples"]:
            return settings["subjects"]
        if settings["samples"] == settings["subjects"]:
            return len(self)
        with self._samples() as samples:
            ids, owners = samples.owners()
        return int(np.count_nonzero(np.bincount(owners[np.isin(ids, self.ids)])))

    def rows_of(self, subject: str) -> np.ndarray:
        with self._samples() as samples:
            return np.flatnonzero(np.isin(self.ids, samples.ids_of(subject)))
