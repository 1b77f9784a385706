"""Hits: strong results of the standing search, which wait for an examiner's decision."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vestigia.casework.recorded_pairs import RecordedPairs, finding_of, pair_result
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError
from vestigia.gallery.collection import Collection
from vestigia.gallery.results import Entry, Progress, SearchResult
from vestigia.gallery.search.filters import Where
from vestigia.samples.names import canonical
from vestigia.samples.source import SampleSource

if TYPE_CHECKING:
    from vestigia.gallery.marks.index import MarkIndex, StoredHit

STATUSES = "waiting", "confirmed", "dismissed"


@dataclass(frozen=True)
class Hit:
    """A shoe of the collection that may have left a stored mark."""

    id: str
    mark: Entry
    shoe: Entry | None  # None once it has been removed from the collection
    score: float  # On the scale of a shoe's search against the marks
    found: str  # When, in UTC
    status: str  # One of `STATUSES`
    examiner: str  # Who decided it, and when; empty while it waits
    decided: str
    gallery: Path  # The folder of the marks
    search: str | None = None  # The ID of its record, if an examiner has concluded on it
    finding: str | None = None

    def to_json(self) -> dict[str, Any]:
        def named(entry: Entry | None) -> dict[str, Any] | None:
            return (
                {n: getattr(entry, n) for n in ("subject", "sample", "columns")} if entry else None
            )

        said = {"mark": named(self.mark), "shoe": named(self.shoe), "gallery": str(self.gallery)}
        return {
            name: value for name, value in (vars(self) | said).items() if value not in (None, "")
        }


@dataclass(frozen=True)
class Hits:
    """Those that wait come first, and among them the strongest. It can be looped over."""

    hits: list[Hit]
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, place: int) -> Hit:
        return self.hits[place]


class HitList:
    """That of a gallery of marks, or of all those that name a collection."""

    def __init__(self, gallery: Collection) -> None:
        self._gallery = gallery
        self._indexes, self._notes = gallery.standing_searches()
        if not self._notes and not (gallery.facts().references if gallery.marks else self._indexes):
            raise VestigiaError(
                f"{gallery.path} has no standing search; 'vestigia enroll MARKS INPUT --marks "
                "--references SOLES' sets one up between marks and a collection"
            )

    def _marks(self, index: "MarkIndex") -> Collection:
        return self._gallery if self._gallery.marks else Collection(index.folder)

    def list(self, decided: bool, where: Where, progress: Progress) -> Hits:
        """`where` tests the samples of the gallery that was opened: its marks, or its shoes."""
        page = self._gallery.page(where=where, limit=None) if where else None
        passing, hits = {entry.id for entry in page.entries} if page else None, []
        for index in self._indexes:
            index.catch_up(progress)
            solved, pairs = index.solved(), RecordedPairs(self._marks(index))
            for stored, mark, shoe in index.hits():
                own = mark if self._gallery.marks else shoe
                is_open = shoe is not None and mark.id not in solved
                if (is_open if stored.status == "waiting" else decided) and (
                    passing is None or (own and own.id in passing)
                ):
                    hits.append(_with_finding(_hit(index, stored, mark, shoe), pairs))
        hits.sort(key=lambda hit: (hit.status != "waiting", -hit.score, hit.id))
        return Hits(hits, (*self._notes, *(page.notes if page else ())))

    def _find(self, id: str) -> tuple["MarkIndex", "StoredHit", Hit]:
        for index in self._indexes:
            for stored, mark, shoe in index.hits(canonical(id).strip().lower()):
                return index, stored, _hit(index, stored, mark, shoe)
        raise VestigiaError(f"there is no hit {id!r}; 'vestigia hits' lists their IDs")

    def find(self, id: str) -> Hit:
        return self._find(id)[2]

    def decide(self, id: str, status: str, examiner: str, reason: str) -> Hit:
        if status not in STATUSES:
            raise VestigiaError(f"a hit is {' or '.join(STATUSES)}, not {status!r}")
        index, stored, hit = self._find(id)
        if not (examiner := canonical(examiner).strip()):
            raise VestigiaError("a decision needs the examiner's name")
        if hit.status == status:
            return hit
        if "waiting" not in (hit.status, status):
            raise VestigiaError(f"{hit.examiner} has {hit.status} hit {hit.id}; reopen it first")
        detail = {
            "hit": hit.id,
            "now": status,
            "mark": hit.mark.subject,
            "shoe": hit.shoe and hit.shoe.subject,
            "examiner": examiner,
            "reason": canonical(reason).strip(),
        }
        index.decide(stored, status, examiner, {name: v for name, v in detail.items() if v})
        return self.find(id)

    def mark(self, id: str) -> tuple[Entry, SampleSource]:
        index, _, hit = self._find(id)
        return hit.mark, self._marks(index).source(hit.mark)

    def shoe(self, id: str) -> tuple[Entry, SampleSource]:
        index, _, hit = self._find(id)
        if hit.shoe is None:
            raise VestigiaError("the shoe of this hit has been removed from its collection")
        return hit.shoe, index.shoe_source(hit.shoe)

    def open(self, id: str, case: str) -> PastSearch:
        index, _, hit = self._find(id)

        def result() -> SearchResult:
            shoe, source = self.shoe(id)
            pose = index.pose(shoe, hit.mark)
            return pair_result(shoe, source, hit.mark, hit.score, pose, index.conditions())

        return RecordedPairs(self._marks(index)).open(_key(hit), hit.score, result, case)


def _key(hit: Hit) -> str:
    return f"hit {hit.id}"


def _hit(index: "MarkIndex", stored: "StoredHit", mark: Entry, shoe: Entry | None) -> Hit:
    decision = stored.status, stored.examiner, stored.decided
    return Hit(stored.id, mark, shoe, stored.score, stored.found, *decision, index.folder)


def _with_finding(hit: Hit, pairs: RecordedPairs) -> Hit:
    past = pairs.concluded(_key(hit))
    return replace(hit, search=past.record.search, finding=finding_of(past)) if past else hit
