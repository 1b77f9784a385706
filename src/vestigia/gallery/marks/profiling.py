"""Bringing every mark's profile up to date with the collection, and noting the hits in it.

A profile and its hits are stored together. What a killed run had not stored, the next one finds.
"""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from vestigia.gallery.marks.derived import Derived
from vestigia.gallery.marks.soles import Soles
from vestigia.gallery.marks.standing import Finds
from vestigia.gallery.results import Progress
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.gallery.storage.mark_tables import StoredHit
from vestigia.method import SearchOptions
from vestigia.numerics.threads import parallel_map
from vestigia.shoeprint.marks.config import CONFIG
from vestigia.shoeprint.marks.profile import PROFILE, Profiles, extended, profile_of
from vestigia.shoeprint.marks.search import standing_out
from vestigia.shoeprint.marks.template import StoredMark
from vestigia.templates import References

STAGE = "Searching the marks against the references"
# The most work that a kill can undo.
STORE_EVERY_S = 5
# Sweeping the marks with a new shoe costs as much as trying it on about this many of them.
MARKS_A_SWEEP = 200

Done = TypeVar("Done")


def stamps_of(marks: References) -> np.ndarray:
    return marks.stack("stamp")


def in_batches(
    work: Callable[[int], Done], rows: np.ndarray, stage: str, progress: Progress
) -> Iterator[tuple[np.ndarray, list[Done]]]:
    """Some rows and the result of `work` on each, every few seconds."""
    batch, started = list[Done](), time.monotonic()
    for done, result in enumerate(parallel_map(work, rows.tolist()), start=1):
        batch.append(result)
        if done == len(rows) or time.monotonic() - started >= STORE_EVERY_S:
            yield rows[done - len(batch) : done], batch
            batch, started = [], time.monotonic()
        progress(stage, done, len(rows))


class Profiler:
    """One run, over a snapshot of every mark."""

    def __init__(self, marks: Snapshot, soles: Soles, derived: Derived) -> None:
        self._soles, self._derived = soles, derived
        self._searcher, self._background = marks.searcher, soles.background
        self._ids = marks.searcher.entries.ids
        self._records = derived.records("profile", self._ids, PROFILE)
        self._afresh = self._outdated()
        self._is_swept = np.zeros(len(self._ids), bool)
        self.new_hits: list[StoredHit] = []

    def run(self, progress: Progress) -> Profiles:
        records, last = self._records, self._soles.last
        waiting = self._afresh | (records["seen"] < last)
        if len(passed_over := self._passed_over(waiting & ~self._afresh)):
            records["seen"][passed_over], waiting[passed_over] = last, False
            self._derived.write_records("profile", self._ids[passed_over], records[passed_over])
        for some, profiles in in_batches(self._profile, np.flatnonzero(waiting), STAGE, progress):
            records[some] = profiles
            self._store(some)
        return Profiles(records, self._background)

    def _outdated(self) -> np.ndarray:
        """Whether each profile must be made from nothing."""
        records, soles = self._records, len(self._background.serials)
        listed = np.count_nonzero(records["serials"], axis=1)
        staying = np.count_nonzero(Profiles(records, self._background).rows >= 0, axis=1)
        unseen = soles - np.searchsorted(
            np.sort(self._background.serials), records["seen"], "right"
        )
        return (
            (records["stamp"] != stamps_of(self._searcher.references))
            | (records["seen"] < self._soles.first)
            | (2 * staying <= listed)
            | (2 * records["sums"][:, 0] < min(soles, CONFIG.cohort_soles))
            | (unseen > min(soles / 2, CONFIG.cohort_soles))
        )

    def _passed_over(self, behind: np.ndarray) -> np.ndarray:
        """Of many marks, the rows of those on which none of a few new shoes stands out."""
        rows, collection, searcher = np.flatnonzero(behind), self._soles.collection, self._searcher
        if collection is None or not len(rows):
            return rows[:0]
        new = np.flatnonzero(self._background.serials > self._records["seen"][rows].min())
        if len(new) * MARKS_A_SWEEP > len(rows):
            return rows[:0]
        marks, stands_out = searcher.only(rows).references, np.zeros(len(rows), bool)
        profiles = Profiles(self._records[rows], self._background)
        for entry in collection.searcher.entries.take(new.tolist()):
            sample = searcher.kind.load(collection.source(entry))
            shoe = searcher.method.prepare(sample, SearchOptions())
            stands_out |= standing_out(shoe, marks, searcher.method.model, profiles)
        self._is_swept[rows] = True
        return rows[~stands_out]

    def _profile(self, row: int) -> np.ndarray:
        background, mark = self._background, StoredMark(self._searcher.references[row])
        posed = mark.every_hypothesis(self._searcher.method.options["mirror"], background.model)
        if self._afresh[row]:
            profile = profile_of(posed, background)
        else:
            old = self._records[row : row + 1].reshape(())
            new = np.flatnonzero(background.serials > old["seen"])
            # Shoes that were tried because they stand out are no fair sample of wrong soles.
            profile = extended(old, posed, background, new, np.full(len(new), ~self._is_swept[row]))
        profile["stamp"], profile["seen"] = mark.arrays["stamp"], self._soles.last
        return profile

    def _store(self, rows: np.ndarray) -> None:
        ids, records, collection = self._ids[rows], self._records[rows], self._soles.collection
        if collection is None:
            self._derived.write_records("profile", ids, records)
            return
        finds = Finds(Profiles(records, self._background), ids, collection, self._derived.store)
        self._derived.write_records("profile", ids, records, finds.store)
        if not self._derived.failure:
            self.new_hits += finds.stored
