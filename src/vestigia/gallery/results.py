"""What a gallery's verbs return."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from vestigia.method import Lead, Pose
from vestigia.samples.capture import Foot
from vestigia.samples.source import SampleSource
from vestigia.tabular import Row, Tabular

# Called with the stage's name, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]

LEAD_ADVICE = {
    "strong": "Strong lead: a wrong candidate seldom does as well as the first. Compare it first.",
    "weak": "Weak lead: no candidate stands out, so look down the list. The source may be absent.",
    "none": "No lead: too little tread shows, so the order of these candidates means little.",
}


def no_progress(stage: str, done: int, total: int) -> None:
    """The default `Progress`: say nothing."""


def scale_of(image: Mapping[str, Any]) -> tuple[float | None, str]:
    if image.get("recipe"):
        from vestigia.samples.preparation import recipe_scale
        from vestigia.samples.recipe import parse_recipe

        if (scale := recipe_scale(parse_recipe(image["recipe"])))[0]:
            return scale
    return image["ppi"], image["scale_source"]


@dataclass(frozen=True)
class Facts:
    id: str  # Lasts through every change and move
    kind: str
    method: str
    samples: int
    subjects: int
    needs_rebuild: bool
    options: Mapping[str, Any] = field(default_factory=dict)  # Those that were set
    references: str | None = None  # The folder of the collection that its marks are judged against


@dataclass(frozen=True)
class Entry:
    """An enrolled sample."""

    subject: str
    sample: str
    content: str  # Digest of its images; with the subject, its identity
    images: tuple[Mapping[str, Any], ...]  # Each original's `sha256`, and what was said of it
    columns: Mapping[str, str]
    same_pattern_as: tuple[str, ...] = ()  # The other subjects that are grouped with its own
    id: int = field(
        default=0, compare=False
    )  # In its gallery. It outlasts edits, and is never reused.

    @property
    def key(self) -> tuple[str, str]:
        return self.subject, self.content

    @property
    def pattern(self) -> str:
        """The same for all the subjects that take one place in a ranking."""
        return min([self.subject, *self.same_pattern_as])

    @property
    def scale(self) -> tuple[float | None, str]:
        """That of its first image, and where it comes from. A file's own tag is not looked at."""
        return scale_of(self.images[0])

    @property
    def capture(self) -> str | None:
        return self.images[0].get("capture")

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "id"}


@dataclass(frozen=True)
class Failure:
    sample: str
    error: str


@dataclass(frozen=True)
class Repeat:
    """A new sample whose pattern other subjects have too."""

    subject: str
    sample: str
    others: tuple[str, ...]  # Closest first


@dataclass
class Enrolment(Tabular):
    added: list[Entry] = field(default_factory=list)
    already_enrolled: list[Entry] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    same_pattern: list[Repeat] = field(default_factory=list)
    stopped: bool = False  # Before every input had been tried
    hits: int = 0  # New ones that the standing searches found, which `hits` lists

    def records(self) -> list[Row]:
        """One for each sample that was given."""
        outcomes = {"added": self.added, "already enrolled": self.already_enrolled}
        return [
            *({"sample": f.sample, "outcome": "failed", "error": f.error} for f in self.failures),
            *(
                {"sample": entry.sample, "outcome": outcome, "subject": entry.subject}
                for outcome, entries in outcomes.items()
                for entry in entries
            ),
        ]


@dataclass(frozen=True)
class MarkFit:
    """How one of a probe's several marks fits a candidate."""

    image: str
    score: float
    pose: Pose
    foot: Foot | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Candidate:
    rank: int
    entry: Entry = field(repr=False)
    subject: str
    sample: str
    score: float
    pose: Pose | None
    parts: Mapping[str, float]
    passes: bool | None = None  # The calibrated threshold; None where none applies
    compared_closely: bool = True  # If not, `score` only keeps its place in the order
    foot: Foot | None = None  # Known once both captures are
    marks: tuple[MarkFit, ...] = ()  # For a probe of several marks. `pose` is the first one's.
    # Its sample, to be read again from the gallery's originals.
    original: SampleSource | None = field(default=None, repr=False, compare=False)

    def as_row(self) -> dict[str, Any]:
        """`to_json`, flat."""
        names = "rank", "subject", "sample", "score", "passes", "compared_closely"
        row = {name: getattr(self, name) for name in names}
        if self.pose:
            row |= {"angle_deg": self.pose.angle_deg, "mirrored": self.pose.mirrored}
        others = {**self.entry.columns, **self.parts}
        return row | {name: value for name, value in others.items() if name not in (*row, "probe")}

    def to_json(self) -> dict[str, Any]:
        fields = {
            "rank": self.rank,
            "subject": self.subject,
            "sample": self.sample,
            "score": self.score,
            "compared_closely": self.compared_closely,
            "passes": self.passes,
            "pose": self.pose and asdict(self.pose),
            "foot": self.foot,
            "marks": [mark.to_json() for mark in self.marks] or None,
            "parts": dict(self.parts) or None,
            "same_pattern_as": list(self.entry.same_pattern_as) or None,
            "columns": dict(self.entry.columns) or None,
        }
        return {name: value for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Conditions:
    """All that a search's result depends on, apart from the probe."""

    software: str
    kind: str
    method: str
    method_version: int
    model: str  # Its file's SHA-256
    subjects: int  # How many were searched
    upright: bool
    mirror: bool
    where: tuple[str, ...] = ()  # The tests that chose the references
    networks: tuple[str, ...] = ()  # As `Method.networks`
    options: Mapping[str, Any] = field(default_factory=dict)  # The method's other options


@dataclass(frozen=True)
class MarkFound:
    """One of several marks in a photograph."""

    photograph: str
    number: int  # From 1, the clearest first
    outline: tuple[tuple[float, float], ...]  # Its corners in the upright photograph


@dataclass(frozen=True)
class SearchResult(Tabular):
    source: SampleSource = field(repr=False)
    probe: str
    candidates: tuple[Candidate, ...] = ()
    ppi: float | None = None
    scale_source: str = "unknown"
    notes: tuple[str, ...] = ()
    error: str | None = None
    conditions: Conditions | None = field(default=None, repr=False)
    lead: Lead | None = None  # None for a method that cannot say
    mark: MarkFound | None = None  # If it is for one of several that were searched one by one

    def records(self) -> list[Row]:
        """One for each candidate, or one with the error."""
        rows: list[Row] = [{"probe": self.probe, **each.as_row()} for each in self.candidates]
        return rows or [{"probe": self.probe, "error": self.error}]

    def to_json(self) -> dict[str, Any]:
        if self.error:
            return {"probe": self.probe, "error": self.error}
        return {
            "probe": self.probe,
            "candidates": [candidate.to_json() for candidate in self.candidates],
            "scale": {"ppi": self.ppi, "source": self.scale_source},
            "notes": list(self.notes),
            **({"lead": self.lead} if self.lead else {}),
            **({"mark": asdict(self.mark)} if self.mark else {}),
        }


class SearchResults(list[SearchResult], Tabular):
    """One for each probe."""

    def records(self) -> list[Row]:
        return [row for result in self for row in result.records()]
