"""From samples to a model and segments: the steps that enrolling and rebuilding share."""

import hashlib
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar

import numpy as np

from vestigia.errors import InputError, VestigiaError
from vestigia.gallery.results import Entry, Progress
from vestigia.gallery.storage.segments import Segment
from vestigia.gallery.storage.state import State
from vestigia.gallery.storage.store import Store
from vestigia.method import Kind, Method
from vestigia.numerics.threads import parallel_map, single_threaded_blas
from vestigia.registry import Choice
from vestigia.samples.decode import bytes_to_decode
from vestigia.samples.memory import room_for
from vestigia.samples.notes import notes_on
from vestigia.samples.source import SampleSource
from vestigia.templates import Arrays

# These bound what adding or removing one sample rewrites.
SEGMENT_SAMPLES = 512
SEGMENT_BYTES = 64e6
# A segment up to this size is always extended. Those not yet full are among the last `TAIL`.
SMALL_BYTES, TAIL = 4e6, 8
# The most work that a crash can undo, once the model is fitted.
COMMIT_EVERY_S = 5
FITTING = "Fitting the model"

Step = Literal["describe", "extract"]  # Of a `Method`
Templated = tuple[Entry, Arrays]
Numbered = tuple[int, Arrays]  # With its sample's ID
Attempted = tuple[Arrays, tuple[str, ...]] | InputError  # With remarks on how it was read
Owner = TypeVar("Owner")


@dataclass(frozen=True)
class Job:
    entry: Entry
    given: SampleSource | None = None  # None for a sample that is already enrolled


def fitting_order(job: Job) -> tuple[bytes, str]:
    """As good as random, with a subject's samples together, and blind to the order of input."""
    return hashlib.sha256(job.entry.subject.encode()).digest(), job.entry.content


def store_originals(store: Store, entry: Entry, source: SampleSource) -> None:
    for image, said in zip(source.images, entry.images, strict=True):
        try:
            store.originals.put(image.file, said["sha256"], sync=False)
        except FileNotFoundError as error:
            raise InputError("the file went away after it was first read") from error


def attempt(store: Store, kind: Kind, method: Method, step: Step, job: Job) -> Attempted:
    source = job.given or store.source(job.entry)
    try:
        with room_for(sum(bytes_to_decode(i.file, i.page) for i in source.images)):
            arrays = getattr(method, step)(sample := kind.load(source))
        if job.given:
            store_originals(store, job.entry, source)
    except InputError as error:
        return InputError(str(error))  # Its traceback would keep the pixels alive.
    return arrays, (*notes_on(sample), *method.remarks(sample, arrays))


class Extractor:
    """Runs a method over jobs on every core. `failures` gathers the samples that it cannot use."""

    def __init__(self, store: Store, choice: Choice, progress: Progress, stage: str) -> None:
        self.store, self.choice, self.progress, self.stage = store, choice, progress, stage
        self.done = self.total = 0
        self.failures: list[tuple[Job, InputError]] = []
        self.remarks: dict[tuple[str, str], tuple[str, ...]] = {}  # By `Entry.key`

    def attempts(
        self, method: Method, step: Step, jobs: Sequence[Job]
    ) -> Generator[Attempted, None, None]:
        run = partial(attempt, self.store, self.choice.kind, method, step)
        yield from parallel_map(run, jobs)

    def each(
        self, method: Method, step: Step, jobs: Sequence[Job]
    ) -> Generator[Templated, None, None]:
        """Close it: until then, threads may still be storing originals."""
        with closing(self.attempts(method, step, jobs)) as results:
            for job, result in zip(jobs, results, strict=True):
                if isinstance(result, InputError):
                    self.failures.append((job, result))
                else:
                    self.remarks[job.entry.key] = result[1]
                    yield job.entry, result[0]
                self.done += 1
                self.progress(self.stage, self.done, self.total)

    def describe_for_fit(self, waiting: list[Job], described: list[Templated]) -> None:
        """Move jobs from the front of `waiting` until `described` is enough to fit on."""
        blank = self.choice.make()
        while waiting and (wanted := max(blank.fit_limit, 1) - len(described)):
            with closing(self.each(blank, "describe", waiting[:wanted])) as features:
                for each in features:
                    described.append(each)  # One by one, so that Ctrl-C leaves them there
            del waiting[:wanted]

    def fit(self, described: Sequence[Templated]) -> Method:
        self.progress(FITTING, 0, 1)
        features, subjects = [f for _, f in described], [entry.subject for entry, _ in described]
        with single_threaded_blas():  # Sums in a fixed order, whatever the machine's cores
            model = self.choice.make().fit(features, subjects)
        self.progress(FITTING, 1, 1)
        # As a later run will read it back, since the order of memory can change a sum's last bit.
        return self.choice.make({name: array.copy() for name, array in model.items()})


# `Extractor`, or one that shares the work out.
MakeExtractor = Callable[[Store, Choice, Progress, str], Extractor]


def encoded(method: Method, described: Sequence[Templated]) -> list[Templated]:
    templates = parallel_map(method.encode, (features for _, features in described))
    return [(entry, template) for (entry, _), template in zip(described, templates, strict=True)]


def by_id(templated: Iterable[Templated]) -> Iterator[Numbered]:
    return ((entry.id, template) for entry, template in templated)


def _runs(
    templated: Iterable[tuple[Owner, Arrays]], seconds: float | None
) -> Iterator[list[tuple[Owner, Arrays]]]:
    """A segment's worth at a time, or less after `seconds`. Ctrl-C yields what there is first."""
    run: list[tuple[Owner, Arrays]] = []
    size, started = 0, time.monotonic()
    try:
        for owner, template in templated:
            run.append((owner, template))
            size += sum(array.nbytes for array in template.values())
            is_due = seconds is not None and time.monotonic() - started >= seconds
            if is_due or len(run) >= SEGMENT_SAMPLES or size >= SEGMENT_BYTES:
                finished, run, size = run, [], 0
                yield finished
                started = time.monotonic()
    except KeyboardInterrupt:
        if run and seconds is not None:
            yield run
        raise
    if run:
        yield run


def batches(templated: Iterable[Templated]) -> Iterator[list[Templated]]:
    """What to commit at a time."""
    return _runs(templated, COMMIT_EVERY_S)


def write_segments(store: Store, method: Method, templates: Iterable[Numbered]) -> list[Segment]:
    return [
        store.write_segment([number for number, _ in run], method.pack([t for _, t in run]).arrays)
        for run in _runs(templates, None)
    ]


def extended(
    store: Store, method: Method, last: Sequence[Segment], batch: list[Templated]
) -> tuple[list[Segment], list[Segment]]:
    """Those of the last segments that are rewritten with `batch`, and what replaces them.

    A large one waits until half its size has come after it, so one sample seldom moves much.
    """
    unfilled, size = list[Segment](), sum(a.nbytes for _, t in batch for a in t.values())
    for segment in reversed(last):
        own = _template_bytes(segment)
        if (
            len(segment) >= SEGMENT_SAMPLES
            or own >= SEGMENT_BYTES
            or own > max(SMALL_BYTES, 2 * size)
        ):
            break
        unfilled, size = [segment, *unfilled], size + own
    kept = [template for segment in unfilled for template in store.templates(segment)]
    return unfilled, write_segments(store, method, [*kept, *by_id(batch)])


def rewritten(
    store: Store,
    state: State,
    segment: Segment,
    dropped: Set[int],
    replaced: Mapping[int, Arrays] | None = None,
) -> list[Segment]:
    """A segment without some samples' templates, and with new ones for others."""
    try:
        method, templates = store.method(state), dict(store.templates(segment))
    except VestigiaError:
        if replaced:
            raise
        # Damaged or out of date. Erasing must still work, and `rebuild` remakes the others.
        kept = [number for number in segment.ids.tolist() if number not in dropped]
        return [store.write_segment(kept, {})] if kept else []
    templates |= replaced or {}
    return write_segments(store, method, (t for t in templates.items() if t[0] not in dropped))


def _template_bytes(segment: Segment) -> int:
    arrays = segment.layout["arrays"].items()
    return sum(
        np.dtype(dtype).itemsize * shape[0]
        for name, (dtype, shape, _) in arrays
        if name.startswith("values/")
    )


def sync_originals(store: Store, entries: Iterable[Entry]) -> None:
    """Before the commit that refers to them."""
    store.originals.sync({image["sha256"] for entry in entries for image in entry.images})


def history_detail(entries: Sequence[Entry]) -> dict[str, object]:
    return {"samples": len(entries), "subjects": sorted({entry.subject for entry in entries})}
