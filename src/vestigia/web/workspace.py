"""What one run of the server holds: its galleries, uploads, jobs and recent pictures."""

from collections.abc import Callable, Container, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from vestigia.casework.laboratory import Laboratory
from vestigia.errors import VestigiaError
from vestigia.samples.decode import Decoded, decode
from vestigia.web.casework import Casework
from vestigia.web.jobs import Action, Job, Jobs, Run, Work
from vestigia.web.memory import Recent
from vestigia.web.shelf import Shelf
from vestigia.web.uploads import Uploads

RECENT_THUMBNAILS = 4000  # About 40 MB
RECENT_IMAGES, IMAGE_BYTES = 200, 450e6  # Two A3 scans at 1,000 ppi, and small ones beside them


class Workspace:
    def __init__(
        self, paths: Sequence[Path], new_galleries: Path, scratch: Path, laboratory: Laboratory
    ) -> None:
        self.shelf = Shelf(paths, new_galleries)
        self.uploads, self.jobs = Uploads(scratch), Jobs()
        self.thumbnails: Recent[bytes] = Recent(RECENT_THUMBNAILS)
        self.images: Recent[Any] = Recent(RECENT_IMAGES, IMAGE_BYTES)
        unrecorded = scratch.with_name("unrecorded")
        self.casework = Casework(self.shelf, laboratory, self._remember, unrecorded)
        self.desk: dict[str, Any] = {}

    def start(
        self, action: Action, gallery: str, work: Work, tidy: Callable[[], None] = lambda: None
    ) -> Run:
        number = self.shelf.number(gallery)
        return self.jobs.start(Job(action, self.shelf.ids()[number]), number, work, tidy)

    def idle_number(self, gallery: str) -> int:
        """Of a gallery that is about to be moved or closed."""
        number = self.shelf.number(gallery)
        if any(run.job.is_active for run in self.jobs.of_gallery(number)):
            raise VestigiaError("work on this gallery is going on; wait for it, or stop it")
        return number

    def export_path(self, job: Job) -> Path:
        return self.uploads.folder / f"export-{job.id}.zip"

    def dismiss(self, run: Run) -> None:
        self.jobs.stop(run)
        run.job.dismissed = True
        self.export_path(run.job).unlink(missing_ok=True)

    def dismiss_ended(self, number: int, actions: Container[str] | None = None) -> None:
        for run in self.jobs.of_gallery(number):
            if not run.job.is_active and (actions is None or run.job.action in actions):
                self.dismiss(run)
                run.job.result = run.kept = None

    def file(self, digest: str) -> Path:
        """An upload, a recorded probe or an enrolled original. Requests name no file by a path."""
        stored = (gallery.file(digest) for gallery in self.shelf)
        path = self.uploads.path(digest) or next(filter(None, stored), None)
        if path is None:
            raise HTTPException(404, "the file is no longer held; drop it in again")
        return path

    def photograph(self, digest: str, page: int) -> Decoded:
        path = self.file(digest)
        return self._remember(
            ("photograph", digest, page), lambda: decode(path, page, in_colour=True)
        )

    def _remember(self, key: Any, make: Callable[[], Any]) -> Any:
        def decoded() -> Any:
            self.images.make_room()
            return make()

        return self.images.get(key, decoded if key[0] in ("photograph", "sample") else make)

    def forget(self, digests: Iterable[str]) -> None:
        """Drop every copy and picture that this run holds of erased files."""
        self.uploads.release(digests, entirely=True)
        for recent in (self.thumbnails, self.images):
            recent.clear()


async def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


Open = Annotated[Workspace, Depends(_workspace)]
