"""Cases, across the open galleries. A number may hold any character, so it goes in the query."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import JsonValue

from vestigia.casework.cases import DEFAULT_FOUND, Case, Found
from vestigia.web import case_schemas as schemas
from vestigia.web.routes.answers import REPORT, report_of
from vestigia.web.workspace import Open, Workspace

router = APIRouter(tags=["Cases"])


def _case(workspace: Workspace, number: str) -> Case:
    if (case := workspace.casework.cases.get(number)) is None:
        raise HTTPException(404, f"no open gallery has a case {number!r}")
    return case


@router.get("/cases")
def find_cases(
    workspace: Open, text: str = "", limit: Annotated[int, Query(ge=1, le=1000)] = DEFAULT_FOUND
) -> list[Found]:
    """By number, file name, examiner, subject or search number. Without text, the latest."""
    return workspace.casework.cases.find(text, limit=limit)


@router.get("/case")
def describe_case(workspace: Open, number: str) -> schemas.Case:
    """Its state, exhibits, searches and conclusions."""
    return schemas.Case(**_case(workspace, number).to_json())


@router.put("/case")
def change_case(workspace: Open, change: schemas.CaseChange) -> schemas.Case:
    """Close it, or reopen it."""
    cases = workspace.casework.cases
    step = cases.close if change.state == "closed" else cases.reopen
    return schemas.Case(**step(change.number, change.examiner, change.reason).to_json())


@router.get("/case/report", **REPORT)
def report_case(workspace: Open, number: str, format: schemas.Format = "html") -> Response:
    """The report of all its searches."""
    return report_of(_case(workspace, number), format)


@router.get("/desk")
def read_desk(workspace: Open) -> dict[str, JsonValue]:
    """What the page had open, so that a new tab goes on where a closed one stopped."""
    return workspace.desk


@router.put("/desk", status_code=204)
def save_desk(workspace: Open, desk: dict[str, JsonValue]) -> None:
    """It is held in memory, until the server ends."""
    workspace.desk = desk
