"""Links between scenes, and hits between marks and shoes."""

from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response

from vestigia.api import Gallery
from vestigia.casework.hits import HitList
from vestigia.casework.recorded_pairs import RecordedPairs, link_result
from vestigia.gallery.search.linking import Links
from vestigia.pictures import as_jpeg, contact_sheet
from vestigia.web import intelligence_schemas as schemas
from vestigia.web.jobs import Job, Run
from vestigia.web.routes.answers import JPEG, THUMBNAIL_PX, jpeg
from vestigia.web.schemas import NewLinks
from vestigia.web.workspace import Open, Workspace

router = APIRouter(prefix="/galleries/{gallery}", tags=["Intelligence"])


def _answer(links: Links) -> schemas.Links:
    return schemas.Links.model_validate(links, from_attributes=True)


@router.post("/links", status_code=202)
def link(workspace: Open, gallery: str, options: NewLinks) -> Job:
    """Find the pairs and groups most likely to share a source, which are the job's result."""
    opened = workspace.shelf[gallery]

    def work(run: Run) -> dict[str, Any]:
        run.kept = opened.link(
            top=options.top, where=options.where, progress=run.report_or_stop, **options.chosen
        )
        return _answer(run.kept).model_dump() | {"asked": options.model_dump()}

    return workspace.start("link", gallery, work).job


def _found(workspace: Workspace, gallery: str, job: str) -> Links:
    for run in workspace.jobs.of_gallery(workspace.shelf.number(gallery)):
        if run.job.id == job and isinstance(run.kept, Links):
            return run.kept
    raise HTTPException(404, "those links are no longer held; find them again")


@router.get("/links/{job}")
def found_links(workspace: Open, gallery: str, job: str) -> schemas.Links:
    """What that job found, with the conclusions that stand now."""
    links = _found(workspace, gallery, job)
    return _answer(RecordedPairs(workspace.shelf[gallery]).with_conclusions(links))


@router.post("/links/{job}/pairs/{a}/{b}")
def open_link(workspace: Open, gallery: str, job: str, a: int, b: int) -> schemas.Opened:
    """The record of a listed pair, named by its samples' IDs. It is made when first asked for."""
    opened, pairs = workspace.shelf[gallery], _found(workspace, gallery, job).pairs
    if not (pair := next((each for each in pairs if {each.a.id, each.b.id} == {a, b}), None)):
        raise HTTPException(404, "that pair was not listed")
    if opened.journal.is_read_only and not pair.search:
        results = {workspace.shelf.number(gallery): link_result(opened, pair)}
        return schemas.Opened(search=workspace.casework.record(results, ""))
    return schemas.Opened(search=opened.open_link(pair).record.search)


def _is_served(workspace: Workspace, marks: Path) -> bool:
    """A collection may be named by galleries of marks that this server was not given."""
    return marks.resolve() in {each.path for each in workspace.shelf}


def _holder(workspace: Workspace, gallery: str, hit: str) -> Gallery:
    if not _is_served(workspace, workspace.shelf[gallery].hit(hit).gallery):
        raise HTTPException(404, "the gallery of that hit's mark is not open")
    return workspace.shelf[gallery]


@router.post("/hits")
def list_hits(workspace: Open, gallery: str, wanted: schemas.WantedHits) -> schemas.Hits:
    """Of a gallery of marks, or of a collection. Those that wait come first, strongest first."""
    found = workspace.shelf[gallery].hits(decided=wanted.decided, where=wanted.where)
    served = {marks for marks in {hit.gallery for hit in found} if _is_served(workspace, marks)}
    hits = [hit for hit in found if hit.gallery in served]
    others = ("More hits belong to a gallery of marks that is not open.",) * (
        len(hits) < len(found)
    )
    listed = [schemas.Hit.model_validate(h, from_attributes=True) for h in hits[: wanted.limit]]
    return schemas.Hits(total=len(hits), hits=listed, notes=found.notes + others)


@router.get("/hits/{hit}/{side}", **JPEG)
def hit_picture(workspace: Open, gallery: str, hit: str, side: Literal["mark", "shoe"]) -> Response:
    """A small picture of the hit's mark, or of its shoe."""
    hits = HitList(_holder(workspace, gallery, hit))
    entry, source = hits.mark(hit) if side == "mark" else hits.shoe(hit)

    def draw() -> bytes:
        return as_jpeg(contact_sheet(source.load(), THUMBNAIL_PX), THUMBNAIL_PX)

    return jpeg(workspace.thumbnails.get(entry.content, draw))


@router.post("/hits/{hit}/opening")
def open_hit(workspace: Open, gallery: str, hit: str) -> schemas.Opened:
    """The hit's record, to compare and conclude on. It is made when first asked for."""
    return schemas.Opened(search=_holder(workspace, gallery, hit).open_hit(hit).record.search)


@router.post("/hits/{hit}/decision")
def decide_hit(workspace: Open, gallery: str, hit: str, decision: schemas.Decision) -> schemas.Hit:
    """Confirm a hit, which solves its mark; dismiss it; or make it wait again."""
    decided = _holder(workspace, gallery, hit).decide(hit, **decision.model_dump())
    return schemas.Hit.model_validate(decided, from_attributes=True)
