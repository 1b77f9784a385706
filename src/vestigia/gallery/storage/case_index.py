"""The tables by which casework is found. All that they hold is derived from the history."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from vestigia.gallery.identity import folded
from vestigia.gallery.storage.chain import Row
from vestigia.gallery.storage.schema import CASE_INDEX_TABLES

# What a case can be found by, the likeliest meaning first.
FIELDS = ("case", "search", "file", "examiner", "subject", "candidate")
OPINIONS = ("conclusion", "verification")
ERASURES = ("erase", "release")
# "Smith" finds "J. Smith", and "0142" finds "2027/0142".
WORD_START = re.compile(r"(?<![^\s/\\_.-])[^\s/\\_.-]")
MOST_WORDS, TERM_CHARACTERS = 12, 120
LAST_CHARACTER = "\U0010ffff"


@dataclass(frozen=True)
class Filed:
    """A search, as the index knows it."""

    search: str
    case: str  # As it was first spelt; empty for none
    probe: str
    time: str


def sample_source(sample_id: int) -> str:
    """How a plate names an enrolled sample that it shows."""
    return f"sample {sample_id}"


def _endings(text: str) -> set[str]:
    text = folded(text)
    starts = [0, *(word.start() for word in WORD_START.finditer(text))][-MOST_WORDS:]
    return {text[start:][:TERM_CHARACTERS] for start in {0, *starts}}


class CaseIndex:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._execute = connection, connection.execute

    def note(self, row: Row) -> None:
        """Take in the next event. A damaged one is for `check` to name."""
        number, time, action, text = row
        with suppress(ValueError, TypeError, LookupError, AttributeError):
            self._note(number, time, action, json.loads(text))

    def _note(self, number: int, time: str, action: str, detail: Mapping[str, Any]) -> None:
        if action == "case":
            key = self._case(detail["case"], number)
            self._execute(
                "UPDATE cases SET closed = ? WHERE key = ?", [detail["state"] == "closed", key]
            )
            self._insert("case_events", [(key, number)])
        if not (search := detail.get("search")):
            return
        self._insert("search_events", [(search, number)])
        if action == "search":
            self._insert("searches", [(number, search, "", detail["probe"], time)])
        (first,) = self._execute("SELECT event FROM searches WHERE id = ?", [search]).fetchone()
        self._insert("terms", [(*term, first) for term in self._terms(action, detail)])
        if action == "filing" or (action in ("search", *OPINIONS) and detail["case"].strip()):
            key = self._case(detail["case"], number)
            self._execute("UPDATE searches SET case_key = ? WHERE id = ?", [key, search])
        if action == "search" and detail.get("kept", True):
            self._insert("probes", [(image["sha256"], search) for image in detail["images"]])
        elif action in ERASURES:
            self._execute("DELETE FROM probes WHERE search = ?", [search])
        elif action in OPINIONS and detail.get("frozen"):
            for bundle in detail["frozen"]["bundles"]:
                rows = [(source, bundle["file"], search) for source in bundle["sources"]]
                self._insert("plates", rows)

    def _terms(self, action: str, detail: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        if action == "search":
            yield "search", folded(detail["search"])
            for name in {detail["probe"], *(image["name"] for image in detail["images"])}:
                yield from (("file", text) for text in _endings(name))
        if action in ("search", "more"):
            for listed in detail["candidates"]:
                yield "candidate", folded(listed["subject"])[:TERM_CHARACTERS]
                yield "first" if listed["rank"] == 1 else "listed", sample_source(listed["id"])
        elif action in OPINIONS:
            yield from (("examiner", text) for text in _endings(detail["examiner"]))
            yield from (("subject", text) for text in _endings(detail["subject"] or ""))

    def _case(self, written: str, event: int) -> str:
        if key := folded(written):
            self._insert("cases", [(key, written.strip(), False, event)])
            self._insert("case_terms", [(text, key) for text in _endings(written)])
            self._execute("UPDATE cases SET last_event = ? WHERE key = ?", [event, key])
        return key

    def _insert(self, table: str, rows: list[tuple[Any, ...]]) -> None:
        if rows:
            places = ", ".join("?" * len(rows[0]))
            self._connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({places})", rows)

    def follows_from(self, history: Iterable[Row]) -> bool:
        with closing(sqlite3.connect(":memory:")) as afresh:
            for statement in CASE_INDEX_TABLES:
                afresh.execute(statement)
            index = CaseIndex(afresh)
            for row in history:
                index.note(row)
            names = afresh.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
            queries = [f"SELECT * FROM {name} NOT INDEXED" for (name,) in names]
            return all(_same(afresh.execute(query), self._execute(query)) for query in queries)

    def _column(self, query: str, *values: object) -> list[Any]:
        return [value for (value,) in self._execute(query, values)]

    def events_of_search(self, search: str) -> list[int]:
        return self._column("SELECT event FROM search_events WHERE search = ?", search)

    def events_of_case(self, case: str) -> list[int]:
        return self._column("SELECT event FROM case_events WHERE case_key = ?", folded(case))

    def case(self, written: str) -> tuple[str, bool] | None:
        """Its number as it was first spelt, and whether it is closed."""
        query = "SELECT number, closed FROM cases WHERE key = ?"
        found = self._execute(query, [folded(written)]).fetchone()
        return found and (found[0], bool(found[1]))

    def _filed(self, rest: str, *values: object, start: str = "searches") -> Iterator[Filed]:
        query = f"""SELECT id, coalesce(number, ''), probe, time
            FROM {start} LEFT JOIN cases ON key = case_key {rest}"""
        with closing(self._execute(query, values)) as rows:
            yield from (Filed(*row) for row in rows)

    def searches_of(self, case: str) -> list[Filed]:
        return list(self._filed("WHERE case_key = ? ORDER BY event", folded(case)))

    def latest_cases(self, limit: int) -> list[str]:
        query = """SELECT number FROM cases WHERE EXISTS
            (SELECT 1 FROM searches WHERE case_key = key) ORDER BY last_event DESC LIMIT ?"""
        return self._column(query, limit)

    def cases_numbered(self, start: str, limit: int) -> list[str]:
        query = """SELECT DISTINCT number FROM case_terms CROSS JOIN cases ON key = case_key
            WHERE text BETWEEN ? AND ?
            AND EXISTS (SELECT 1 FROM searches WHERE searches.case_key = key) LIMIT ?"""
        return self._column(query, *_starting(start), limit)

    def searches_with(self, field: str, start: str, *, whole: bool = False) -> Iterator[Filed]:
        """Exact matches first, and of those the latest. Take only as many as are needed."""
        return self._filed(
            "WHERE field = ? AND text BETWEEN ? AND ? ORDER BY text, search_event DESC",
            field,
            *((start, start) if whole else _starting(start)),
            start="terms CROSS JOIN searches ON event = search_event",
        )

    def keeping(self, file: str) -> list[Filed]:
        """The searches whose probe this file is, and from which it has not been erased."""
        start = "probes CROSS JOIN searches ON id = search"
        return list(self._filed("WHERE file = ? ORDER BY event", file, start=start))

    def files_kept_for(self, search: str) -> list[str]:
        return self._column("SELECT file FROM probes WHERE search = ?", search)

    def plates_showing(self, sources: Iterable[str]) -> dict[str, str]:
        """Each file of plates that was drawn from one of these, and its search."""
        query = "SELECT file, search FROM plates WHERE source IN (SELECT value FROM json_each(?))"
        return dict(self._execute(query, [json.dumps(list(sources))]))


def _starting(text: str) -> tuple[str, str]:
    start = folded(text)[:TERM_CHARACTERS]
    return start, start + LAST_CHARACTER


def _same(ours: Iterable[object], theirs: Iterable[object]) -> bool:
    try:
        return all(a == b for a, b in zip(ours, theirs, strict=True))
    except ValueError:
        return False
