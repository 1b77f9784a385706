"""An enrolment that the page asks for: what it would do, and doing it."""

import re
import tempfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from vestigia.api import is_export, offered_samples
from vestigia.errors import VestigiaError
from vestigia.gallery.results import Failure
from vestigia.samples.names import canonical
from vestigia.web import schemas
from vestigia.web.dropped import Dropped
from vestigia.web.jobs import Run
from vestigia.web.workspace import Workspace

SUBJECTS_PREVIEWED = 200


class Offer:
    def __init__(self, workspace: Workspace, gallery: str, new: schemas.NewEnrolment) -> None:
        self.uploads, self.gallery, self.new = workspace.uploads, workspace.shelf[gallery], new
        self.other = workspace.shelf[new.gallery] if new.gallery is not None else None
        if self.other is self.gallery:
            raise VestigiaError("a gallery cannot be added to itself")
        if not new.files and not self.other:
            raise VestigiaError("there is nothing to enrol")
        self.files = [
            (each, workspace.file(each.sha256) if each.sha256 else self.uploads.stand_in)
            for each in new.files
        ]

    def _sorted(self) -> tuple[dict[str, Path], Dropped]:
        """The exports by name, and all the other files."""
        exports = {each.name: file for each, file in self.files if each.sha256 and is_export(file)}
        if (exports or self.other) and self.new.columns:
            raise VestigiaError("a collection keeps its own columns; edit them afterwards")
        loose = [(each, file) for each, file in self.files if each.name not in exports]
        return exports, Dropped(loose, self.new)

    def preview(self) -> schemas.Preview:
        exports, dropped = self._sorted()
        found, collections = dropped.gather(), [*exports.values()]
        collections += [self.other.path] if self.other else []
        usable = [each for each in found.sources if not each.problem]
        entries = [entry for path in collections for entry in offered_samples(path)]
        subjects = Counter(each.subject or each.default_subject for each in usable)
        subjects.update(canonical(self.new.subject or each.subject) for each in entries)
        columns = [each.columns for each in usable] + [each.columns for each in entries]
        is_made = self.gallery.exists
        return schemas.Preview(
            samples=subjects.total(),
            subject_count=len(subjects),
            subjects=[
                schemas.PreviewedSubject(
                    name=name,
                    samples=count,
                    enrolled=len(self.gallery.samples_of(name)) if is_made else 0,
                )
                for name, count in list(subjects.items())[:SUBJECTS_PREVIEWED]
            ],
            columns=list(dict.fromkeys(name for each in columns for name in each)),
            failures=[Failure(each.id, each.problem) for each in found.sources if each.problem],
            left_out=found.left_out,
            remarks=found.remarks,
            manifests=dropped.manifests,
            has_collection=bool(collections),
        )

    def enroll(self, run: Run) -> dict[str, Any]:
        exports, dropped = self._sorted()
        found = dropped.gather()
        with tempfile.TemporaryDirectory(dir=self.uploads.folder) as folder:
            collections = [_named(file, name, Path(folder)) for name, file in exports.items()]
            outcome = self.gallery.enroll(
                [*found.sources, *collections, *([self.other.path] if self.other else [])],
                subject=self.new.subject,
                ppi=self.new.ppi,
                on_clash=run.on_clash or self.new.on_clash,
                progress=run.report,
                stop=run.stop_asked.is_set,
            )
        return {
            "added": len(outcome.added),
            "already_enrolled": len(outcome.already_enrolled),
            "failures": [asdict(each) for each in (*self.new.unsent, *outcome.failures)],
            "notices": outcome.notices + found.notices,
            "same_pattern": [asdict(each) for each in outcome.same_pattern],
            "stopped": outcome.stopped,
            "hits": outcome.hits,
        }

    def release(self) -> None:
        if not self.new.keep_uploads:
            self.uploads.release(each.sha256 for each in self.new.files if each.sha256)


def _named(export: Path, name: str, folder: Path) -> Path:
    """Subjects that are kept apart are called after the export's file."""
    stem = re.sub(r"[^\w -]", "_", canonical(PurePosixPath(name).stem))[:50]
    link = Path(tempfile.mkdtemp(dir=folder), f"{stem or 'export'}.zip")
    link.hardlink_to(export)
    return link
