"""The pairs of a gallery's own subjects that most likely share a source."""

import heapq
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from vestigia.errors import VestigiaError
from vestigia.gallery.results import Conditions, Entry, Failure, Progress
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import Lead, Pose, SearchOptions
from vestigia.samples.capture import Foot, foot_of


@dataclass(frozen=True)
class Pattern:
    """The reference that best explains some marks."""

    entry: Entry
    lead: Lead

    def to_json(self) -> dict[str, Any]:
        return {
            "subject": self.entry.subject,
            "lead": self.lead,
            "columns": dict(self.entry.columns),
        }


def _named(entry: Entry) -> dict[str, str]:
    return {"subject": entry.subject, "sample": entry.sample}


@dataclass(frozen=True)
class Link:
    """Two samples that may share a source. The pose lays `a` on `b`."""

    a: Entry
    b: Entry
    score: float
    pose: Pose | None
    group: int | None = None  # Its number among `Links.groups`, from 1
    pattern: Pattern | None = None
    search: str | None = None  # The ID of its record, if an examiner has concluded on it
    finding: str | None = None
    conditions: Conditions | None = field(default=None, repr=False)

    @property
    def foot(self) -> Foot | None:
        return foot_of(self.pose.mirrored, self.a.capture, self.b.capture) if self.pose else None

    def to_json(self) -> dict[str, Any]:
        more = {
            "pose": self.pose and asdict(self.pose),
            "foot": self.foot,
            "group": self.group,
            "pattern": self.pattern and self.pattern.to_json(),
            "search": self.search,
            "finding": self.finding,
        }
        fields = {"a": _named(self.a), "b": _named(self.b), "score": self.score}
        return fields | {name: value for name, value in more.items() if value is not None}


@dataclass(frozen=True)
class Group:
    """Marks from two or more scenes, each of which is linked with several of the others."""

    marks: tuple[Entry, ...]
    pattern: Pattern | None  # None without a reference collection

    @property
    def scenes(self) -> list[str]:
        return list(dict.fromkeys(mark.subject for mark in self.marks))

    def to_json(self) -> dict[str, Any]:
        pattern = {"pattern": self.pattern.to_json()} if self.pattern else {}
        return {"scenes": self.scenes, "marks": list(map(_named, self.marks)), **pattern}


@dataclass(frozen=True)
class Links:
    pairs: list[Link]  # Best first, one for each pair of subjects
    failures: list[Failure] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    groups: list[Group] = field(default_factory=list)  # In a gallery of marks, by their best pairs


def made_in(links: Links, snapshot: Snapshot, options: SearchOptions) -> Links:
    conditions = snapshot.conditions(options)
    pairs = [replace(pair, conditions=conditions) for pair in links.pairs]
    return replace(links, pairs=pairs, notes=snapshot.notes)


def check_linkable(snapshot: Snapshot) -> None:
    if snapshot.searcher.subject_count < 2:
        passing = " that passes the filter" if snapshot.where else ""
        raise VestigiaError(
            f"{snapshot.folder} has one subject{passing}, so there is nothing to link"
        )


def link(snapshot: Snapshot, options: SearchOptions, top: int, progress: Progress) -> Links:
    """Each sample is searched for, and a pair has the better of its two directions.

    Subjects that are grouped as one pattern are linked already, and count as one.
    """
    check_linkable(snapshot)
    searcher = snapshot.searcher
    entries = sorted(searcher.entries, key=lambda entry: entry.key)
    best: dict[frozenset[str], Link] = {}
    failures = []
    # One more than `top`, because a sample finds itself.
    options = replace(options, wanted=top + 1)
    searches = searcher.score_all(list(map(snapshot.source, entries)), options, progress)
    for entry, scored in zip(entries, searches, strict=True):
        if scored.error:
            failures.append(Failure(entry.sample, scored.error))
        for found in searcher.rank(scored, options.wanted).candidates:
            if not found.compared_closely or found.score == searcher.method.no_evidence_score:
                continue
            pair = frozenset((entry.pattern, found.entry.pattern))
            if len(pair) == 2 and (pair not in best or found.score > best[pair].score):
                best[pair] = Link(entry, found.entry, found.score, found.pose)
        best = dict(heapq.nlargest(top, best.items(), key=lambda item: item[1].score))
    return made_in(Links(list(best.values()), failures), snapshot, options)
