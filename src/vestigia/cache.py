"""The per-user folder for files that can always be made again."""

import os
import uuid
import zlib
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from vestigia.errors import VestigiaError


def cache_folder() -> Path:
    return Path(os.environ.get("VESTIGIA_CACHE") or user_cache_path("vestigia", appauthor=False))


def cached_file(name: str, make: Callable[[], bytes]) -> Path:
    """The cache's file `name`, made on first use and again if it no longer has its checksum."""
    path = cache_folder() / name
    checksum = path.with_name(f"{name}.crc32")
    if not _is_intact(path, checksum):
        content = make()
        _put(path, content)
        _put(checksum, b"%d" % zlib.crc32(content))
    return path


def _is_intact(path: Path, checksum: Path) -> bool:
    try:
        return checksum.read_bytes() == b"%d" % zlib.crc32(path.read_bytes())
    except OSError:
        return False


def _put(path: Path, content: bytes) -> None:
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise VestigiaError(
            f"cannot write {path}: {error.strerror}. Set VESTIGIA_CACHE to a writable folder."
        ) from error
