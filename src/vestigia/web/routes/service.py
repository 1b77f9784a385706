"""The server itself, and its background jobs."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from vestigia import __version__, limits
from vestigia.registry import kinds
from vestigia.samples.decode import IMAGE_SUFFIXES
from vestigia.samples.names import showable
from vestigia.samples.sheets import SHEET_SUFFIXES
from vestigia.web import schemas
from vestigia.web.jobs import Job, Run
from vestigia.web.shelf import name_of
from vestigia.web.workspace import Open, Workspace

router = APIRouter(tags=["Server"])


@router.get("/about")
def about(workspace: Open) -> schemas.About:
    """The version, and what may be uploaded."""
    return schemas.About(
        version=__version__,
        kinds=list(kinds()),
        image_suffixes=sorted(IMAGE_SUFFIXES),
        sheet_suffixes=sorted(SHEET_SUFFIXES),
        max_upload_bytes=limits.UPLOAD_BYTES.maximum,
        too_large=limits.UPLOAD_BYTES.refusal("the file"),
        new_galleries=showable(str(workspace.shelf.folder)),
    )


def _run(workspace: Workspace, job: str) -> Run:
    if job not in workspace.jobs.runs:
        raise HTTPException(404, "there is no such job")
    return workspace.jobs.runs[job]


@router.get("/jobs")
def list_jobs(workspace: Open) -> list[Job]:
    """Every job of this run that has not been dismissed, oldest first."""
    return [run.job for run in list(workspace.jobs.runs.values()) if not run.job.dismissed]


@router.get("/jobs/{job}")
def follow_job(workspace: Open, job: str) -> Job:
    """How far a job has got, and its result once it has ended."""
    return _run(workspace, job).job


@router.delete("/jobs/{job}", status_code=204)
def stop_job(workspace: Open, job: str) -> None:
    """An enrolment keeps the samples that it has finished. Any other job changes nothing."""
    workspace.jobs.stop(_run(workspace, job))


@router.post("/jobs/{job}/answer")
def answer_job(workspace: Open, job: str, answer: schemas.ClashAnswer) -> Job:
    """Let an enrolment that is asking go on."""
    workspace.jobs.answer(run := _run(workspace, job), answer.on_clash)
    return run.job


@router.post("/jobs/{job}/dismissal", status_code=204)
def dismiss_job(workspace: Open, job: str) -> None:
    """Stop a job, take it off the list, and erase its file."""
    workspace.dismiss(_run(workspace, job))


@router.get("/jobs/{job}/file", response_class=FileResponse)
def download_export(workspace: Open, job: str) -> FileResponse:
    """The zip of an export. It is held until the job is dismissed or a sample is removed."""
    run = _run(workspace, job)
    if not (path := workspace.export_path(run.job)).exists():
        raise HTTPException(404, "the export is no longer held; export again")
    name = f"{name_of(workspace.shelf[run.number])}.zip"
    return FileResponse(path, media_type="application/zip", filename=name)
