"""Searches and conclusions across the open galleries."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from fastapi import HTTPException

from vestigia.casework.cases import Cases
from vestigia.casework.examination import Examination
from vestigia.casework.history import History
from vestigia.casework.laboratory import Laboratory
from vestigia.casework.lengthening import lengthen, options_of
from vestigia.casework.pairs import Pair
from vestigia.casework.records import new_search_id
from vestigia.casework.reopening import PastSearch, Remember
from vestigia.errors import ClosedCase, InputError, VestigiaError
from vestigia.gallery.collection import Collection
from vestigia.gallery.journal import Journal
from vestigia.gallery.results import SearchResult
from vestigia.gallery.search.filters import Where
from vestigia.method import SearchOptions
from vestigia.samples.source import SampleSource
from vestigia.web.shelf import Shelf, name_of

Key = tuple[str, int]  # A search's ID and a gallery's number


@dataclass(frozen=True)
class _StandIn:
    journal: Journal
    folder: Path
    why: str


class Casework:
    """What a gallery cannot record goes into a history in `scratch`, for the report's sake."""

    def __init__(
        self, shelf: Shelf, laboratory: Laboratory, remember: Remember, scratch: Path
    ) -> None:
        self.shelf, self.laboratory = shelf, laboratory
        self._remember, self._scratch = remember, scratch
        self._stand_ins: dict[Key, _StandIn] = {}

    @property
    def cases(self) -> Cases:
        return Cases(filter(_is_usable, self.shelf))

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
        results, case = {}, self.cases.open_number(case)
        for number, where in tests.items():
            gallery = self.shelf[number]
            (results[number],) = gallery.search_each(
                source, options, top=top, where=where, subject=subject
            )
            if error := results[number].error:
                raise InputError(f"{name_of(gallery)}: {error}" if len(tests) > 1 else error)
        search = self.record(results, case)
        return {number: self.part(search, number) for number in results}

    def record(self, results: Mapping[int, SearchResult], case: str) -> str:
        """Each gallery's result, under one new ID."""
        search = new_search_id()
        for number, result in results.items():
            gallery = self.shelf[number]
            try:
                History(gallery).add_searches([result], search=search, case=case)
            except ClosedCase:
                raise
            except VestigiaError as error:
                stand_in = self._stand_in(gallery, str(error))
                History(gallery, stand_in.journal).add_searches([result], search=search, case=case)
                self._stand_ins[search, number] = stand_in
        return search

    def list_more(self, search: str, gallery: str, top: int) -> None:
        past = self.examine(search, gallery).past
        (longer,) = self.shelf[gallery].search_each(
            past.require_source(), options_of(past), top=top, where=past.record.conditions.where
        )
        lengthen(past, longer)

    def reopen(self, search: str) -> dict[int, PastSearch]:
        usable = [number for number in self.shelf.numbers() if _is_usable(self.shelf[number])]
        if not (found := {n: past for n in usable if (past := self._find(search, n))}):
            raise HTTPException(404, f"no open gallery has a search {search!r}")
        return found

    def part(self, search: str, gallery: str | int) -> PastSearch:
        if (past := self._find(search, self.shelf.number(gallery))) is None:
            raise HTTPException(404, f"that gallery has no search {search!r}")
        return past

    def pair(self, search: str, gallery: str, rank: int, mark: int) -> Pair:
        past = self.part(search, gallery)
        return Pair(past, past.listed(rank), mark)

    def examine(self, search: str, gallery: str | int) -> Examination:
        past, key = self.part(search, gallery), (search, self.shelf.number(gallery))
        if past.journal.is_read_only:
            stand_in = self._stand_in(past.gallery, f"{past.folder} is read-only")
            with stand_in.journal.writing() as ledger:
                for event in History(past.gallery).of_search(search):
                    ledger.add(event.action, dict(event.detail))
            self._stand_ins.setdefault(key, stand_in)
        return Examination(self.part(search, gallery), self.laboratory)

    def file(self, search: str, case: str) -> None:
        """In every gallery that it was made in."""
        case = self.cases.open_number(case)
        for number in self.reopen(search):
            self.examine(search, number).file(case)

    def why_unrecorded(self, search: str, number: int) -> str | None:
        stand_in = self._stand_ins.get((search, number))
        return stand_in.why if stand_in else None

    def forget(self, number: int) -> None:
        for key in [key for key in self._stand_ins if key[1] == number]:
            shutil.rmtree(self._stand_ins.pop(key).folder)

    def _stand_in(self, gallery: Collection, why: str) -> _StandIn:
        folder = self._scratch / new_search_id()
        return _StandIn(gallery.journal.stand_in(folder), folder, why)

    def _find(self, search: str, number: int) -> PastSearch | None:
        stand_in = self._stand_ins.get((search, number))
        past = PastSearch.find(self.shelf[number], search, stand_in.journal if stand_in else None)
        return replace(past, remember=self._remember) if past else None


def _is_usable(gallery: Collection) -> bool:
    """A gallery that is new or damaged must not hide the others' casework."""
    try:
        gallery.facts()
    except VestigiaError:
        return False
    return True
