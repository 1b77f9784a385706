"""Which samples a file of templates holds, in a form that a large gallery can open quickly."""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, overload

import numpy as np

from vestigia.gallery.arrays import Layout
from vestigia.gallery.results import Entry

DIGEST_BYTES = 32


def _joined(digests: Iterable[str]) -> bytes:
    return bytes.fromhex("".join(digests))


def _split(digests: bytes) -> list[str]:
    return digests.hex(" ", DIGEST_BYTES).split()


@dataclass(frozen=True, eq=False)
class Roster:
    """The samples of one segment, in order, as the catalogue stores them."""

    subjects: bytes  # A JSON list
    contents: bytes  # Each sample's digest
    originals: bytes  # The digest of every file that they use
    details: bytes  # A line of JSON for each: [sample, images, columns]

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Roster":
        details = [[entry.sample, entry.images, entry.columns] for entry in entries]
        return cls(
            json.dumps([entry.subject for entry in entries]).encode(),
            _joined(entry.content for entry in entries),
            _joined(image["sha256"] for entry in entries for image in entry.images),
            "\n".join(json.dumps(each, separators=(",", ":")) for each in details).encode(),
        )

    def __len__(self) -> int:
        return len(self.contents) // DIGEST_BYTES

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.subjects + self.contents + self.details).hexdigest()

    def keys(self) -> Iterator[tuple[str, str]]:
        """As `Entry.key`."""
        return zip(self.subject_names(), self.content_digests(), strict=True)

    def subject_names(self) -> list[str]:
        return json.loads(self.subjects)

    def content_digests(self) -> list[str]:
        return _split(self.contents)

    def original_digests(self) -> list[str]:
        return _split(self.originals)

    def read(self) -> list[Entry]:
        """Every entry in full."""
        details = json.loads(b"[" + self.details.replace(b"\n", b",") + b"]")
        return [_entry(key, each) for key, each in zip(self.keys(), details, strict=True)]

    def entry(self, row: int) -> Entry:
        content = self.contents[row * DIGEST_BYTES : (row + 1) * DIGEST_BYTES].hex()
        line = self.details[self._line_starts[row] : self._line_starts[row + 1]]
        return _entry((self._names[row], content), json.loads(line))

    @cached_property
    def _line_starts(self) -> np.ndarray:
        breaks = np.flatnonzero(np.frombuffer(self.details, np.uint8) == ord("\n"))
        return np.concatenate([[0], breaks, [len(self.details)]])

    @cached_property
    def _names(self) -> list[str]:
        return self.subject_names()

    def read_lazily(self) -> list[Entry]:
        """Entries that know their keys, and read the rest when first asked."""
        entries: list[Entry] = []
        create, assign = object.__new__, object.__setattr__
        for row, (subject, content) in enumerate(self.keys()):
            entries.append(entry := create(_LazyEntry))
            assign(entry, "subject", subject)
            assign(entry, "content", content)
            assign(entry, "_roster", self)
            assign(entry, "_row", row)
        return entries


def _entry(key: tuple[str, str], details: list[Any]) -> Entry:
    (subject, content), (sample, images, columns) = key, details
    return Entry(subject, sample, content, tuple(images), columns)


class _LazyEntry(Entry):
    """Whoever goes through a whole gallery mostly wants each sample's key alone."""

    _roster: Roster
    _row: int

    def __getattr__(self, name: str) -> Any:
        if name not in ("sample", "images", "columns"):
            raise AttributeError(name)
        vars(self).update(vars(self._roster.entry(self._row)))
        return vars(self)[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entry) and all(
            getattr(self, field.name) == getattr(other, field.name) for field in fields(Entry)
        )


@dataclass(frozen=True, eq=False)
class Segment:
    """A file of templates, and the samples that they belong to."""

    file: str
    layout: Layout
    roster: Roster

    @cached_property
    def entries(self) -> list[Entry]:
        return self.roster.read_lazily()


class Entries(Sequence[Entry]):
    """The samples of several segments, in order. A search makes objects of its candidates alone."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments
        self._starts = [0, *accumulate(len(segment.roster) for segment in segments)]
        self._read: dict[int, Entry] = {}

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Entry]:
        return chain.from_iterable(segment.entries for segment in self._segments)

    @overload
    def __getitem__(self, row: int) -> Entry: ...
    @overload
    def __getitem__(self, row: slice) -> list[Entry]: ...
    def __getitem__(self, row: int | slice) -> Entry | list[Entry]:
        at = range(len(self))[row]
        if isinstance(at, range):
            return [self[each] for each in at]
        if at not in self._read:
            number = bisect_right(self._starts, at) - 1
            self._read[at] = self._segments[number].roster.entry(at - self._starts[number])
        return self._read[at]


def subjects_of(entries: Sequence[Entry]) -> Iterator[str]:
    """Each entry's subject, with no object made for a stored one."""
    if isinstance(entries, Entries):
        return chain.from_iterable(s.roster.subject_names() for s in entries._segments)
    return (entry.subject for entry in entries)
