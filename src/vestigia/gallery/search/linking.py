"""The pairs of a gallery's own subjects that most likely share a source."""

import heapq
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from vestigia.gallery.results import Entry, Failure, Progress
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import Pose, SearchOptions


@dataclass(frozen=True)
class Link:
    """`a` searched for against `b`: of the two directions, the one that scored higher."""

    a: Entry
    b: Entry
    score: float
    pose: Pose | None

    def to_json(self) -> dict[str, Any]:
        a, b = ({"subject": e.subject, "sample": e.sample} for e in (self.a, self.b))
        pose = {"pose": asdict(self.pose)} if self.pose else {}
        return {"a": a, "b": b, "score": self.score, **pose}


@dataclass(frozen=True)
class Links:
    pairs: list[Link]  # Best first, one for each pair of subjects
    failures: list[Failure] = field(default_factory=list)
    notes: tuple[str, ...] = ()


def link(snapshot: Snapshot, options: SearchOptions, top: int, progress: Progress) -> Links:
    """Subjects that are grouped as one pattern are linked already, and count as one."""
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
    return Links(list(best.values()), failures, snapshot.notes)
