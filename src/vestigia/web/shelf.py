"""The galleries that a server has open, each under an ID that lasts."""

import hashlib
import json
import os
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fastapi import HTTPException

from vestigia.api import Gallery, is_gallery
from vestigia.errors import VestigiaError
from vestigia.gallery.collection import Collection
from vestigia.samples.names import canonical

# One plain folder name on any system: no separator, no drive, no dot or space at an end.
GALLERY_NAME = re.compile(r"\w([\w .-]{0,62}\w)?")
# In the folder of new galleries: the names of those that were made or opened in the page.
REMEMBERED = ".vestigia-open.json"


def galleries_in(folder: Path) -> list[Path]:
    return sorted(filter(is_gallery, folder.glob("*/")))


def name_of(gallery: Collection) -> str:
    return canonical(gallery.path.name)


class Shelf:
    """Requests name a gallery by its ID, or by its number in this run: never by a path."""

    def __init__(self, paths: Sequence[Path], folder: Path) -> None:
        self.folder = folder.resolve()
        remembered = [path for path in galleries_in(self.folder) if path.name in self._remembered()]
        unique = dict.fromkeys(path.resolve() for path in [*paths, *remembered])
        self._open = dict(enumerate(map(Gallery, unique)))  # A number is never used twice
        self._numbers_used = len(self._open)
        self._known: dict[str, int] = {}  # Every ID that has been given out
        self._lock = threading.RLock()

    def __iter__(self) -> Iterator[Gallery]:
        return iter(list(self._open.values()))

    def numbers(self) -> list[int]:
        return list(self._open)

    def ids(self) -> dict[int, str]:
        """By number. A gallery and a copy of its folder are told apart by where they lie."""
        with self._lock:
            stored = {number: _stored_id(gallery) for number, gallery in self._open.items()}
            uses = Counter(stored.values())
            ids = {
                number: own if own and uses[own] == 1 else f"{own}-{_place(self._open[number])}"
                for number, own in stored.items()
            }
            self._known |= {own: number for number, own in ids.items()}
            return ids

    def number(self, key: str | int) -> int:
        key = str(key)
        if key in map(str, self.numbers()):
            return int(key)
        if (number := self._recognised(key)) is None:
            self.ids()
            number = self._recognised(key)
        if number is None:
            raise HTTPException(404, "that gallery is not open; it may have been deleted")
        return number

    def _recognised(self, key: str) -> int | None:
        """Unless another gallery has since taken that one's folder."""
        number = self._known.get(key, -1)
        if gallery := self._open.get(number):
            own = _stored_id(gallery)
            return number if not own or key.partition("-")[0] in (own, "") else None
        return None

    def __getitem__(self, key: str | int) -> Gallery:
        return self._open[self.number(key)]

    def folder_of(self, key: str | int | None) -> Path | None:
        return None if key is None else self[key].path

    def closed(self) -> dict[str, Path]:
        """The other galleries in the folder, by name."""
        opened = {gallery.path for gallery in self}
        found = galleries_in(self.folder)
        return {canonical(path.name): path for path in found if path.resolve() not in opened}

    def create(self, name: str, kind: str, marks: bool, references: Path | None) -> int:
        with self._lock:
            gallery = Gallery(self._free_place(self.folder, name), kind)
            gallery.create(marks=marks, references=references)
            return self._add(gallery)

    def open(self, name: str) -> int:
        with self._lock:
            if (path := self.closed().get(name)) is None:
                raise VestigiaError(f"there is no unopened gallery {name!r} in {self.folder}")
            return self._add(Gallery(path))

    def choose_kind(self, number: int, kind: str) -> None:
        """Make the gallery, or make it again if nothing has ever happened in it."""
        with self._lock:
            if (gallery := self[number]).exists:
                if any(event.action != "create" for event in gallery.history(limit=2)):
                    raise VestigiaError("a gallery's kind is fixed by its first enrolment")
                gallery.delete()
            self._open[number] = Gallery(gallery.path, kind)
            self._open[number].create()

    def rename(self, number: int, name: str) -> None:
        with self._lock:
            gallery = self[number]
            before = gallery.path
            gallery.move(self._free_place(before.parent, name, gallery))
            self._remember(before, False)
            self._remember(gallery.path, True)

    def close(self, number: int) -> None:
        with self._lock:
            self._remember(self._open.pop(number).path, False)

    def _add(self, gallery: Gallery) -> int:
        number, self._numbers_used = self._numbers_used, self._numbers_used + 1
        self._open[number] = gallery
        self._remember(gallery.path, True)
        return number

    def _free_place(self, folder: Path, written: str, renamed: Gallery | None = None) -> Path:
        if not GALLERY_NAME.fullmatch(name := canonical(written)):
            raise VestigiaError(
                "a gallery's name is up to 64 letters, digits, spaces, dots and hyphens, "
                "and starts and ends with a letter or digit"
            )
        if any(name_of(each).casefold() == name.casefold() for each in self if each is not renamed):
            raise VestigiaError(f"an open gallery is called {name!r}; choose another name")
        path = folder / name
        if path.exists() and not (renamed and path.samefile(renamed.path)):
            advice = "open that gallery, or " if is_gallery(path) else ""
            raise VestigiaError(f"{folder} holds a {name!r} already; {advice}choose another name")
        return path

    def _remembered(self) -> set[str]:
        with suppress(OSError, ValueError, TypeError):
            return set(map(str, json.loads((self.folder / REMEMBERED).read_bytes())))
        return set()

    def _remember(self, path: Path, is_open: bool) -> None:
        before = self._remembered()
        names = before | {path.name} if is_open else before - {path.name}
        if path.parent == self.folder and names != before:
            with suppress(OSError):  # In a read-only folder it is opened by hand again.
                (self.folder / REMEMBERED).write_text(json.dumps(sorted(names)), "ascii")


def _stored_id(gallery: Gallery) -> str:
    """Empty for one that is damaged, or not made yet."""
    try:
        return gallery.id
    except VestigiaError:
        return ""


def _place(gallery: Gallery) -> str:
    return hashlib.sha256(os.fsencode(gallery.path)).hexdigest()[:12]
