"""The steps that prepare a photograph, as a small JSON document. The original is never altered.

Points are (x, y) in pixels of the upright photograph, from its top left corner.
"""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from vestigia.errors import InputError
from vestigia.samples.capture import Capture

# An hour of painting is a few thousand points.
MAX_RECIPE_BYTES = 2**20
MAX_PAINT_POINTS = 30_000
# Closer clicks than this measure the hand's tremor, not the ruler.
MIN_SPAN_PX = 8
MIN_COLOUR_LEVELS, MIN_WEIGHT = 2, 0.01
MAX_OUTLINE_POINTS = 1000

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate]
Millimetres = Annotated[float, Field(ge=0.1, le=1e5)]
Level = Annotated[float, Field(ge=0, le=255)]
Weight = Annotated[float, Field(ge=-100, le=100)]
Rgb = tuple[Level, Level, Level]


class _Step(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Ruler(_Step):
    """Two points a known distance apart."""

    points: tuple[Point, Point]
    length_mm: Millimetres
    automatic: bool = Field(default=False, description="Read by the software, then confirmed")

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if math.dist(*self.points) < MIN_SPAN_PX:
            raise ValueError("the two points are too close together")
        return self


class Rectangle(_Step):
    """Corners in order round a known rectangle. The first two span its width."""

    corners: tuple[Point, Point, Point, Point]
    width_mm: Millimetres
    height_mm: Millimetres

    @property
    def corner_areas(self) -> list[float]:
        """Of the parallelogram at each corner: positive where the outline turns clockwise."""
        ring = self.corners * 2
        return [
            (bx - ax) * (cy - by) - (by - ay) * (cx - bx)
            for (ax, ay), (bx, by), (cx, cy) in zip(self.corners, ring[1:], ring[2:], strict=False)
        ]

    @model_validator(mode="after")
    def _convex(self) -> Self:
        areas = self.corner_areas
        if min(areas) < MIN_SPAN_PX**2 and max(areas) > -(MIN_SPAN_PX**2):
            raise ValueError("give the four corners in order round the rectangle, well apart")
        return self


class Stroke(_Step):
    """One movement of a round brush."""

    points: tuple[Point, ...] = Field(min_length=1, max_length=MAX_PAINT_POINTS)
    radius_px: float = Field(ge=0.5, le=10_000)
    restore: bool = Field(default=False, description="Takes paint off again")


class Colours(_Step):
    """The colours of the mark and of its ground, as red, green and blue."""

    mark: Rgb
    ground: Rgb

    @model_validator(mode="after")
    def _different(self) -> Self:
        if math.dist(self.mark, self.ground) < MIN_COLOUR_LEVELS:
            raise ValueError("the mark and the ground have the same colour")
        return self


class Mix(_Step):
    """The weights of red, green and blue that a search settled on."""

    weights: tuple[Weight, Weight, Weight]

    @model_validator(mode="after")
    def _not_nothing(self) -> Self:
        if math.hypot(*self.weights) < MIN_WEIGHT:
            raise ValueError("the weights are all zero")
        return self


class Searching(_Step):
    """The poses that a search of this photograph keeps to, unless the search says otherwise."""

    upright: bool | None = None
    mirror: bool | None = None


class Viewing(_Step):
    """How the examiner looked at the photograph. It takes no part in a score."""

    brightness: float = Field(default=1, ge=0.1, le=10)
    contrast: float = Field(default=1, ge=0.1, le=10)
    inverted: bool = False


class Recipe(_Step):
    """Applied in this order: paint and outline, perspective, scale, turn, crop, colour."""

    version: Literal[1] = 1
    size: tuple[int, int] | None = Field(
        default=None, description="Of the photograph that it was made for"
    )
    paint: tuple[Stroke, ...] = Field(default=(), max_length=MAX_PAINT_POINTS)
    outline: tuple[Point, ...] | None = Field(
        default=None,
        min_length=3,
        max_length=MAX_OUTLINE_POINTS,
        description="Round one mark among several. Nothing outside it takes part",
    )
    ppi: float | None = Field(default=None, ge=0.1, le=1e5, description="After perspective")
    ruler: Ruler | None = None
    rectangle: Rectangle | None = None
    angle_deg: float = Field(
        default=0, ge=-360, le=360, description="Anticlockwise, about the centre"
    )
    crop: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = Field(
        default=None, description="Left, top, right and bottom, after perspective and turn"
    )
    colour: Colours | Mix | Literal["grey"] | None = Field(
        default=None, description="In place of the mix of channels that shows most tread"
    )
    capture: Capture | None = None
    searching: Searching = Searching()
    viewing: Viewing = Viewing()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.ppi and self.ruler:
            raise ValueError("give the scale once: as ppi or as ruler")
        if self.crop and (self.crop[0] >= self.crop[2] or self.crop[1] >= self.crop[3]):
            raise ValueError("the crop is empty; it is left, top, right, bottom")
        if sum(len(stroke.points) for stroke in self.paint) > MAX_PAINT_POINTS:
            raise ValueError(f"the paint has more than {MAX_PAINT_POINTS} points")
        return self

    @property
    def has_scale(self) -> bool:
        return bool(self.ppi or self.ruler or self.rectangle)

    def as_json(self) -> dict[str, Any]:
        """Only the steps taken, so that equal recipes are equal JSON."""
        return self.model_dump(mode="json", exclude_defaults=True)


def parse_recipe(document: object) -> Recipe:
    """From a file's bytes, or from JSON that is already parsed."""
    try:
        if isinstance(document, bytes):
            return Recipe.model_validate_json(document.removeprefix(b"\xef\xbb\xbf"))
        return Recipe.model_validate(document)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"]))[:80]
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"not a valid recipe: {where}{': ' if where else ''}{cause}") from error


def read_recipe(path: Path) -> dict[str, Any]:
    """A recipe file as the plain JSON that `ImageSource.recipe` holds."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_RECIPE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read the recipe {path}: {cause}") from error
    if len(content) > MAX_RECIPE_BYTES:
        raise InputError(f"{path}: a recipe is at most {MAX_RECIPE_BYTES // 2**20} MB")
    try:
        return parse_recipe(content).as_json()
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
