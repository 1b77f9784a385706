"""Whether the pattern of a sample that has just been enrolled was there already."""

from collections.abc import Callable, Sequence

import numpy as np

from vestigia.errors import VestigiaError, first_few
from vestigia.gallery.results import Enrolment, Entry, Progress, Repeat
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import Method, SearchOptions

STAGE = "Looking for patterns that are there already"
# A search costs about as much as enrolling a sample, so a large enrolment searches for one in this
# many at most. It takes those that most resemble another first, and stops at a run of misses.
SAMPLES_A_SEARCH = 50
FEWEST_SEARCHES = 5
MISSES_IN_A_ROW = 5
TEMPLATES_AT_A_TIME = 64


def can_tell(method: type[Method]) -> bool:
    return method.same_pattern is not Method.same_pattern


def find_repeats(current: Callable[[], Snapshot], outcome: Enrolment, progress: Progress) -> None:
    """Add them to `outcome`. The samples are enrolled by now, whatever happens here."""
    try:
        _find(current(), outcome, progress)
    except VestigiaError as error:
        outcome.notices.append(f"the new patterns were not compared with the others: {error}")


def _find(snapshot: Snapshot, outcome: Enrolment, progress: Progress) -> None:
    """A pair of new samples is named once."""
    searches = min(len(outcome.added), max(FEWEST_SEARCHES, len(outcome.added) // SAMPLES_A_SEARCH))
    named: set[str] = set()
    done = misses = 0
    for entry in _likeliest_first(snapshot, outcome.added):
        if entry.subject in named:
            continue
        if done == searches:
            if misses:
                break
            outcome.notices.append(
                "more of the new samples may repeat a pattern; 'vestigia link' compares them all"
            )
            break
        others = _same_pattern(snapshot, entry)
        done, misses = done + 1, 0 if others else misses + 1
        progress(STAGE, done, searches)
        if others:
            named |= {entry.subject, *others}
            outcome.same_pattern.append(Repeat(entry.subject, entry.sample, others))
            outcome.notices.append(_notice(entry, others))
        if misses == MISSES_IN_A_ROW:
            break


def _notice(entry: Entry, others: Sequence[str]) -> str:
    return (
        f"{entry.sample}: its pattern is already there, as {first_few(map(repr, others))}; "
        "subjects that are grouped as one pattern take one place in a ranking"
    )


def _likeliest_first(snapshot: Snapshot, added: Sequence[Entry]) -> list[Entry]:
    searcher = snapshot.searcher
    if len(added) <= FEWEST_SEARCHES:
        return list(searcher.entries.take(_rows(snapshot, added)))
    rows, closest = _rows(snapshot, added), list[float]()
    owners = np.unique(np.array(searcher.entries.subjects(), object), return_inverse=True)[1]
    for start in range(0, len(rows), TEMPLATES_AT_A_TIME):
        some = rows[start : start + TEMPLATES_AT_A_TIME]
        templates = [searcher.references[row] for row in some]
        likeness = searcher.method.resemblances(templates, searcher.references)
        likeness[owners[some, None] == owners] = -np.inf
        closest += likeness.max(axis=1).tolist()
    return searcher.entries.take([rows[n] for n in np.argsort(-np.array(closest), kind="stable")])


def _rows(snapshot: Snapshot, added: Sequence[Entry]) -> list[int]:
    return np.flatnonzero(np.isin(snapshot.searcher.entries.ids, [e.id for e in added])).tolist()


def _same_pattern(snapshot: Snapshot, entry: Entry) -> tuple[str, ...]:
    """The subjects that have it and are not grouped with this one already, closest first."""
    whole = snapshot.searcher
    others = np.ones(len(whole.entries), bool)
    for subject in (entry.subject, *entry.same_pattern_as):
        others[whole.entries.rows_of(subject)] = False
    if not others.any():
        return ()
    searcher = whole.only(np.flatnonzero(others))
    if (scores := searcher.score(snapshot.source(entry), SearchOptions()).scores) is None:
        return ()
    rows = np.flatnonzero(searcher.method.same_pattern(scores))
    rows = rows[np.argsort(-scores.values[rows], kind="stable")].tolist()
    return tuple(dict.fromkeys(each.subject for each in searcher.entries.take(rows)))
