"""Listing more candidates for a recorded search. Those that are listed keep their places."""

from dataclasses import asdict, replace
from operator import attrgetter

from vestigia.casework.history import case_of, open_case, record_of
from vestigia.casework.records import Listed
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError
from vestigia.gallery.results import SearchResult
from vestigia.method import SearchOptions

# Scores belong in one list only while these are unchanged.
_basis = attrgetter("method", "method_version", "model", "networks", "subjects")


def options_of(past: PastSearch) -> SearchOptions:
    """With which its probe is searched as it was."""
    conditions = past.record.conditions
    poses = {"upright": conditions.upright, "mirror": conditions.mirror}
    return SearchOptions({**conditions.options, **poses})


def lengthen(past: PastSearch, longer: SearchResult) -> None:
    """`longer` is the same search, made again for more candidates."""
    if longer.error:
        raise VestigiaError(longer.error)
    if _basis(longer.conditions) != _basis(past.record.conditions):
        raise VestigiaError("the gallery has changed since this search, so search again for more")
    renamed = {entry.subject for entry in past.entries().values()}
    with past.journal.writing() as ledger:
        events = ledger.of_search(past.record.search)
        open_case(ledger, case_of(events))
        listed = record_of(events).candidates
        known = renamed | {each.subject for each in listed}
        unlisted = [each for each in longer.candidates if each.subject not in known]
        ranks = range(len(listed) + 1, len(longer.candidates) + 1)
        more = [replace(Listed.of(each), rank=n) for n, each in zip(ranks, unlisted, strict=False)]
        if more:
            said = {"search": past.record.search, "probe": past.record.probe}
            ledger.add("more", said | {"candidates": list(map(asdict, more))})
