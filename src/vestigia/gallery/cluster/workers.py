"""Extracting and scoring on a cluster: what a unit of work is, and how a worker does one.

Workers only read the gallery. They call what a local run calls, and send back arrays.
"""

import math
import threading
import uuid
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

from vestigia.errors import InputError, VestigiaError
from vestigia.gallery.cluster.compact import CompactScores
from vestigia.gallery.cluster.scheduler import (
    UNITS_AHEAD,
    Cluster,
    cannot_see,
    connected,
)
from vestigia.gallery.enrolment.extraction import (
    Attempted,
    Extractor,
    Job,
    Step,
    attempt,
    store_originals,
)
from vestigia.gallery.results import Entry, Progress
from vestigia.gallery.search.filters import ColumnTest
from vestigia.gallery.search.searcher import Scored, Searcher
from vestigia.gallery.search.snapshots import Snapshot, Snapshots
from vestigia.gallery.storage import catalogue
from vestigia.gallery.storage.access import make_file
from vestigia.gallery.storage.arrays import Layout
from vestigia.gallery.storage.store import OutdatedError, Store
from vestigia.method import Method, SearchOptions
from vestigia.registry import Choice, choose
from vestigia.samples.source import SampleSource

# About a second of work for the slowest kinds, beside which a task's milliseconds vanish.
UNIT_SAMPLES = 16
# Probes travel inside their units, which the scheduler holds, so large ones go singly.
UNIT_PROBES, UNIT_BYTES = 4, 1e6
# The galleries, and the models, that a worker keeps ready.
KEPT_WARM = 2

_opening = threading.Lock()  # A worker's threads share one copy of what they open.


@dataclass(frozen=True)
class Extraction:
    """What a worker must know to make templates."""

    folder: Path
    kind: str
    method: str
    method_version: int
    networks: tuple[str, ...]
    model: str  # A file among the gallery's arrays, which need not be committed
    model_layout: Layout = field(compare=False)
    options: tuple[tuple[str, object], ...]


class SharedExtractor(Extractor):
    """The caller stores each original first, so workers need no folder but the gallery."""

    def __init__(
        self, cluster: Cluster, store: Store, choice: Choice, progress: Progress, stage: str
    ) -> None:
        super().__init__(store, choice, progress, stage)
        self.cluster, self.folder = cluster, store.folder.absolute()
        # A copy of the gallery would not receive new originals, and does not receive this.
        witness = store.unfinished.absolute() / uuid.uuid4().hex
        make_file(witness)
        cluster.check_shared(self.folder, witness)

    def attempts(
        self, method: Method, step: Step, jobs: Sequence[Job]
    ) -> Generator[Attempted, None, None]:
        names = self.choice.kind.name, self.choice.name, method.version, method.networks()
        model, options = self.store.arrays.put_arrays(method.model), self.choice.options
        order = Extraction(self.folder, *names, *model, tuple(options.items()))
        size = min(UNIT_SAMPLES, math.ceil(len(jobs) / (UNITS_AHEAD * self.cluster.threads)) or 1)
        units = ([*map(self._stored, jobs[n : n + size])] for n in range(0, len(jobs), size))
        for results in self.cluster.map(partial(_extract, order, step), units):
            yield from results

    def _stored(self, job: Job) -> Entry | InputError:
        try:
            if job.given:
                store_originals(self.store, job.entry, job.given)
        except InputError as error:
            return InputError(str(error))
        return job.entry


def _extract(order: Extraction, step: Step, unit: Sequence[Entry | InputError]) -> list[Attempted]:
    with _opening:
        choice, method = _model(order)
    run = partial(attempt, Store(order.folder), choice.kind, method, step)
    return [each if isinstance(each, InputError) else run(Job(each)) for each in unit]


@lru_cache(maxsize=KEPT_WARM)
def _model(order: Extraction) -> tuple[Choice, Method]:
    _check_visible(order.folder)
    choice = choose(order.kind, order.method, dict(order.options))
    if choice.method.version != order.method_version:
        raise VestigiaError(f"it has another version of the method {order.method!r}")
    if choice.method.networks() != order.networks:
        raise VestigiaError(f"it has other networks for the method {order.method!r}")
    return choice, choice.make(Store(order.folder).model(vars(order)))


@dataclass(frozen=True)
class Search:
    """What a worker must know to score probes."""

    folder: Path
    revision: str
    where: tuple[ColumnTest, ...]
    options: SearchOptions
    job: str  # A worker looks at the gallery once a job, as a local search does


@dataclass(frozen=True, eq=False)
class SharedSearcher(Searcher):
    """Each probe goes to one worker."""

    scheduler: str
    folder: Path
    revision: str
    where: tuple[ColumnTest, ...]

    @classmethod
    def of(cls, snapshot: Snapshot, scheduler: str) -> "SharedSearcher":
        local, revision = snapshot.searcher, snapshot.state.settings["revision"]
        parts = local.kind, local.method, local.entries, local.references
        return cls(*parts, scheduler, snapshot.folder.absolute(), revision, snapshot.where)

    def score_each(
        self, sources: Sequence[SampleSource], options: SearchOptions
    ) -> Iterator[Scored]:
        with connected(self.scheduler) as cluster:
            cluster.check_shared(self.folder, self.folder / catalogue.FILE_NAME)
            order = Search(self.folder, self.revision, self.where, options, uuid.uuid4().hex)
            results = cluster.map(partial(_score, order), self._units(sources, options, cluster))
            for source, (scored, scores) in zip(sources, chain.from_iterable(results), strict=True):
                yield replace(scored, source=source, scores=scores.restored() if scores else None)

    def _units(
        self, sources: Sequence[SampleSource], options: SearchOptions, cluster: Cluster
    ) -> Iterator[list[SampleSource]]:
        """They shrink towards the end, so that the workers finish together."""
        unit: list[SampleSource] = []
        for number, source in enumerate(sources, start=1):
            unit.append(self._with_contents(source, options))
            share = (len(sources) - number) // (2 * cluster.threads)
            files = (image.file for each in unit for image in each.images)
            size = sum(len(file) for file in files if isinstance(file, bytes))
            if len(unit) >= min(UNIT_PROBES, share) or size >= UNIT_BYTES:
                yield unit
                unit = []

    def _with_contents(self, source: SampleSource, options: SearchOptions) -> SampleSource:
        try:
            source.check()
            images = tuple(replace(image, file=image.read()) for image in source.images)
        except InputError as error:  # In the words that a local search would use
            return replace(source, problem=self.score(source, options).error or str(error))
        return replace(source, images=images)


def _score(
    order: Search, unit: Sequence[SampleSource]
) -> list[tuple[Scored, CompactScores | None]]:
    with _opening:
        searcher = _searcher(order)

    def reply(source: SampleSource) -> tuple[Scored, CompactScores | None]:
        scored = searcher.score(source, order.options)
        bare = replace(scored, source=replace(source, images=()), scores=None)
        return bare, CompactScores(scored.scores) if scored.scores else None

    return list(map(reply, unit))


@lru_cache(maxsize=KEPT_WARM)
def _searcher(order: Search) -> Searcher:
    _check_visible(order.folder)
    try:
        snapshot = _snapshots(order.folder).current(order.where)
    except OutdatedError as error:  # The caller has opened it, so the gallery is not to blame
        raise VestigiaError("it has another version of the method, or other networks") from error
    if snapshot.state.settings["revision"] != order.revision:
        raise VestigiaError(
            f"it sees another revision of {order.folder}; if the gallery has just changed, "
            "repeat the command, and otherwise give the worker this gallery and not a copy"
        )
    return snapshot.searcher


@lru_cache(maxsize=KEPT_WARM)
def _snapshots(folder: Path) -> Snapshots:
    return Snapshots(Store(folder))


def _check_visible(folder: Path) -> None:
    """For a worker that joined after the job's own check."""
    if not (folder / catalogue.FILE_NAME).is_file():
        raise VestigiaError(f"it {cannot_see(folder)}")
