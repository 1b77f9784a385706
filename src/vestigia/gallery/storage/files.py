"""A gallery's immutable files, each named by its SHA-256."""

import hashlib
import io
import os
import uuid
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from vestigia.errors import InputError, VestigiaError
from vestigia.gallery.identity import recent_sha256, sha256
from vestigia.gallery.storage.access import make_file, make_folder
from vestigia.samples.sample import Picture
from vestigia.samples.source import Develop, ImageSource, SizeRange

PARTIAL_SUFFIX = ".partial"
COPY_BYTES = 2**20
# They only wait for the disk, which serves many such requests with one flush.
SYNC_THREADS = 16


class DamagedError(VestigiaError):
    def __init__(self, path: Path, remedy: str, fault: str = "") -> None:
        self.path, self.remedy = path, remedy
        self.fault = fault or ("is damaged" if path.exists() else "is missing")
        super().__init__(f"{path} {self.fault}; {remedy}")


def _open(file: Path | bytes) -> BinaryIO:
    return io.BytesIO(file) if isinstance(file, bytes) else file.open("rb")


def sync_folder(folder: Path) -> None:
    """A file's name is safe from a power cut only once its folder is on disk."""
    if os.name == "posix" and folder.is_dir():
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class FileStore:
    """Files are written in `scratch`, and are whole before they get their names."""

    def __init__(self, folder: Path, scratch: Path | None = None) -> None:
        self.folder, self.scratch = folder, scratch or folder

    def path(self, digest: str) -> Path:
        return self.folder / digest

    def names(self) -> set[str]:
        """Without what file managers leave behind."""
        names = os.listdir(self.folder) if self.folder.is_dir() else []  # noqa: PTH208
        clutter = ("Thumbs.db", "desktop.ini")
        return {name for name in names if not name.startswith(".") and name not in clutter}

    def is_intact(self, digest: str, *, afresh: bool = False) -> bool:
        """`afresh` believes no earlier reading, even of a file that seems unchanged."""
        try:
            return (sha256 if afresh else recent_sha256)(self.path(digest)) == digest
        except OSError:
            return False

    def put(self, file: Path | bytes, digest: str | None = None, *, sync: bool = True) -> str:
        """Store a copy, or mend a damaged one. `digest` is the file's, if already known.

        With `sync` off, the copy is safe from a power cut only after a call to `sync`.
        """
        digest = digest or sha256(file)
        if self.is_intact(digest):
            return digest
        make_folder(self.folder)
        partial, copied = self.scratch / f"{uuid.uuid4().hex}{PARTIAL_SUFFIX}", hashlib.sha256()
        try:
            make_file(partial)
            with _open(file) as content, partial.open("wb") as copy:
                while piece := content.read(COPY_BYTES):
                    copied.update(piece)
                    copy.write(piece)
                if sync:
                    copy.flush()
                    os.fsync(copy.fileno())
            if copied.hexdigest() != digest:
                raise InputError("the file changed after it was first read")
            partial.replace(self.path(digest))
        finally:
            partial.unlink(missing_ok=True)
        return digest

    def sync(self, digests: Iterable[str]) -> None:
        def flush(digest: str) -> None:
            with self.path(digest).open("r+b", buffering=0) as file:  # Windows needs it writable
                os.fsync(file.fileno())

        with ThreadPoolExecutor(SYNC_THREADS) as pool:
            list(pool.map(flush, digests))


def damaged_original(path: Path, name: str) -> DamagedError:
    return DamagedError(
        path, f"it is the original of {name}: enrol that file again, or remove its subject"
    )


@dataclass(frozen=True)
class StoredImage(ImageSource):
    """An original in a gallery. It is used only if it still has the hash that names it."""

    def _verify(self) -> None:
        if isinstance(self.file, Path) and not FileStore(self.file.parent).is_intact(
            self.file.name
        ):
            raise damaged_original(self.file, self.name)

    def read(self) -> bytes:
        self._verify()
        return super().read()

    def load(self, plausible_mm: SizeRange, develop: Develop | None = None) -> Picture:
        self._verify()
        return super().load(plausible_mm, develop)
