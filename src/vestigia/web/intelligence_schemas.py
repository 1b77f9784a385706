"""The API's requests and answers about links and hits."""

from typing import Literal

from pydantic import BaseModel, Field

from vestigia.gallery.results import Failure
from vestigia.method import Lead, Pose
from vestigia.web.schemas import Name, Request, Tests, Text


class Named(BaseModel):
    """An enrolled sample."""

    id: int
    subject: str
    sample: str
    content: str
    columns: dict[str, str]


class Pattern(BaseModel):
    entry: Named = Field(description="The reference that best explains the marks")
    lead: Lead


class Link(BaseModel):
    a: Named
    b: Named
    score: float
    pose: Pose | None
    foot: str | None
    group: int | None = Field(description="Its place among the groups, from 1")
    pattern: Pattern | None
    search: str | None = Field(description="Its record, if an examiner has concluded on it")
    finding: str | None


class Group(BaseModel):
    marks: list[Named]
    scenes: list[str]
    pattern: Pattern | None


class Links(BaseModel):
    pairs: list[Link]
    groups: list[Group]
    failures: list[Failure]
    notes: tuple[str, ...]


class Opened(BaseModel):
    search: str = Field(description="The ID of a recorded search with one candidate")


class WantedHits(Tests):
    decided: bool = Field(default=False, description="Confirmed and dismissed hits too")
    limit: int = Field(default=60, ge=1, le=10_000)


class Hit(BaseModel):
    id: str
    mark: Named
    shoe: Named | None = Field(description="Null once it has been removed")
    score: float
    found: str
    status: str
    examiner: str
    decided: str
    finding: str | None


class Hits(BaseModel):
    total: int
    hits: list[Hit]
    notes: tuple[str, ...]


class Decision(Request):
    status: Literal["confirmed", "dismissed", "waiting"]
    examiner: Name
    reason: Text = ""
