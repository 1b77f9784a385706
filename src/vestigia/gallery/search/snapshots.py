"""A gallery as it stands, ready to score, and kept until it changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from vestigia import __version__
from vestigia.errors import VestigiaError
from vestigia.gallery.results import Conditions, Entry
from vestigia.gallery.search.entries import StoredEntries
from vestigia.gallery.search.filters import ColumnTest
from vestigia.gallery.search.listing import Listing
from vestigia.gallery.search.searcher import Searcher
from vestigia.gallery.storage.erasing import let_go_for_removals
from vestigia.gallery.storage.state import State
from vestigia.gallery.storage.store import Store
from vestigia.gallery.storage.tables import Tables
from vestigia.method import SearchOptions
from vestigia.options import MIRROR, POSES, UPRIGHT
from vestigia.samples.source import SampleSource


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that searching and evaluating need of a gallery."""

    folder: Path
    state: State
    searcher: Searcher
    source: Callable[[Entry], SampleSource]
    where: tuple[ColumnTest, ...] = ()
    notes: tuple[str, ...] = ()  # On `where`

    @property
    def calibration(self) -> dict[str, Any] | None:
        """As stored, if it was made for the present model."""
        return self.state.calibration if self.state.frozen else None

    def fitted(self) -> list[Entry]:
        """The samples that the model was fitted on and that are still enrolled, in that order."""
        enrolled = {entry.id: entry for entry in self.searcher.entries}
        return [enrolled[each] for each in self.state.settings["fitted"] if each in enrolled]

    def of_subject(self, subject: str) -> "Snapshot":
        if not len(rows := self.searcher.entries.rows_of(subject)):
            passing = ", or none of its samples passes the filter" if self.where else ""
            raise VestigiaError(f"subject {subject!r} is not enrolled in {self.folder}{passing}")
        return replace(self, searcher=self.searcher.only(rows))

    def conditions(self, options: SearchOptions) -> Conditions:
        settings, used = self.state.settings, self.searcher.method.for_search(options).options
        return Conditions(
            __version__,
            settings["kind"],
            settings["method"],
            settings["method_version"],
            settings["model"],
            self.searcher.subject_count,
            used.get("upright", UPRIGHT.default),
            used.get("mirror", MIRROR.default),
            tuple(map(str, self.where)),
            tuple(settings["networks"]),
            {name: value for name, value in used.items() if name not in POSES},
        )


class Snapshots:
    """Keeps the whole gallery's snapshot, and that of the last filter."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._whole: Snapshot | None = None
        self._filtered: Snapshot | None = None
        self._listing: Listing | None = None
        self._is_watching = False

    def current(self, where: Sequence[ColumnTest] = ()) -> Snapshot:
        with self.store.reading() as tables:
            state, whole, filtered = self.store.state_in(tables), self._whole, self._filtered
            if whole is None or whole.state is not state:
                whole, self._filtered = self._opened(tables, state), None
                self._whole = whole
            if not where:
                return whole
            if filtered is None or (filtered.state, filtered.where) != (state, tuple(where)):
                filtered = self._filtered = self._narrowed(tables, whole, tuple(where))
            return filtered

    def _opened(self, tables: Tables, state: State) -> Snapshot:
        store = self.store
        if not state.sample_count:
            raise VestigiaError(f"{store.folder} is empty; enrol some samples first")
        if not self._is_watching:
            self._is_watching = True
            let_go_for_removals(store.erasing, self.forget)
        method, segments = store.method(state), store.segments_in(tables, state)
        entries = StoredEntries(store, state, np.concatenate([each.ids for each in segments]))
        searcher = Searcher(state.choice.kind, method, entries, store.references(segments))
        return Snapshot(store.folder, state, searcher, store.source)

    def _narrowed(self, tables: Tables, whole: Snapshot, where: tuple[ColumnTest, ...]) -> Snapshot:
        passes, notes = self.listing(tables).passing(tables.samples, where)
        rows = np.flatnonzero(passes[whole.searcher.entries.ids])
        if not len(rows):
            raise none_passing(self.store.folder, where, notes)
        searcher = whole.searcher.only(rows)
        return replace(whole, searcher=searcher, where=where, notes=whole.notes + notes)

    def narrowed(self, whole: Snapshot, where: Sequence[ColumnTest]) -> Snapshot:
        """Any snapshot of this gallery, less what fails a test."""
        with self.store.reading() as tables:
            return self._narrowed(tables, whole, tuple(where)) if where else whole

    def passing(self, where: Sequence[ColumnTest]) -> np.ndarray:
        """The IDs of the samples that pass."""
        with self.store.reading() as tables:
            return np.flatnonzero(self.listing(tables).passing(tables.samples, where)[0])

    def listing(self, tables: Tables) -> Listing:
        state = self.store.state_in(tables)
        if (listing := self._listing) is None or listing.state is not state:
            listing = self._listing = Listing(state, tables.samples, listing)
        return listing

    def forget(self) -> bool:
        """Whether it kept any. Windows cannot erase a file that is still mapped."""
        kept, self._whole, self._filtered = self._whole is not None, None, None
        return kept


def none_passing(folder: Path, where: Sequence[ColumnTest], notes: Sequence[str]) -> VestigiaError:
    tests = " and ".join(map(str, where))
    return VestigiaError(" ".join([f"no sample of {folder} passes {tests}.", *notes]).rstrip("."))
