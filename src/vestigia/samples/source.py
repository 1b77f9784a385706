"""A sample before it is decoded: where its images are, and what the user said of them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vestigia.errors import InputError
from vestigia.samples.decode import Decoded, decode, page_count
from vestigia.samples.names import showable
from vestigia.samples.sample import MM_PER_INCH, RESIZED_TAG, TAG, Picture, Sample

if TYPE_CHECKING:
    from vestigia.samples.recipe import Recipe

SizeRange = tuple[float, float]
# A kind's own way from a decoded picture and its recipe to what methods see.
Develop = Callable[[Picture, "Recipe | None"], Picture]

RESIZED = (
    "The file's tag says {:g} ppi, but its EXIF data shows that it has been resized since, "
    "which makes that {:g} ppi."
)


def believed_ppi(decoded: Decoded, plausible_mm: SizeRange) -> float | None:
    """The file's tag, unless it puts the image's longer side outside `plausible_mm`.

    A program that resizes a picture and leaves its EXIF size behind leaves its tag too.
    """
    if not decoded.tagged_ppi:
        return None
    ppi = round(decoded.tagged_ppi * decoded.resized_by, 1)
    longer_mm = max(decoded.pixels.shape) / (ppi or math.inf) * MM_PER_INCH
    return ppi if ppi and plausible_mm[0] <= longer_mm <= plausible_mm[1] else None


@dataclass(frozen=True)
class ImageSource:
    file: Path | bytes = field(repr=False)
    name: str
    ppi: float | None = None
    scale_source: str = "unknown"
    side: str | None = None
    view: str | None = None
    recipe: Mapping[str, Any] | None = None  # Plain JSON, as `recipe.read_recipe` gives it
    page: int = 0  # From 1, in a file that has several
    capture: str | None = None

    @property
    def label(self) -> str:
        return f"{self.name} page {self.page}" if self.page else self.name

    def pages(self) -> list["ImageSource"]:
        """Itself, unless its file has several pages."""
        count = page_count(self.file)
        return [replace(self, page=page + 1) for page in range(count)] if count > 1 else [self]

    def read(self) -> bytes:
        if isinstance(self.file, bytes):
            return self.file
        try:
            return self.file.read_bytes()
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(showable(f"cannot read {self.file}: {cause}")) from error

    def load(self, plausible_mm: SizeRange, develop: Develop | None = None) -> Picture:
        recipe = None
        if self.recipe:
            from vestigia.samples.recipe import parse_recipe

            recipe = parse_recipe(self.recipe)
        in_colour = bool(develop or (recipe and recipe.colour))
        picture = self._picture(decode(self.file, self.page, in_colour=in_colour), plausible_mm)
        if develop:
            return develop(picture, recipe)
        if recipe:
            from vestigia.samples.preparation import prepare

            return prepare(picture, recipe)
        return picture

    def _picture(self, decoded: Decoded, plausible_mm: SizeRange) -> Picture:
        said = self.ppi, self.scale_source, self.side, self.view
        picture = Picture(decoded.pixels, *said, capture=self.capture, colour=decoded.colour)
        if self.ppi or not (ppi := believed_ppi(decoded, plausible_mm)):
            return picture
        if decoded.resized_by == 1:
            return replace(picture, ppi=ppi, scale_source=TAG)
        note = RESIZED.format(decoded.tagged_ppi, ppi)
        return replace(picture, ppi=ppi, scale_source=RESIZED_TAG, notes=(note,))


@dataclass(frozen=True)
class SampleSource:
    id: str
    subject: str | None
    images: tuple[ImageSource, ...]
    columns: Mapping[str, str] = field(default_factory=dict)
    problem: str | None = None  # Why it is already known to be unusable

    def check(self) -> None:
        if self.problem:
            raise InputError(self.problem)

    def load(
        self, plausible_mm: SizeRange = (0, math.inf), develop: Develop | None = None
    ) -> Sample:
        self.check()
        pictures = []
        for image in self.images:
            try:
                pictures.append(image.load(plausible_mm, develop))
            except InputError as error:
                if image.label == self.id:
                    raise
                raise InputError(f"{image.label}: {error}") from error
        return Sample(tuple(pictures), self.id, self.subject)

    @property
    def searching(self) -> Mapping[str, Any]:
        """The search options that its first image's recipe holds."""
        return next((image.recipe or {} for image in self.images), {}).get("searching", {})

    @property
    def default_subject(self) -> str:
        """The subject to enrol under when none is given: the sample's ID, or its file's stem."""
        if self.images[0].label != self.id:
            return self.id
        return Path(self.images[0].name.replace("\\", "/")).stem or "unnamed"
