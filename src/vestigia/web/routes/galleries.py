"""Creating, filling, browsing and linking galleries."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response

from vestigia.errors import VestigiaError
from vestigia.gallery.results import Progress
from vestigia.registry import find_kind
from vestigia.report.pictures import as_jpeg, contact_sheet
from vestigia.web import schemas
from vestigia.web.dropped import gather_dropped
from vestigia.web.jobs import Job
from vestigia.web.routes.answers import JPEG, THUMBNAIL_PX, jpeg
from vestigia.web.workspace import Open, Workspace

router = APIRouter(prefix="/galleries", tags=["Galleries"])


def _facts(workspace: Workspace, number: int) -> schemas.GalleryFacts:
    gallery = workspace.gallery(number)
    facts = schemas.GalleryFacts(number=number, name=gallery.path.name, folder=str(gallery.path))
    try:
        if gallery.exists:
            stored, facts.created = gallery.facts(), True
            facts.kind, facts.method = stored.kind, stored.method
            facts.samples, facts.subjects = stored.samples, stored.subjects
        else:
            facts.kind, facts.method = gallery.choice.kind.name, gallery.choice.name
    except VestigiaError as error:
        facts.error = str(error)
    return facts


@router.get("")
def list_galleries(workspace: Open) -> list[schemas.GalleryFacts]:
    """The galleries that this server has open."""
    return [_facts(workspace, number) for number in range(len(workspace.galleries))]


@router.post("", status_code=201)
def create_gallery(workspace: Open, new: schemas.NewGallery) -> schemas.GalleryFacts:
    """Open a new gallery. Its folder is made by the first enrolment."""
    return _facts(workspace, workspace.create(new.name, find_kind(new.kind).name))


@router.put("/{gallery}/kind")
def choose_kind(workspace: Open, gallery: int, choice: schemas.KindChoice) -> schemas.GalleryFacts:
    """Choose the kind of a gallery that has had no enrolment yet."""
    workspace.choose_kind(gallery, find_kind(choice.kind).name)
    return _facts(workspace, gallery)


@router.get("/{gallery}/columns")
def list_columns(workspace: Open, gallery: int) -> dict[str, dict[str, int]]:
    """Each column's values, counted. A column with over 500 values lists none."""
    opened = workspace.gallery(gallery)
    return opened.columns() if opened.exists else {}


@router.post("/{gallery}/samples")
def list_samples(workspace: Open, gallery: int, wanted: schemas.Filter) -> schemas.Samples:
    """One page of the samples that pass a filter, in order of subject."""
    if not (opened := workspace.gallery(gallery)).exists:
        return schemas.Samples(total=0, samples=[], subject_samples={})
    tests = [(name, "=", text) for name, text in wanted.columns.items()]
    page = opened.page(where=tests, words=wanted.words, offset=wanted.offset, limit=wanted.limit)
    return schemas.Samples(
        total=page.total, samples=page.entries, subject_samples=page.subject_samples
    )


@router.get("/{gallery}/samples/{content}/picture", **JPEG)
def sample_picture(
    workspace: Open,
    gallery: int,
    content: str,
    longest: Annotated[int, Query(ge=16, le=2048)] = THUMBNAIL_PX,
) -> Response:
    """An enrolled sample's images side by side."""
    entry = workspace.gallery(gallery).find(content)
    if entry is None:
        raise HTTPException(404, "there is no such sample")
    source = workspace.gallery(gallery).source(entry)

    def draw() -> bytes:
        return as_jpeg(contact_sheet(source.load(), longest), longest)

    return jpeg(workspace.thumbnails.get(content, draw) if longest == THUMBNAIL_PX else draw())


@router.post("/{gallery}/enrolments", status_code=202)
def enroll(workspace: Open, gallery: int, new: schemas.NewEnrolment) -> Job:
    """Enrol uploaded files. The job's result has added, already_enrolled, failures and notices."""
    workspace.gallery(gallery)
    files = {image.sha256: workspace.file(image.sha256) for image in new.files}

    def work(progress: Progress) -> dict[str, Any]:
        try:
            found = gather_dropped(new, files)
            outcome = workspace.gallery(gallery).enroll(found.sources, progress=progress)
        finally:
            if not new.keep_uploads:
                workspace.uploads.release(image.sha256 for image in new.files)
        return {
            "added": len(outcome.added),
            "already_enrolled": len(outcome.already_enrolled),
            "failures": [asdict(failure) for failure in outcome.failures],
            "notices": outcome.notices + found.notices,
        }

    return workspace.jobs.start(Job("enroll", gallery), work)


@router.post("/{gallery}/removals")
def remove(workspace: Open, gallery: int, removal: schemas.Removal) -> schemas.GalleryFacts:
    """Erase every sample of these subjects."""
    removed = workspace.gallery(gallery).remove(*removal.subjects)
    workspace.forget(image["sha256"] for entry in removed for image in entry.images)
    return _facts(workspace, gallery)


@router.post("/{gallery}/links", status_code=202)
def link(workspace: Open, gallery: int, options: schemas.Options) -> Job:
    """Find the pairs most likely to share a source. The job's result has pairs and failures."""
    opened = workspace.gallery(gallery)

    def work(progress: Progress) -> dict[str, Any]:
        return asdict(opened.link(**options.model_dump(), progress=progress))

    return workspace.jobs.start(Job("link", gallery), work)


@router.get("/{gallery}/history")
def history(
    workspace: Open,
    gallery: int,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    before: Annotated[int | None, Query(ge=1, le=2**62)] = None,
) -> list[schemas.Happened]:
    """Enrolments, removals, searches and conclusions, latest first."""
    opened = workspace.gallery(gallery)
    events = opened.history(limit=limit, before=before) if opened.exists else []
    return [schemas.Happened.model_validate(e, from_attributes=True) for e in reversed(events)]
