"""A gallery's folder: whole states to read, and one writer at a time."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from vestigia.errors import VestigiaError
from vestigia.gallery.results import Entry
from vestigia.gallery.storage import access, catalogue
from vestigia.gallery.storage.arrays import ArrayFile, ArrayStore, Layout, StoredBlock
from vestigia.gallery.storage.case_index import sample_source
from vestigia.gallery.storage.catalogue import NoGalleryError
from vestigia.gallery.storage.erasing import erase
from vestigia.gallery.storage.files import (
    FileStore,
    StoredImage,
    sync_folder,
)
from vestigia.gallery.storage.segments import Segment, packed_ids
from vestigia.gallery.storage.state import State, arrays_in_use
from vestigia.gallery.storage.tables import Tables
from vestigia.method import Method
from vestigia.numerics.threads import parallel_map
from vestigia.registry import Choice
from vestigia.samples.source import SampleSource
from vestigia.templates import Arrays, References

LOCK_NAME = "writer.lock"
LOCK_TIMEOUT_S = 10
# Templates up to this size are verified whole on opening, in a few hundredths of a second.
VERIFIED_AT_ONCE_BYTES = 128e6


class OutdatedError(VestigiaError):
    """The templates were made by another version of the method, or by other networks."""


def stored_image(file: Path, image: Mapping[str, Any]) -> StoredImage:
    return StoredImage(file, **{name: value for name, value in image.items() if name != "sha256"})


class Store:
    def __init__(self, folder: Path, *, migrate: bool = True) -> None:
        """With `migrate` off, reading leaves a gallery of an earlier format as it is."""
        self.folder, self._migrate = folder, migrate
        # There while a writer works, and after one was killed: half-written files, and the list
        # of originals whose fate a commit has yet to settle.
        self.unfinished = folder / "unfinished"
        self.originals = FileStore(folder / "originals", self.unfinished)
        self.arrays = ArrayStore(folder / "arrays", self.unfinished)
        self.probes = FileStore(folder / "probes")
        self.plates = FileStore(folder / "plates")
        self.erasing = self.unfinished / "erasing"
        self._state: State | None = None
        self._segments: dict[str, Segment] = {}
        self._mapped: WeakValueDictionary[str, ArrayFile] = WeakValueDictionary()

    def reading(self) -> AbstractContextManager[Tables]:
        """No writer commits, so no file that the tables name goes, until the block ends."""
        return catalogue.transaction(self.folder, migrate=self._migrate)

    def state_in(self, tables: Tables) -> State:
        """The same object until the gallery changes, so that it can be a cache's key."""
        settings, state = tables.settings(), self._state
        if not settings:
            raise NoGalleryError(self.folder)
        changed = self._forget_changed_files()
        if state is None or changed or state.settings["revision"] != settings["revision"]:
            state = self._state = State(settings)
        return state

    def segments_in(self, tables: Tables, state: State) -> list[Segment]:
        """Segments never change, so only those new since the last call are read."""
        known, files = self._segments, state.settings["segments"]
        self._segments = known = {file: known.get(file) or tables.segment(file) for file in files}
        return list(known.values())

    def segments(self) -> list[Segment]:
        with self.reading() as tables:
            return self.segments_in(tables, self.state_in(tables))

    def entries(self) -> list[Entry]:
        with self.reading() as tables:
            return tables.samples.everything()

    def _forget_changed_files(self) -> bool:
        """A file that was verified and has been written over since must be verified again."""
        files = [ref() for ref in self._mapped.valuerefs()]
        changed = [file for file in files if file and file.has_changed]
        for file in changed:
            self._mapped.pop(file.path.name, None)
        return bool(changed)

    def state(self) -> State:
        with self.reading() as tables:
            return self.state_in(tables)

    def state_if_any(self) -> State | None:
        try:
            return self.state()
        except NoGalleryError:
            return None

    def method(self, state: State) -> Method:
        if state.settings["model_erased"]:
            raise VestigiaError(
                f"the model of {self.folder} was erased with a sample that it held; "
                "'vestigia rebuild' makes a new one"
            )
        if state.needs_rebuild:
            raise OutdatedError(
                f"{self.folder} holds templates of another version of {state.choice.name!r}; "
                "'vestigia rebuild' remakes them"
            )
        return state.choice.make(self.model(state.settings))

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

    def templates(self, segment: Segment) -> list[tuple[int, Arrays]]:
        """Each with its sample's ID."""
        return list(zip(segment.ids.tolist(), self.references([segment]), strict=True))

    def source(self, entry: Entry) -> SampleSource:
        """An enrolled sample, to be read again from its originals."""
        images = tuple(
            stored_image(self.originals.path(image["sha256"]), image) for image in entry.images
        )
        return SampleSource(entry.sample, entry.subject, images, entry.columns)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The right to write. What no commit came to refer to is erased at the end."""
        from filelock import FileLock, Timeout

        with self.failing_by_name():
            self._claim_folder()
            try:
                mode = access.file_mode(self.folder)
                with FileLock(self.folder / LOCK_NAME, LOCK_TIMEOUT_S, mode=mode):
                    with catalogue.transaction(self.folder, write=True, create=True) as tables:
                        tables.settings()
                    access.make_folder(self.unfinished)
                    try:
                        yield
                    finally:
                        self._tidy()
            except Timeout as error:
                raise VestigiaError(
                    f"another process is writing to {self.folder}; try again when it has finished"
                ) from error

    def _claim_folder(self) -> None:
        access.make_folder(self.folder)
        names = FileStore(self.folder).names()
        if not names:
            access.take_over(self.folder)
        elif not names & {catalogue.FILE_NAME, LOCK_NAME}:
            raise VestigiaError(
                f"{self.folder} holds other files and is not a gallery; name a new folder"
            )

    def put_in_doubt(self, entries: Iterable[Entry]) -> None:
        """Call before adding or removing samples: no other original is ever erased."""
        path = self.unfinished / "originals"
        access.make_file(path)
        with path.open("a", encoding="ascii") as file:
            file.writelines(f"\n{image['sha256']}" for entry in entries for image in entry.images)
            file.flush()
            os.fsync(file.fileno())
        sync_folder(self.unfinished)
        sync_folder(self.folder)

    def will_erase(self, entries: Iterable[Entry]) -> None:
        """Call before removing samples. Their last traces then go, even after a kill."""
        access.make_file(self.erasing)
        self.put_in_doubt(entries)

    def erase_pictures(self, entries: Sequence[Entry]) -> list[str]:
        """What casework keeps of samples that are removed. Returns the searches that lose plates.

        A file that other samples still use stays, and so do the plates that show only it.
        """
        ids = {entry.id for entry in entries}
        files = {image["sha256"] for entry in entries for image in entry.images}
        with self.reading() as tables:
            leaving = files - tables.samples.originals_in_use(files, apart_from=ids)
            plates = tables.cases.plates_showing([*leaving, *map(sample_source, ids)])
        plates = {file: each for file, each in plates.items() if self.plates.path(file).exists()}
        for path in [*map(self.probes.path, files), *map(self.plates.path, plates)]:
            path.unlink(missing_ok=True)
        return sorted(set(plates.values()))

    @property
    def is_erasing(self) -> bool:
        """Whether a removal has left work for the next writer."""
        return self.erasing.exists()

    def in_doubt(self) -> set[str]:
        try:
            words = (self.unfinished / "originals").read_text("ascii", "replace").split()
        except FileNotFoundError:
            return set()
        return set(filter(str.isalnum, words))

    def _tidy(self) -> None:
        unused = self.in_doubt()
        with self.reading() as tables:
            unused -= tables.samples.originals_in_use(unused)
            stale = self.arrays.names() - arrays_in_use(tables.settings())
        paths = [*map(self.originals.path, unused), *map(self.arrays.path, stale)]
        left = erase(paths, waiting=self.is_erasing)
        if unused:
            sync_folder(self.originals.folder)
        # What is in use, and a vacuum that has no room, are left for the next writer.
        with suppress(PermissionError, catalogue.UnavailableError):
            if self.is_erasing:
                catalogue.vacuum(self.folder)
            if not left:
                shutil.rmtree(self.unfinished)

    def write_segment(self, ids: Sequence[int], arrays: Arrays) -> Segment:
        members = packed_ids(ids)  # In its name too, since two samples may have one template
        return Segment(
            *self.arrays.put_arrays(arrays, hashlib.sha256(members).hexdigest()), members
        )

    def write_model(
        self, choice: Choice, model: Arrays, fitted: Iterable[Entry] = ()
    ) -> dict[str, Any]:
        """The settings that make this the gallery's model, once committed."""
        file, layout = self.arrays.put_arrays(model)
        return {
            "kind": choice.kind.name,
            "method": choice.name,
            "options": dict(choice.options),
            "method_version": choice.method.version,
            "networks": list(choice.method.networks()),
            "model": file,
            "model_layout": layout,
            "model_erased": False,
            "fitted": [entry.id for entry in fitted],
            "fit_cut_short": False,
        }

    def commit(
        self,
        action: str,
        detail: dict[str, Any],
        *,
        deleted: Collection[int] = (),
        inserted: Sequence[Entry] = (),
        patterns: Sequence[Collection[str]] = (),
        same_names: bool = False,
        old: Iterable[str] = (),
        new: Sequence[Segment] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Make a change visible. A rebuild in progress is dropped: it would be out of date.

        An edited sample is deleted and inserted, and `same_names` says that the gallery still has
        the same samples under the same subjects. `old` are the files of the segments that go.
        """
        gone, revision = set(old), uuid.uuid4().hex
        with self._changing(new) as (tables, stored):
            if not stored:
                stored |= {"id": uuid.uuid4().hex, "edition": revision, "next_id": 1}
                stored |= {"segments": [], "samples": 0, "subjects": 0}
            writer = tables.sample_writer()
            writer.delete(deleted)
            writer.insert(inserted)
            writer.group(patterns)
            writer.finish()
            tables.marks.forget(set(deleted) - {entry.id for entry in inserted})
            files = [file for file in stored["segments"] if file not in gone]
            stored |= {name: stored[name] + gain for name, gain in writer.gained.items()}
            stored |= {
                **(settings or {}),
                "segments": files + [segment.file for segment in new],
                "next_id": max([stored["next_id"], *(entry.id + 1 for entry in inserted)]),
                "rebuild": None,
                "revision": revision,
                # Changes only when a row that a reader may have seen does.
                "edition": revision if deleted or patterns else stored["edition"],
                "naming": stored["naming"] if same_names else revision,
            }
            if failed := stored.get("not_enrolled"):
                stored["not_enrolled"] = sorted(set(failed) - {entry.subject for entry in inserted})
            if action == "remove" and (redacted := tables.forget_edits_of_removed_samples()):
                detail = detail | {"redacted": redacted}
            tables.record(action, detail)

    def stage(self, model_settings: Mapping[str, Any], segments: Sequence[Segment]) -> None:
        """Keep the progress of a rebuild, unseen by readers."""
        with self.reading() as tables:
            known = arrays_in_use(tables.settings())
        with self._changing([s for s in segments if s.file not in known]) as (_, stored):
            stored["rebuild"] = {**model_settings, "segments": [s.file for s in segments]}

    @contextmanager
    def _changing(self, new: Sequence[Segment]) -> Iterator[tuple[Tables, dict[str, Any]]]:
        """The settings, as the block leaves them, are stored."""
        for folder in (self.originals.folder, self.arrays.folder, self.folder):
            sync_folder(folder)
        with catalogue.transaction(self.folder, write=True) as tables:
            settings = tables.settings()
            before = arrays_in_use(settings)
            for segment in new:
                tables.add_segment(segment)
            yield tables, settings
            tables.replace_settings(settings)
            tables.delete_segments(before - arrays_in_use(settings))

    def delete(self) -> None:
        """Erase the gallery's own files, and its folder if nothing else is in it."""
        with self.writing():
            access.make_file(self.erasing)
            if erase(map(self.arrays.path, self.arrays.names()), waiting=True):
                raise VestigiaError(
                    f"{self.folder} is only partly deleted, because another program has it open; "
                    "close that, and delete the gallery again"
                )
            # Without its originals, what a kill leaves is a gallery that can be deleted again.
            for files in (self.plates, self.probes, self.originals, self.arrays):
                if files.folder.exists():
                    shutil.rmtree(files.folder)
        with self.failing_by_name():
            for name in (catalogue.FILE_NAME, LOCK_NAME):
                (self.folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

    @contextmanager
    def failing_by_name(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise VestigiaError(f"cannot write to {self.folder}: {error.strerror}") from error
