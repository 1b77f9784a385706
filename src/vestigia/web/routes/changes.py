"""Enrolling, editing, removing and rebuilding."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from fastapi import APIRouter

from vestigia.api import Edit
from vestigia.errors import VestigiaError
from vestigia.gallery.enrolment.edits import Edited
from vestigia.web import schemas
from vestigia.web.dropped import resolver_among
from vestigia.web.enrolling import Offer
from vestigia.web.jobs import Job, Run
from vestigia.web.routes.galleries import facts_of
from vestigia.web.workspace import Open

router = APIRouter(prefix="/galleries/{gallery}", tags=["Changes"])

# A sheet may change every sample, and the history has them all.
CHANGES_LISTED = 500


@router.post("/enrolment-previews")
def preview_enrolment(workspace: Open, gallery: str, new: schemas.NewEnrolment) -> schemas.Preview:
    """What an enrolment would make of these files. Images need not be uploaded yet."""
    return Offer(workspace, gallery, new).preview()


@router.post("/enrolments", status_code=202)
def enroll(workspace: Open, gallery: str, new: schemas.NewEnrolment) -> Job:
    """Enrol images, an export or another gallery.

    The job's result has added, already_enrolled, failures, notices and same_pattern. Where a
    collection uses our IDs for other content, the job is 'asking', and its result has clashes.
    """
    offer = Offer(workspace, gallery, new)
    return workspace.start("enroll", gallery, offer.enroll, offer.release).job


@router.post("/edits", status_code=202)
def edit(workspace: Open, gallery: str, new: schemas.NewEdits) -> Job:
    """Make all these edits or none. The job's result has samples, changes and notices."""
    edits = list(map(_edit, new.edits))
    opened = workspace.shelf[gallery]
    return workspace.start("edit", gallery, partial(_edited, partial(opened.edit_many, edits))).job


def _edit(asked: schemas.NewEdit) -> Edit:
    recipe = None if asked.recipe is None else asked.recipe.as_json()
    return Edit(**asked.model_dump(exclude={"recipe"}), recipe=recipe)


@router.post("/sheet-edits", status_code=202)
def edit_by_sheet(workspace: Open, gallery: str, new: schemas.SheetOfEdits) -> Job:
    """Apply each row of an uploaded sheet. The uploads are erased afterwards."""
    sent = [new.sheet, *new.recipes]
    files = {each.name: workspace.file(each.sha256) for each in sent}
    apply = partial(
        workspace.shelf[gallery].edit_sheet,
        files[new.sheet.name],
        resolve=resolver_among(files),
        name=new.sheet.name,
    )
    release = partial(workspace.uploads.release, [each.sha256 for each in sent])
    return workspace.start("edit", gallery, partial(_edited, apply), release).job


def _edited(apply: Callable[..., Edited], run: Run) -> dict[str, Any]:
    result = apply(progress=run.report_or_stop).to_json()
    return result | {"changes": result["changes"][:CHANGES_LISTED]}


@router.post("/removals")
def remove(workspace: Open, gallery: str, removal: schemas.Removal) -> schemas.Removing:
    """Erase subjects, or one sample. The job's result has removed, erased, refitted and notices."""
    number = workspace.shelf.number(gallery)
    opened = workspace.shelf[number]

    def work(run: Run) -> dict[str, Any]:
        removed = opened.remove(
            *removal.subjects,
            sample=removal.sample,
            expected=removal.expected,
            progress=run.report_or_stop,
        )
        workspace.forget(image["sha256"] for each in removed for image in each.images)
        workspace.dismiss_ended(number, ("export", "link", "edit"))  # They may hold what is gone
        return {"removed": len(removed), **vars(removed)}

    run = workspace.start("remove", gallery, work)
    if removal.wait:
        run.ended.result()
        if run.job.error:
            raise VestigiaError(run.job.error)
    return schemas.Removing(**dict(facts_of(workspace, number)), job=run.job)


@router.post("/rebuilds", status_code=202)
def rebuild(workspace: Open, gallery: str, new: schemas.MarksChoice | None = None) -> Job:
    """Remake the model and every template from the originals, perhaps as a gallery of marks."""
    opened, asked = workspace.shelf[gallery], new or schemas.MarksChoice()
    references = workspace.shelf.folder_of(asked.references)

    def work(run: Run) -> dict[str, Any]:
        return asdict(
            opened.rebuild(marks=asked.marks, references=references, progress=run.report_or_stop)
        )

    return workspace.start("rebuild", gallery, work).job
