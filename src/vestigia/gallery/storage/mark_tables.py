"""The tables that a gallery gets once it holds marks, or once marks are judged against it.

Writing them takes no writer's lock and leaves the revision alone, as writing the history does.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NamedTuple

from vestigia.gallery.storage.files import DamagedError
from vestigia.gallery.storage.samples import AMONG
from vestigia.gallery.storage.schema import RESTORE, checksum, row_checksum

TABLES = (
    # What can be worked out again: each mark's "profile" and "links", and as mark 0 the "ledger".
    """CREATE TABLE IF NOT EXISTS derived (
        written INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, mark INTEGER NOT NULL,
        value BLOB NOT NULL, checksum INTEGER NOT NULL, UNIQUE (mark, kind))""",
    """CREATE TABLE IF NOT EXISTS hits (
        id TEXT PRIMARY KEY, mark INTEGER NOT NULL, stamp INTEGER NOT NULL,
        collection TEXT NOT NULL, shoe INTEGER NOT NULL, content TEXT NOT NULL,
        score REAL NOT NULL, found TEXT NOT NULL, status TEXT NOT NULL, examiner TEXT NOT NULL,
        decided TEXT NOT NULL, checksum INTEGER NOT NULL)""",
    "CREATE INDEX IF NOT EXISTS hits_by_mark ON hits (mark)",
    # In a collection: where the galleries of marks that name it lie, as JSON.
    "CREATE TABLE IF NOT EXISTS watchers (place TEXT PRIMARY KEY)",
)


class DerivedRow(NamedTuple):
    written: int  # It rises with every write
    kind: str
    mark: int
    value: bytes


@dataclass(frozen=True)
class StoredHit:
    """It names no one, so removing a shoe from its collection leaves only a digest here."""

    id: str
    mark: int
    stamp: int  # Of the mark's template
    collection: str
    shoe: int  # The sample's ID there
    content: str
    score: float
    found: str
    status: str = "waiting"
    examiner: str = ""
    decided: str = ""


class MarkTables:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self._execute, self._path = connection, connection.execute, path

    def _select(self, query: str, *values: object) -> list[tuple]:
        is_made = self._execute("SELECT 1 FROM sqlite_master WHERE name = 'hits'").fetchone()
        return self._execute(query, values).fetchall() if is_made else []

    def _make(self) -> None:
        for statement in TABLES:
            self._execute(statement)

    def derived(self, since: int = 0) -> list[DerivedRow]:
        """In the order of writing. A damaged value is left out, and so is worked out again."""
        rows = self._select("SELECT * FROM derived WHERE written >= ? ORDER BY written", since)
        return [
            DerivedRow(written, kind, mark, value)
            for written, kind, mark, value, own in rows
            if isinstance(value, bytes) and checksum(value) ^ mark == own
        ]

    def put_derived(self, kind: str, values: Mapping[int, bytes]) -> None:
        """But for marks that were removed meanwhile."""
        self._make()
        self._connection.executemany(
            "REPLACE INTO derived SELECT NULL, ?1, ?2, ?3, ?4 "
            "WHERE ?2 = 0 OR EXISTS (SELECT 1 FROM samples WHERE id = ?2)",
            [(kind, mark, value, checksum(value) ^ mark) for mark, value in values.items()],
        )

    def hits(self, marks: Iterable[int] | None = None) -> list[StoredHit]:
        if marks is None:
            return self._verified(self._select("SELECT * FROM hits"))
        query = f"SELECT * FROM hits WHERE mark {AMONG}"
        return self._verified(self._select(query, json.dumps(list(marks))))

    def confirmed(self) -> list[StoredHit]:
        return self._verified(self._select("SELECT * FROM hits WHERE status = 'confirmed'"))

    def hit(self, id: str) -> StoredHit | None:
        return next(iter(self._verified(self._select("SELECT * FROM hits WHERE id = ?", id))), None)

    def _verified(self, rows: list[tuple]) -> list[StoredHit]:
        if any(row_checksum(*row[:-1]) != row[-1] for row in rows):
            raise DamagedError(self._path, RESTORE)
        return [StoredHit(*row[:-1]) for row in rows]

    def put_hits(self, hits: Iterable[StoredHit]) -> None:
        self._make()
        self._connection.executemany(
            f"REPLACE INTO hits SELECT {', '.join('?' * 12)} "
            "WHERE EXISTS (SELECT 1 FROM samples WHERE id = ?2)",
            [(*row, row_checksum(*row)) for row in map(astuple, hits)],
        )

    def delete_hits(self, ids: Iterable[str]) -> None:
        self._select(f"DELETE FROM hits WHERE id {AMONG}", json.dumps(list(ids)))

    def forget(self, marks: Collection[int]) -> None:
        for table in ("derived", "hits") if marks else ():
            self._select(f"DELETE FROM {table} WHERE mark {AMONG}", json.dumps(list(marks)))

    def watchers(self) -> list[str]:
        return [place for (place,) in self._select("SELECT place FROM watchers ORDER BY place")]

    def add_watcher(self, place: str) -> None:
        self._make()
        self._execute("REPLACE INTO watchers VALUES (?)", [place])

    def drop_watcher(self, place: str) -> None:
        self._select("DELETE FROM watchers WHERE place = ?", place)
