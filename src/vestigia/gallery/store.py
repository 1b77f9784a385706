"""A gallery's folder: whole states to read, and one writer at a time."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from vestigia.errors import VestigiaError
from vestigia.gallery import catalogue
from vestigia.gallery.arrays import ArrayFile, ArrayStore, Layout, StoredBlock
from vestigia.gallery.catalogue import NoGalleryError
from vestigia.gallery.files import (
    OWNER_ONLY_FILE,
    OWNER_ONLY_FOLDER,
    FileStore,
    StoredImage,
    sync_folder,
)
from vestigia.gallery.results import Entry
from vestigia.gallery.segments import Entries, Roster, Segment
from vestigia.method import Method
from vestigia.numerics.threads import parallel_map
from vestigia.registry import Choice, choose
from vestigia.samples.source import SampleSource
from vestigia.templates import Arrays, References

LOCK_NAME = "writer.lock"
LOCK_TIMEOUT_S = 10
# Templates up to this size are verified whole on opening, in a few hundredths of a second.
VERIFIED_AT_ONCE_BYTES = 128e6

Templated = tuple[Entry, Arrays]


def fingerprint(key: tuple[str, str]) -> str:
    """Stands for a sample in the settings, which may outlive it and so must not name it."""
    return hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16]


def arrays_in_use(settings: Mapping[str, Any]) -> set[str]:
    """The files of the gallery's model and segments, and those of a rebuild in progress."""
    generations = filter(None, [settings, settings.get("rebuild")])
    return {file for each in generations for file in (each["model"], *each["segments"])}


@dataclass(frozen=True)
class State:
    """A gallery's catalogue as of one commit."""

    settings: Mapping[str, Any]
    segments: Sequence[Segment]

    @cached_property
    def entries(self) -> Entries:
        return Entries(self.segments)

    @property
    def sample_count(self) -> int:
        return sum(len(segment.roster) for segment in self.segments)

    def read_entries(self) -> list[Entry]:
        """`entries`, for a caller that will look at every one in full."""
        return [entry for segment in self.segments for entry in segment.roster.read()]

    @property
    def fitted(self) -> list[Entry]:
        """The samples that the model was fitted on and that are still enrolled, in that order."""
        enrolled = {fingerprint(entry.key): entry for entry in self.entries}
        return [enrolled[each] for each in self.settings["fitted"] if each in enrolled]

    @cached_property
    def choice(self) -> Choice:
        return choose(self.settings["kind"], self.settings["method"])

    @property
    def model_id(self) -> str:
        """Changes whenever scores would change meaning."""
        return "{kind}/{method}/{method_version}/{model}".format_map(self.settings)

    @property
    def frozen(self) -> bool:
        """A calibrated model is never refitted behind the user's back."""
        return (self.settings.get("calibration") or {}).get("model_id") == self.model_id


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # There while a writer works, and after one was killed: half-written files, and the list
        # of originals whose fate a commit has yet to settle.
        self.unfinished = folder / "unfinished"
        self.originals = FileStore(folder / "originals", self.unfinished)
        self.arrays = ArrayStore(folder / "arrays", self.unfinished)
        self.probes = FileStore(folder / "probes")
        self._state: State | None = None
        self._mapped: WeakValueDictionary[str, ArrayFile] = WeakValueDictionary()

    @contextmanager
    def reading(self) -> Iterator[State]:
        """The current state. No writer commits, so no file of it goes, until the block ends."""
        with catalogue.transaction(self.folder) as tables:
            yield self.state_in(tables)

    def state_in(self, tables: catalogue.Catalogue) -> State:
        """Segments never change, so only those new since the last state are read."""
        settings, state = tables.settings(), self._state
        if not settings:
            raise NoGalleryError(self.folder)
        changed = self._forget_changed_files()
        if state is None or changed or state.settings["revision"] != settings["revision"]:
            known = {segment.file: segment for segment in state.segments} if state else {}
            segments = [known.get(file) or tables.segment(file) for file in settings["segments"]]
            state = self._state = State(settings, segments)
        return state

    def _forget_changed_files(self) -> bool:
        """A file that was verified and has been written over since must be verified again."""
        files = [ref() for ref in self._mapped.valuerefs()]
        changed = [file for file in files if file and file.has_changed]
        for file in changed:
            self._mapped.pop(file.path.name, None)
        return bool(changed)

    def state(self) -> State:
        with self.reading() as state:
            return state

    def state_if_any(self) -> State | None:
        try:
            return self.state()
        except NoGalleryError:
            return None

    def method(self, state: State) -> Method:
        choice, settings = state.choice, state.settings
        if settings["method_version"] != choice.method.version:
            raise VestigiaError(
                f"{self.folder} holds templates of another version of {choice.name!r}; "
                "'vestigia rebuild' remakes them"
            )
        return choice.method(self.model(settings))

    def model(self, settings: Mapping[str, Any]) -> Arrays:
        file = ArrayFile(self.arrays.path(settings["model"]), settings["model_layout"])
        file.verify_all()
        return {name: array.copy() for name, array in file.items()}

    def _map(self, digest: str, layout: Layout) -> ArrayFile:
        file = self._mapped.get(digest) or ArrayFile(self.arrays.path(digest), layout)
        self._mapped[digest] = file
        return file

    def references(self, segments: Sequence[Segment]) -> References:
        files = [self._map(segment.file, segment.layout) for segment in segments]
        if sum(segment.layout["bytes"] for segment in segments) <= VERIFIED_AT_ONCE_BYTES:
            list(parallel_map(ArrayFile.verify_all, files))
        return References([StoredBlock(file) for file in files])

    def templates(self, segment: Segment) -> list[Templated]:
        return list(zip(segment.roster.read(), self.references([segment]), strict=True))

    def source(self, entry: Entry) -> SampleSource:
        """An enrolled sample, to be read again from its originals."""
        images = []
        for image in entry.images:
            said = dict(image)
            images.append(StoredImage(self.originals.path(said.pop("sha256")), **said))
        return SampleSource(entry.sample, entry.subject, tuple(images), entry.columns)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The right to write. What no commit came to refer to is erased at the end."""
        from filelock import FileLock, Timeout

        try:
            self._claim_folder()
            with FileLock(self.folder / LOCK_NAME, LOCK_TIMEOUT_S, mode=OWNER_ONLY_FILE):
                with catalogue.transaction(self.folder, write=True, create=True) as tables:
                    tables.settings()
                self.unfinished.mkdir(mode=OWNER_ONLY_FOLDER, exist_ok=True)
                try:
                    yield
                finally:
                    self._tidy()
        except Timeout as error:
            raise VestigiaError(
                f"another process is writing to {self.folder}; try again when it has finished"
            ) from error
        except OSError as error:
            raise VestigiaError(f"cannot write to {self.folder}: {error.strerror}") from error

    def _claim_folder(self) -> None:
        self.folder.mkdir(mode=OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
        names = FileStore(self.folder).names()
        if not names:
            with suppress(PermissionError):  # Another user's folder; its files are still private
                self.folder.chmod(OWNER_ONLY_FOLDER)
        elif not names & {catalogue.FILE_NAME, LOCK_NAME}:
            raise VestigiaError(
                f"{self.folder} holds other files and is not a gallery; name a new folder"
            )

    def put_in_doubt(self, entries: Iterable[Entry]) -> None:
        """Call before adding or removing samples: no other original is ever erased."""
        path = self.unfinished / "originals"
        path.touch(mode=OWNER_ONLY_FILE)
        with path.open("a", encoding="ascii") as file:
            file.writelines(f"\n{image['sha256']}" for entry in entries for image in entry.images)
            file.flush()
            os.fsync(file.fileno())
        sync_folder(self.unfinished)
        sync_folder(self.folder)

    def in_doubt(self) -> set[str]:
        try:
            words = (self.unfinished / "originals").read_text("ascii", "replace").split()
        except FileNotFoundError:
            return set()
        return set(filter(str.isalnum, words))

    def _tidy(self) -> None:
        state, unused = self.state_if_any(), self.in_doubt()
        for segment in state.segments if state and unused else ():
            unused.difference_update(segment.roster.original_digests())
        with catalogue.transaction(self.folder) as tables:
            stale = self.arrays.names() - arrays_in_use(tables.settings())
        # Windows keeps a file that a reader has open; the next writer takes it.
        with suppress(PermissionError):
            for path in [*map(self.originals.path, unused), *map(self.arrays.path, stale)]:
                if path.is_file():
                    path.unlink()
            if unused:
                sync_folder(self.originals.folder)
            shutil.rmtree(self.unfinished)

    def write_segment(self, entries: Sequence[Entry], arrays: Arrays) -> Segment:
        roster = Roster.of(entries)
        return Segment(*self.arrays.put_arrays(arrays, roster.digest), roster)

    def write_model(
        self, choice: Choice, model: Arrays, fitted: Iterable[Entry] = ()
    ) -> dict[str, Any]:
        """The settings that make this the gallery's model, once committed."""
        file, layout = self.arrays.put_arrays(model)
        return {
            "kind": choice.kind.name,
            "method": choice.name,
            "method_version": choice.method.version,
            "model": file,
            "model_layout": layout,
            "fitted": [fingerprint(entry.key) for entry in fitted],
            "fit_cut_short": False,
        }

    def commit(
        self,
        action: str,
        detail: dict[str, Any],
        *,
        old: Iterable[Segment] = (),
        new: Sequence[Segment] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Make a change visible. A rebuild in progress is dropped: it would be out of date."""
        gone = {segment.file for segment in old}
        with self._changing(new) as tables:
            files = [file for file in tables.settings().get("segments", ()) if file not in gone]
            files += [segment.file for segment in new]
            tables.set(**settings or {}, segments=files, rebuild=None, revision=uuid.uuid4().hex)
            tables.record(action, detail)

    def stage(self, model_settings: Mapping[str, Any], segments: Sequence[Segment]) -> None:
        """Keep the progress of a rebuild, unseen by readers."""
        with catalogue.transaction(self.folder) as tables:
            stored = arrays_in_use(tables.settings())
        with self._changing([s for s in segments if s.file not in stored]) as tables:
            tables.set(rebuild={**model_settings, "segments": [s.file for s in segments]})

    @contextmanager
    def _changing(self, new: Iterable[Segment]) -> Iterator[catalogue.Catalogue]:
        for folder in (self.originals.folder, self.arrays.folder, self.folder):
            sync_folder(folder)
        with catalogue.transaction(self.folder, write=True) as tables:
            for segment in new:
                tables.add_segment(segment)
            yield tables
            tables.keep_segments(arrays_in_use(tables.settings()))
