"""Writing searches into a gallery's history, and reading it back."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path

from vestigia.casework.opinions import Conclusion, blanked, replay
from vestigia.casework.records import SearchRecord, new_search_id
from vestigia.errors import ClosedCase, VestigiaError
from vestigia.gallery.collection import Collection
from vestigia.gallery.events import Event
from vestigia.gallery.journal import OPINIONS, Journal, Ledger, sample_source
from vestigia.gallery.results import Entry, SearchResult
from vestigia.samples.names import canonical

# All that the history shows of an opinion that is withheld.
NOT_WITHHELD = "search", "case", "subject", "examiner", "time", "conclusion"


def case_of(events: Iterable[Event]) -> str:
    """The case that a search is filed under, from its events."""
    case = ""
    for event in events:
        if event.action == "filing":
            case = event.detail["case"]
        elif event.action in ("search", *OPINIONS):
            case = event.detail["case"].strip() or case
    return case


def record_of(events: Sequence[Event]) -> SearchRecord:
    """A search from its events, with any candidates that were listed later."""
    lists = (event.detail["candidates"] for event in events if event.action in ("search", "more"))
    return SearchRecord.from_json({**events[0].detail, "candidates": list(chain(*lists))})


def open_case(ledger: Ledger, written: str) -> str:
    """A case's number as it was first spelt. Nothing may be added to one that is closed."""
    typed = canonical(written).strip()
    number, is_closed = ledger.index.case(typed) or (typed, False)
    if is_closed:
        raise ClosedCase(number)
    return number


class History:
    def __init__(self, gallery: Collection, journal: Journal | None = None) -> None:
        self._journal = journal or gallery.journal

    def of_search(self, search: str) -> list[Event]:
        with self._journal.reading() as ledger:
            events = ledger.of_search(canonical(search))
        return events if events and events[0].action == "search" else []

    def find(self, search: str) -> tuple[SearchRecord, list[Conclusion]] | None:
        if not (events := self.of_search(search)):
            return None
        return record_of(events), blanked(replay(events))

    def events(self, *, limit: int | None = None, before: int | None = None) -> list[Event]:
        """Each opinion has its `status`, and one that is withheld shows nothing of its finding."""
        events = self._journal.events(limit=limit, before=before)
        opinions = [event for event in events if event.action in OPINIONS]
        statuses: dict[int, str] = {}
        for search in {event.detail["search"] for event in opinions}:
            statuses |= self._statuses(search)

        def marked(event: Event) -> Event:
            status, said = statuses.get(event.number, "damaged"), event.detail
            if status == "withheld":
                said = {name: said[name] for name in NOT_WITHHELD if name in said}
            return replace(event, detail=said, status=None if status == "standing" else status)

        return [marked(event) if event.action in OPINIONS else event for event in events]

    def _statuses(self, search: str) -> dict[int, str]:
        try:
            conclusions = replay(self.of_search(search))
        except VestigiaError:  # One damaged search must not hide the rest of the history.
            return {}
        return {
            event: "withheld" if shown.withheld else each.status
            for each, shown in zip(conclusions, blanked(conclusions), strict=True)
            for event in (each.event, *(second.event for second in each.verifications))
        }

    def add_searches(
        self,
        results: Sequence[SearchResult],
        *,
        search: str | None = None,
        case: str = "",
        keep_probes: bool = True,
    ) -> list[SearchRecord]:
        """Each result gets an ID of its own, unless `search` is given."""
        journal, records = self._journal, []
        files: dict[str, Path | bytes] = {}
        with journal.reading() as ledger:
            case = open_case(ledger, case)
        for result in results:
            record = SearchRecord.of(result, search or new_search_id(), case)
            digests = [image["sha256"] for image in record.images]
            records.append(replace(record, kept=keep_probes or all(map(journal.original, digests))))
            if keep_probes:
                files |= dict(zip(digests, (i.file for i in result.source.images), strict=True))
        if files:
            journal.keep_probes(files)
        with journal.writing() as ledger:
            open_case(ledger, case)
            if erased := {
                digest: file for digest, file in files.items() if not journal.file(digest)
            }:
                journal.keep_probes(erased)  # Another search's copy was erased meanwhile
            for record in records:
                ledger.add("search", asdict(record))
        return records

    def pictured_searches(self, entries: Sequence[Entry]) -> list[str]:
        """The searches that put one of these samples first, and whose probe is still kept."""
        with self._journal.reading() as ledger:
            searches = {
                filed.search: ledger.index.files_kept_for(filed.search)
                for entry in entries
                for filed in ledger.index.searches_with(
                    "first", sample_source(entry.id), whole=True
                )
            }
        return [search for search, files in searches.items() if any(map(self._journal.file, files))]
