"""A gallery's history, and the probes that let a past search be reopened.

Writing here takes no writer's lock and leaves the revision alone, so a search neither waits for
an enrolment nor drops anyone's caches.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vestigia.errors import first_few
from vestigia.gallery.storage import catalogue
from vestigia.gallery.storage.files import sync_folder
from vestigia.gallery.storage.store import Store, stored_image
from vestigia.samples.source import ImageSource

NO_LIMIT = -1  # As SQLite spells it
ITEMS_SHOWN = 4


@dataclass(frozen=True)
class Event:
    number: int
    time: str
    action: str
    detail: Mapping[str, Any]

    @property
    def search(self) -> str | None:
        return self.detail.get("search")

    @property
    def summary(self) -> str:
        detail = self.detail
        case = f"{detail['case']}: " if detail.get("case") else ""
        if self.action == "search":
            where = " and ".join(detail["conditions"].get("where", ()))
            probe = f"{detail['probe']} where {where}" if where else detail["probe"]
            return f"{case}{probe}, first candidate {detail['candidates'][0]['subject']}"
        if self.action == "conclusion":
            about = f" ({detail['subject']})" if detail["subject"] is not None else ""
            return f"{case}{detail['finding']}{about}, by {detail['examiner']}"
        if self.action == "edit":
            return first_few(
                dict.fromkeys(map(change_in_words, detail["changes"])), ITEMS_SHOWN, "; "
            )
        told = (_briefly(name, value) for name, value in detail.items() if name != "search")
        return "; ".join(told)

    def to_json(self) -> dict[str, Any]:
        return {"number": self.number, "time": self.time, "action": self.action, **self.detail}


def change_in_words(change: Mapping[str, Any]) -> str:
    subject, field = change["subject"], change["field"]
    if field == "erased":
        return f"{subject}: values erased with the sample"
    if field == "recipe":
        return f"{subject}: recipe changed"
    old, new = (_value(change[name]) for name in ("old", "new"))
    if field == "same_pattern_as":
        return f"{subject}: same pattern as {new} (before: {old})"
    if field == "copy of":
        return f"{subject}: a sample joined its copy {new}"
    return f"{subject}: {field} from {old} to {new}"


def _value(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_value, value)) or "none"
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else f"'{value}'"


def _briefly(name: str, value: object) -> str:
    if isinstance(value, list):
        value = first_few(value, ITEMS_SHOWN)
    return name if value is True else f"{name}: {value}"


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    def events(self, *, limit: int | None = None, before: int | None = None) -> list[Event]:
        """Oldest first. With a limit, the latest of those numbered below `before`."""
        return self._select("?1 IS NULL OR id < ?1", before, NO_LIMIT if limit is None else limit)

    def of_search(self, search: str) -> list[Event]:
        """The search, then its conclusions."""
        return self._select(
            "action IN ('search', 'conclusion') AND json_extract(detail, '$.search') = ?1", search
        )

    def searches_led_by(self, ids: Iterable[int]) -> list[Event]:
        """Those whose first candidate was one of these samples."""
        return self._select(
            "action = 'search' AND json_extract(detail, '$.candidates[0].id') "
            "IN (SELECT value FROM json_each(?1))",
            json.dumps(list(ids)),
        )

    def add(self, action: str, details: Iterable[dict[str, Any]]) -> None:
        with catalogue.transaction(self._store.folder, write=True) as tables:
            for detail in details:
                tables.record(action, detail)

    def file(self, digest: str) -> Path | None:
        """A kept probe or an enrolled original."""
        paths = (files.path(digest) for files in (self._store.probes, self._store.originals))
        return next((path for path in paths if path.is_file()), None)

    def images(self, recorded: Sequence[Mapping[str, Any]]) -> tuple[ImageSource, ...] | None:
        """None unless the gallery holds every one."""
        files = [self.file(image["sha256"]) for image in recorded]
        images = [stored_image(f, image) for f, image in zip(files, recorded, strict=True) if f]
        return tuple(images) if len(images) == len(recorded) else None

    def keep_probes(self, files: Mapping[str, Path | bytes]) -> None:
        """By SHA-256. An enrolled file gets no second copy, which could outlive its removal."""
        probes, originals = self._store.probes, self._store.originals
        new = {
            digest: file for digest, file in files.items() if not originals.path(digest).exists()
        }
        with self._store.failing_by_name():
            probes.sync([probes.put(file, digest, sync=False) for digest, file in new.items()])
            sync_folder(probes.folder)

    def erase_probes(self, digests: Iterable[str]) -> None:
        with self._store.failing_by_name():
            for digest in digests:
                self._store.probes.path(digest).unlink(missing_ok=True)

    def _select(self, condition: str, value: object, limit: int = NO_LIMIT) -> list[Event]:
        query = f"SELECT id, time, action, detail FROM history WHERE {condition}"
        with self._store.reading() as tables:
            rows = tables.execute(f"{query} ORDER BY id DESC LIMIT ?2", [value, limit]).fetchall()
        return [Event(n, time, action, json.loads(text)) for n, time, action, text in rows[::-1]]
