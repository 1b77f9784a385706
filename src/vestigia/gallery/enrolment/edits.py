"""What may be changed of an enrolled sample, and the entry that results."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from vestigia.errors import VestigiaError
from vestigia.gallery.identity import content_digest, folded
from vestigia.gallery.results import Entry, scale_of
from vestigia.samples.capture import CAPTURE_COLUMN, tidy_capture
from vestigia.samples.columns import SPELLINGS
from vestigia.samples.manifest import check_ppi
from vestigia.samples.names import canonical

# The heading under which a manifest or a sheet of edits groups subjects as one pattern.
PATTERN_COLUMN = "same_pattern_as"
RESERVED_COLUMNS = frozenset({*SPELLINGS, "dpi", PATTERN_COLUMN})


@dataclass(frozen=True)
class Edit:
    """Of every sample of `subject`, or of one. Subjects are named as they were before any edit."""

    subject: str
    sample: str | None = None  # Its name, or its `content`
    rename: str | None = None  # Onto a subject that exists, it merges the two
    columns: Mapping[str, str] = field(default_factory=dict)  # An empty value clears one
    ppi: float | None = None
    recipe: Mapping[str, Any] | None = None  # As JSON. An empty one clears it
    same_pattern_as: str | None = None  # Another subject
    own_pattern: bool = False  # Takes the subject out of its group
    image: int | None = None  # `ppi` and `recipe` are for just this one, counted from 0
    origin: str = ""  # Starts a message about it: a sheet's row, say

    def checked(self) -> "Edit":
        """With its names in their stored form."""
        if self.rename is not None and not self.rename.strip():
            raise VestigiaError("a subject's ID cannot be blank")
        if self.ppi is not None:
            check_ppi(self.ppi, self.ppi)
        for name in self.columns:
            if not name.strip():
                raise VestigiaError("a column needs a name")
            if folded(name) in RESERVED_COLUMNS:
                raise VestigiaError(
                    f"{name!r} has a meaning of its own, and is not set as a column"
                )
        return replace(
            self,
            subject=canonical(self.subject),
            rename=self.rename and canonical(self.rename.strip()),
            columns={
                canonical(n.strip()): canonical(str(t).strip()) for n, t in self.columns.items()
            },
            same_pattern_as=self.same_pattern_as and canonical(self.same_pattern_as),
        )

    def wishes(self, entry: Entry) -> Iterator[tuple[object, str, object]]:
        """What it asks of a sample: a key, a name and a value for each, to find contradictions."""
        yield from ((folded(name), name, text) for name, text in self.columns.items())
        if self.rename is not None:
            yield "subject", "subject", self.rename
        for name in ("ppi", "recipe"):
            if (value := getattr(self, name)) is not None:
                yield from (((name, place), name, value) for place in self._places(entry))

    def _places(self, entry: Entry) -> list[int]:
        return [n for n in range(len(entry.images)) if self.image in (None, n)]

    def applied(self, entry: Entry) -> Entry:
        spelt, columns = {folded(name): name for name in entry.columns}, dict(entry.columns)
        columns |= {spelt.get(folded(name), name): text for name, text in self.columns.items()}
        if "page" not in spelt and any(image.get("page") for image in entry.images):
            columns = {name: text for name, text in columns.items() if folded(name) != "page"}
        places = self._places(entry)
        images = tuple(self._prepared(i) if n in places else i for n, i in enumerate(entry.images))
        return replace(
            entry,
            subject=self.rename or entry.subject,
            columns={name: text for name, text in columns.items() if text},
            images=images,
            content=entry.content if images == entry.images else content_digest(images),
        )

    def _prepared(self, image: Mapping[str, Any]) -> Mapping[str, Any]:
        for name, text in self.columns.items():
            if folded(name) == CAPTURE_COLUMN and image.get("capture") != tidy_capture(text):
                image = {**image, "capture": tidy_capture(text) or None}
        if self.recipe is not None:
            image = {**image, "recipe": dict(self.recipe) or None}
        if self.ppi is None or self.ppi == scale_of(image)[0]:
            return image
        if self.recipe is None and (recipe := image.get("recipe")):
            if "rectangle" in recipe:
                raise VestigiaError(
                    f"the scale of {image['name']} comes from its recipe's rectangle; "
                    "give a corrected recipe instead"
                )
            # A recipe's own scale would prevail.
            rest = {step: value for step, value in recipe.items() if step not in ("ppi", "ruler")}
            image = {**image, "recipe": rest or None}
        if self.ppi == image["ppi"]:
            return image
        return {**image, "ppi": float(self.ppi), "scale_source": "given"}


@dataclass(frozen=True)
class Change:
    subject: str  # As it was
    sample: str | None  # None for a change to the subject's pattern
    field: str  # "subject", "ppi", "recipe", "same_pattern_as", "copy of", or a column
    old: Any
    new: Any
    id: int | None = None  # The sample's


@dataclass(frozen=True)
class Edited:
    changes: list[Change] = field(default_factory=list)
    samples: int = 0  # How many changed
    extracted: int = 0  # How many of those got a new template
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        for change in fields["changes"]:
            del change["id"]
        return fields


def changes_between(old: Entry, new: Entry) -> Iterator[Change]:
    pairs: list[tuple[str, Any, Any]] = [("subject", old.subject, new.subject)]
    for name in {**old.columns, **new.columns}:
        pairs.append((name, old.columns.get(name), new.columns.get(name)))
    for before, after in zip(old.images, new.images, strict=True):
        if before != after:
            scales = scale_of(before)[0], scale_of(after)[0]
            pairs.append(
                ("ppi", *scales) if scales[0] != scales[1] else ("ppi", before["ppi"], after["ppi"])
            )
            pairs.append(("recipe", before.get("recipe"), after.get("recipe")))
    for name, was, now in pairs:
        if was != now:
            yield Change(old.subject, old.sample, name, was, now, old.id)
