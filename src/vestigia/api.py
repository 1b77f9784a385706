"""The library's front door: `Gallery`, `compare` and `inspect`."""

import builtins
import copy
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any, Self

from vestigia.casework.cases import Case, Cases
from vestigia.casework.erasing import erase_probe
from vestigia.casework.history import History
from vestigia.casework.hits import Hit, HitList, Hits
from vestigia.casework.markings import Feature, Measurement
from vestigia.casework.opinions import Opinion
from vestigia.casework.recorded_pairs import RecordedPairs
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError, first_few
from vestigia.gallery.collection import Collection, is_gallery
from vestigia.gallery.enrolment.edits import Edit
from vestigia.gallery.enrolment.export_layout import is_export
from vestigia.gallery.enrolment.joining import offered_samples
from vestigia.gallery.enrolment.removal import Removed
from vestigia.gallery.events import Event
from vestigia.gallery.results import Progress, SearchResult, SearchResults, no_progress
from vestigia.gallery.search.comparing import Comparison, compare, compare_with, inspect
from vestigia.gallery.search.entries import ChangedError
from vestigia.gallery.search.filters import Where, parse_tests
from vestigia.gallery.search.linking import Link, Links, link
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import SearchOptions
from vestigia.samples.inputs import Inputs, Labels, RecipeInput, collect, labelled, with_view
from vestigia.samples.names import canonical
from vestigia.samples.source import SampleSource

if TYPE_CHECKING:
    from vestigia.casework.examination import Examination
    from vestigia.evaluation import Evaluation
    from vestigia.evaluation.calibrating import Calibrated
    from vestigia.evaluation.decisions import Verifications
    from vestigia.validation.record import Validation

__all__ = [
    "Cases",
    "Edit",
    "Feature",
    "Gallery",
    "Measurement",
    "Opinion",
    "compare",
    "inspect",
    "is_export",
    "is_gallery",
    "offered_samples",
]

DEFAULT_TOP = 10
DEFAULT_LINKS = 20
DEFAULT_FMR = 0.01


class Gallery(Collection):
    """Enrolled samples of one kind, kept in the folder `path`, which the first `enroll` creates.

    `kind`, `method` (a name or a class) and its `options` choose what a new gallery is; an existing
    one must agree with them. The verbs that search take as keywords the options that one search can
    set, such as `upright=True` and `mirror=False`.
    Inputs are images, folders, manifests or arrays, one or many. `scheduler` is the address of
    a Dask scheduler, whose workers then do the extracting and the searching.
    """

    def search(
        self,
        inputs: Inputs,
        *,
        top: int = DEFAULT_TOP,
        where: Where = None,
        ppi: float | None = None,
        recipe: RecipeInput | None = None,
        capture: str | None = None,
        view: str | None = None,
        each_mark: bool = False,
        record: bool = False,
        case: str = "",
        progress: Progress = no_progress,
        **options: Any,
    ) -> SearchResults:
        """One result for each probe, in input order. A probe that failed has an `error`.

        Only references that pass every test of `where` are searched. `record`, or a `case`, adds
        each search to the history, with a copy of its probe. With `each_mark`, a photograph of
        several shoe marks gives a result for each.
        """
        case = Cases([self]).open_number(case)
        sources = with_view(collect(inputs, ppi=ppi, recipe=recipe, capture=capture), view)
        asked = SearchOptions(options)
        results = SearchResults(
            self.search_each(
                sources, asked, top=top, where=where, each_mark=each_mark, progress=progress
            )
        )
        if record or case:
            History(self).add_searches([each for each in results if not each.error], case=case)
        return results

    def search_each(
        self,
        inputs: Inputs,
        options: SearchOptions,
        *,
        top: int = DEFAULT_TOP,
        where: Where = None,
        ppi: float | None = None,
        subject: str | None = None,
        each_mark: bool = False,
        progress: Progress = no_progress,
    ) -> Iterator[SearchResult]:
        """`search`, yielding each result when it is ready. `subject` leaves out all the others."""
        _check_top(top)
        sources, tests = collect(inputs, ppi=ppi), parse_tests(where)
        options, done = replace(options, wanted=top), 0
        while True:
            snapshot = self.snapshot(tests, progress)
            try:
                if subject is not None:
                    snapshot = snapshot.of_subject(canonical(subject))
                progress("Searching", done, len(sources))
                for results in _by_probe(snapshot, sources[done:], options, each_mark):
                    done += 1
                    progress("Searching", done, len(sources))
                    yield from results
                return
            except ChangedError:
                continue  # The remaining probes are searched in the gallery as it is now.

    def compare(
        self,
        a: Inputs,
        b: Inputs,
        *,
        ppi: float | None = None,
        **options: Any,
    ) -> Comparison:
        """Score the probe `a` against the reference `b`, with this gallery's model."""
        searcher = self.searcher()
        return compare_with(searcher.kind, searcher.method, a, b, ppi, SearchOptions(options))

    def link(
        self,
        *,
        top: int = DEFAULT_LINKS,
        where: Where = None,
        progress: Progress = no_progress,
        **options: Any,
    ) -> Links:
        """The pairs of enrolled subjects that most likely share a source, best first.

        A gallery of marks also gives up to `top` groups of scenes.
        """
        _check_top(top)
        if self.marks:
            links = self.marks.link(parse_tests(where), SearchOptions(options), top, progress)
        else:
            links = link(self.snapshot(where), SearchOptions(options), top, progress)
        return RecordedPairs(self).with_conclusions(links)

    def open_link(self, pair: Link, *, case: str = "") -> PastSearch:
        """The record of a pair from `link`, with its listed figures, to compare and conclude on."""
        return RecordedPairs(self).open_link(pair, case)

    def hits(
        self, *, decided: bool = False, where: Where = None, progress: Progress = no_progress
    ) -> Hits:
        """The waiting hits of a gallery of marks, or of a collection that such galleries name.

        `decided` adds the others. `where` tests this gallery's own samples: marks, or shoes.
        """
        return HitList(self).list(decided, where, progress)

    def hit(self, id: str) -> Hit:
        """One hit, whether or not it waits."""
        return HitList(self).find(id)

    def decide(self, hit: str, status: str, *, examiner: str, reason: str = "") -> Hit:
        """Make a hit "confirmed", which solves its mark, "dismissed", or "waiting" again."""
        return HitList(self).decide(hit, status, examiner, reason)

    def open_hit(self, hit: str, *, case: str = "") -> PastSearch:
        """Its record in the gallery of marks, to compare and conclude on."""
        return HitList(self).open(hit, case)

    def evaluate(
        self,
        inputs: Inputs,
        *,
        subject: Labels | None = None,
        ppi: float | None = None,
        view: str | None = None,
        exhaustive: bool = False,
        progress: Progress = no_progress,
        **options: Any,
    ) -> "Evaluation":
        """The error rates of `search` on labelled probes. `exhaustive` skips any shortlist."""
        from vestigia.evaluation.evaluating import evaluate
        from vestigia.evaluation.trials import Probes

        probes = Probes.collect(labelled(inputs, subject), ppi, view)
        return evaluate(self.snapshot(), probes, SearchOptions(options, exhaustive), progress)

    def validate(
        self,
        inputs: Inputs,
        *,
        since: str | os.PathLike[str] | None = None,
        by: str | Sequence[str] = (),
        top: int = DEFAULT_TOP,
        ppi: float | None = None,
        progress: Progress = no_progress,
        **options: Any,
    ) -> "Validation":
        """`evaluate` twice, with versions, hashes, and rates by capture and by the columns `by`.

        `since` is an earlier validation's report or JSON, to compare with.
        """
        from vestigia.validation.record import Baseline
        from vestigia.validation.validating import validate

        _check_top(top)
        earlier = Baseline.read(since) if since else None
        columns = [by] if isinstance(by, str) else by
        asked = SearchOptions(options, wanted=top)
        return validate(self._afresh, inputs, ppi, asked, columns, earlier, progress)

    def _afresh(self) -> Self:
        """The same gallery, with nothing kept from earlier searches."""
        fresh = copy.copy(self)
        fresh.close()
        return fresh

    def calibrate(
        self,
        inputs: Inputs,
        *,
        fmr: float = DEFAULT_FMR,
        fpir: float | None = None,
        subject: Labels | None = None,
        ppi: float | None = None,
        view: str | None = None,
        progress: Progress = no_progress,
        **options: Any,
    ) -> "Calibrated":
        """Store thresholds, from labelled probes, and freeze the model.

        `fmr` is how often `verify` may accept a wrong claim. `fpir` is how often a search for a
        stranger may have a candidate that passes, and is the same as `fmr` unless it is given.
        """
        from vestigia.evaluation.calibrating import calibrate
        from vestigia.evaluation.trials import Probes

        if self.marks:
            raise VestigiaError(
                "a gallery of marks cannot be calibrated, since its scores move with its collection"
            )
        probes = Probes.collect(labelled(inputs, subject), ppi, view)
        snapshot, rates = self.snapshot(), {"fmr": fmr, "fpir": fmr if fpir is None else fpir}
        made = calibrate(snapshot, probes, SearchOptions(options), progress, **rates)
        detail = rates | {"threshold": made.threshold, "probes": len(made.trials.counted)}
        self.store_calibration(snapshot, made.calibration.as_stored(), detail)
        return made

    def verify(
        self,
        subject: str,
        inputs: Inputs,
        *,
        ppi: float | None = None,
        view: str | None = None,
        progress: Progress = no_progress,
    ) -> "Verifications":
        """A list with a decision for each probe, made with the calibration's search options."""
        from vestigia.evaluation.decisions import Verifications, verify

        sources = with_view(collect(inputs, ppi=ppi), view)
        return Verifications(verify(self.snapshot(), canonical(subject), sources, progress))

    def remove(
        self,
        *subjects: str,
        sample: str | None = None,
        expected: int | None = None,
        progress: Progress = no_progress,
    ) -> Removed:
        """Erase every sample of these subjects, or one `sample`, and refit a model that held it.

        Nothing is removed if one is not enrolled, or if the samples are not as many as `expected`.
        The notices name the recorded searches that may still show them. If the result's `erased`
        is false, call this again later with no subject.
        """
        removed = super().remove(*subjects, sample=sample, expected=expected, progress=progress)
        if searches := History(self).pictured_searches(removed):
            removed.notices.append(
                "recorded searches that ranked them first still keep a picture of the probe, "
                f"until it is erased from the history: {first_few(searches)}"
            )
        return removed

    def history(
        self, *, limit: int | None = None, before: int | None = None
    ) -> builtins.list[Event]:
        """Every change, recorded search and conclusion, oldest first.

        With a `limit`, the latest of those numbered below `before`.
        """
        return History(self).events(limit=limit, before=before)

    def reopen(self, search: str) -> PastSearch:
        """A recorded search, by its ID in `history`."""
        if past := PastSearch.find(self, search):
            return past
        raise VestigiaError(f"there is no search {search!r} in {self.path}")

    def examine(
        self, search: str, *, laboratory: str | os.PathLike[str] | None = None
    ) -> "Examination":
        """A recorded search, to conclude on or to verify. `laboratory` is a file of its rules."""
        from vestigia.casework.examination import Examination
        from vestigia.casework.laboratory import read_laboratory

        return Examination(self.reopen(search), read_laboratory(laboratory))

    def case(self, number: str) -> Case:
        """This gallery's part of a case. `Cases` finds and closes them, across galleries."""
        return Cases([self])[number]

    def erase_probe(self, search: str) -> builtins.list[str]:
        """Erase a recorded search's images from its case. Its record, with their hashes, stays.

        A file that another case rests on stays too, and the notices that are returned say so.
        """
        return erase_probe([self.reopen(search)])


def _check_top(top: int) -> None:
    if top < 1:
        raise VestigiaError(f"top must be 1 or more, not {top}")


def _by_probe(
    snapshot: Snapshot, sources: Sequence[SampleSource], options: SearchOptions, each_mark: bool
) -> Iterator[list[SearchResult]]:
    """A probe's recipe may set options that the search leaves open."""
    for kept, run in groupby(sources, lambda source: source.searching):
        search = partial(
            _results, snapshot, options=replace(options, chosen={**kept, **options.chosen})
        )
        if each_mark:
            from vestigia.gallery.search.each_mark import search_each_mark

            yield from (search_each_mark(snapshot.searcher.kind, each, search) for each in run)
        else:
            yield from ([result] for result in search(list(run)))


def _results(
    snapshot: Snapshot, sources: Sequence[SampleSource], options: SearchOptions
) -> Iterator[SearchResult]:
    from vestigia.evaluation.calibration import Calibration

    searcher = snapshot.searcher
    calibration, conditions = Calibration.of(snapshot), snapshot.conditions(options)
    rule, notes = None, snapshot.notes
    if calibration and calibration.covers(searcher.method.search_options(options)):
        rule = calibration.for_search(searcher.sample_counts)
    elif calibration:
        notes += (calibration.other_options_note,)
    for scored in searcher.score_each(sources, replace(options, deciding=rule is not None)):
        result = searcher.rank(scored, options.wanted)
        found = tuple(replace(c, original=snapshot.source(c.entry)) for c in result.candidates)
        result = replace(
            result, candidates=found, conditions=conditions, notes=notes + result.notes
        )
        yield rule.judge(result, scored, searcher) if rule and not result.error else result
