"""Comparing and inspecting samples that are in no gallery."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vestigia.cache import cached_file
from vestigia.errors import InputError, VestigiaError
from vestigia.gallery.identity import identify
from vestigia.gallery.results import Candidate, SearchResult
from vestigia.gallery.search.entries import Entries
from vestigia.gallery.search.feet import with_feet
from vestigia.gallery.search.reading import as_scored, as_searched, reading_of
from vestigia.gallery.search.searcher import NO_EVIDENCE, Searcher
from vestigia.method import SIMULATED, Inspection, Kind, Method, SearchOptions
from vestigia.numerics.threads import parallel_map, single_threaded_blas
from vestigia.options import Options, as_text
from vestigia.registry import Choice, MethodName, choose, draw, methods_of
from vestigia.samples.inputs import Inputs, collect_one
from vestigia.samples.sample import Sample
from vestigia.samples.source import SampleSource
from vestigia.tabular import Row, Tabular
from vestigia.templates import Arrays, References

# Not the demo's seed, so that the model has not seen the demo's subjects.
DRAWN_MODEL_SEED = 1000


@dataclass(frozen=True)
class Comparison(Tabular):
    """A probe against one reference."""

    result: SearchResult
    reference: SampleSource
    searcher: Searcher
    samples: tuple[Sample, Sample]  # The probe and the reference, decoded

    @property
    def candidate(self) -> Candidate:
        return self.result.candidates[0]

    @property
    def score(self) -> float:
        return self.candidate.score

    def records(self) -> list[Row]:
        row = self.candidate.as_row()
        figures = {n: v for n, v in row.items() if n not in ("rank", "subject", "sample", "passes")}
        return [{"probe": self.result.probe, "reference": self.reference.id, **figures}]

    def to_json(self) -> dict[str, object]:
        fields = self.result.to_json() | {"reference": self.reference.id} | self.candidate.to_json()
        return {
            n: v for n, v in fields.items() if n not in ("candidates", "rank", "subject", "sample")
        }


def _described(method: Method, sample: Sample) -> tuple[Arrays, str] | None:
    """Its features and subject. None if the method needs more, as `gait` needs a whole trail."""
    try:
        return method.describe(sample), sample.subject or sample.id
    except InputError:
        return None


def drawn_method(choice: Choice) -> Method:
    """The method with a model that depends on no one's data: one fitted on drawn samples."""
    if not choice.method.fit_limit:
        return choice.make()

    def fit() -> bytes:
        blank = choice.make()
        samples = draw(choice.kind, DRAWN_MODEL_SEED, for_model=True).references[: blank.fit_limit]
        usable = list(filter(None, parallel_map(partial(_described, blank), samples)))
        if not usable:
            raise VestigiaError(f"{choice.name!r} can use no simulated sample, so give a gallery")
        file = io.BytesIO()
        model = blank.fit([features for features, _ in usable], [subject for _, subject in usable])
        np.savez(file, allow_pickle=False, **model, **{SIMULATED: np.ones(1)})
        return file.getvalue()

    digests = list(choice.method.networks())
    if choice.model_options:
        digests.append(hashlib.sha256(as_text(choice.model_options).encode()).hexdigest())
    version = "-".join([str(choice.method.version), *(digest[:12] for digest in digests)])
    name = f"{choice.kind.name}-{choice.name}-{version}.npz"
    # A class in a notebook changes without its version, so its model is never kept.
    is_settled = choice.name in choice.kind.methods or choice.name in methods_of(choice.kind)
    with np.load(cached_file(name, fit) if is_settled else io.BytesIO(fit())) as model:
        return choice.make(dict(model))


@contextmanager
def _naming(source: SampleSource) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source.id}: {error}") from error


def compare_with(
    kind: Kind, method: Method, a: Inputs, b: Inputs, ppi: float | None, options: SearchOptions
) -> Comparison:
    probe, reference = collect_one(a, ppi=ppi), collect_one(b, ppi=ppi)
    with _naming(reference):
        known = kind.load(reference)
        block = method.pack([method.extract(known)])
    searcher = Searcher(kind, method, Entries([identify(reference)]), References([block]))
    with _naming(probe), single_threaded_blas():
        seen = kind.load(probe)
        scores = searcher.score_sample(seen, options)
    first, reading = seen.pictures[0], reading_of(seen, scores)
    if (amended := as_scored(probe, scores)) is not probe:
        probe, seen = amended, kind.load(amended)
    seen = as_searched(seen, reading.scale_source)
    (found,), on_feet = with_feet(searcher.candidates(scores, 1, probe), first.capture)
    notes = reading.notes + scores.notes + on_feet
    notes += (f"There is {NO_EVIDENCE}.",) * (found.score == method.no_evidence_score)
    pose = found.pose and method.refine(seen, known, found.pose)
    parts = {**found.parts, **method.measure(seen, known, pose)}
    candidates = (replace(found, pose=pose, parts=parts),)
    result = SearchResult(probe, probe.id, candidates, reading.ppi, reading.scale_source, notes)
    return Comparison(result, reference, searcher, (seen, known))


def compare(
    a: Inputs,
    b: Inputs,
    *,
    kind: str | None = None,
    method: MethodName | None = None,
    ppi: float | None = None,
    options: Options | None = None,
    **more: object,
) -> Comparison:
    """Score the probe `a` against the reference `b`. An option can also be a keyword."""
    choice = choose(kind, method, {**(options or {}), **more})
    return compare_with(choice.kind, drawn_method(choice), a, b, ppi, SearchOptions())


def inspect(
    sample: Inputs,
    *,
    kind: str | None = None,
    method: MethodName | None = None,
    ppi: float | None = None,
    options: Options | None = None,
) -> Inspection:
    """Each stage of one sample's extraction as a picture, and what was measured on the way."""
    choice, source = choose(kind, method, options), collect_one(sample, ppi=ppi)
    with _naming(source):
        loaded = choice.kind.load(source)
        return drawn_method(choice).inspect(loaded)
