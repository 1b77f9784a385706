"""A test of whether a method keeps the promises that galleries and thresholds rely on."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vestigia.api import Gallery
from vestigia.errors import InputError, VestigiaError
from vestigia.method import Method, Scores, SearchOptions
from vestigia.numerics.threads import single_threaded_blas
from vestigia.options import Options
from vestigia.registry import Choice, MethodName, choose, draw
from vestigia.samples.inputs import Inputs, collect
from vestigia.samples.sample import Picture, Sample
from vestigia.templates import Arrays, References

# Enough for two subjects with two samples each, and quick.
SAMPLES = 6
TOLERANCE = 1e-3
EXHAUSTIVE = SearchOptions(exhaustive=True)


class ContractError(VestigiaError, AssertionError):
    """An `AssertionError` too, so that a test runner shows it as a failure."""


@dataclass(eq=False)
class _Trial:
    choice: Choice
    samples: Sequence[Sample]

    @cached_property
    def features(self) -> list[Arrays]:
        return list(map(self.choice.make().describe, self.samples))

    def fit(self, count: int = SAMPLES) -> Arrays:
        subjects = [sample.subject or sample.id for sample in self.samples]
        with single_threaded_blas():
            return self.choice.make().fit(self.features[:count], subjects[:count])

    @cached_property
    def method(self) -> Method:
        return self.choice.make(self.fit())

    @cached_property
    def templates(self) -> list[Arrays]:
        return list(map(self.method.encode, self.features))

    def scores(self, *blocks: Sequence[Arrays], method: Method | None = None) -> Scores:
        method = method or self.method
        references = References([method.pack(block) for block in blocks])
        return method.score(method.prepare(self.samples[0], EXHAUSTIVE), references)

    @cached_property
    def values(self) -> np.ndarray:
        return np.asarray(self.scores(self.templates).values)

    def agrees(self, values: np.ndarray, rows: slice = slice(None)) -> bool:
        return np.allclose(values, self.values[rows], 0, TOLERANCE * np.ptp(self.values))


def _same(first: Arrays, second: Arrays) -> bool:
    return first.keys() == second.keys() and all(
        np.array_equal(first[name], second[name], equal_nan=True) for name in first
    )


def _arrays(trial: _Trial) -> Iterator[str]:
    for what, arrays in (("template", trial.templates[0]), ("model", trial.method.model)):
        for name, array in arrays.items():
            if not (isinstance(array, np.ndarray) and array.dtype.kind in "biufc"):
                yield f"the {what}'s {name!r} is not a NumPy array of numbers, so cannot be stored"
    if any(template.keys() != trial.templates[0].keys() for template in trial.templates):
        yield "every template must have the same names"


def _repeatable(trial: _Trial) -> Iterator[str]:
    before = [picture.pixels.copy() for picture in trial.samples[0].pictures]
    if not _same(trial.choice.make().describe(trial.samples[0]), trial.features[0]):
        yield "`describe` gives other features for the same sample"
    if not all(map(np.array_equal, before, (p.pixels for p in trial.samples[0].pictures))):
        yield "`describe` changes the sample's pixels"
    if not _same(trial.fit(), trial.method.model):
        yield "`fit` gives another model for the same samples"
    if trial.method.model and not trial.method.fit_limit:
        yield "`fit` gives a model, but `fit_limit` is 0, so a gallery would fit it on one sample"


def _scores(trial: _Trial) -> Iterator[str]:
    if trial.values.shape != (len(trial.templates),) or not np.isfinite(trial.values).all():
        yield "`score` must give one finite value for each reference"
    elif trial.values[0] <= np.median(trial.values[1:]):
        yield "a sample scores no higher against itself than against others; higher must be closer"


def _independent(trial: _Trial) -> Iterator[str]:
    alone = np.concatenate([trial.scores([each]).values for each in trial.templates[-2:]])
    if not trial.agrees(alone, slice(-2, None)):
        yield "a score depends on the other references, so no threshold would hold"
    elif not trial.agrees(trial.scores(trial.templates[:1], trial.templates[1:]).values):
        yield "scores change when the references lie in several blocks"


def _one_sample(trial: _Trial) -> Iterator[str]:
    method = trial.choice.make(trial.fit(1))
    if not np.isfinite(
        trial.scores([method.encode(trial.features[0])], method=method).values
    ).all():
        yield "a model of one sample gives a score that is not finite"


def _blank(trial: _Trial) -> Iterator[str]:
    like = trial.samples[0].pictures[0]
    blank = Sample((Picture(np.full_like(like.pixels, 128), like.ppi, view=like.view),))
    references = References([trial.method.pack(trial.templates)])
    try:
        values = trial.method.score(trial.method.prepare(blank, EXHAUSTIVE), references).values
    except InputError:
        return
    if not np.isfinite(values).all():
        yield "a blank picture gives scores that are not finite; raise InputError for it"


def _pictures(trial: _Trial) -> Iterator[str]:
    for name, picture in trial.method.inspect(trial.samples[0]).stages.items():
        if picture.dtype != np.uint8 or picture.shape[2:] not in ((), (3,)) or picture.ndim < 2:
            yield f"the stage {name!r} of `inspect` is not an 8-bit grey or RGB picture"


def _stored(trial: _Trial) -> Iterator[str]:
    choice = trial.choice
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        gallery = Gallery(folder, choice.kind.name, choice.name, options=choice.options)
        yield from (f"{f.sample}: {f.error}" for f in gallery.enroll(trial.samples).failures)
        (result,) = Gallery(folder).search(trial.samples[0], top=1)
        if result.error or result.candidates[0].subject != trial.samples[0].subject:
            cause = result.error or "another is first"
            yield f"a stored gallery does not find its own sample: {cause}"


CHECKS: dict[str, Callable[[_Trial], Iterator[str]]] = {
    "making templates": _arrays,
    "making them again": _repeatable,
    "scoring": _scores,
    "scoring some of the references": _independent,
    "fitting on one sample": _one_sample,
    "scoring a blank picture": _blank,
    "inspecting": _pictures,
    "using a stored gallery": _stored,
}


def check_method(
    method: MethodName,
    kind: str | None = None,
    *,
    samples: Inputs | None = None,
    options: Options | None = None,
) -> None:
    """Raise `ContractError`, naming each promise that a method breaks.

    `samples` are a few labelled ones, of two subjects or more. By default they are simulated.
    """
    choice = choose(kind, method, options)
    sources = collect(draw(choice.kind, 0).references[:SAMPLES] if samples is None else samples)
    loaded = [choice.kind.load(source) for source in sources[:SAMPLES]]
    if len({sample.subject for sample in loaded} - {None}) < 2:
        raise VestigiaError(f"the first {SAMPLES} samples must be of two or more named subjects")
    trial = _Trial(choice, loaded)
    faults: list[str] = []
    for doing, check in CHECKS.items():
        try:
            faults += check(trial)
        except Exception as error:
            faults.append(f"{doing} raised {error!r}")
            raise ContractError(_listed(choice, faults)) from error
    if faults:
        raise ContractError(_listed(choice, faults))


def _listed(choice: Choice, faults: Sequence[str]) -> str:
    return "\n- ".join([f"the method {choice.name!r} breaks its contract:", *faults])
