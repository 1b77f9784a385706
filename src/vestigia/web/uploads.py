"""Files received from the page, held in a private folder under their SHA-256."""

import hashlib
import shutil
import tempfile
import threading
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from starlette.concurrency import run_in_threadpool

FOLDER_PREFIX = "vestigia-uploads-"


@contextmanager
def private_folder() -> Iterator[Path]:
    """Erased at the end. What a killed server left behind is erased first."""
    for files in Path(tempfile.gettempdir()).glob(f"{FOLDER_PREFIX}*/files"):
        # A running server holds its lock, and another user's folder is closed to us.
        with suppress(OSError):
            with FileLock(files.with_name("lock"), timeout=0):
                shutil.rmtree(files)
            shutil.rmtree(files.parent)
    with (
        tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX) as folder,
        FileLock(Path(folder, "lock")),
    ):
        (files := Path(folder, "files")).mkdir()
        yield files


class Uploads:
    """A file is erased once it has been released as often as it was received."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stand_in = folder.with_name("empty")  # For a file that is named but not sent
        self.stand_in.touch()
        self._holds: Counter[str] = Counter()
        self._lock = threading.Lock()

    async def receive(self, chunks: AsyncIterator[bytes]) -> str:
        partial, digest = self.folder / f"{uuid.uuid4().hex}.partial", hashlib.sha256()
        try:
            with partial.open("wb") as file:
                async for chunk in chunks:
                    digest.update(chunk)
                    await run_in_threadpool(file.write, chunk)
            name = digest.hexdigest()
            with self._lock:
                if name not in self._holds:
                    partial.replace(self.folder / name)
                self._holds[name] += 1
            return name
        finally:
            partial.unlink(missing_ok=True)

    def digests(self) -> list[str]:
        return list(self._holds)

    def path(self, digest: str) -> Path | None:
        return self.folder / digest if digest in self._holds else None

    def release(self, digests: Iterable[str], *, entirely: bool = False) -> None:
        for digest in digests:
            with self._lock:
                if self._holds[digest] > 1 and not entirely:
                    self._holds[digest] -= 1
                elif self._holds.pop(digest, 0):
                    (self.folder / digest).unlink()
