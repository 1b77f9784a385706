"""The history as a hash chain: each event's link covers it and every event before it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from vestigia.gallery.storage.files import DamagedError
from vestigia.gallery.storage.schema import RESTORE

Row = tuple[int, str, str, str]  # An event's number, time, action and detail, as they are stored

_JOINED = """SELECT id, time, action, detail, digest, link
    FROM history LEFT JOIN chain ON event = id"""


@dataclass(frozen=True)
class Head:
    """The latest event. Whoever has kept its link can later tell that nothing before it changed."""

    event: int
    link: str


def digest_of(row: Row) -> str:
    return _sha256("\n".join(map(str, row)))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


class Chain:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._execute, self._path = connection.execute, path

    def head(self) -> Head:
        last = self._execute("SELECT event, link FROM chain ORDER BY event DESC LIMIT 1").fetchone()
        return Head(*last or (0, ""))

    def extend(self, row: Row) -> None:
        digest = digest_of(row)
        link = _sha256(f"{self.head().link}{digest}")
        self._execute("INSERT INTO chain VALUES (?, ?, ?)", [row[0], digest, link])

    def read(self, numbers: Iterable[int]) -> list[Row]:
        """Oldest first, each verified against its own link. Not for edits, which may be erased."""
        rows = []
        for number in sorted(numbers):
            found = self._execute(f"{_JOINED} WHERE id = ?", [number]).fetchone()
            earlier = "SELECT link FROM chain WHERE event < ? ORDER BY event DESC LIMIT 1"
            (before,) = self._execute(earlier, [number]).fetchone() or ("",)
            if found is None or _sha256(f"{before}{digest_of(found[:4])}") != found[-1]:
                raise self._broken(number)
            rows.append(found[:4])
        return rows

    def verified(self) -> Iterator[Row]:
        """Every event, oldest first. The last is given only if the whole chain holds.

        An edit may differ from its digest, if a later removal recorded what it left of it.
        """
        link, number, rewritten = "", 0, {}
        vouched: dict[str, str] = {}
        for *row, digest, stored in self._execute(f"{_JOINED} ORDER BY id"):
            number, _, action, detail = row
            if (link := _sha256(f"{link}{digest}")) != stored:
                raise self._broken(number)
            if (now := digest_of(tuple(row))) != digest:
                rewritten[number] = now
                if action != "edit":
                    raise self._broken(number)
            elif action == "remove":
                vouched |= json.loads(detail).get("redacted", {})
            yield tuple(row)
        for edit, now in rewritten.items():
            if vouched.get(str(edit)) != now:
                raise self._broken(edit)
        if number != self.head().event:
            raise self._broken(number + 1)

    def event_with(self, link: str) -> int | None:
        found = self._execute("SELECT event FROM chain WHERE link = ?", [link]).fetchone()
        return found and found[0]

    def _broken(self, number: int) -> DamagedError:
        remedy = f"its history is not as it was recorded, at event {number}; {RESTORE}"
        return DamagedError(self._path, remedy)
