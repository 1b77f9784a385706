"""The standing search: which hits a profile holds, and which of those are news."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import numpy as np

from vestigia.gallery.results import Entry
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.gallery.storage.mark_tables import StoredHit
from vestigia.gallery.storage.store import Store
from vestigia.gallery.storage.tables import Tables
from vestigia.shoeprint.marks.profile import Profiles

# Short enough to type, and not repeated among the galleries that name one collection.
HIT_ID_DIGITS = 10


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def shoes_of(hits: Sequence[StoredHit], collection: Store) -> dict[str, Entry]:
    """By hit, its shoe as it is now: after an edit, or after being removed and enrolled again."""
    with collection.reading() as tables:
        samples, own = tables.samples, tables.settings()["id"]
        ids = samples.still_enrolled({hit.shoe for hit in hits if hit.collection == own})
        by_id = {entry.id: entry for entry in samples.read(sorted(ids))}
        by_content = {e.content: e for e in samples.with_contents({hit.content for hit in hits})}
    shoes = {}
    for hit in hits:
        same = by_id.get(hit.shoe) if hit.collection == own else None
        if same is None or same.content != hit.content:
            same = by_content.get(hit.content, same)
        if same:
            shoes[hit.id] = same
    return shoes


class Finds:
    """The hits in some marks' profiles, ready to be stored with them."""

    def __init__(
        self, profiles: Profiles, ids: np.ndarray, collection: Snapshot, marks: Store
    ) -> None:
        self._stamps = dict(zip(ids.tolist(), profiles.records["stamp"].tolist(), strict=True))
        self._found = list(self._hits(profiles, ids, collection))
        # Read now, since the collection must not be waited for while the marks are locked.
        with marks.reading() as tables:
            earlier = tables.marks.hits(self._stamps)
        self._shoes = shoes_of(earlier, Store(collection.folder))
        self.stored: list[StoredHit] = []

    def _hits(
        self, profiles: Profiles, ids: np.ndarray, collection: Snapshot
    ) -> Iterator[tuple[StoredHit, str]]:
        """Each with its shoe's subject."""
        own = collection.state.settings["id"]
        for number, mark in enumerate(ids.tolist()):
            places = np.flatnonzero(profiles.rows[number] >= 0)
            shoes = collection.searcher.entries.take(profiles.rows[number, places].tolist())
            scores = profiles.only([number]).on_one_scale(
                profiles.records["scores"][number, places]
            )
            for place in profiles.hits(number, [shoe.subject for shoe in shoes]):
                shoe, score = shoes[place], float(scores[place])
                which = own, shoe.id, shoe.content
                name = uuid.uuid4().hex[:HIT_ID_DIGITS]
                yield StoredHit(name, mark, self._stamps[mark], *which, score, now()), shoe.subject

    def store(self, tables: Tables) -> None:
        """A mark meets each shoe once, whatever was decided and however many prints it has."""
        earlier = tables.marks.hits(self._stamps)
        # A mark that has been prepared again is searched again.
        void = {h.id for h in earlier if h.status == "waiting" and h.stamp != self._stamps[h.mark]}
        kept = [hit for hit in earlier if hit.id not in void]
        met = {(hit.mark, hit.content) for hit in kept}
        met |= {(hit.mark, self._shoes[hit.id].subject) for hit in kept if hit.id in self._shoes}
        self.stored = [
            hit
            for hit, shoe in self._found
            if not met & {(hit.mark, hit.content), (hit.mark, shoe)}
        ]
        tables.marks.delete_hits(void)
        tables.marks.put_hits(self.stored)
