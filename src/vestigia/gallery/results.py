"""What a gallery's verbs return."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from vestigia.method import Pose
from vestigia.samples.source import SampleSource

# Called with the stage's name, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """The default `Progress`: say nothing."""


@dataclass(frozen=True)
class Entry:
    """An enrolled sample."""

    subject: str
    sample: str
    content: str  # Digest of its images; with the subject, its identity
    images: tuple[Mapping[str, Any], ...]  # Each original's `sha256`, and what was said of it
    columns: Mapping[str, str]

    @property
    def key(self) -> tuple[str, str]:
        return self.subject, self.content

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Failure:
    sample: str
    error: str


@dataclass(frozen=True)
class Enrolment:
    added: list[Entry] = field(default_factory=list)
    already_enrolled: list[Entry] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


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

    def to_json(self) -> dict[str, Any]:
        fields = {
            "rank": self.rank,
            "subject": self.subject,
            "sample": self.sample,
            "score": self.score,
            "compared_closely": self.compared_closely,
            "passes": self.passes,
            "pose": self.pose and asdict(self.pose),
            "parts": dict(self.parts) or None,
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


@dataclass(frozen=True)
class SearchResult:
    source: SampleSource = field(repr=False)
    probe: str
    candidates: tuple[Candidate, ...] = ()
    ppi: float | None = None
    scale_source: str = "unknown"
    notes: tuple[str, ...] = ()
    error: str | None = None
    conditions: Conditions | None = field(default=None, repr=False)

    def to_json(self) -> dict[str, Any]:
        if self.error:
            return {"probe": self.probe, "error": self.error}
        return {
            "probe": self.probe,
            "candidates": [candidate.to_json() for candidate in self.candidates],
            "scale": {"ppi": self.ppi, "source": self.scale_source},
            "notes": list(self.notes),
        }
