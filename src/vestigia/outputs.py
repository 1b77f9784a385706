"""The one writer of the files that users ask for: reports, score files, pictures and exports."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from vestigia.errors import VestigiaError

# A folder with the first of these is a gallery, and names that start so are its own.
GALLERY_FILES = ("catalogue.sqlite", "writer.lock")
GALLERY_FOLDERS = ("originals", "arrays", "probes", "plates", "unfinished")


@dataclass(frozen=True)
class Sort:
    """A sort of output. It may replace an earlier file of its own sort, and nothing else."""

    name: str
    recognises: Callable[[Path], bool] = lambda path: False


@dataclass(frozen=True)
class Output:
    """A place that may be written to. Make it before the work, so that a refusal costs nothing."""

    path: Path
    sort: Sort
    inputs: Set[Path] = frozenset()

    @classmethod
    def at(cls, path: str | os.PathLike[str], sort: Sort, inputs: Iterable[Path] = ()) -> "Output":
        output = cls(Path(path), sort, frozenset(inputs))
        with output._failing_by_name():
            output._check()
        return output

    def _check(self) -> None:
        path = self.path
        if path.is_dir():
            raise VestigiaError(f"{path} is a folder; name a file")
        if _belongs_to_a_gallery(path.resolve()):
            raise VestigiaError(f"{path} is among a gallery's own files; name another place")
        if not path.is_file():
            return
        if any(os.path.isfile(each) and path.samefile(each) for each in self.inputs):  # noqa: PTH113
            raise VestigiaError(f"{path} is an input, and would be overwritten; name another file")
        if path.stat().st_size and not self.sort.recognises(path):
            raise VestigiaError(
                f"{path} exists already and is not {self.sort.name}, so it is left as it is; "
                "name another file"
            )
        if not os.access(path, os.W_OK):
            raise VestigiaError(f"cannot write {path}: it is read-only")

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        """The file appears when the block ends. After any failure, the old one stays."""
        with self._failing_by_name():
            if self.path.is_char_device() or self.path.is_fifo():  # A stream holds nothing to lose
                with self.path.open("wb") as stream:
                    yield stream
                return
            target = self.path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            partial = target.with_name(f".{uuid.uuid4().hex}.partial")
            try:
                with partial.open("xb") as file:
                    if target.exists():
                        shutil.copymode(target, partial)
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                self._check()  # The work may have taken long
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)

    def write(self, content: bytes) -> None:
        with self.writing() as file:
            file.write(content)

    @contextmanager
    def _failing_by_name(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise VestigiaError(f"cannot write {self.path}: {error.strerror or error}") from error


def _belongs_to_a_gallery(path: Path) -> bool:
    for place in (path, *path.parents):
        name = place.name.casefold()
        is_reserved = name in GALLERY_FOLDERS or name.startswith(GALLERY_FILES)
        if is_reserved and place.with_name(GALLERY_FILES[0]).exists():
            return True
    return False
