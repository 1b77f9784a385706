"""Searches and conclusions across the open galleries."""

from collections.abc import Mapping
from dataclasses import replace

from fastapi import HTTPException

from vestigia.casework.history import History
from vestigia.casework.records import Conclusion, SearchRecord, new_search_id
from vestigia.casework.reopening import PastSearch
from vestigia.errors import InputError, VestigiaError
from vestigia.gallery.search.filters import Where
from vestigia.method import SearchOptions
from vestigia.samples.source import SampleSource
from vestigia.web.memory import Recent
from vestigia.web.shelf import Shelf, name_of

Key = tuple[str, int]  # A search's ID and a gallery's number


class Casework:
    """What a read-only gallery cannot record is kept in memory, for the report."""

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.recent: Recent[PastSearch] = Recent(4)
        self.unrecorded: dict[Key, str] = {}  # Why
        self._in_memory: dict[Key, PastSearch] = {}

    def search(
        self,
        tests: Mapping[int, Where],
        source: SampleSource,
        options: SearchOptions,
        *,
        top: int,
        subject: str | None,
        case: str,
    ) -> dict[int, PastSearch]:
        """`tests` has each gallery to search. Nothing is recorded unless every gallery could be."""
        results = {}
        for number, where in tests.items():
            gallery = self.shelf[number]
            (results[number],) = gallery.search_each(
                source, options, top=top, where=where, subject=subject
            )
            if error := results[number].error:
                raise InputError(f"{name_of(gallery)}: {error}" if len(tests) > 1 else error)
        search, made = new_search_id(), {}
        for number, result in results.items():
            gallery = self.shelf[number]
            try:
                (record,) = History(gallery).add_searches([result], search=search, case=case)
                made[number] = PastSearch(gallery, record, [], source)
            except VestigiaError as error:
                images = tuple(replace(image, file=image.read()) for image in source.images)
                record = SearchRecord.of(result, search, case)
                made[number] = PastSearch(gallery, record, [], replace(source, images=images))
                self._keep(number, made[number], error)
        return made

    def reopen(self, search: str) -> dict[int, PastSearch]:
        found = {n: past for n in self.shelf.numbers() if (past := self._find(search, n))}
        if not found:
            raise HTTPException(404, f"no open gallery has a search {search!r}")
        return found

    def part(self, search: str, gallery: str | int) -> PastSearch:
        """One gallery's part, with its probe decoded once for all its pictures."""
        number = self.shelf.number(gallery)

        def find() -> PastSearch:
            if (past := self._find(search, number)) is None:
                raise HTTPException(404, f"that gallery has no search {search!r}")
            return past

        return self.recent.get((search, number), find)

    def conclude(self, number: int, conclusion: Conclusion) -> None:
        past, key = self.part(conclusion.search, number), (conclusion.search, number)
        if conclusion.subject not in {None, *(c.subject for c in past.record.candidates)}:
            raise VestigiaError(f"{conclusion.subject!r} is not a candidate of this search")
        if held := self._in_memory.get(key):
            self._in_memory[key] = replace(held, conclusions=[*held.conclusions, conclusion])
            return
        try:
            History(past.gallery).add_conclusion(conclusion)
        except VestigiaError as error:
            past = self.reopen(conclusion.search)[number]
            self._keep(number, replace(past, conclusions=[*past.conclusions, conclusion]), error)

    def forget(self, number: int) -> None:
        for key in [key for key in self._in_memory if key[1] == number]:
            del self._in_memory[key], self.unrecorded[key]

    def _keep(self, number: int, past: PastSearch, error: VestigiaError) -> None:
        key = past.record.search, number
        self._in_memory[key], self.unrecorded[key] = past, str(error)

    def _find(self, search: str, number: int) -> PastSearch | None:
        if held := self._in_memory.get((search, number)):
            return held
        gallery = self.shelf[number]
        try:
            gallery.facts()
        except VestigiaError:
            return None  # A gallery that is new or damaged must not hide the others' searches.
        return PastSearch.find(gallery, search)
