"""A linked pair or a hit, recorded as a search with one candidate so that it can be concluded on.

Its ID follows from what the pair is, so it is found again whenever it is listed.
"""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

from vestigia.casework.history import History
from vestigia.casework.records import SEARCH_ID_DIGITS
from vestigia.casework.reopening import PastSearch
from vestigia.gallery.collection import Collection
from vestigia.gallery.results import Candidate, Conditions, Entry, SearchResult
from vestigia.gallery.search.linking import Link, Links
from vestigia.method import Pose
from vestigia.registry import find_kind
from vestigia.samples.capture import foot_of
from vestigia.samples.source import SampleSource


class RecordedPairs:
    def __init__(self, gallery: Collection) -> None:
        self._gallery, self._id = gallery, gallery.id

    def _records(self, key: str) -> tuple[list[PastSearch], str]:
        """Those of one pair, oldest first, and the ID that the next would have."""
        found: list[PastSearch] = []
        for number in count():
            digest = hashlib.sha256(f"{self._id} {key} {number}".encode()).hexdigest()
            if (past := PastSearch.find(self._gallery, digest[:SEARCH_ID_DIGITS])) is None:
                break
            found.append(past)
        return found, digest[:SEARCH_ID_DIGITS]

    def concluded(self, key: str) -> PastSearch | None:
        return next((past for past in reversed(self._records(key)[0]) if past.standing), None)

    def open(
        self, key: str, score: float, make: Callable[[], SearchResult], case: str
    ) -> PastSearch:
        """The record that has a conclusion, or one with this score, or else a new one."""
        if concluded := self.concluded(key):
            return concluded
        records, next_id = self._records(key)
        for past in records[-1:]:
            if past.source and past.listed(1).score == score:
                return past
        History(self._gallery).add_searches([make()], search=next_id, case=case)
        return self._records(key)[0][-1]

    def with_conclusions(self, links: Links) -> Links:
        """A pair that has been concluded on keeps the figures that the examiner saw."""
        pairs = sorted(map(self._with_conclusion, links.pairs), key=lambda pair: -pair.score)
        return replace(links, pairs=pairs)

    def _with_conclusion(self, link: Link) -> Link:
        if (past := self.concluded(_key(link))) is None:
            return link
        listed = past.listed(1)
        a, b = (link.a, link.b) if listed.id == link.b.id else (link.b, link.a)
        link = replace(link, a=a, b=b, score=listed.score, pose=listed.pose)
        return replace(link, search=past.record.search, finding=finding_of(past))

    def open_link(self, link: Link, case: str) -> PastSearch:
        return self.open(_key(link), link.score, partial(link_result, self._gallery, link), case)


def link_result(gallery: Collection, link: Link) -> SearchResult:
    probe = gallery.source(link.a)
    return pair_result(link.a, probe, link.b, link.score, link.pose, link.conditions)


def _key(link: Link) -> str:
    return "link {} {}".format(*sorted((link.a.id, link.b.id)))


def finding_of(past: PastSearch) -> str:
    """One that a second examiner must not see yet is blank in the record too."""
    return list(past.standing.values())[-1].finding or "Concluded"


def pair_result(
    probe: Entry,
    source: SampleSource,
    other: Entry,
    score: float,
    pose: Pose | None,
    conditions: Conditions | None,
) -> SearchResult:
    """The probe goes by its subject too, since a file's name may not say which scene it is from."""
    is_plain = probe.subject in probe.sample
    name = probe.sample if is_plain else f"{probe.subject} ({probe.sample})"
    foot = foot_of(pose.mirrored, probe.capture, other.capture) if pose else None
    found = Candidate(1, other, other.subject, other.sample, score, pose, {}, foot=foot)
    assert conditions is not None
    picture = find_kind(conditions.kind).load(source).pictures[0]
    scale = picture.ppi, picture.scale_source
    return SearchResult(source, name, (found,), *scale, conditions=conditions)
