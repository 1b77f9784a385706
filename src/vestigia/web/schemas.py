"""The API's requests and answers, from which its OpenAPI document is made."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from vestigia.casework.records import Conclusion, SearchRecord
from vestigia.gallery.results import Entry
from vestigia.samples.recipe import Recipe

DIGEST_PATTERN = "^[0-9a-f]{64}$"
Digest = Annotated[str, Field(pattern=DIGEST_PATTERN, description="A file's SHA-256")]
Text = Annotated[str, Field(max_length=1000)]
Name = Annotated[str, Field(min_length=1, max_length=1000)]
Number = Annotated[float, Field(ge=-1e7, le=1e7)]
Matrix = Annotated[
    tuple[tuple[Number, Number, Number], tuple[Number, Number, Number]],
    Field(description="From the prepared probe's pixels to the reference's"),
]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Problem(BaseModel):
    error: str


class About(BaseModel):
    version: str
    kinds: list[str]
    image_suffixes: list[str]
    sheet_suffixes: list[str]
    max_upload_bytes: int
    too_large: str = Field(description="What to tell someone whose file is larger")
    new_galleries: str = Field(description="The folder in which galleries are created")


class KindChoice(Request):
    kind: Name


class NewGallery(KindChoice):
    name: Name


class GalleryFacts(BaseModel):
    number: int
    name: str
    folder: str
    kind: str | None = None
    method: str | None = None
    created: bool = Field(default=False, description="False until the first enrolment")
    samples: int = 0
    subjects: int = 0
    error: str | None = Field(default=None, description="Why the gallery cannot be opened")


class Filter(Request):
    words: Text = ""
    columns: dict[Text, Text] = {}
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=100, ge=0, le=1000)


class Samples(BaseModel):
    total: int = Field(description="How many pass the filter")
    samples: list[Entry]
    subject_samples: dict[str, int] = Field(description="How many each of these subjects has")


class Removal(Request):
    subjects: list[Name] = Field(min_length=1)


class Uploaded(BaseModel):
    sha256: Digest


class Pages(BaseModel):
    pages: int


class Image(Request):
    sha256: Digest
    name: Name = Field(description="A label, with any subfolder. It is never used as a path.")
    side: Literal["left", "right"] | None = None
    view: Name | None = None
    recipe: Recipe | None = None
    page: int = Field(default=0, ge=0, description="From 1, in a PDF or TIFF that has several")


class NewEnrolment(Request):
    files: list[Image] = Field(min_length=1, description="Images, and any manifest that lists them")
    subject: Name | None = Field(default=None, description="Of every sample")
    ppi: float | None = Field(default=None, gt=0)
    columns: dict[Name, Name] = Field(default={}, description="Added to every sample")
    one_sample: bool = Field(default=False, description="The images are views of a single sample")
    keep_uploads: bool = Field(default=False, description="Otherwise they are erased afterwards")


class Photograph(BaseModel):
    width: int
    height: int
    tagged_ppi: dict[str, float] = Field(description="For each kind that would believe the tag")
    levels: tuple[float, float] = Field(description="Its dark and light greys, from 0 to 1")


class Placement(BaseModel):
    matrix: list[list[float]] = Field(description="3 × 3, into the frame of the crop")
    bounds: tuple[int, int, int, int]
    ppi: float | None


class RulerFound(BaseModel):
    ppi: float
    points: tuple[tuple[float, float], tuple[float, float]]
    length_mm: float


class Options(Request):
    upright: bool = False
    mirror: bool = True
    top: int = Field(default=10, ge=1, le=500)


class NewSearch(Options):
    galleries: list[int] = Field(min_length=1)
    images: list[Image] = Field(min_length=1, max_length=200, description="Of one sample")
    subject: Name | None = Field(default=None, description="Compare with this subject alone")
    case: Text = ""


class SearchPart(BaseModel):
    """One gallery's answer. Scores from different galleries are not comparable."""

    gallery: int
    name: str
    caution: str
    record: SearchRecord
    conclusions: list[Conclusion]
    columns: dict[str, dict[str, str]] = Field(description="Of each subject still enrolled")
    probe_erased: bool
    unrecorded: str | None = Field(description="Why this is missing from the gallery's history")


class Search(BaseModel):
    id: str
    parts: list[SearchPart]


class NewConclusion(Request):
    subject: Name | None = Field(default=None, description="Leave out for the search as a whole")
    finding: Name
    examiner: Name
    case: Text = ""
    notes: str = Field(default="", max_length=100_000)
    matrix: Matrix | None = None


class Alignment(Request):
    matrix: Matrix | None = None


class Shown(BaseModel):
    width: int
    height: int
    ppi: float | None


class Pair(BaseModel):
    probe: Shown
    reference: Shown
    opposite: bool = Field(description="One is light on dark, the other dark on light")
    matrix: tuple[tuple[float, ...], ...] | None


class Captioned(BaseModel):
    caption: str
    width: int
    height: int
    picture: str = Field(description="A data: URI")


class Happened(BaseModel):
    number: int
    time: str
    action: str
    summary: str
    search: str | None
