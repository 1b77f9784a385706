"""Scoring probes against one state of a gallery, and ranking its subjects."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from vestigia.errors import InputError, VestigiaError
from vestigia.gallery.results import Candidate, Entry, MarkFit, Progress, SearchResult
from vestigia.gallery.search.entries import Entries
from vestigia.gallery.search.feet import with_feet
from vestigia.gallery.search.reading import Reading, as_scored, reading_of
from vestigia.method import (
    ONLY_BASIS,
    Circumstances,
    Kind,
    Lead,
    Method,
    Pose,
    Scores,
    SearchOptions,
)
from vestigia.numerics.selection import highest
from vestigia.numerics.threads import parallel_map
from vestigia.registry import name_of
from vestigia.samples.capture import foot_of
from vestigia.samples.names import canonical
from vestigia.samples.sample import Sample
from vestigia.samples.source import ImageSource, SampleSource
from vestigia.templates import References

NO_EVIDENCE = "no evidence: the method finds nothing in common between the probe and any reference"


@dataclass(frozen=True, eq=False)
class Scored:
    """One probe against every enrolled sample, or why it could not be scored."""

    source: SampleSource
    scores: Scores | None = None
    reading: Reading = field(default_factory=Reading)
    error: str | None = None
    pixels: frozenset[bytes] = frozenset()  # As `pixel_digests`
    circumstances: Circumstances = field(default_factory=Circumstances)  # If it is `deciding`


def pixel_digests(sample: Sample) -> frozenset[bytes]:
    """The same for a picture in any lossless format."""
    return frozenset(hashlib.sha256(p.pixels.ravel().data).digest() for p in sample.pictures)


@dataclass(frozen=True, eq=False)
class Searcher:
    kind: Kind
    method: Method
    entries: Entries
    references: References

    @cached_property
    def subjects(self) -> list[str]:
        return sorted(self.sample_counts)

    # These two are kept with the references, which every searcher of one state shares.
    @property
    def subject_count(self) -> int:
        return self.references.cached((Searcher, set), self.entries.subject_count)

    @property
    def sample_counts(self) -> Counter[str]:
        return self.references.cached((Searcher, Counter), lambda: Counter(self.entries.subjects()))

    @cached_property
    def _grouping(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows in order of subject, and where each subject's run starts."""
        owners, counts = self.entries.subjects(), self.sample_counts
        rows = np.array(sorted(range(len(owners)), key=owners.__getitem__))
        return rows, np.cumsum([0, *(counts[subject] for subject in self.subjects)])

    def only(self, rows: np.ndarray) -> "Searcher":
        """As if just these rising rows had been enrolled, under the same model."""
        references = self.references.only(rows, self.method.index_of_rows)
        return Searcher(self.kind, self.method, self.entries.only(rows), references)

    def score(self, source: SampleSource, options: SearchOptions) -> Scored:
        try:
            sample = self.kind.load(source)
            scores = self.score_sample(sample, options)
            seen = self.method.circumstances(sample, self.references) if options.deciding else None
        except InputError as error:
            return Scored(source, error=str(error))
        reading, pixels = reading_of(sample, scores), pixel_digests(sample)
        return Scored(source, scores, reading, None, pixels, seen or Circumstances())

    def score_sample(self, sample: Sample, options: SearchOptions) -> Scores:
        """`options.wanted` counts places here, so it rises if the closest samples share some."""
        method, places, compared = self.method.for_search(options), options.wanted, 0
        while True:
            scores = self._scores(method, sample, options)
            self._check(scores)
            if scores.close is None or scores.close.all():
                return scores
            rows = np.flatnonzero(scores.close)
            if places == 1 or len(rows) <= compared:
                return scores
            if (found := len(self._best_rows(scores.values, places, rows))) >= places:
                return scores
            compared = len(rows)
            options = replace(options, wanted=2 * compared * places // found)

    def _scores(self, method: Method, sample: Sample, options: SearchOptions) -> Scores:
        return method.score(method.prepare(sample, options), self.references)

    def _check(self, scores: Scores) -> None:
        count = len(self.references)
        extras = [
            a for a in (scores.matrices, scores.close, *scores.parts.values()) if a is not None
        ]
        if np.shape(scores.values) != (count,):
            fault = f"gave scores of shape {np.shape(scores.values)} for {count:,} references"
        elif any(np.shape(array)[:1] != (count,) for array in extras):
            fault = f"gave poses or parts that are not one for each of the {count:,} references"
        elif not np.isfinite(scores.values).all():
            fault = "gave scores that are NaN or infinite"
        else:
            return
        name = name_of(self.kind, type(self.method))
        raise VestigiaError(f"the method {name!r} {fault}; that is a fault in the method")

    def score_each(
        self, sources: Sequence[SampleSource], options: SearchOptions
    ) -> Iterator[Scored]:
        return parallel_map(lambda source: self.score(source, options), sources)

    def score_all(
        self, sources: Sequence[SampleSource], options: SearchOptions, progress: Progress
    ) -> Iterator[Scored]:
        progress("Searching", 0, len(sources))
        for number, scored in enumerate(self.score_each(sources, options), start=1):
            progress("Searching", number, len(sources))
            yield scored

    def by_subject(self, values: np.ndarray) -> np.ndarray:
        """The best of each subject's samples, in the order of `subjects`."""
        rows, starts = self._grouping
        return np.maximum.reduceat(values[rows], starts[:-1])

    def bases_by_subject(self, scored: Scored) -> np.ndarray:
        """What the score of each subject's best sample rests on, in the order of `subjects`."""
        if scored.scores is None or (bases := scored.circumstances.bases) is None:
            return np.full(len(self.subjects), ONLY_BASIS, object)
        rows, starts = self._grouping
        owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        best = np.lexsort([-scored.scores.values[rows], owners])[starts[:-1]]
        return bases[rows[best]].astype(object)

    def best_row(self, subject: int, values: np.ndarray) -> int:
        """The closest sample of a subject, given by its place in `subjects`."""
        rows, starts = self._grouping
        return self._in_order(rows[starts[subject] : starts[subject + 1]], values)[0]

    def _in_order(self, rows: np.ndarray, values: np.ndarray) -> list[int]:
        """Closest first. Ties go by subject and content, so the order of enrolment never shows."""
        keys = [entry.key for entry in self.entries.take(rows.tolist())]
        rows = rows[sorted(range(len(rows)), key=keys.__getitem__)]
        return rows[np.argsort(-values[rows], kind="stable")].tolist()

    def _best_rows(
        self, values: np.ndarray, top: int, among: np.ndarray | None = None
    ) -> list[int]:
        """The closest sample of each of the `top` best patterns, without sorting the rest."""
        count, contending = top, values if among is None else values[among]
        while True:
            best: dict[str, int] = {}
            rows = highest(contending, count)
            for row in self._in_order(rows if among is None else among[rows], values):
                best.setdefault(self.entries[row].pattern, row)
            if len(best) >= top or count >= len(contending):
                return list(best.values())[:top]
            count *= 4  # Some patterns had several of those samples

    def rank(self, scored: Scored, top: int) -> SearchResult:
        source, scores = scored.source, scored.scores
        if scores is None:
            return SearchResult(source, source.id, error=scored.error)
        # The lead depends on the second place, even if only the first is asked for.
        ranked = self.candidates(scores, max(top, 2), source)
        lead = self._lead(scores, [candidate.score for candidate in ranked[:2]])
        candidates, notes = with_feet(ranked[:top], source.images[0].capture)
        notes = scored.reading.notes + scores.notes + notes
        if empty := [c for c in candidates if c.score == self.method.no_evidence_score]:
            if len(empty) == len(candidates):
                return SearchResult(source, source.id, error=NO_EVIDENCE)
            notes += (
                f"From rank {empty[0].rank} on there is no evidence: those candidates have "
                "nothing in common with the probe, and their order means nothing.",
            )
        scale = scored.reading.ppi, scored.reading.scale_source
        return SearchResult(
            as_scored(source, scores), source.id, candidates, *scale, notes, lead=lead
        )

    def _lead(self, scores: Scores, best: Sequence[float]) -> Lead | None:
        return self.method.lead(scores, best)

    def candidates(self, scores: Scores, top: int, probe: SampleSource) -> tuple[Candidate, ...]:
        rows = self._best_rows(scores.values, top)
        return tuple(self._candidate(rank, row, scores, probe) for rank, row in enumerate(rows, 1))

    def _candidate(self, rank: int, row: int, scores: Scores, probe: SampleSource) -> Candidate:
        entry, pose = self.entries[row], None
        if scores.matrices is not None and np.isfinite(scores.matrices[row]).all():
            pose = Pose.from_matrix(scores.matrices[row])
        parts = {name: float(values[row]) for name, values in scores.parts.items()}
        parts = {name: value for name, value in parts.items() if math.isfinite(value)}
        score = float(scores.values[row])
        marks = tuple(
            _fit(image, own, row, entry)
            for image, own in zip(probe.images, scores.each, strict=False)
            if pose
        )
        measures = score, pose, parts, None, scores.is_close(row)
        return Candidate(rank, entry, entry.subject, entry.sample, *measures, marks=marks)


def _fit(image: ImageSource, scores: Scores, row: int, entry: Entry) -> MarkFit:
    assert scores.matrices is not None
    pose = Pose.from_matrix(scores.matrices[row])
    foot = foot_of(pose.mirrored, image.capture, entry.capture)
    return MarkFit(canonical(image.label), float(scores.values[row]), pose, foot)
