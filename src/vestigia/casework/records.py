"""What is written down about a search."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from vestigia.gallery.identity import identify
from vestigia.gallery.results import Candidate, Conditions, MarkFit, SearchResult
from vestigia.method import Pose
from vestigia.samples.names import canonical

# Short enough to type, and never repeated in one gallery's lifetime.
SEARCH_ID_DIGITS = 12


def new_search_id() -> str:
    return uuid.uuid4().hex[:SEARCH_ID_DIGITS]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _typed(fields: Mapping[str, Any], **converted: object) -> dict[str, Any]:
    return {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()} | converted


def pose_from_json(fields: Mapping[str, Any] | None) -> Pose | None:
    if fields is None:
        return None
    return Pose(fields["mirrored"], fields["angle_deg"], tuple(map(tuple, fields["matrix"])))


@dataclass(frozen=True)
class Listed:
    """A candidate as it was listed. Its sample may have been edited or removed since."""

    rank: int
    subject: str
    sample: str
    content: str
    files: tuple[str, ...]  # The SHA-256 of each original
    score: float
    pose: Pose | None
    parts: Mapping[str, float]
    passes: bool | None
    compared_closely: bool = True
    id: int = 0  # The sample's, as `Entry.id`
    images: tuple[Mapping[str, Any], ...] = ()  # As they were searched, which an edit may change
    same_pattern_as: tuple[str, ...] = ()
    foot: str | None = None
    marks: tuple[MarkFit, ...] = ()

    @classmethod
    def of(cls, c: Candidate) -> "Listed":
        files = tuple(image["sha256"] for image in c.entry.images)
        measures = c.score, c.pose, dict(c.parts), c.passes, c.compared_closely
        sample = c.entry.id, c.entry.images, c.entry.same_pattern_as, c.foot, c.marks
        return cls(c.rank, c.subject, c.sample, c.entry.content, files, *measures, *sample)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Listed":
        marks = [
            MarkFit(**_typed(m, pose=pose_from_json(m["pose"]))) for m in fields.get("marks", ())
        ]
        return cls(**_typed(fields, pose=pose_from_json(fields["pose"]), marks=tuple(marks)))


@dataclass(frozen=True)
class SearchRecord:
    """One probe against one gallery. A search of several galleries has one ID in all of them."""

    search: str
    probe: str
    case: str
    images: tuple[Mapping[str, Any], ...]  # As in `Entry`, each with its recipe
    ppi: float | None
    scale_source: str
    notes: tuple[str, ...]
    conditions: Conditions
    candidates: tuple[Listed, ...]
    time: str = field(default_factory=now)
    lead: str | None = None
    kept: bool = True  # Whether the gallery was to hold the probe's images

    @classmethod
    def of(cls, result: SearchResult, search: str, case: str = "") -> "SearchRecord":
        assert result.conditions is not None
        return cls(
            search,
            canonical(result.probe),
            canonical(case),
            identify(result.source).images,
            result.ppi,
            result.scale_source,
            result.notes,
            result.conditions,
            tuple(map(Listed.of, result.candidates)),
            lead=result.lead,
        )

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "SearchRecord":
        candidates = tuple(map(Listed.from_json, fields["candidates"]))
        conditions = Conditions(**_typed(fields["conditions"]))
        return cls(**_typed(fields, conditions=conditions, candidates=candidates))
