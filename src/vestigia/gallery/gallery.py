"""`vestigia.Gallery`: the library's front door."""

import builtins
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vestigia import __version__
from vestigia.errors import VestigiaError
from vestigia.gallery.checking import Checked, check
from vestigia.gallery.cluster import connected
from vestigia.gallery.enrolment import Enroller
from vestigia.gallery.extraction import Extractor, MakeExtractor
from vestigia.gallery.history import Event, History
from vestigia.gallery.linking import Links, link
from vestigia.gallery.rebuilding import Rebuilt, rebuild
from vestigia.gallery.removal import remove_subjects
from vestigia.gallery.reopening import PastSearch
from vestigia.gallery.results import (
    Conditions,
    Enrolment,
    Entry,
    Progress,
    SearchResult,
    no_progress,
)
from vestigia.gallery.search import Searcher, Snapshots
from vestigia.gallery.standalone import Comparison, compare_with
from vestigia.gallery.store import State, Store
from vestigia.gallery.workers import SharedExtractor, SharedSearcher
from vestigia.method import SearchOptions
from vestigia.registry import Choice, choose
from vestigia.samples.inputs import Inputs, RecipeInput, collect, gather_to_enrol

if TYPE_CHECKING:
    from vestigia.evaluation import Evaluation
    from vestigia.evaluation.decisions import Calibrated, Verifications

DEFAULT_TOP = 10
DEFAULT_LINKS = 20
DEFAULT_FMR = 0.01


class Gallery:
    """Enrolled samples of one kind, kept in the folder `path`, which the first `enroll` creates.

    `kind` and `method` choose what a new gallery is; an existing one must agree with them.
    Inputs are images, folders, manifests or arrays, one or many. `scheduler` is the address of
    a Dask scheduler, whose workers then do the extracting and the searching.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        kind: str | None = None,
        method: str | None = None,
        *,
        scheduler: str | None = None,
    ) -> None:
        self.path = Path(path)
        self.store = Store(self.path)
        self._asked = kind, method
        self.scheduler = scheduler
        self._snapshots = Snapshots(self.store)

    @property
    def choice(self) -> Choice:
        """The gallery's kind and method."""
        state = self.store.state_if_any()
        return choose(*self._asked) if state is None else self._agreeing(state)

    def _agreeing(self, state: State) -> Choice:
        for name, asked in zip(("kind", "method"), self._asked, strict=True):
            if asked not in (None, state.settings[name]):
                raise VestigiaError(
                    f"the {name} of {self.path} is {state.settings[name]!r}, not {asked!r}"
                )
        return state.choice

    def enroll(
        self,
        inputs: Inputs,
        *,
        subject: str | None = None,
        ppi: float | None = None,
        recipe: RecipeInput | None = None,
        progress: Progress = no_progress,
    ) -> Enrolment:
        """Add samples. An unusable one is listed in `failures`, and the rest are added."""
        self.choice  # noqa: B018 (a wrong kind or method is refused before any folder is made)
        found = gather_to_enrol(inputs, subject=subject, ppi=ppi, recipe=recipe)
        with self._extracting() as make_extractor, self.store.writing():
            outcome = Enroller(self.store, self.choice, progress, make_extractor).run(found.sources)
        outcome.notices.extend(found.notices)
        return outcome

    @contextmanager
    def _extracting(self) -> Iterator[MakeExtractor]:
        if self.scheduler is None:
            yield Extractor
            return
        with connected(self.scheduler) as cluster:
            yield partial(SharedExtractor, cluster)

    def search(
        self,
        inputs: Inputs,
        *,
        top: int = DEFAULT_TOP,
        ppi: float | None = None,
        recipe: RecipeInput | None = None,
        upright: bool = False,
        mirror: bool = True,
        record: bool = False,
        progress: Progress = no_progress,
    ) -> builtins.list[SearchResult]:
        """One result for each probe, in input order. A probe that failed has an `error`.

        `record` adds each search to the history, with a copy of its probe, as the command does.
        """
        sources, options = collect(inputs, ppi=ppi, recipe=recipe), SearchOptions(upright, mirror)
        results = list(self.search_each(sources, options, top=top, progress=progress))
        if record:
            History(self.store).add_searches([result for result in results if not result.error])
        return results

    def search_each(
        self,
        inputs: Inputs,
        options: SearchOptions,
        *,
        top: int = DEFAULT_TOP,
        ppi: float | None = None,
        subject: str | None = None,
        progress: Progress = no_progress,
    ) -> Iterator[SearchResult]:
        """`search`, yielding each result when it is ready. `subject` leaves out all the others."""
        _check_top(top)
        from vestigia.evaluation.calibration import Calibration

        state, searcher = self.snapshot()
        if subject is not None:
            searcher = searcher.of_subject(subject)
        options = replace(options, wanted=top)
        made, conditions = Calibration.of(state), _conditions(state, searcher, options)
        for scored in searcher.score_all(collect(inputs, ppi=ppi), options, progress):
            result = replace(searcher.rank(scored, top), conditions=conditions)
            yield made.judge(result, options, searcher.sample_counts) if made else result

    def compare(
        self,
        a: Inputs,
        b: Inputs,
        *,
        ppi: float | None = None,
        upright: bool = False,
        mirror: bool = True,
    ) -> Comparison:
        """Score the probe `a` against the reference `b`, with this gallery's model."""
        searcher, options = self.searcher(), SearchOptions(upright, mirror)
        return compare_with(searcher.kind, searcher.method, a, b, ppi, options)

    def evaluate(
        self,
        inputs: Inputs,
        *,
        ppi: float | None = None,
        upright: bool = False,
        mirror: bool = True,
        exhaustive: bool = False,
        progress: Progress = no_progress,
    ) -> "Evaluation":
        """The error rates of `search` on labelled probes. `exhaustive` skips any shortlist."""
        from vestigia.evaluation.trials import Probes, evaluate

        options = SearchOptions(upright, mirror, exhaustive)
        return evaluate(self, Probes.collect(inputs, ppi), options, progress)

    def calibrate(
        self,
        inputs: Inputs,
        *,
        fmr: float = DEFAULT_FMR,
        ppi: float | None = None,
        upright: bool = False,
        mirror: bool = True,
        progress: Progress = no_progress,
    ) -> "Calibrated":
        """Store a threshold for this false-match rate, from labelled probes. Freezes the model."""
        from vestigia.evaluation.decisions import calibrate
        from vestigia.evaluation.trials import Probes

        options = SearchOptions(upright, mirror, exhaustive=True)
        return calibrate(self, Probes.collect(inputs, ppi), fmr, options, progress)

    def verify(
        self,
        subject: str,
        inputs: Inputs,
        *,
        ppi: float | None = None,
        progress: Progress = no_progress,
    ) -> "Verifications":
        """A list with a decision for each probe, made with the calibration's search options."""
        from vestigia.evaluation.decisions import Verifications, verify

        return Verifications(verify(self, subject, collect(inputs, ppi=ppi), progress))

    def list(self) -> builtins.list[Entry]:
        return sorted(
            self.store.state().read_entries(), key=lambda e: (e.subject, e.sample, e.content)
        )

    def remove(self, *subjects: str) -> builtins.list[Entry]:
        """Erase every sample of these subjects. If one is not enrolled, nothing is removed."""
        self.store.state()
        self._snapshots.forget()  # Windows cannot erase a file that is still mapped
        with self.store.writing():
            removed = remove_subjects(self.store, subjects)
            History(self.store).erase_files(i["sha256"] for entry in removed for i in entry.images)
        return removed

    def link(
        self,
        *,
        top: int = DEFAULT_LINKS,
        upright: bool = False,
        mirror: bool = True,
        progress: Progress = no_progress,
    ) -> Links:
        """The pairs of enrolled subjects that most likely share a source, best first."""
        _check_top(top)
        searcher = self.searcher()
        if searcher.subject_count < 2:
            raise VestigiaError(f"{self.path} has one subject, so there is nothing to link")
        return link(searcher, self.store.source, SearchOptions(upright, mirror), top, progress)

    def history(self) -> builtins.list[Event]:
        """Every enrolment, removal, recorded search and conclusion, oldest first."""
        return History(self.store).events()

    def reopen(self, search: str) -> PastSearch:
        """A recorded search, by its ID in `history`."""
        if past := PastSearch.find(self.store, search):
            return past
        raise VestigiaError(f"there is no search {search!r} in {self.path}")

    def erase_probe(self, search: str) -> None:
        """Erase the stored images of a recorded search. Its record, with their hashes, stays."""
        History(self.store).erase_probe(self.reopen(search).record)

    def check(self, *, progress: Progress = no_progress) -> Checked:
        """Verify the catalogue and every hash. The result is true if nothing is wrong."""
        return check(self.path, progress)

    def rebuild(self, method: str | None = None, *, progress: Progress = no_progress) -> Rebuilt:
        """Remake the model and every template from the originals, with `method` if it is given."""
        self.store.state()
        self._snapshots.forget()
        with self._extracting() as make_extractor, self.store.writing():
            rebuilt = rebuild(self.store, method or self._asked[1], progress, make_extractor)
        self._asked = self._asked[0], None
        return rebuilt

    def searcher(self) -> Searcher:
        """The gallery as it stands now, ready to score. Later changes do not disturb it."""
        return self.snapshot()[1]

    def snapshot(self) -> tuple[State, Searcher]:
        """`searcher`, with the state of the catalogue that it was made from."""
        state, searcher = self._snapshots.current()
        self._agreeing(state)
        if self.scheduler is not None:
            parts = searcher.kind, searcher.method, searcher.entries, searcher.references
            where = self.scheduler, self.path.absolute(), state.settings["revision"]
            searcher = SharedSearcher(*parts, *where)
        return state, searcher


def _check_top(top: int) -> None:
    if top < 1:
        raise VestigiaError(f"top must be 1 or more, not {top}")


def _conditions(state: State, searcher: Searcher, options: SearchOptions) -> Conditions:
    kind, method, version, model = (
        state.settings[name] for name in ("kind", "method", "method_version", "model")
    )
    searched = searcher.subject_count, options.upright, options.mirror
    return Conditions(__version__, kind, method, version, model, *searched)
