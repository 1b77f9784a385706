"""The API's requests and answers for searches, pairs, conclusions and cases."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, JsonValue

from vestigia.casework.cases import Exhibit, State
from vestigia.casework.laboratory import Scale
from vestigia.casework.markings import Feature, Measurement
from vestigia.casework.opinions import Conclusion
from vestigia.casework.records import SearchRecord
from vestigia.web.schemas import Matrix, Name, Request, Text

Subject = Annotated[Name | None, Field(description="Leave out for the search as a whole")]
Number = Annotated[int | None, Field(description="The standing conclusion's, or it is refused")]


class Draft(Request):
    name: Annotated[str, Field(max_length=1100)]
    revision: int = Field(description="How often it has been saved; 0 for a new one")
    value: JsonValue = Field(description="Null discards it")


class SearchPart(BaseModel):
    """One gallery's answer. Scores from different galleries are not comparable."""

    gallery: str
    name: str
    caution: str
    advice: str | None = Field(description="The record's lead, in words")
    record: SearchRecord
    conclusions: list[Conclusion]
    columns: dict[str, dict[str, str]] = Field(description="Of each subject still enrolled")
    now: dict[str, tuple[str, str]] = Field(description="The present subject and content of each")
    probe_erased: bool
    unrecorded: str | None = Field(description="Why this is missing from the gallery's history")
    scales: list[Scale] = Field(description="Those on offer, each default first")
    drafts: list[Draft]
    where: list[tuple[str, str, str]] = Field(description="Its tests, as a search takes them")


class Search(BaseModel):
    id: str
    case: str = Field(description="The one that it is filed under now")
    closed: bool
    always_blind: bool = Field(description="The laboratory has every conclusion verified blind")
    parts: list[SearchPart]


class Erasure(Search):
    notices: list[str] = Field(description="Where a file of the probe stays, and why")


class Alignment(Request):
    matrix: Matrix | None = None


class Lines(Request):
    measurements: list[Measurement] = Field(default=[], max_length=500)


class NewOpinion(Alignment, Lines):
    subject: Subject = None
    finding: Name
    examiner: Name
    notes: str = Field(default="", max_length=100_000)
    inverted: bool | None = Field(default=None, description="The probe, in the overlay")
    features: list[Feature] = Field(default=[], max_length=500)
    mark: int = Field(default=0, description="Where the probe is several marks: the one marked")


class NewConclusion(NewOpinion):
    scale: Text = Field(default="", description="If it is left out, the finding may be any text")
    case: Text = Field(default="", description="Files the search under this case")
    blind: bool = Field(default=False, description="Withhold it until it is verified")
    replaces: list[int] | None = Field(
        default=None, description="The numbers of those it may supersede. Any other gives 409"
    )


class NewVerification(NewOpinion):
    of: Number = None


class Signed(Request):
    examiner: Name
    reason: Text = ""


class NewRemark(Signed):
    subject: Subject = None
    of: Number = None


class Filing(Request):
    case: Text


class Shown(BaseModel):
    width: int
    height: int
    ppi: float | None
    scale: str | None = Field(description="With its uncertainty and source")


class Pair(BaseModel):
    probe: Shown
    reference: Shown
    opposite: bool = Field(description="One is light on dark, the other dark on light")
    matrix: tuple[tuple[float, ...], ...] | None
    tile_px: int


class Captioned(BaseModel):
    caption: str
    width: int
    height: int
    picture: str = Field(description="A data: URI")
    on_reference: bool = Field(description="It covers just what the reference's picture does")


class Figures(BaseModel):
    figures: dict[str, float]
    statements: list[str] = Field(description="The same in words")


class Measured(BaseModel):
    mm: float
    uncertainty_mm: float
    text: str
    shoe_sizes: str | None


class CaseChange(Signed):
    number: Name
    state: State


class Case(BaseModel):
    case: str
    state: State
    exhibits: list[Exhibit]
    searches: list[dict[str, Any]]
    changes: list[dict[str, Any]]


Format = Literal["html", "pdf"]
