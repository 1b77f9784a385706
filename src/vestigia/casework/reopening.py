"""A recorded search, joined again to the images that it speaks of."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from vestigia.casework.history import History, case_of, record_of
from vestigia.casework.opinions import Conclusion, blanked, replay
from vestigia.casework.records import Listed, SearchRecord
from vestigia.errors import VestigiaError
from vestigia.gallery.collection import Collection
from vestigia.gallery.events import Event
from vestigia.gallery.journal import ERASURES, Journal
from vestigia.gallery.results import Entry
from vestigia.gallery.search.reading import as_searched
from vestigia.method import Kind
from vestigia.registry import find_kind
from vestigia.samples.sample import Sample
from vestigia.samples.source import SampleSource

# Gives the value that is kept under a key, and makes it if there is none.
Remember = Callable[[Hashable, Callable[[], Any]], Any]


def own_memory() -> Remember:
    values: dict[Hashable, Any] = {}
    return lambda key, make: values[key] if key in values else values.setdefault(key, make())


@dataclass(frozen=True, eq=False)
class PastSearch:
    """As it stood when it was read."""

    gallery: Collection
    journal: Journal
    _events: Sequence[Event] = field(repr=False)  # They hold what may be withheld
    remember: Remember = field(default_factory=own_memory, repr=False)

    @classmethod
    def find(
        cls, gallery: Collection, search: str, journal: Journal | None = None
    ) -> "PastSearch | None":
        events = History(gallery, journal).of_search(search)
        return cls(gallery, journal or gallery.journal, events) if events else None

    def afresh(self) -> "PastSearch":
        events = History(self.gallery, self.journal).of_search(self.record.search)
        return replace(self, _events=events)

    @cached_property
    def record(self) -> SearchRecord:
        return record_of(self._events)

    @property
    def case(self) -> str:
        """The one that it is filed under now. `record.case` is the one that it was made in."""
        return case_of(self._events)

    @cached_property
    def conclusions(self) -> list[Conclusion]:
        """Oldest first, whether or not they still stand."""
        return blanked(replay(self._events))

    @property
    def standing(self) -> dict[str | None, Conclusion]:
        """By subject; None for the search as a whole."""
        return {each.subject: each for each in self.conclusions if each.status == "standing"}

    @property
    def is_closed(self) -> bool:
        with self.journal.reading() as ledger:
            return (ledger.index.case(self.case) or ("", False))[1]

    @property
    def is_erased(self) -> bool:
        return any(event.action in ERASURES for event in self._events)

    @cached_property
    def source(self) -> SampleSource | None:
        """None unless the gallery holds the probe's images for this search."""
        is_held = self.record.kept and not self.is_erased
        images = self.journal.images(self.record.images) if is_held else None
        return SampleSource(self.record.probe, None, images) if images else None

    def require_source(self) -> SampleSource:
        if self.source is None:
            raise VestigiaError(
                f"the images of {self.record.probe} have been erased, or were not kept"
            )
        return self.source

    @property
    def folder(self) -> Path:
        return self.gallery.path.resolve()

    @property
    def kind(self) -> Kind:
        return find_kind(self.record.conditions.kind)

    @property
    def probe(self) -> Sample:
        """As the method saw it, after its recipe."""
        loaded = self._load(self.require_source(), self.record.images)
        return as_searched(loaded, self.record.scale_source)

    def listed(self, rank: int) -> Listed:
        if not 1 <= rank <= len(self.record.candidates):
            raise VestigiaError(f"the search has no candidate of rank {rank}")
        return self.record.candidates[rank - 1]

    def listed_as(self, subject: str) -> Listed:
        for listed in self.record.candidates:
            if listed.subject == subject:
                return listed
        raise VestigiaError(f"{subject!r} is not a candidate of this search")

    def entries(self) -> dict[str, Entry]:
        """By the subject that was listed, the samples that are still enrolled, as they are now."""
        candidates = self.record.candidates
        enrolled = self.gallery.still_enrolled(listed.id for listed in candidates)
        return {each.subject: enrolled[each.id] for each in candidates if each.id in enrolled}

    def reference(self, listed: Listed) -> Sample:
        """As it was searched, so that the recorded pose fits it."""
        entry = self.as_searched(listed)
        return self._load(self.gallery.source(entry), entry.images)

    def as_searched(self, listed: Listed) -> Entry:
        if (entry := self.gallery.still_enrolled([listed.id]).get(listed.id)) is None:
            raise VestigiaError(f"the candidate {listed.subject} has been removed from the gallery")
        return replace(entry, images=listed.images or entry.images)

    def _load(self, source: SampleSource, said: object) -> Sample:
        kind = self.kind
        return self.remember(("sample", kind.name, repr(said)), lambda: kind.load(source))
