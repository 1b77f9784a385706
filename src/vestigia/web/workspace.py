"""What one run of the server holds: its galleries, uploads, jobs and recent pictures."""

import re
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from vestigia.api import Gallery, is_gallery
from vestigia.errors import VestigiaError
from vestigia.samples.decode import Decoded, decode
from vestigia.samples.sample import Sample
from vestigia.web.casework import Casework
from vestigia.web.jobs import Jobs
from vestigia.web.memory import Recent
from vestigia.web.uploads import Uploads

# One plain folder name on any system: no separator, no drive, no dot or space at an end.
GALLERY_NAME = re.compile(r"\w([\w .-]{0,62}\w)?")
RECENT_THUMBNAILS = 4000  # About 40 MB
RECENT_IMAGES = 4  # Each may be 250 megapixels


def galleries_in(folder: Path) -> list[Path]:
    return sorted(filter(is_gallery, folder.glob("*/")))


class Workspace:
    """Requests name a gallery by its number here, and a file by its hash: never by a path."""

    def __init__(self, paths: Sequence[Path], new_galleries: Path, scratch: Path) -> None:
        self.galleries = [Gallery(path) for path in dict.fromkeys(p.resolve() for p in paths)]
        self.new_galleries = new_galleries.resolve()
        self.uploads, self.jobs, self.casework = Uploads(scratch), Jobs(), Casework(self.galleries)
        self.thumbnails: Recent[bytes] = Recent(RECENT_THUMBNAILS)
        self.samples: Recent[Sample] = Recent(RECENT_IMAGES)
        self._photographs: Recent[Decoded] = Recent(2)
        self._lock = threading.Lock()

    def gallery(self, number: int) -> Gallery:
        if not 0 <= number < len(self.galleries):
            raise HTTPException(404, f"there is no gallery number {number}")
        return self.galleries[number]

    def create(self, name: str, kind: str) -> int:
        """Its folder is made by the first enrolment."""
        if not GALLERY_NAME.fullmatch(name):
            raise VestigiaError(
                "a gallery's name is up to 64 letters, digits, spaces, dots and hyphens, "
                "and starts and ends with a letter or digit"
            )
        gallery = Gallery(self.new_galleries / name, kind)
        with self._lock:
            taken = {each.path.name.casefold() for each in self.galleries}
            if name.casefold() in taken or gallery.path.exists():
                raise VestigiaError(f"the name {name!r} is taken; choose another")
            self.galleries.append(gallery)
            return len(self.galleries) - 1

    def choose_kind(self, number: int, kind: str) -> None:
        if self.gallery(number).exists:
            raise VestigiaError("a gallery's kind is fixed by its first enrolment")
        self.galleries[number] = Gallery(self.galleries[number].path, kind)

    def file(self, digest: str) -> Path:
        """An upload, a recorded probe or an enrolled original."""
        stored = (gallery.file(digest) for gallery in self.galleries)
        path = self.uploads.path(digest) or next(filter(None, stored), None)
        if path is None:
            raise HTTPException(404, "the file is no longer held; drop it in again")
        return path

    def photograph(self, digest: str, page: int) -> Decoded:
        path = self.file(digest)
        return self._photographs.get((digest, page), lambda: decode(path, page))

    def forget(self, digests: Iterable[str]) -> None:
        """Drop every copy and picture that this run holds of erased files."""
        self.uploads.release(digests, entirely=True)
        for recent in (self.thumbnails, self.samples, self._photographs, self.casework.recent):
            recent.clear()


async def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


Open = Annotated[Workspace, Depends(_workspace)]
