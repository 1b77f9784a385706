"""Changing the tables of subjects, samples, images and columns, inside one transaction."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from vestigia.gallery.identity import folded
from vestigia.gallery.results import Entry
from vestigia.gallery.storage.samples import AMONG, Samples
from vestigia.gallery.storage.schema import TOTAL_MODULUS, cell_weight, row_checksum


class SampleWriter:
    """Call `finish` last."""

    def __init__(self, connection: sqlite3.Connection, samples: Samples) -> None:
        self._connection, self._execute = connection, connection.execute
        self._columns = samples.columns()
        self._numbers = {folded(name): number for number, (name, _) in self._columns.items()}
        self._weights: Counter[int] = Counter()  # What each column's total gains
        self._left: set[int] = set()  # Subjects that have lost samples
        self.gained = Counter(samples=0, subjects=0)

    def delete(self, ids: Collection[int]) -> None:
        among = [json.dumps(list(ids))]
        cells = self._execute(f"SELECT sample, field, text FROM cells WHERE sample {AMONG}", among)
        for sample, field, text in cells:
            self._weights[field] -= cell_weight(text, sample)
        owners = self._execute(f"SELECT subject FROM samples WHERE id {AMONG}", among).fetchall()
        self._left.update(subject for (subject,) in owners)
        self.gained["samples"] -= len(owners)
        for table, key in ("cells", "sample"), ("images", "sample"), ("samples", "id"):
            self._execute(f"DELETE FROM {table} WHERE {key} {AMONG}", among)

    def insert(self, entries: Sequence[Entry]) -> None:
        samples, all_images, all_cells = [], [], []
        for entry in entries:
            images = []
            for image in entry.images:
                rest = dict(image)
                digest, ppi = rest.pop("sha256"), rest.pop("ppi")
                images.append((digest, None if ppi is None else float(ppi), json.dumps(rest)))
            cells = sorted((self._column(name), text) for name, text in entry.columns.items())
            for field, text in cells:
                self._weights[field] += cell_weight(text, entry.id)
            row = entry.id, self._subject(entry.subject), entry.sample, entry.content
            samples.append((*row, row_checksum(*row, images, cells)))
            all_images += [(entry.id, position, *image) for position, image in enumerate(images)]
            all_cells += [(entry.id, *cell) for cell in cells]
        self._connection.executemany("INSERT INTO samples VALUES (?, ?, ?, ?, ?)", samples)
        self._connection.executemany("INSERT INTO images VALUES (?, ?, ?, ?, ?)", all_images)
        self._connection.executemany("INSERT INTO cells VALUES (?, ?, ?)", all_cells)
        self.gained["samples"] += len(entries)

    def group(self, patterns: Iterable[Collection[str]]) -> None:
        """Make each of these sets of subjects one pattern. A subject alone has none."""
        for subjects in patterns:
            pattern = self._next("pattern", "subjects") if len(subjects) > 1 else None
            for name in subjects:
                self._put_subject(self._subject(name), name, pattern)

    def finish(self) -> None:
        """A subject or column goes with its last sample."""
        for number, weight in self._weights.items():
            name, total = self._columns[number]
            row = number, name, (total + weight) % TOTAL_MODULUS
            self._execute("DELETE FROM columns WHERE id = ?", [number])
            if self._execute("SELECT 1 FROM cells WHERE field = ?", [number]).fetchone():
                self._execute("INSERT INTO columns VALUES (?, ?, ?, ?)", [*row, row_checksum(*row)])
        self.gained["subjects"] -= self._execute(
            f"""DELETE FROM subjects WHERE id {AMONG}
            AND NOT EXISTS (SELECT 1 FROM samples WHERE subject = subjects.id)""",
            [json.dumps(list(self._left))],
        ).rowcount

    def _column(self, name: str) -> int:
        """It keeps the spelling with which it first came."""
        if (key := folded(name)) not in self._numbers:
            self._numbers[key] = max(self._columns, default=0) + 1
            self._columns[self._numbers[key]] = name, 0
        return self._numbers[key]

    def _subject(self, name: str) -> int:
        if row := self._execute("SELECT id FROM subjects WHERE name = ?", [name]).fetchone():
            return row[0]
        self._put_subject(number := self._next("id", "subjects"), name, None)
        self.gained["subjects"] += 1
        return number

    def _put_subject(self, *row: object) -> None:
        self._execute("REPLACE INTO subjects VALUES (?, ?, ?, ?)", [*row, row_checksum(*row)])

    def _next(self, field: str, table: str) -> int:
        query = f"SELECT max({field}) FROM {table} WHERE {field} IS NOT NULL"
        return (self._execute(query).fetchone()[0] or 0) + 1
