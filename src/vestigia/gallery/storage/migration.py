"""From format 1, in which each segment's row held its samples as blobs. No array file changes."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from vestigia.gallery.identity import content_digest, tidy_columns
from vestigia.gallery.results import Entry
from vestigia.gallery.storage.arrays import Layout
from vestigia.gallery.storage.schema import CASEWORK_TABLES, COLLECTION_TABLES, verified
from vestigia.gallery.storage.segments import Segment, packed_ids
from vestigia.gallery.storage.tables import Tables
from vestigia.samples.names import canonical

DIGEST_BYTES = 32
# Stands in a model's list of samples for one that has been removed. No sample has this ID.
REMOVED = 0

Key = tuple[str, str]  # A subject as it was spelt, and a content


def migrate_from_format_1(tables: Tables) -> None:
    settings = tables.settings()
    tables.execute("ALTER TABLE segments RENAME TO format_1_segments")
    for statement in (*COLLECTION_TABLES, *CASEWORK_TABLES):
        tables.execute(statement)
    if settings:
        ids: dict[Key, int] = {}
        counts = _move_samples(tables, settings, ids)
        tables.replace_settings(_settings(settings, ids) | counts)
        _migrate_history(tables, ids)
    for row in tables.execute("SELECT id, time, action, detail FROM history ORDER BY id"):
        tables.enter(row)
    tables.execute("DROP TABLE format_1_segments")


def _move_samples(
    tables: Tables, settings: Mapping[str, Any], ids: dict[Key, int]
) -> dict[str, int]:
    writer = tables.sample_writer()
    staged = (settings.get("rebuild") or {}).get("segments", [])
    for file in dict.fromkeys([*settings["segments"], *staged]):
        layout, entries = _read_segment(tables, file)
        new = [entry for entry in entries if entry.key not in ids]
        members = [ids.setdefault(entry.key, len(ids) + 1) for entry in entries]
        writer.insert([_in_one_form(entry, ids[entry.key]) for entry in new])
        tables.add_segment(Segment(file, layout, packed_ids(members)))
    writer.finish()
    return dict(writer.gained)


def _read_segment(tables: Tables, file: str) -> tuple[Layout, list[Entry]]:
    query = """SELECT checksum, layout, subjects, contents, originals, details
        FROM format_1_segments WHERE file = ?"""
    row = tables.execute(query, [file]).fetchone()
    layout, subjects, contents, _, details = verified(tables.path, row, file.encode())
    digests = contents.hex(" ", DIGEST_BYTES).split()
    rows = zip(json.loads(subjects), digests, map(json.loads, details.split(b"\n")), strict=True)
    return json.loads(layout), [
        Entry(subject, sample, content, tuple(images), columns)
        for subject, content, (sample, images, columns) in rows
    ]


def _in_one_form(entry: Entry, number: int) -> Entry:
    images = tuple(_canonical(list(entry.images)))
    return replace(
        entry,
        subject=canonical(entry.subject),
        sample=canonical(entry.sample),
        content=entry.content if images == entry.images else content_digest(images),
        images=images,
        columns=tidy_columns(entry.columns),
        id=number,
    )


def _canonical(value: Any) -> Any:
    """Every text in a JSON value."""
    if isinstance(value, dict):
        return {canonical(name): _canonical(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_canonical, value))
    return canonical(value) if isinstance(value, str) else value


def _settings(old: dict[str, Any], ids: Mapping[Key, int]) -> dict[str, Any]:
    by_hash = {hashlib.sha256(json.dumps(k).encode()).hexdigest()[:16]: n for k, n in ids.items()}

    def with_ids(model: dict[str, Any]) -> dict[str, Any]:
        fitted = [by_hash.get(each, REMOVED) for each in model["fitted"]]
        return model | {"fitted": fitted, "networks": [], "model_erased": False}

    if calibration := old.get("calibration"):
        old["calibration"] = _calibration(calibration)
    return with_ids(_canonical(old)) | {
        "rebuild": old.get("rebuild") and with_ids(old["rebuild"]) | {"without": []},
        # Random already, and so a read-only gallery has the same ID at every opening.
        "id": old["revision"],
        "edition": old["revision"],
        "naming": old["revision"],
        "next_id": len(ids) + 1,
    }


def _calibration(old: dict[str, Any]) -> dict[str, Any]:
    """It had one set of thresholds, and knew nothing of what its probes were like."""
    kept = {name: old.pop(name) for name in ("model_id", "usual_samples", "other_samples")}
    options = {name: old.pop(name) for name in ("upright", "mirror")}
    rates = {"fmr": old["fmr"], "fpir": old["fmr"]}
    thresholds = {"main_basis": "", "by_basis": {"": old | {"tail": None}}, "envelope": None}
    return kept | rates | thresholds | {"options": options}


def _migrate_history(tables: Tables, ids: Mapping[Key, int]) -> None:
    """A recorded candidate gets its sample's ID and images, by which it outlasts later edits."""
    for number, action, text in tables.execute("SELECT id, action, detail FROM history").fetchall():
        with suppress(ValueError, TypeError, KeyError):  # A damaged event is for `check` to name
            detail = json.loads(text)
            for listed in detail["candidates"] if action == "search" else ():
                listed["id"] = ids.get((listed["subject"], listed["content"]), REMOVED)
                if listed["id"] != REMOVED:
                    listed["images"] = list(tables.samples.read([listed["id"]])[0].images)
            tables.rewrite_event(number, _canonical(detail))
