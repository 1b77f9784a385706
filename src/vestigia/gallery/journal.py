"""A gallery's history, and the files that let a past search be reopened.

Writing here takes no writer's lock and leaves the revision alone, so a search neither waits for
an enrolment nor drops anyone's caches.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vestigia.gallery.events import Event
from vestigia.gallery.storage import catalogue
from vestigia.gallery.storage.access import make_folder
from vestigia.gallery.storage.case_index import ERASURES, FIELDS, OPINIONS, Filed, sample_source
from vestigia.gallery.storage.chain import Head, Row
from vestigia.gallery.storage.files import FileStore, sync_folder
from vestigia.gallery.storage.store import Store, stored_image
from vestigia.gallery.storage.tables import Tables
from vestigia.samples.source import ImageSource

__all__ = ["ERASURES", "FIELDS", "OPINIONS", "Filed", "Head", "Journal", "Ledger", "sample_source"]

NO_LIMIT = -1  # As SQLite spells it


def _event(row: Row) -> Event:
    detail = json.loads(row[-1])
    for private in ("salt", "redacted"):
        detail.pop(private, None)
    return Event(*row[:-1], detail)


class Ledger:
    """The history within one transaction, so that what was read still holds when one writes."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self.index, self.add = tables, tables.cases, tables.record

    def of_search(self, search: str) -> list[Event]:
        """The search, then all that was done about it. Each is verified."""
        return list(map(_event, self._tables.chain.read(self.index.events_of_search(search))))

    def of_case(self, case: str) -> list[Event]:
        """Each time that it was closed or reopened."""
        return list(map(_event, self._tables.chain.read(self.index.events_of_case(case))))

    def is_enrolled(self, sample_id: int) -> bool:
        return bool(self._tables.samples.still_enrolled([sample_id]))

    def drafts(self, search: str) -> dict[str, tuple[int, Any]]:
        """By name, each with the number of times that it has been saved."""
        query = "SELECT name, revision, value FROM drafts WHERE search = ? ORDER BY name"
        rows = self._tables.execute(query, [search])
        return {name: (revision, json.loads(value)) for name, revision, value in rows}

    def save_draft(self, search: str, name: str, value: object) -> int:
        """None discards it. Returns its new revision."""
        query = """INSERT INTO drafts VALUES (?1, ?2, 1, ?3) ON CONFLICT DO UPDATE
            SET revision = revision + 1, value = ?3 RETURNING revision"""
        return self._tables.execute(query, [search, name, json.dumps(value)]).fetchall()[0][0]


class Journal:
    def __init__(self, store: Store, behind: Store | None = None) -> None:
        self._store, self._stores = store, [store, *filter(None, [behind])]

    @contextmanager
    def reading(self) -> Iterator[Ledger]:
        with self._store.reading() as tables:
            yield Ledger(tables)

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        with catalogue.transaction(self._store.folder, write=True) as tables:
            yield Ledger(tables)

    @property
    def is_read_only(self) -> bool:
        folder = self._store.folder
        return not all(os.access(path, os.W_OK) for path in (folder, folder / catalogue.FILE_NAME))

    @property
    def is_stand_in(self) -> bool:
        return len(self._stores) > 1

    def stand_in(self, folder: Path) -> "Journal":
        """An empty history in another folder, for a gallery that cannot be written to."""
        make_folder(folder)
        with catalogue.transaction(folder, write=True, create=True):
            return Journal(Store(folder), self._store)

    def head(self) -> Head:
        with self._store.reading() as tables:
            return tables.chain.head()

    def events(self, *, limit: int | None = None, before: int | None = None) -> list[Event]:
        """Oldest first. With a limit, the latest of those numbered below `before`."""
        query = "SELECT id, time, action, detail FROM history WHERE id < ? ORDER BY id DESC LIMIT ?"
        values = [2**63 - 1 if before is None else before, NO_LIMIT if limit is None else limit]
        with self._store.reading() as tables:
            rows = tables.execute(query, values).fetchall()
        return list(map(_event, reversed(rows)))

    def add(self, action: str, details: Iterable[dict[str, Any]]) -> None:
        with self.writing() as ledger:
            for detail in details:
                ledger.add(action, detail)

    def original(self, digest: str) -> Path | None:
        return _first_file((store.originals for store in self._stores), digest)

    def file(self, digest: str) -> Path | None:
        """A kept probe or an enrolled original."""
        kept = _first_file((store.probes for store in self._stores), digest)
        return kept or self.original(digest)

    def images(self, recorded: Sequence[Mapping[str, Any]]) -> tuple[ImageSource, ...] | None:
        """None unless the gallery holds every one."""
        files = [self.file(image["sha256"]) for image in recorded]
        images = [stored_image(f, image) for f, image in zip(files, recorded, strict=True) if f]
        return tuple(images) if len(images) == len(recorded) else None

    def keep_probes(self, files: Mapping[str, Path | bytes]) -> None:
        """By SHA-256. An enrolled file gets no second copy, which could outlive its removal."""
        new = {digest: file for digest, file in files.items() if not self.original(digest)}
        self._keep(self._store.probes, new)

    def keep_plates(self, files: Mapping[str, bytes]) -> None:
        self._keep(self._store.plates, files)

    def _keep(self, kept: FileStore, files: Mapping[str, Path | bytes]) -> None:
        with self._store.failing_by_name():
            kept.sync([kept.put(file, digest, sync=False) for digest, file in files.items()])
            sync_folder(kept.folder)

    def plates(self, digest: str) -> Path | None:
        """None if the file is gone or damaged."""
        stores = (store.plates for store in self._stores)
        return next((each.path(digest) for each in stores if each.is_intact(digest)), None)

    def erase(self, probes: Iterable[str] = (), plates: Iterable[str] = ()) -> None:
        """From the gallery itself too, if this history stands in for its own."""
        probes, plates = list(probes), list(plates)
        for store in reversed(self._stores):
            with store.failing_by_name():
                for path in [*map(store.probes.path, probes), *map(store.plates.path, plates)]:
                    if path.exists():
                        path.unlink(missing_ok=True)


def _first_file(stores: Iterable[FileStore], digest: str) -> Path | None:
    return next(filter(Path.is_file, (files.path(digest) for files in stores)), None)
