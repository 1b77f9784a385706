"""Writing searches and conclusions into a gallery's history, and finding them again."""

from collections.abc import Sequence
from dataclasses import asdict

from vestigia.casework.records import Conclusion, SearchRecord, new_search_id
from vestigia.gallery.collection import Collection
from vestigia.gallery.results import Entry, SearchResult
from vestigia.samples.names import canonical


class History:
    def __init__(self, gallery: Collection) -> None:
        self._journal = gallery.journal

    def find(self, search: str) -> tuple[SearchRecord, list[Conclusion]] | None:
        if not (events := self._journal.of_search(canonical(search))):
            return None
        conclusions = [Conclusion.from_json(event.detail) for event in events[1:]]
        return SearchRecord.from_json(events[0].detail), conclusions

    def add_searches(
        self,
        results: Sequence[SearchResult],
        *,
        search: str | None = None,
        case: str = "",
        keep_probes: bool = True,
    ) -> list[SearchRecord]:
        """Each result gets an ID of its own, unless `search` is given."""
        records = [SearchRecord.of(result, search or new_search_id(), case) for result in results]
        if keep_probes:
            self._journal.keep_probes(
                {
                    recorded["sha256"]: image.file
                    for result, record in zip(results, records, strict=True)
                    for image, recorded in zip(result.source.images, record.images, strict=True)
                }
            )
        self._journal.add("search", map(asdict, records))
        return records

    def add_conclusion(self, conclusion: Conclusion) -> None:
        self._journal.add("conclusion", [asdict(conclusion)])

    def erase_probe(self, record: SearchRecord) -> None:
        self._journal.erase_probes(image["sha256"] for image in record.images)
        self._journal.add("erase", [{"search": record.search, "probe": record.probe}])

    def pictured_searches(self, entries: Sequence[Entry]) -> list[str]:
        """The searches that put one of these samples first, and whose probe is still kept."""
        return [
            event.detail["search"]
            for event in self._journal.searches_led_by(entry.id for entry in entries)
            if any(self._journal.file(image["sha256"]) for image in event.detail["images"])
        ]
