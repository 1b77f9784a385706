"""A gallery of marks with its profiles up to date, ready to search, link and list its hits."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.gallery.marks import partners
from vestigia.gallery.marks.derived import Derived
from vestigia.gallery.marks.linking import Neighbours, Poses, links
from vestigia.gallery.marks.profiling import Profiler
from vestigia.gallery.marks.searcher import MarkSearcher
from vestigia.gallery.marks.soles import soles_of
from vestigia.gallery.marks.standing import now, shoes_of
from vestigia.gallery.results import Conditions, Entry, Progress, no_progress
from vestigia.gallery.search.filters import ColumnTest, parse_tests
from vestigia.gallery.search.linking import Links, check_linkable, made_in
from vestigia.gallery.search.listing import UnknownColumnError
from vestigia.gallery.search.snapshots import Snapshot, Snapshots
from vestigia.gallery.storage import catalogue
from vestigia.gallery.storage.mark_tables import StoredHit
from vestigia.gallery.storage.store import Store
from vestigia.method import Pose, SearchOptions
from vestigia.samples.source import SampleSource

__all__ = ["MarkIndex", "StoredHit"]

# A mark is solved once a hit on it is confirmed, or by passing this.
SOLVED = "solved=yes"
DRAWN = "The marks are judged against drawn soles. A reference collection would do it better."


class MarkIndex:
    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots, self._store = snapshots, snapshots.store
        self._derived, self._lock = Derived(self._store), threading.RLock()
        self._theirs: Snapshots | None = None
        self._poses: Poses = {}
        self.folder = self._store.folder

    def _collection(self) -> Snapshots | None:
        if (place := partners.named_collection(self._store)) is None:
            return None
        if (store := place.find(self.folder)) is None:
            raise VestigiaError(partners.lost_collection(self._store))
        partners.check_collection(store)
        partners.watch(store, self._store)
        if self._theirs is None or self._theirs.store.folder != store.folder:
            self._theirs = Snapshots(store)
        return self._theirs

    def _caught_up(self, progress: Progress) -> tuple[Snapshot, Snapshot | None, list[StoredHit]]:
        """Every mark, the collection unless it is empty, and the hits that this found."""
        with self._lock:
            marks, theirs = self._snapshots.current(), self._collection()
            collection = theirs.current() if theirs and theirs.store.state().sample_count else None
            soles = soles_of(collection, self._derived, str(marks.state.options))
            profiler = Profiler(marks, soles, self._derived)
            searcher = MarkSearcher.of(marks.searcher, profiler.run(progress))
        notes = () if collection else (DRAWN,)
        return replace(marks, searcher=searcher, notes=notes), collection, profiler.new_hits

    def catch_up(self, progress: Progress = no_progress) -> int:
        """Store every profile and hit that is due. Returns how many new hits wait."""
        if not self._store.state().sample_count:
            self._collection()
            return 0
        with self._lock:
            self._derived.try_again()
            *_, found = self._caught_up(progress)
            if self._derived.failure:
                raise self._derived.failure
        solved = self.solved() if found else ()
        return sum(hit.mark not in solved for hit in found)

    def solved(self) -> set[int]:
        with self._store.reading() as tables:
            solved = {hit.mark for hit in tables.marks.confirmed()}
        with suppress(UnknownColumnError):
            solved.update(self._snapshots.passing(parse_tests(SOLVED)).tolist())
        return solved

    def snapshot(self, where: Sequence[ColumnTest], progress: Progress) -> Snapshot:
        """Of the unsolved marks."""
        marks, _, _ = self._caught_up(progress)
        marks, solved = self._snapshots.narrowed(marks, where), list(self.solved())
        if not (is_solved := np.isin(marks.searcher.entries.ids, solved)).any():
            return marks
        if is_solved.all():
            passing = " that passes the filter" if where else ""
            raise VestigiaError(f"every mark of {self.folder}{passing} is solved")
        note = f"Solved marks are left out: {is_solved.sum():,}."
        searcher = marks.searcher.only(np.flatnonzero(~is_solved))
        return replace(marks, searcher=searcher, notes=(*marks.notes, note))

    def link(
        self, where: Sequence[ColumnTest], options: SearchOptions, top: int, progress: Progress
    ) -> Links:
        """Solved marks too, since a link to one may solve another."""
        with self._lock:
            marks, collection, _ = self._caught_up(progress)
            if marks.searcher.method.for_search(options).options != marks.searcher.method.options:
                raise VestigiaError(
                    "the links of a gallery of marks are stored, so one run cannot set an option; "
                    "give it to 'rebuild'"
                )
            chosen = self._snapshots.narrowed(marks, where)
            check_linkable(chosen)
            neighbours = Neighbours.up_to_date(marks, self._derived, progress)
        if where:
            rows = np.flatnonzero(np.isin(marks.searcher.entries.ids, chosen.searcher.entries.ids))
            neighbours = neighbours.among(rows, top, progress)
        return made_in(links(neighbours, collection, top, self._poses), chosen, options)

    def hits(self, id: str | None = None) -> list[tuple[StoredHit, Entry, Entry | None]]:
        """As stored, or just one. Each with its mark, and its shoe unless that has been removed."""
        with self._store.reading() as tables:
            hits = tables.marks.hits() if id is None else list(filter(None, [tables.marks.hit(id)]))
            marks = {e.id: e for e in tables.samples.read(sorted({hit.mark for hit in hits}))}
        shoes = shoes_of(hits, theirs.store) if hits and (theirs := self._collection()) else {}
        return [(hit, marks[hit.mark], shoes.get(hit.id)) for hit in hits]

    def decide(self, hit: StoredHit, status: str, examiner: str, detail: dict[str, Any]) -> None:
        """With its event in the history, and only if no one else has decided it meanwhile."""
        who = ("", "") if status == "waiting" else (examiner, now())
        with catalogue.transaction(self.folder, write=True) as tables:
            if tables.marks.hit(hit.id) != hit:
                raise VestigiaError(f"hit {hit.id} was changed meanwhile; look at it again")
            tables.marks.put_hits([replace(hit, status=status, examiner=who[0], decided=who[1])])
            tables.record("hit", detail)

    def shoe_source(self, shoe: Entry) -> SampleSource:
        theirs = self._collection()
        assert theirs is not None
        return theirs.store.source(shoe)

    def pose(self, shoe: Entry, mark: Entry) -> Pose:
        """From the shoe's picture to the mark's, as a search for the shoe finds it."""
        marks, _, _ = self._caught_up(no_progress)
        searcher = marks.searcher.only(np.flatnonzero(marks.searcher.entries.ids == mark.id))
        scores = searcher.score_sample(searcher.kind.load(self.shoe_source(shoe)), SearchOptions())
        assert scores.matrices is not None
        return Pose.from_matrix(scores.matrices[0])

    def conditions(self) -> Conditions:
        return self._snapshots.current().conditions(SearchOptions())


def watching(collection: Store) -> tuple[list[MarkIndex], list[str]]:
    """The galleries of marks that name a collection, and a notice for each that has gone."""
    stores, lost = partners.watchers(collection)
    for place in filter(partners.Place.is_given_up, lost):
        with suppress(catalogue.UnavailableError):
            partners.unwatch(collection, place)
    notices = [
        f"the gallery of marks at {place.absolute} is not there now, so it was not searched; "
        "it catches up when it is next used"
        for place in lost
    ]
    return [MarkIndex(Snapshots(store)) for store in stores], notices
