"""What a validation found. A report carries it as JSON, for a later run to be set beside."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vestigia.errors import VestigiaError
from vestigia.evaluation import Evaluation

RECORD_ID = "validation-record"
_IN_A_REPORT = re.compile(f'<script type="application/json" id="{RECORD_ID}">(.*?)</script>', re.S)


@dataclass(frozen=True)
class ProbeResult:
    name: str
    subject: str
    content: str  # Digest of its files and recipe; empty if they cannot be read
    enrolled: bool  # Whether its subject is
    rank: int | None  # Of its subject; None for a stranger or a failure
    score: float | None  # Its subject's, or a stranger's best; None for a failure

    @property
    def key(self) -> tuple[str, str]:
        """The same after its file is renamed or moved."""
        return self.subject, self.content or self.name

    @property
    def outcome(self) -> str:
        if self.score is None:
            return "failed"
        return f"rank {self.rank}" if self.enrolled else "stranger"


@dataclass(frozen=True)
class Baseline:
    """The part of a record that later releases must be able to read."""

    made: str
    conditions: Mapping[str, str]  # Versions, hashes and settings, by their names in the report
    probes: Sequence[ProbeResult]

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Baseline":
        """From a validation report, or from the saved output of `validate --json`."""
        from pydantic import TypeAdapter

        try:
            text = Path(path).read_bytes()
            found = _IN_A_REPORT.search(text.decode(errors="replace"))
            return TypeAdapter(cls).validate_python(json.loads(found[1] if found else text))
        except OSError as error:
            raise VestigiaError(f"cannot read {path}: {error.strerror}") from error
        except ValueError as error:
            raise VestigiaError(f"{path} is not a report that 'vestigia validate' wrote") from error


@dataclass(frozen=True)
class Rate:
    """A fraction, and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Group:
    """The probes with one value in a column. A rate is None where no probe bears on it."""

    value: str
    probes: int
    subjects: int
    failed_to_acquire: int
    rank_1: Rate | None
    in_top: Rate | None
    frr: Rate | None  # These two are at the whole run's threshold
    fmr: Rate | None


@dataclass(frozen=True)
class Repeatability:
    """A second search of every probe, in reverse order, with the gallery opened afresh."""

    probes: int
    other_ranks: Sequence[str]  # The probes whose outcome differed
    largest_difference: float  # In any score

    @property
    def is_repeatable(self) -> bool:
        return not self.other_ranks


@dataclass(frozen=True)
class Moved:
    probe: str
    subject: str
    before: str
    now: str
    is_worse: bool


@dataclass(frozen=True)
class Changes:
    """Since an earlier run. The shares are of the probes that both runs could rank."""

    since: str
    conditions: Mapping[str, tuple[str, str]]  # Only those that differ: before, and now
    in_both: int
    added: Sequence[str]
    dropped: Sequence[str]
    rank_1: tuple[float, float] | None
    in_top: tuple[float, float] | None
    moved: Sequence[Moved]
    largest_difference: float


@dataclass(frozen=True)
class Validation(Baseline):
    """Conditions, each probe's result, rates by column, repeatability and changes."""

    top: int
    overall: Group
    by_column: Mapping[str, Sequence[Group]]
    repeatability: Repeatability
    changes: Changes | None
    evaluation: Evaluation = field(repr=False)  # As `Gallery.evaluate` gives it

    def to_json(self) -> dict[str, Any]:
        parts = {name: value for name, value in vars(self).items() if name != "evaluation"}
        plain = json.loads(json.dumps(parts, default=asdict))
        return plain | {"evaluation": self.evaluation.to_json()}
