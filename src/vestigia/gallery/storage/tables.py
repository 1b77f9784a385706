"""The catalogue as seen from inside one transaction."""

import json
import secrets
import sqlite3
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from vestigia.gallery.storage.case_index import CaseIndex
from vestigia.gallery.storage.chain import Chain, Row, digest_of
from vestigia.gallery.storage.mark_tables import MarkTables
from vestigia.gallery.storage.sample_writer import SampleWriter
from vestigia.gallery.storage.samples import AMONG, Samples
from vestigia.gallery.storage.schema import checksum, verified
from vestigia.gallery.storage.segments import SAMPLE_ID, Segment, packed_ids

# Up to this many samples are found quicker by SQLite's own search of the segments' members.
FEW_SAMPLES = 8


class Tables:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self.execute, self.path = connection, connection.execute, path
        self.chain, self.cases = Chain(connection, path), CaseIndex(connection)
        self.samples, self.marks = Samples(connection, path), MarkTables(connection, path)

    def sample_writer(self) -> SampleWriter:
        return SampleWriter(self._connection, self.samples)

    def settings(self) -> dict[str, Any]:
        """Empty until the gallery has a kind."""
        row = self.execute("SELECT checksum, value FROM settings").fetchone()
        return json.loads(*verified(self.path, row))

    def replace_settings(self, settings: dict[str, Any]) -> None:
        value = json.dumps(settings).encode()
        self.execute("DELETE FROM settings")
        self.execute("INSERT INTO settings VALUES (?, ?)", [value, checksum(value)])

    def segment(self, file: str) -> Segment:
        query = "SELECT checksum, members, layout FROM segments WHERE file = ?"
        members, layout = verified(self.path, self.execute(query, [file]).fetchone(), file.encode())
        return Segment(file, json.loads(layout), members)

    def segments_holding(self, ids: Collection[int]) -> list[Segment]:
        """Of those that readers see, and in their order."""
        files, wanted = self.settings()["segments"], np.array(list(ids), SAMPLE_ID)
        if 0 < len(ids) <= FEW_SAMPLES:
            tests = " OR ".join(["instr(members, ?)"] * len(ids))
            query = f"SELECT file FROM segments WHERE {tests}"
            likely = {file for (file,) in self.execute(query, [packed_ids([n]) for n in ids])}
            files = [file for file in files if file in likely]
        segments = map(self.segment, files) if ids else ()
        return [segment for segment in segments if np.isin(segment.ids, wanted).any()]

    def add_segment(self, segment: Segment) -> None:
        values = segment.members, json.dumps(segment.layout).encode()
        self.execute(
            "REPLACE INTO segments VALUES (?, ?, ?, ?)",
            [segment.file, checksum(segment.file.encode(), *values), *values],
        )

    def delete_segments(self, files: Iterable[str]) -> None:
        self.execute(f"DELETE FROM segments WHERE file {AMONG}", [json.dumps(list(files))])

    def record(self, action: str, detail: dict[str, Any]) -> None:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        if action == "edit":  # Once its values are erased, its digest must not betray them.
            detail = detail | {"salt": secrets.token_hex(16)}
        (last,) = self.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()
        row = max(last, self.chain.head().event) + 1, time, action, json.dumps(detail)
        self.execute("INSERT INTO history VALUES (?, ?, ?, ?)", row)
        self.enter(row)

    def enter(self, row: Row) -> None:
        """Chain and index the history's next event."""
        self.chain.extend(row)
        self.cases.note(row)

    def rewrite_event(self, number: int, detail: dict[str, Any]) -> None:
        self.execute("UPDATE history SET detail = ? WHERE id = ?", [json.dumps(detail), number])

    def forget_edits_of_removed_samples(self) -> dict[int, str]:
        """The history keeps that they were edited, and their subjects' names, but no values.

        Returns the new digest of each event that changed, for the removal to record.
        """
        edits = self.execute("SELECT id, time, detail FROM history WHERE action = 'edit'")
        digests = {}
        for number, time, text in edits.fetchall():
            detail = json.loads(text)
            changes = [change for change in detail["changes"] if change["id"]]
            enrolled = self.samples.still_enrolled(change["id"] for change in changes)
            if removed := [change for change in changes if change["id"] not in enrolled]:
                for change in removed:
                    change.update(id=None, sample=None)
                    if change["field"] != "subject":
                        change.update(field="erased", old=None, new=None)
                detail["salt"] = secrets.token_hex(16)
                self.rewrite_event(number, detail)
                digests[number] = digest_of((number, time, "edit", json.dumps(detail)))
        return digests
