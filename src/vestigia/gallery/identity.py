"""What makes two samples, or two names, the same."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from vestigia import limits
from vestigia.errors import InputError
from vestigia.gallery.results import Entry
from vestigia.samples.names import canonical
from vestigia.samples.source import ImageSource, SampleSource

# What may be said of an image, and the part of it that does not make it another sample.
METADATA = tuple(field.name for field in fields(ImageSource) if field.name != "file")
NOT_CONTENT = ("name", "ppi", "scale_source", "capture")
REMEMBERED_FROM_BYTES, FILES_REMEMBERED = 2**20, 64


def folded(text: str) -> str:
    """As columns' names and values are compared: without case, or the form of their accents."""
    text = text.strip()
    return (
        text.lower() if text.isascii() else unicodedata.normalize("NFC", canonical(text).casefold())
    )


def content_digest(images: Iterable[Mapping[str, Any]]) -> str:
    identity = sorted(
        json.dumps({n: v for n, v in image.items() if v and n not in NOT_CONTENT}, sort_keys=True)
        for image in images
    )
    return hashlib.sha256("".join(identity).encode()).hexdigest()


def identify(source: SampleSource) -> Entry:
    """The entry that a source would have. Its files are hashed but not decoded."""
    source.check()
    images = tuple(
        {"sha256": _digest(image)}
        | {name: getattr(image, name) for name in METADATA}
        | {"name": canonical(image.name)}
        for image in source.images
    )
    subject, sample = canonical(source.subject or ""), canonical(source.id)
    return Entry(subject, sample, content_digest(images), images, tidy_columns(source.columns))


def tidy_columns(columns: Mapping[str, object]) -> dict[str, str]:
    """Without blanks. Of two names that are one column, the second is numbered if it differs."""
    kept: dict[str, tuple[str, str]] = {}
    for written, value in columns.items():
        name, text, number = canonical(written.strip()), canonical(str(value)), 1
        while text and kept.setdefault(folded(name), (name, text))[1] != text:
            number += 1
            name = f"{canonical(written.strip())} ({number})"
    return dict(kept.values())


def sha256(file: Path | bytes) -> str:
    if isinstance(file, bytes):
        return hashlib.sha256(file).hexdigest()
    with file.open("rb", buffering=0) as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def recent_sha256(file: Path | bytes) -> str:
    """`sha256`, without reading a long PDF again for each of its pages."""
    if isinstance(file, bytes) or (status := file.stat()).st_size < REMEMBERED_FROM_BYTES:
        return sha256(file)
    return _remembered(
        file, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    )


@lru_cache(maxsize=FILES_REMEMBERED)
def _remembered(file: Path, _stamp: object) -> str:
    return sha256(file)


def _digest(image: ImageSource) -> str:
    try:
        if isinstance(image.file, Path):
            limits.IMAGE_BYTES.check(image.file.stat().st_size, "the file")
        return recent_sha256(image.file)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {image.name}: {cause}") from error
