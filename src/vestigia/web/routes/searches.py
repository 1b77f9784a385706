"""Searching, comparing, concluding and reporting."""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from vestigia import pictures
from vestigia.casework.history import History
from vestigia.casework.records import Conclusion
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError
from vestigia.gallery.search.filters import Where
from vestigia.method import Pose, SearchOptions
from vestigia.samples.sample import Picture, Sample
from vestigia.web import schemas
from vestigia.web.dropped import one_sample
from vestigia.web.routes.answers import CLOSE_UP_PX, JPEG, PNG, close_up, inked, jpeg
from vestigia.web.shelf import name_of
from vestigia.web.workspace import Open, Workspace

router = APIRouter(prefix="/searches", tags=["Searches"])

PART = "/{search}/galleries/{gallery}"
CANDIDATE = PART + "/candidates/{rank}"
REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
)
CARD_PX = 480
Ink = Annotated[
    Literal["dark", "light"] | None, Query(description="Only those parts, in an overlay's colour")
]
# An alignment that shrinks the probe's area more than this has collapsed it.
MIN_AREA_RATIO = 1e-8


def _answer(workspace: Workspace, parts: Mapping[int, PastSearch]) -> schemas.Search:
    search = next(iter(parts.values())).record.search
    ids, entries = workspace.shelf.ids(), {n: past.entries() for n, past in parts.items()}
    answers = [
        schemas.SearchPart(
            gallery=ids[number],
            name=name_of(past.gallery),
            caution=past.kind.caution,
            record=past.record,
            conclusions=list(past.conclusions),
            columns={subject: dict(entry.columns) for subject, entry in entries[number].items()},
            now={subject: entry.key for subject, entry in entries[number].items()},
            probe_erased=past.source is None,
            unrecorded=workspace.casework.unrecorded.get((search, number)),
        )
        for number, past in sorted(parts.items())
    ]
    return schemas.Search(id=search, parts=answers)


def _pose(matrix: schemas.Matrix | None) -> Pose | None:
    if matrix is None:
        return None
    if abs(np.linalg.det(np.array(matrix)[:, :2])) < MIN_AREA_RATIO:
        raise VestigiaError("the matrix collapses the probe")
    return Pose.from_matrix(np.array(matrix))


def _reference(workspace: Workspace, past: PastSearch, rank: int) -> Sample:
    listed = past.listed(rank)
    key = past.folder, listed.content, repr(listed.images)  # An edit may change just its scale
    return workspace.samples.get(key, lambda: past.reference(listed))


def _whole(sample: Sample, past: PastSearch) -> Picture:
    """The picture that a pose speaks of, or all of them where the method gives no poses."""
    if len(sample.pictures) == 1 or any(listed.pose for listed in past.record.candidates):
        return sample.pictures[0]
    return Picture(pictures.contact_sheet(sample, CLOSE_UP_PX // 2))


def _shown(picture: Picture) -> schemas.Shown:
    height, width = picture.pixels.shape
    return schemas.Shown(width=width, height=height, ppi=picture.ppi)


@router.post("", status_code=201)
def search(workspace: Open, new: schemas.NewSearch) -> schemas.Search:
    """Rank each gallery's subjects for one probe, and record that in each gallery's history."""
    tests: dict[int, Where] = dict.fromkeys(map(workspace.shelf.number, new.galleries))
    for gallery, where in new.where.items():
        if (number := workspace.shelf.number(gallery)) not in tests:
            raise VestigiaError("there are tests for a gallery that is not searched")
        tests[number] = where
    source = one_sample([(image, workspace.file(image.sha256)) for image in new.images])
    options = SearchOptions(new.chosen)
    parts = workspace.casework.search(
        tests, source, options, top=new.top, subject=new.subject, case=new.case
    )
    return _answer(workspace, parts)


@router.get("/{search}")
def reopen_search(workspace: Open, search: str) -> schemas.Search:
    """A past search as it was recorded, with its conclusions."""
    return _answer(workspace, workspace.casework.reopen(search))


@router.get("/{search}/report", response_class=HTMLResponse)
def report(workspace: Open, search: str) -> HTMLResponse:
    """The case report: one self-contained page."""
    from vestigia.report.case import case_page

    page = case_page(list(workspace.casework.reopen(search).values()))
    return HTMLResponse(page, headers={"Content-Security-Policy": REPORT_POLICY})


@router.delete("/{search}/probe")
def erase_probe(workspace: Open, search: str) -> schemas.Search:
    """Erase the galleries' copies of the probe. The record, with its hashes, stays."""
    for past in workspace.casework.reopen(search).values():
        History(past.gallery).erase_probe(past.record)
        workspace.forget(image["sha256"] for image in past.record.images)
    return reopen_search(workspace, search)


@router.post(PART + "/conclusions", status_code=201)
def conclude(
    workspace: Open, search: str, gallery: str, new: schemas.NewConclusion
) -> schemas.Search:
    """Record the examiner's conclusion. An earlier one on the subject is kept, as superseded."""
    said = new.model_dump(exclude={"matrix"})
    conclusion = Conclusion(search, **said, pose=_pose(new.matrix))
    workspace.casework.conclude(workspace.shelf.number(gallery), conclusion)
    return reopen_search(workspace, search)


@router.get(PART + "/probe", **PNG)
def probe_picture(workspace: Open, search: str, gallery: str, ink: Ink = None) -> Response:
    """The probe after its recipe. What was painted out is transparent."""
    past = workspace.casework.part(search, gallery)
    picture = _whole(past.probe, past)
    return inked(picture, ink, pictures.PROBE_RGB) if ink else close_up(picture)


@router.get(CANDIDATE)
def describe_pair(workspace: Open, search: str, gallery: str, rank: int) -> schemas.Pair:
    """The full sizes of both pictures, and the pose's matrix refined from them."""
    past = workspace.casework.part(search, gallery)
    known = _reference(workspace, past, rank)
    probe, reference = _whole(past.probe, past), _whole(known, past)
    pose = past.methods_pose(past.listed(rank), known)
    opposite = pose is not None and pictures.align(probe, reference, pose, CARD_PX).opposite
    return schemas.Pair(
        probe=_shown(probe),
        reference=_shown(reference),
        opposite=opposite,
        matrix=pose.matrix if pose else None,
    )


@router.get(CANDIDATE + "/reference", **PNG)
def reference_picture(
    workspace: Open, search: str, gallery: str, rank: int, ink: Ink = None
) -> Response:
    """The candidate's closest sample."""
    past = workspace.casework.part(search, gallery)
    picture = _whole(_reference(workspace, past, rank), past)
    return inked(picture, ink, pictures.REFERENCE_RGB) if ink else close_up(picture)


@router.get(CANDIDATE + "/overlay", **JPEG)
def overlay_picture(workspace: Open, search: str, gallery: str, rank: int) -> Response:
    """The probe in orange, laid over the reference in blue."""
    past = workspace.casework.part(search, gallery)
    known = _reference(workspace, past, rank)
    if (pose := past.methods_pose(past.listed(rank), known)) is None:
        raise VestigiaError("this candidate has no pose")
    pair = past.probe.pictures[0], known.pictures[0]
    return jpeg(pictures.as_jpeg(pictures.align(*pair, pose, CARD_PX).overlay()))


@router.post(CANDIDATE + "/evidence")
def evidence(
    workspace: Open, search: str, gallery: str, rank: int, alignment: schemas.Alignment
) -> list[schemas.Captioned]:
    """The method's own pictures of the pair, under its pose or under the matrix given."""
    past = workspace.casework.part(search, gallery)
    known = _reference(workspace, past, rank)
    pose = _pose(alignment.matrix) or past.methods_pose(past.listed(rank), known)
    return [
        schemas.Captioned(
            caption=caption,
            width=pixels.shape[1],
            height=len(pixels),
            picture=pictures.data_uri(pixels, CLOSE_UP_PX // 2),
        )
        for caption, pixels in past.evidence(known, pose).items()
    ]
