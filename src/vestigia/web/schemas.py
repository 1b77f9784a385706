"""The API's requests and answers, from which its OpenAPI document is made."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from vestigia.gallery.results import Failure
from vestigia.options import narrowed_poses
from vestigia.samples.gathered import LeftOut
from vestigia.samples.recipe import Recipe, Rectangle
from vestigia.web.jobs import Job, OnClash

DIGEST_PATTERN = "^[0-9a-f]{64}$"
Digest = Annotated[str, Field(pattern=DIGEST_PATTERN, description="A file's SHA-256")]
Text = Annotated[str, Field(max_length=1000)]
Name = Annotated[str, Field(min_length=1, max_length=1000)]
Number = Annotated[float, Field(ge=-1e7, le=1e7)]
GalleryKey = Annotated[str | int, Field(description="A gallery's ID, or its number in this run")]
Points = tuple[tuple[float, float], ...]
Test = Annotated[
    Name | tuple[Name, Literal["=", "!=", ">=", "<=", ">", "<"], Text],
    Field(description='Such as "brand=Nike", or ["size", ">=", "9"]'),
]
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


class NameChoice(Request):
    name: Name


class MarksChoice(Request):
    marks: bool = Field(default=False, description="It is a gallery of scene marks")
    references: GalleryKey | None = Field(default=None, description="The marks' collection")


class NewGallery(KindChoice, NameChoice, MarksChoice):
    pass


class GalleryFacts(BaseModel):
    id: str = Field(description="It lasts through restarts, moves and renaming")
    number: int = Field(description="It holds only for this run of the server")
    name: str
    folder: str
    kind: str | None = None
    method: str | None = None
    created: bool = Field(default=False, description="Whether its folder has been made")
    samples: int = 0
    subjects: int = 0
    needs_rebuild: bool = False
    references: str | None = Field(default=None, description="The folder of its marks' collection")
    error: str | None = Field(default=None, description="Why the gallery cannot be opened")


class Tests(Request):
    where: list[Test] = Field(default=[], max_length=100, description="All must hold")


class Filter(Tests):
    words: Text = ""
    columns: dict[Text, Text] = Field(default={}, description="Short for tests with =")
    offset: int = Field(default=0, ge=0, le=2**40)
    limit: int = Field(default=100, ge=0, le=1000)


class Enrolled(BaseModel):
    subject: str
    sample: str
    content: str = Field(description="With the subject, its identity")
    images: list[dict[str, Any]]
    columns: dict[str, str]
    same_pattern_as: list[str]
    scale: tuple[float | None, str] = Field(description="In ppi, and its source. Not a file's tag")


class Samples(BaseModel):
    total: int = Field(description="How many pass the filter")
    samples: list[Enrolled]
    subject_samples: dict[str, int] = Field(description="How many each of these subjects has")
    notes: tuple[str, ...]


class Subjects(Request):
    subjects: list[Name] = Field(min_length=1)


class Removal(Subjects):
    sample: Name | None = Field(default=None, description="Just this one: its name or content")
    expected: int | None = Field(default=None, description="Refuse to erase any other number")
    wait: bool = Field(default=True, description="Otherwise follow the job")


class Removing(GalleryFacts):
    job: Job


class NewEdit(Request):
    subject: Name
    sample: Name | None = Field(default=None, description="Just this one: its name or content")
    rename: Name | None = Field(default=None, description="Onto another subject, it merges them")
    columns: dict[Name, Text] = Field(default={}, description="An empty value clears one")
    ppi: float | None = Field(default=None, gt=0)
    recipe: Recipe | None = Field(default=None, description="An empty one clears it")
    same_pattern_as: Name | None = None
    own_pattern: bool = Field(default=False, description="Take the subject out of its group")


class NewEdits(Request):
    edits: list[NewEdit] = Field(min_length=1)


class File(Request):
    sha256: Digest
    name: Name


class SheetOfEdits(Request):
    sheet: File
    recipes: list[File] = Field(default=[], description="Those that the sheet names")


class ClashAnswer(Request):
    on_clash: OnClash


class Uploaded(BaseModel):
    sha256: Digest


class Pages(BaseModel):
    pages: int


class Described(Request):
    name: Name = Field(description="A label, with any subfolder. It is never used as a path.")
    side: Literal["left", "right"] | None = None
    view: Name | None = None
    recipe: Recipe | None = None
    page: int = Field(default=0, ge=0, description="From 1, in a PDF or TIFF that has several")


class Image(Described):
    sha256: Digest


class Offered(Described):
    sha256: Digest | None = Field(default=None, description="Not needed if it will be left out")


class NewEnrolment(Request):
    files: list[Offered] = Field(default=[], description="Images, their manifests, or exports")
    gallery: GalleryKey | None = Field(default=None, description="Another, to be added")
    manifest: Text | None = Field(default=None, description="Only this one; or none, if empty")
    on_clash: OnClash | None = None
    unsent: list[Failure] = Field(default=[], description="To be listed with the failures")
    subject: Name | None = Field(default=None, description="Of every sample")
    ppi: float | None = Field(default=None, gt=0)
    columns: dict[Name, Name] = Field(default={}, description="Added to every sample")
    one_sample: bool = Field(default=False, description="The images are views of a single sample")
    keep_uploads: bool = Field(default=False, description="Otherwise they are erased afterwards")


class PreviewedSubject(BaseModel):
    name: str
    samples: int
    enrolled: int = Field(description="The samples that a subject of this name has already")


class Preview(BaseModel):
    samples: int = Field(description="A file that was not sent counts as one, whatever its pages")
    subject_count: int
    subjects: list[PreviewedSubject] = Field(description="The first 200")
    columns: list[str]
    failures: list[Failure]
    left_out: list[LeftOut]
    remarks: list[str]
    manifests: list[str]
    has_collection: bool


class Photograph(BaseModel):
    width: int
    height: int
    tagged_ppi: dict[str, float] = Field(description="For each kind that would believe the tag")
    levels: tuple[float, float] = Field(description="Its dark and light greys, from 0 to 1")
    in_colour: bool


class Placement(BaseModel):
    matrix: list[list[float]] = Field(description="3 × 3, into the frame of the crop")
    bounds: tuple[int, int, int, int]
    ppi: float | None


class RulerFound(BaseModel):
    ppi: float
    points: tuple[tuple[float, float], tuple[float, float]]
    length_mm: float
    is_chequered: bool = Field(description="Then its blocks were taken to be centimetres")
    rectangle: Rectangle | None = Field(description="What an L-shaped scale spans")


class MarkOutline(BaseModel):
    outline: Points = Field(description="As a recipe takes it")
    parts: tuple[Points, ...] = Field(description="If it may itself be two marks")


class Length(Request):
    top: int = Field(default=10, ge=1, le=500)


class Options(Length):
    upright: bool = False
    mirror: bool = True

    @property
    def chosen(self) -> dict[str, Any]:
        return narrowed_poses(self.upright, self.mirror)


class NewLinks(Options, Tests):
    pass


class NewSearch(Options):
    galleries: list[GalleryKey] = Field(min_length=1)
    where: dict[str, list[Test]] = Field(default={}, description="For each gallery that has tests")
    images: list[Image] = Field(min_length=1, max_length=200, description="Of one sample")
    subject: Name | None = Field(default=None, description="Compare with this subject alone")
    case: Text = ""


class Happened(BaseModel):
    number: int
    time: str
    action: str
    summary: str
    search: str | None
    status: str | None = Field(description="Of an opinion: superseded, withdrawn or withheld")
