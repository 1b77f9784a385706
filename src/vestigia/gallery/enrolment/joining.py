"""Enrolling another collection: an export, or a gallery."""

import hashlib
import os
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal

from vestigia import limits
from vestigia.errors import InputError, SubjectClash, VestigiaError, first_few
from vestigia.gallery.enrolment.edits import PATTERN_COLUMN
from vestigia.gallery.enrolment.export_layout import INDEX, MANIFEST, is_export
from vestigia.gallery.identity import sha256
from vestigia.gallery.results import Entry, Progress
from vestigia.gallery.storage.access import make_file
from vestigia.gallery.storage.catalogue import FILE_NAME
from vestigia.gallery.storage.store import Store
from vestigia.samples.names import canonical
from vestigia.samples.source import ImageSource, SampleSource

OnClash = Literal["apart", "merge"]

ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, RuntimeError


@dataclass(frozen=True)
class Offered:
    """Another collection's samples. An image of an export names its member as `file`."""

    path: Path
    kind: str
    method: str
    options: Mapping[str, object]
    entries: Sequence[Entry]
    fitted: Sequence[int]  # The places of those that its model was fitted on, if all are there

    @property
    def name(self) -> str:
        path = self.path.resolve()
        return canonical(path.name if path.is_dir() else path.stem)


def is_gallery(path: Path) -> bool:
    return os.path.isfile(path / FILE_NAME)  # noqa: PTH113 (Path's raises where it may not look)


def offered_at(path: Path) -> Offered | None:
    """None if it is some other input."""
    if is_gallery(path):
        return _from_gallery(path)
    if is_export(path):
        return _from_export(path)
    if path.suffix.lower() == ".zip" and os.path.isfile(path):  # noqa: PTH113
        with _opened(path):  # Which names one that was cut short
            raise VestigiaError(f"{path} is not a Vestigia export; unzip it, and enrol the folder")
    return None


def offered_samples(path: Path) -> Sequence[Entry]:
    """Those of an export or a gallery, without enrolling them."""
    return offered.entries if (offered := offered_at(path)) else ()


def _from_gallery(folder: Path) -> Offered:
    store = Store(folder, migrate=False)  # It is an input, and may be someone else's
    with store.reading() as tables:
        settings, entries = store.state_in(tables).settings, tables.samples.everything()
    places = {entry.id: place for place, entry in enumerate(entries)}
    fitted = (
        [places[n] for n in settings["fitted"]] if places.keys() >= set(settings["fitted"]) else []
    )
    return Offered(
        folder, settings["kind"], settings["method"], settings.get("options", {}), entries, fitted
    )


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except ZIP_ERRORS as error:
        raise VestigiaError(
            f"{path} is damaged or incomplete ({error}); ask for it again"
        ) from error


def _from_export(path: Path) -> Offered:
    from pydantic import ValidationError

    from vestigia.gallery.enrolment.export_index import Index

    with _opened(path) as archive:
        for name in (INDEX, MANIFEST):
            limits.SHEET_BYTES.check(archive.getinfo(name).file_size, f"{name} of {path}")
        text, manifest = archive.read(INDEX), archive.read(MANIFEST)
    try:
        index = Index.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise VestigiaError(
            f"the export {path} is damaged, or from a newer Vestigia "
            f"({'.'.join(map(str, first['loc'])) or INDEX}: {first['msg']})"
        ) from error
    if hashlib.sha256(manifest).hexdigest() != index.manifest_sha256:
        raise VestigiaError(f"{MANIFEST} in {path} has been edited; unzip it, and enrol that file")
    entries = [
        Entry(
            canonical(each.subject),
            each.sample,
            "",
            tuple(image.model_dump() for image in each.images),
            each.columns,
            (canonical(each.same_pattern_as),) if each.same_pattern_as else (),
        )
        for each in index.samples
    ]
    fitted = [place for place in index.fitted if 0 <= place < len(entries)]
    return Offered(path, index.kind, index.method, index.options, entries, fitted)


class Joiner:
    """Other collections as sources, inside `Store.writing`.

    A subject that shares an original with ours of the same ID is the same subject. One that shares
    none may be another, and only the user knows.
    """

    def __init__(self, store: Store, on_clash: OnClash | None, progress: Progress) -> None:
        if on_clash not in (None, "apart", "merge"):
            raise VestigiaError(f"on a clash, choose 'apart' or 'merge', not {on_clash!r}")
        self.store, self.on_clash, self.progress = store, on_clash, progress
        self.notices: list[str] = []
        self._coming: dict[str, set[str]] = defaultdict(set)  # Originals of earlier collections

    def sources(self, offered: Offered) -> list[SampleSource]:
        names = self._names(offered)
        files = self._unpacked(offered) if offered.path.is_file() else None
        sources = []
        for entry in offered.entries:
            grouped = {PATTERN_COLUMN: names.get(min(entry.same_pattern_as, default=""), "")}
            source = SampleSource(
                entry.sample, names[entry.subject], (), {**entry.columns, **grouped}
            )
            try:
                images = tuple(_image(offered, image, files) for image in entry.images)
                sources.append(replace(source, images=images))
            except InputError as error:
                sources.append(replace(source, problem=str(error)))
        return sources

    def _names(self, offered: Offered) -> dict[str, str]:
        """What each of its subjects is to be called here."""
        theirs: dict[str, set[str]] = defaultdict(set)
        for entry in offered.entries:
            theirs[entry.subject].update(image["sha256"] for image in entry.images)
        names, clashing = {name: name for name in theirs}, self._clashing(theirs)
        if clashing and self.on_clash is None:
            raise _clash(offered, clashing)
        for subject in clashing if self.on_clash == "apart" else ():
            tags = (offered.name if n == 1 else f"{offered.name} {n}" for n in count(1))
            free = (name for tag in tags if (name := f"{subject} ({tag})") not in theirs)
            names[subject] = next(n for n in free if not self._clashing({n: theirs[subject]}))
            self.notices.append(f"subject {subject!r} of {offered.name} is {names[subject]!r} here")
        for subject, digests in theirs.items():
            self._coming[names[subject]] |= digests
        return names

    def _clashing(self, theirs: Mapping[str, Set[str]]) -> list[str]:
        ours = defaultdict(set, {name: set(self._coming[name]) for name in theirs})
        with self.store.reading() as tables:
            for entry in tables.samples.of_subjects(theirs):
                ours[entry.subject].update(image["sha256"] for image in entry.images)
        return sorted(name for name in theirs if ours[name] and ours[name].isdisjoint(theirs[name]))

    def _unpacked(self, offered: Offered) -> dict[str, Path | InputError]:
        """By SHA-256. They wait in the gallery's own folder, which is private and gets tidied."""
        members = {i["sha256"]: i["file"] for entry in offered.entries for i in entry.images}
        files: dict[str, Path | InputError] = {}
        with _opened(offered.path) as archive:
            for number, (digest, member) in enumerate(members.items(), start=1):
                try:
                    files[digest] = self._unpack(archive, member, digest)
                except InputError as error:
                    files[digest] = error
                except ZIP_ERRORS:
                    files[digest] = InputError(f"{member} is damaged or missing in the export")
                self.progress("Unpacking", number, len(members))
        return files

    def _unpack(self, archive: zipfile.ZipFile, member: str, digest: str) -> Path:
        if self.store.originals.is_intact(digest):
            return self.store.originals.path(digest)
        limits.IMAGE_BYTES.check(archive.getinfo(member).file_size, "the file")
        file = self.store.unfinished / digest
        make_file(file)
        with archive.open(member) as content, file.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        if sha256(file) != digest:
            raise InputError(f"{member} is not the file that was exported")
        return file


def _image(
    offered: Offered, image: Mapping[str, object], files: Mapping[str, Path | InputError] | None
) -> ImageSource:
    digest = str(image["sha256"])
    if files is None:
        originals = Store(offered.path).originals
        if not originals.is_intact(digest):
            raise InputError(f"its original is damaged or missing in {offered.path}")
        file: Path | InputError = originals.path(digest)
    else:
        file = files[digest]
    if isinstance(file, InputError):
        raise file
    metadata = {name: value for name, value in image.items() if name not in ("sha256", "file")}
    return ImageSource(file, **metadata)  # type: ignore[arg-type]


def _clash(offered: Offered, subjects: list[str]) -> SubjectClash:
    return SubjectClash(
        f"nothing was joined, because {offered.name} has other samples under IDs that are in use "
        f"here: {first_few(map(repr, subjects))}. Say whether to keep those subjects apart or to "
        "merge them",
        subjects,
    )
