"""Cases, across any galleries. Each gallery holds the part that was searched in it."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal

from vestigia.casework import drafts
from vestigia.casework.history import open_case
from vestigia.casework.opinions import Conclusion
from vestigia.casework.records import new_search_id, now
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError, first_few
from vestigia.gallery.collection import Collection
from vestigia.gallery.events import Event
from vestigia.gallery.identity import folded
from vestigia.gallery.journal import FIELDS, Filed, Ledger, sample_source
from vestigia.samples.names import canonical, required

State = Literal["open", "closed"]
DEFAULT_FOUND = 20
EXHIBITS_NAMED = 4


@dataclass(frozen=True)
class Found:
    """A case, or a search that is in none."""

    case: str
    search: str | None  # One that matched, unless the case's own number did
    matched: str  # "case", "search", "file", "examiner", "subject" or "candidate"
    state: State | None
    exhibits: str  # The first few
    searches: int
    time: str  # Of the latest search


@dataclass(frozen=True)
class Exhibit:
    """One image, and the searches that it was a probe in."""

    name: str
    sha256: str
    page: int
    searches: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Case:
    number: str
    state: State
    parts: Sequence[PastSearch]  # One for each search and gallery, oldest first
    changes: Sequence[Event]  # Each closing and reopening

    @property
    def searches(self) -> dict[str, list[PastSearch]]:
        grouped: dict[str, list[PastSearch]] = {}
        for past in self.parts:
            grouped.setdefault(past.record.search, []).append(past)
        return grouped

    @property
    def exhibits(self) -> list[Exhibit]:
        found: dict[tuple[str, int], tuple[str, list[str]]] = {}
        for search, (past, *_) in self.searches.items():
            for image in past.record.images:
                key = image["sha256"], image.get("page", 0)
                found.setdefault(key, (image["name"], []))[1].append(search)
        return [Exhibit(name, *key, tuple(searches)) for key, (name, searches) in found.items()]

    @property
    def conclusions(self) -> list[Conclusion]:
        """Those that stand."""
        return [conclusion for past in self.parts for conclusion in past.standing.values()]

    def to_json(self) -> dict[str, Any]:
        def part(past: PastSearch) -> dict[str, Any]:
            said = {"search": past.record.search, "gallery": canonical(past.folder.name)}
            return said | {
                "probe": past.record.probe,
                "time": past.record.time,
                "in_hand": any(draft.value is not None for draft in drafts.saved(past)),
                "conclusions": list(map(in_brief, past.conclusions)),
            }

        return {
            "case": self.number,
            "state": self.state,
            "exhibits": list(map(vars, self.exhibits)),
            "searches": list(map(part, self.parts)),
            "changes": [dict(event.detail) for event in self.changes],
        }


def in_brief(conclusion: Conclusion) -> dict[str, Any]:
    names = "finding", "examiner", "time"
    own = *names, "number", "subject", "scale", "status", "withheld", "verification"
    seconds = [
        {name: getattr(each, name) for name in (*names, "blind", "agrees")}
        for each in conclusion.verifications
    ]
    return {name: getattr(conclusion, name) for name in own} | {"verifications": seconds}


class Cases:
    """The cases in these galleries. Numbers are compared without regard to letter case."""

    def __init__(self, galleries: Iterable[Collection]) -> None:
        self.galleries = list({gallery.path.resolve(): gallery for gallery in galleries}.values())

    def _ledgers(self) -> Iterator[tuple[Collection, Ledger]]:
        for gallery in self.galleries:
            with gallery.journal.reading() as ledger:
                yield gallery, ledger

    def get(self, number: str) -> Case | None:
        """It is closed if any gallery says so."""
        spelt, searches = [], []
        changes: dict[str, Event] = {}
        for gallery, ledger in self._ledgers():
            if known := ledger.index.case(number):
                spelt.append(known)
                searches += [(gallery, filed) for filed in ledger.index.searches_of(number)]
                changes |= {event.detail["change"]: event for event in ledger.of_case(number)}
        if not searches:
            return None
        searches.sort(key=lambda pair: pair[1].time)
        parts = [PastSearch.find(gallery, filed.search) for gallery, filed in searches]
        ordered = sorted(changes.values(), key=lambda event: event.time)
        return Case(spelt[0][0], _state(spelt), list(filter(None, parts)), ordered)

    def __getitem__(self, number: str) -> Case:
        if case := self.get(number):
            return case
        raise VestigiaError(f"there is no case {number!r} in {self._names}")

    def search(self, search: str) -> list[PastSearch]:
        """Each gallery's part of it."""
        parts = [past for each in self.galleries if (past := PastSearch.find(each, search))]
        if not parts:
            raise VestigiaError(f"there is no search {search!r} in {self._names}")
        return parts

    @property
    def _names(self) -> str:
        return first_few(gallery.path for gallery in self.galleries)

    def open_number(self, written: str) -> str:
        """As it was first spelt in any gallery. Raises `ClosedCase` if one has it closed."""
        typed = canonical(written).strip()
        spellings = [open_case(ledger, typed) for _, ledger in self._ledgers()] if typed else []
        return next((each for each in spellings if each != typed), typed)

    def find(self, text: str = "", *, limit: int = DEFAULT_FOUND) -> list[Found]:
        """By the start of a number, file name, examiner or subject, or of a word in one.

        A search's number does too. Without any text, the cases last worked on.
        """
        matches: dict[tuple[str, str], tuple[str, Filed]] = {}
        for gallery in self.galleries:
            ids = [entry.id for entry in gallery.samples_of(text.strip())]
            with gallery.journal.reading() as ledger:
                for key, match in _matches(ledger, text.strip(), ids, limit).items():
                    matches.setdefault(key, match)
        filed: dict[str, dict[str, Filed]] = {case: {} for case, _ in matches if case}
        known: dict[str, list[tuple[str, bool]]] = {case: [] for case in filed}
        for _, ledger in self._ledgers():
            for case in filed:
                filed[case] |= {each.search: each for each in ledger.index.searches_of(case)}
                known[case] += filter(None, [ledger.index.case(case)])

        def found(case: str, matched: str, first: Filed) -> Found:
            searches = list(filed[case].values()) if case else [first]
            names = first_few(dict.fromkeys(each.probe for each in searches), EXHIBITS_NAMED)
            state = _state(known[case]) if case else None
            latest = max((each.time for each in searches), default="")
            number = known[case][0][0] if case else ""
            return Found(number, first.search or None, matched, state, names, len(searches), latest)

        everything = [found(case, *match) for (case, _), match in matches.items()]
        everything.sort(key=lambda each: each.time, reverse=True)
        everything.sort(key=lambda f: (folded(f.case) != folded(text), FIELDS.index(f.matched)))
        return everything[:limit]

    def close(self, number: str, examiner: str, reason: str = "") -> Case:
        """Nothing can be searched or concluded in it until it is reopened."""
        if any(conclusion.withheld for conclusion in self[number].conclusions):
            raise VestigiaError(f"case {number} has a conclusion that awaits blind verification")
        return self._change(number, "closed", examiner, reason)

    def reopen(self, number: str, examiner: str, reason: str = "") -> Case:
        return self._change(number, "open", examiner, reason)

    def _change(self, number: str, state: State, examiner: str, reason: str) -> Case:
        case = self[number]
        said = {
            "case": case.number,
            "change": new_search_id(),  # The same in every gallery
            "state": state,
            "examiner": required(examiner, "the examiner's name"),
            "reason": canonical(reason).strip(),
            "time": now(),
        }
        for gallery in [each for each, ledger in self._ledgers() if ledger.index.case(number)]:
            with gallery.journal.writing() as ledger:
                if _state(filter(None, [ledger.index.case(number)])) != state:
                    ledger.add("case", said)
        return self[number]


def _state(known: Iterable[tuple[str, bool]]) -> State:
    return "closed" if any(is_closed for _, is_closed in known) else "open"


def _matches(
    ledger: Ledger, text: str, sample_ids: Sequence[int], limit: int
) -> dict[tuple[str, str], tuple[str, Filed]]:
    """The first few, by case or else by search. A subject is also found by its present name."""
    index = ledger.index

    def everything() -> Generator[tuple[str, Filed], None, None]:
        numbers = index.cases_numbered(text, limit) if text else index.latest_cases(limit)
        yield from (("case", Filed("", number, "", "")) for number in numbers)
        for field in FIELDS[1:] if text else ():
            yield from ((field, filed) for filed in index.searches_with(field, text))
        for sample in map(sample_source, sample_ids):
            for field in ("first", "listed"):
                yield from (
                    ("candidate", f) for f in index.searches_with(field, sample, whole=True)
                )

    found: dict[tuple[str, str], tuple[str, Filed]] = {}
    with closing(everything()) as matches:
        for field, filed in matches:
            found.setdefault(
                (folded(filed.case), "" if filed.case else filed.search), (field, filed)
            )
            if len(found) == limit:
                break
    return found
