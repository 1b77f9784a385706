"""Searching, concluding, verifying and reporting."""

from collections.abc import Mapping
from dataclasses import astuple

from fastapi import APIRouter, Response

from vestigia.casework import drafts
from vestigia.casework.erasing import erase_probe as erase
from vestigia.casework.examination import checked_pose
from vestigia.casework.opinions import Opinion
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError
from vestigia.gallery.results import LEAD_ADVICE
from vestigia.gallery.search.filters import Where, parse_tests
from vestigia.method import SearchOptions
from vestigia.web import case_schemas as schemas
from vestigia.web.dropped import one_sample
from vestigia.web.routes.answers import REPORT, report_of
from vestigia.web.schemas import Length, NewSearch
from vestigia.web.shelf import name_of
from vestigia.web.workspace import Open, Workspace

router = APIRouter(prefix="/searches", tags=["Searches"])

PART = "/{search}/galleries/{gallery}"


def _answer(workspace: Workspace, parts: Mapping[int, PastSearch]) -> schemas.Search:
    first, laboratory = next(iter(parts.values())), workspace.casework.laboratory
    ids, entries = workspace.shelf.ids(), {n: past.entries() for n, past in parts.items()}
    answers = [
        schemas.SearchPart(
            gallery=ids[number],
            name=name_of(past.gallery),
            caution=past.kind.caution,
            advice=LEAD_ADVICE.get(past.record.lead or ""),
            record=past.record,
            conclusions=list(past.conclusions),
            columns={subject: dict(entry.columns) for subject, entry in entries[number].items()},
            now={subject: entry.key for subject, entry in entries[number].items()},
            probe_erased=past.source is None,
            unrecorded=workspace.casework.why_unrecorded(past.record.search, number),
            scales=laboratory.scales_for(past.kind.name),
            drafts=[schemas.Draft(**vars(draft)) for draft in drafts.saved(past)],
            where=[astuple(test) for test in parse_tests(past.record.conditions.where)],
        )
        for number, past in sorted(parts.items())
    ]
    return schemas.Search(
        id=first.record.search,
        case=first.case,
        closed=any(past.is_closed for past in parts.values()),
        always_blind=laboratory.blind_verification,
        parts=answers,
    )


def _opinion(new: schemas.NewOpinion, scale: str = "") -> Opinion:
    said = new.model_dump(include={"finding", "examiner", "subject", "notes", "inverted", "mark"})
    said |= {"features": tuple(new.features), "measurements": tuple(new.measurements)}
    return Opinion(**said, scale=scale, pose=checked_pose(new.matrix))


@router.post("", status_code=201)
def search(workspace: Open, new: NewSearch) -> schemas.Search:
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


@router.get("/{search}/report", **REPORT)
def report(workspace: Open, search: str, format: schemas.Format = "html") -> Response:
    """The case report of this search alone."""
    return report_of(list(workspace.casework.reopen(search).values()), format)


@router.put("/{search}/case")
def file_search(workspace: Open, search: str, filing: schemas.Filing) -> schemas.Search:
    """Move the search, with its conclusions, to another case or to none."""
    workspace.casework.file(search, filing.case)
    return reopen_search(workspace, search)


@router.delete("/{search}/probe")
def erase_probe(workspace: Open, search: str) -> schemas.Erasure:
    """Erase the galleries' copies of the probe from this case. The record and its hashes stay."""
    parts = list(workspace.casework.reopen(search).values())
    notices = erase(parts)
    workspace.forget(image["sha256"] for image in parts[0].record.images)
    return schemas.Erasure(**dict(reopen_search(workspace, search)), notices=notices)


@router.put(PART + "/length")
def list_more(workspace: Open, search: str, gallery: str, new: Length) -> schemas.Search:
    """List up to `top` candidates. Those that are listed already keep their ranks and scores."""
    workspace.casework.list_more(search, gallery, new.top)
    return reopen_search(workspace, search)


@router.post(PART + "/conclusions", status_code=201)
def conclude(
    workspace: Open, search: str, gallery: str, new: schemas.NewConclusion
) -> schemas.Search:
    """Record a conclusion. One on the same subject, or that it contradicts, is superseded."""
    case = workspace.casework.cases.open_number(new.case)
    workspace.casework.examine(search, gallery).conclude(
        _opinion(new, new.scale), case=case or None, blind=new.blind, replaces=new.replaces
    )
    if case:
        workspace.casework.file(search, case)
    return reopen_search(workspace, search)


@router.post(PART + "/verifications", status_code=201)
def verify(
    workspace: Open, search: str, gallery: str, new: schemas.NewVerification
) -> schemas.Search:
    """Record a second examiner's opinion. It is blind if the first was still withheld."""
    workspace.casework.examine(search, gallery).verify(_opinion(new), of=new.of)
    return reopen_search(workspace, search)


@router.post(PART + "/withdrawals", status_code=201)
def withdraw(workspace: Open, search: str, gallery: str, new: schemas.NewRemark) -> schemas.Search:
    """Withdraw a conclusion. It stays on record."""
    workspace.casework.examine(search, gallery).withdraw(**new.model_dump())
    return reopen_search(workspace, search)


@router.post(PART + "/disclosures", status_code=201)
def disclose(workspace: Open, search: str, gallery: str, new: schemas.NewRemark) -> schemas.Search:
    """Show a withheld conclusion before it is verified, which then cannot be done blind."""
    workspace.casework.examine(search, gallery).disclose(**new.model_dump())
    return reopen_search(workspace, search)


@router.put(PART + "/drafts")
def save_draft(
    workspace: Open, search: str, gallery: str, draft: schemas.Draft, unanswered: bool = False
) -> schemas.Draft:
    """Keep work in hand. If it was saved elsewhere since that revision, the answer is 409.

    `unanswered` says that the caller's last save of it got no answer.
    """
    past = workspace.casework.examine(search, gallery).past
    saved = drafts.save(past, drafts.Draft(**dict(draft)), unanswered=unanswered)
    return schemas.Draft(**vars(saved))
