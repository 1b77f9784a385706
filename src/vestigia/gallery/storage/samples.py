"""Reading the tables of subjects, samples, images and columns."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vestigia.gallery.results import Entry
from vestigia.gallery.storage.files import DamagedError
from vestigia.gallery.storage.schema import RESTORE, TOTAL_MODULUS, cell_weight, row_checksum

# Any number of values as one parameter.
AMONG = "IN (SELECT value FROM json_each(?))"
READ_AT_A_TIME = 4096


@dataclass(frozen=True, eq=False)
class Values:
    """One column of every sample."""

    texts: Sequence[str]  # Each different value
    counts: np.ndarray  # How many samples have each
    ids: np.ndarray  # Those samples, value by value


def _numbers(joined: str | None) -> np.ndarray:
    """From `group_concat`, which hands over many rows ten times as fast as a cursor does."""
    return np.fromstring(joined or "", np.intp, sep=",")


class Samples:
    """Every entry is verified as it is read."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self._path = connection, path

    def _among(self, query: str, values: Iterable[object]) -> sqlite3.Cursor:
        return self._connection.execute(query, [json.dumps(list(values))])

    def _require(self, is_sound: object) -> None:
        if not is_sound:
            raise DamagedError(self._path, RESTORE)

    def read(self, ids: Sequence[int]) -> list[Entry]:
        """In the order given."""
        names = {number: name for number, (name, _) in self.columns().items()}
        found = {
            entry.id: entry
            for start in range(0, len(ids), READ_AT_A_TIME)
            for entry in self._read(ids[start : start + READ_AT_A_TIME], names)
        }
        self._require(found.keys() == set(ids))
        return [found[each] for each in ids]

    def _read(self, ids: Sequence[int], names: dict[int, str]) -> Iterator[Entry]:
        images = self._by_sample("sha256, ppi, metadata FROM images", "position", ids)
        cells = self._by_sample("field, text FROM cells", "field", ids)
        query = f"SELECT id, subject, name, content, checksum FROM samples WHERE id {AMONG}"
        rows = self._among(query, ids).fetchall()
        subjects = self._subjects({row[1] for row in rows})
        for number, owner, name, content, checksum in rows:
            own_images, own_cells = images[number], cells[number]
            self._require(
                checksum == row_checksum(number, owner, name, content, own_images, own_cells)
                and owner in subjects
                and all(field in names for field, _ in own_cells)
            )
            pictures = tuple(
                {"sha256": digest, **json.loads(metadata), "ppi": ppi}
                for digest, ppi, metadata in own_images
            )
            (subject, others), columns = subjects[owner], {names[f]: t for f, t in own_cells}
            yield Entry(subject, name, content, pictures, columns, others, number)

    def _by_sample(self, what: str, order: str, ids: Sequence[int]) -> dict[int, list[Any]]:
        rows = defaultdict(list)
        query = f"SELECT sample, {what} WHERE sample {AMONG} ORDER BY sample, {order}"
        for row in self._among(query, ids):
            rows[row[0]].append(row[1:])
        return rows

    def _subjects(self, ids: Iterable[int]) -> dict[int, tuple[str, tuple[str, ...]]]:
        """Each one's name, and those of the other subjects of its pattern."""
        rows, members = self._subject_rows("id", ids), defaultdict(list)
        if patterns := {pattern for _, _, pattern in rows if pattern}:
            for _, name, pattern in self._subject_rows("pattern", patterns):
                members[pattern].append(name)
        return {
            number: (name, tuple(sorted(set(members[pattern]) - {name})) if pattern else ())
            for number, name, pattern in rows
        }

    def _subject_rows(self, key: str, values: Iterable[int]) -> list[tuple[Any, ...]]:
        query = f"SELECT id, name, pattern, checksum FROM subjects WHERE {key} {AMONG}"
        rows = self._among(query, values).fetchall()
        self._require(all(row_checksum(*row[:3]) == row[3] for row in rows))
        return [row[:3] for row in rows]

    def columns(self) -> dict[int, tuple[str, int]]:
        """By number, each column's name and total."""
        rows = self._connection.execute("SELECT id, name, total, checksum FROM columns").fetchall()
        self._require(all(row_checksum(*row[:3]) == row[3] for row in rows))
        return {number: (name, total) for number, name, total, _ in rows}

    def everything(self) -> list[Entry]:
        return self.read(self._ids("SELECT group_concat(id) FROM samples").tolist())

    def _ids(self, query: str, *parameters: object) -> np.ndarray:
        return _numbers(self._connection.execute(query, parameters).fetchone()[0])

    def ids_of(self, subject: str) -> list[int]:
        query = """SELECT samples.id FROM subjects JOIN samples ON subject = subjects.id
            WHERE subjects.name = ? ORDER BY samples.name, content"""
        return [number for (number,) in self._connection.execute(query, [subject])]

    def of_subjects(self, subjects: Iterable[str]) -> list[Entry]:
        return self.read([number for subject in subjects for number in self.ids_of(subject)])

    def subjects_like(self, names: Iterable[str]) -> list[str]:
        """Those that differ from one of these only in leading zeros, or the case of A to Z."""
        query = f"SELECT name FROM subjects WHERE lower(ltrim(name, '0')) {AMONG} ORDER BY name"
        return [name for (name,) in self._among(query, (n.lstrip("0").lower() for n in names))]

    def counts(self, subjects: Iterable[str]) -> dict[str, int]:
        """How many samples each has, if it has any."""
        query = f"""SELECT subjects.name, count(*) FROM subjects JOIN samples
            ON subject = subjects.id WHERE subjects.name {AMONG} GROUP BY subjects.name"""
        return dict(self._among(query, subjects))

    def with_contents(self, contents: Iterable[str]) -> list[Entry]:
        query = f"SELECT id FROM samples WHERE content {AMONG}"
        return self.read([number for (number,) in self._among(query, contents)])

    def still_enrolled(self, ids: Iterable[int]) -> set[int]:
        return {
            number for (number,) in self._among(f"SELECT id FROM samples WHERE id {AMONG}", ids)
        }

    def originals_in_use(self, digests: Iterable[str], apart_from: Container[int] = ()) -> set[str]:
        query = f"SELECT sha256, sample FROM images WHERE sha256 {AMONG}"
        return {digest for digest, user in self._among(query, digests) if user not in apart_from}

    def in_order(self) -> np.ndarray:
        """Every ID, by subject and then by name."""
        return self._ids(
            """SELECT group_concat(id) FROM (
                SELECT samples.id FROM subjects CROSS JOIN samples ON subject = subjects.id
                ORDER BY subjects.name, samples.name, samples.id)"""
        )

    def owners(self) -> tuple[np.ndarray, np.ndarray]:
        """Every ID, and a number for the subject of each."""
        query = "SELECT group_concat(id), group_concat(subject) FROM samples"
        ids, owners = map(_numbers, self._connection.execute(query).fetchone())
        self._require(len(ids) == len(owners))
        return ids, owners

    def subject_names(self) -> Values:
        return self._values(
            """SELECT subjects.name, count(*), group_concat(samples.id)
            FROM subjects CROSS JOIN samples ON subject = subjects.id GROUP BY subjects.name"""
        )

    def sample_names(self) -> Values:
        return self._values("SELECT name, 1, CAST(id AS TEXT) FROM samples")

    def cells(self, column: int) -> Values:
        query = """SELECT text, count(*), group_concat(sample) FROM cells
            WHERE field = ? GROUP BY text"""
        values = self._values(query, column)
        sums = np.add.reduceat(values.ids, values.counts.cumsum() - values.counts).tolist()
        total = sum(map(cell_weight, values.texts, sums)) % TOTAL_MODULUS
        self._require(total == self.columns()[column][1])
        return values

    def _values(self, query: str, *parameters: object) -> Values:
        rows = self._connection.execute(query, parameters).fetchall()
        self._require(all(type(text) is type(ids) is str for text, _, ids in rows))
        counts = np.array([row[1] for row in rows], np.intp)
        ids = _numbers(",".join([row[2] for row in rows]))
        self._require(len(ids) == counts.sum())
        return Values([row[0] for row in rows], counts, ids)
