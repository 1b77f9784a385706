"""Looking through a gallery, and exporting its samples."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response

from vestigia.pictures import as_jpeg, contact_sheet
from vestigia.web import schemas
from vestigia.web.jobs import Job, Run
from vestigia.web.routes.answers import JPEG, THUMBNAIL_PX, jpeg
from vestigia.web.workspace import Open

router = APIRouter(prefix="/galleries/{gallery}", tags=["Browsing"])


@router.get("/columns")
def list_columns(workspace: Open, gallery: str) -> dict[str, dict[str, int]]:
    """Each column's values, counted. A column with over 500 values lists none."""
    opened = workspace.shelf[gallery]
    return opened.columns() if opened.exists else {}


@router.post("/samples")
def list_samples(workspace: Open, gallery: str, wanted: schemas.Filter) -> schemas.Samples:
    """One page of the samples that pass a filter, in order of subject."""
    if not (opened := workspace.shelf[gallery]).exists:
        return schemas.Samples(total=0, samples=[], subject_samples={}, notes=())
    tests = [*wanted.where, *((name, "=", text) for name, text in wanted.columns.items())]
    page = opened.page(where=tests, words=wanted.words, offset=wanted.offset, limit=wanted.limit)
    return schemas.Samples(
        total=page.total,
        samples=[schemas.Enrolled(**entry.to_json(), scale=entry.scale) for entry in page.entries],
        subject_samples=page.subject_samples,
        notes=page.notes,
    )


@router.post("/sample-counts")
def count_samples(workspace: Open, gallery: str, named: schemas.Subjects) -> dict[str, int]:
    """How many samples each of these subjects has now: 0 if it is not enrolled."""
    opened = workspace.shelf[gallery]
    return {subject: len(opened.samples_of(subject)) for subject in named.subjects}


@router.get("/samples/{content}/picture", **JPEG)
def sample_picture(
    workspace: Open,
    gallery: str,
    content: str,
    longest: Annotated[int, Query(ge=16, le=2048)] = THUMBNAIL_PX,
) -> Response:
    """An enrolled sample's images side by side."""
    opened = workspace.shelf[gallery]
    if (entry := opened.find(content)) is None:
        raise HTTPException(404, "there is no such sample")
    source = opened.source(entry)

    def draw() -> bytes:
        return as_jpeg(contact_sheet(source.load(), longest), longest)

    return jpeg(workspace.thumbnails.get(content, draw) if longest == THUMBNAIL_PX else draw())


@router.post("/exports", status_code=202)
def export(workspace: Open, gallery: str, wanted: schemas.Tests) -> Job:
    """Write the originals and a manifest as a zip, which is then the job's file."""
    opened = workspace.shelf[gallery]

    def work(run: Run) -> dict[str, Any]:
        path = workspace.export_path(run.job)
        return opened.export(path, where=wanted.where, progress=run.report_or_stop).to_json()

    return workspace.start("export", gallery, work).job


@router.get("/history")
def history(
    workspace: Open,
    gallery: str,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    before: Annotated[int | None, Query(ge=1, le=2**62)] = None,
) -> list[schemas.Happened]:
    """Changes, searches and conclusions, latest first."""
    opened = workspace.shelf[gallery]
    events = opened.history(limit=limit, before=before) if opened.exists else []
    return [schemas.Happened.model_validate(e, from_attributes=True) for e in reversed(events)]
