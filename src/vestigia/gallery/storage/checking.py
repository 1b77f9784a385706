"""Verifying the catalogue and every hash. It takes no lock and changes nothing."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from vestigia.gallery.results import Entry, Progress
from vestigia.gallery.storage import catalogue
from vestigia.gallery.storage.arrays import REBUILD
from vestigia.gallery.storage.catalogue import NoGalleryError
from vestigia.gallery.storage.files import PARTIAL_SUFFIX, DamagedError, FileStore, damaged_original
from vestigia.gallery.storage.schema import RESTORE
from vestigia.gallery.storage.segments import Segment
from vestigia.gallery.storage.state import State, arrays_in_use
from vestigia.gallery.storage.store import LOCK_NAME, Store
from vestigia.gallery.storage.tables import Tables
from vestigia.numerics.threads import parallel_map

# Files that one thread hashes at a time: handing over a small file costs more than hashing it.
FILES_AT_A_TIME = 16
SEARCH_AGAIN = "it is the probe of a past search: search that file again"
RESTORE_PLATES = "it holds the pictures of a conclusion: restore it from a copy"


@dataclass(frozen=True)
class Problem:
    file: str
    fault: str  # "damaged", "missing", "orphaned" or "outdated"
    remedy: str

    def __str__(self) -> str:
        return f"{self.file} is {self.fault}; {self.remedy}"


@dataclass(frozen=True)
class Checked:
    """True if nothing is wrong, so that `if gallery.check()` is safe."""

    samples: int
    files: int
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok} | asdict(self)


def check(folder: Path, progress: Progress, head: str | None = None) -> Checked:
    # A new one, so that nothing is believed from an earlier reading.
    store = Store(folder, migrate=False)
    try:
        return _check(store, progress, head)
    except DamagedError as error:
        return Checked(0, 0, (_problem(error.path, error.remedy),))
    except NoGalleryError:
        if not FileStore(folder).names() & {catalogue.FILE_NAME, LOCK_NAME}:
            raise
        return Checked(0, 0, notices=("nothing has been enrolled yet",))


def _check(store: Store, progress: Progress, head: str | None) -> Checked:
    with store.reading() as tables:
        _verify_structure(tables)
    stores = store.arrays, store.originals, store.probes, store.plates
    present = [(files, name) for files in stores for name in sorted(files.names())]
    # Hashing is slow, and holds up no writer. What changed meanwhile is settled afterwards.
    intact = _intact(present, progress)
    with store.reading() as tables:
        state = store.state_in(tables)
        segments, entries = store.segments_in(tables, state), tables.samples.everything()
        _verify_agreement(tables, state, segments, entries)
        tables.marks.hits()
        problems = [
            *_array_problems(store, state, segments, intact[store.arrays]),
            *_original_problems(store, entries, intact[store.originals]),
            *_kept_problems(store.probes, intact[store.probes], SEARCH_AGAIN),
            *_kept_problems(store.plates, intact[store.plates], RESTORE_PLATES),
            *_head_problems(tables, head),
        ]
        notices = _notices(store, state, entries)
        return Checked(state.sample_count, len(present), tuple(problems), notices)


def _verify_structure(tables: Tables) -> None:
    try:
        is_sound = tables.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        is_sound = is_sound and tables.cases.follows_from(tables.chain.verified())
        for (text,) in tables.execute(
            "SELECT detail FROM history UNION ALL SELECT value FROM drafts"
        ):
            json.loads(text)
    except (sqlite3.DatabaseError, ValueError, TypeError):
        is_sound = False
    if not is_sound:
        raise DamagedError(tables.path, RESTORE)


def _verify_agreement(
    tables: Tables, state: State, segments: Sequence[Segment], entries: Sequence[Entry]
) -> None:
    """Every sample has one template, and every total adds up."""
    for column in tables.samples.columns():
        tables.samples.cells(column)
    templated = sorted(number for segment in segments for number in segment.ids.tolist())
    counts = len(entries), len({entry.subject for entry in entries})
    is_counted = counts == (state.sample_count, state.settings["subjects"])
    if not is_counted or templated != sorted(entry.id for entry in entries):
        raise DamagedError(tables.path, RESTORE)


def _intact(
    present: list[tuple[FileStore, str]], progress: Progress
) -> Mapping[FileStore, set[str]]:
    def passing(start: int) -> list[tuple[FileStore, str]]:
        return [
            (f, name)
            for f, name in present[start : start + FILES_AT_A_TIME]
            if f.is_intact(name, afresh=True)
        ]

    intact: Mapping[FileStore, set[str]] = defaultdict(set)
    starts = range(0, len(present), FILES_AT_A_TIME)
    for start, passed in zip(starts, parallel_map(passing, starts), strict=True):
        for files, name in passed:
            intact[files].add(name)
        progress("Checking", min(start + FILES_AT_A_TIME, len(present)), len(present))
    return intact


def _problem(path: Path, remedy: str) -> Problem:
    return Problem(str(path), "damaged" if path.exists() else "missing", remedy)


def _failing(files: FileStore, needed: set[str], intact: set[str]) -> list[str]:
    return [name for name in sorted(needed - intact) if not files.is_intact(name, afresh=True)]


def _orphans(files: FileStore, unused: set[str]) -> Iterator[Problem]:
    for path in filter(Path.exists, map(files.path, sorted(unused))):
        yield Problem(str(path), "orphaned", "nothing refers to it, so move it out or delete it")


def _array_problems(
    store: Store, state: State, segments: Sequence[Segment], intact: set[str]
) -> Iterator[Problem]:
    settings, arrays = state.settings, store.arrays
    for name in _failing(arrays, {settings["model"], *settings["segments"]}, intact):
        yield _problem(arrays.path(name), REBUILD)
    emptied = [segment.file for segment in segments if not segment.layout["arrays"]]
    for name in [settings["model"]] if state.needs_rebuild else emptied:
        yield Problem(str(arrays.path(name)), "outdated", REBUILD)
    unused = arrays.names() - arrays_in_use(settings)
    if not store.unfinished.exists():
        yield from _orphans(arrays, unused)


def _original_problems(
    store: Store, entries: Sequence[Entry], intact: set[str]
) -> Iterator[Problem]:
    originals = store.originals
    needed = {image["sha256"] for entry in entries for image in entry.images}
    if failing := _failing(originals, needed, intact):
        names = {
            image["sha256"]: f"{image['name']} (subject {entry.subject!r})"
            for entry in entries
            for image in entry.images
        }
        for digest in failing:
            error = damaged_original(originals.path(digest), names[digest])
            yield _problem(error.path, error.remedy)
    yield from _orphans(originals, originals.names() - needed - store.in_doubt())


def _kept_problems(files: FileStore, intact: set[str], remedy: str) -> Iterator[Problem]:
    """Probes and plates may be erased on purpose, so only those present are verified."""
    kept = {name for name in files.names() if not name.endswith(PARTIAL_SUFFIX)}
    for path in filter(Path.exists, map(files.path, _failing(files, kept, intact))):
        yield _problem(path, remedy)


def _head_problems(tables: Tables, head: str | None) -> Iterator[Problem]:
    if head is not None and tables.chain.event_with("".join(head.lower().split())) is None:
        yield _problem(
            tables.path,
            "its history never had that head, so it was cut short or written again, unless the "
            "head is mistyped or another gallery's",
        )


def _notices(store: Store, state: State, entries: Sequence[Entry]) -> tuple[str, ...]:
    notices = []
    if store.is_erasing:
        notices.append(
            "a removal is under way or unfinished, so removed data may still be on disk; "
            "'vestigia remove GALLERY --finish' erases it"
        )
    elif store.unfinished.exists():
        notices.append(
            "a command is writing, or was interrupted; the next to write erases its leftovers"
        )
    if staged := state.settings.get("rebuild"):
        notices.append(f"a rebuild with {staged['method']!r} is unfinished; repeat it to go on")
    if (
        set(state.settings["fitted"]) - {entry.id for entry in entries}
        and state.model_holds_samples
    ):
        notices.append(
            "the model holds data of samples that an earlier release removed; "
            "'vestigia rebuild' erases that"
        )
    return tuple(notices)
