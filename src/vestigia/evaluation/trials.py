"""Labelled probes against a gallery, leaving out those that would prove nothing."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.evaluation.labels import check_labels
from vestigia.evaluation.table import ScoreTable
from vestigia.gallery.results import Entry, Failure, Progress
from vestigia.gallery.search.searcher import Scored, Searcher, pixel_digests
from vestigia.method import Circumstances, SearchOptions
from vestigia.samples.inputs import Inputs, collect, items_of, with_view
from vestigia.samples.source import SampleSource

HOW_TO_LABEL = (
    "give a manifest with a 'subject' column, or a folder with a subfolder for each subject"
)
# Names given in a notice; the result lists them all.
NAMES_SHOWN = 3


@dataclass(frozen=True)
class Probes:
    sources: Sequence[SampleSource]
    named_by_file: Sequence[bool]  # Whether each one's subject is no more than its file's stem

    @classmethod
    def collect(cls, inputs: Inputs, ppi: float | None, view: str | None = None) -> "Probes":
        sources, named_by_file = [], []
        for item in items_of(inputs):
            named = Path(item) if isinstance(item, str | os.PathLike) else None
            for source in with_view(collect(item, ppi=ppi), view):
                files = [image.file for image in source.images if isinstance(image.file, Path)]
                sources.append(source)
                named_by_file.append(any(named in (file, file.parent) for file in files))
        return cls(sources, named_by_file)


@dataclass(frozen=True, eq=False)
class Trial:
    """One probe that counts."""

    source: SampleSource
    scores: np.ndarray  # One for each subject; NaN for a failure to acquire
    pixels: frozenset[bytes] = frozenset()  # A digest of each picture; none for a failure
    closest: Mapping[str, Entry] = field(default_factory=dict)  # As in `Evaluation`
    circumstances: Circumstances = field(default_factory=Circumstances)
    # What each of `scores` rests on.
    bases: np.ndarray = field(default_factory=lambda: np.full(1, None))


@dataclass(eq=False)
class Trials:
    """What became of each probe."""

    subjects: Sequence[str]
    counted: list[Trial] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    unlabelled: list[str] = field(default_factory=list)
    already_enrolled: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    not_close: int = 0  # Pairs of a probe and a subject that were not compared closely
    not_enrolled: Sequence[str] = ()  # Subjects of which no sample could be enrolled

    def table(self, basis: str | None = None) -> ScoreTable:
        """With a `basis`, scores that rest on any other are NaN."""
        scores = np.array(
            [
                t.scores if basis is None else np.where(t.bases == basis, t.scores, np.nan)
                for t in self.counted
            ]
        )
        return ScoreTable.from_matrix(
            np.pad(scores, ((0, 0), (0, len(self.not_enrolled))), constant_values=np.nan),
            [trial.source.subject for trial in self.counted],
            [*self.subjects, *self.not_enrolled],
            [trial.source.id for trial in self.counted],
        )

    def without_repeats(self) -> "Trials":
        """A probe given twice and compared alike is no more evidence than once."""
        first: dict[object, Trial] = {}
        keyed = ((t, (t.pixels or t, frozenset(t.bases))) for t in self.counted)
        repeats = [trial for trial, key in keyed if first.setdefault(key, trial) is not trial]
        notices = _left_out("they repeat other probes", [trial.source.id for trial in repeats])
        return replace(self, counted=list(first.values()), notices=self.notices + notices)


def run_trials(
    searcher: Searcher,
    original: Callable[[Entry], SampleSource],
    probes: Probes,
    options: SearchOptions,
    progress: Progress,
) -> Trials:
    enrolled_files = {image["sha256"] for entry in searcher.entries for image in entry.images}
    trials = Trials(searcher.subjects)
    columns = {subject: column for column, subject in enumerate(searcher.subjects)}

    @cache
    def enrolled_pixels(row: int) -> frozenset[bytes]:
        return pixel_digests(searcher.kind.load(original(searcher.entries[row])))

    def attempt(scored: Scored) -> Trial | None:
        source = scored.source
        if scored.scores is None:
            trials.failures.append(Failure(source.id, scored.error or ""))
            return Trial(source, np.full(len(columns), np.nan))
        values, pixels = scored.scores.values, scored.pixels
        files = {hashlib.sha256(image.read()).hexdigest() for image in source.images}
        # A copy in another format is another file, but it comes first, with the same pixels.
        if files & enrolled_files or pixels & enrolled_pixels(int(values.argmax())):
            trials.already_enrolled.append(source.id)
            return None
        scores = searcher.by_subject(values)
        if scored.scores.close is not None:
            trials.not_close += int(np.sum(~searcher.by_subject(scored.scores.close)))
        shown = {*np.argsort(-scores, kind="stable")[:2], columns.get(source.subject or "", 0)}
        closest = [searcher.entries[searcher.best_row(column, values)] for column in shown]
        seen = scored.circumstances, searcher.bases_by_subject(scored)
        return Trial(source, scores, pixels, {entry.subject: entry for entry in closest}, *seen)

    scored = searcher.score_all(_labelled(probes, trials), options, progress)
    trials.counted += filter(None, map(attempt, scored))
    reason = "a probe that is itself enrolled proves nothing"
    trials.notices += _left_out(reason, trials.already_enrolled)
    if not any(trial.pixels for trial in trials.counted):
        failed = [f"{failure.sample}: {failure.error}" for failure in trials.failures[:NAMES_SHOWN]]
        raise VestigiaError("; ".join(["no probe can be used", *trials.notices, *failed]))
    return trials


def _labelled(probes: Probes, trials: Trials) -> list[SampleSource]:
    """File names count as labels only if some of them name enrolled subjects.

    Otherwise `IMG_0042.jpg` would be a stranger, and its true match a false one.
    """
    pairs = list(zip(probes.sources, probes.named_by_file, strict=True))
    stems = [source.subject for source, named_by_file in pairs if named_by_file]
    stems_are_labels = not set(stems).isdisjoint(trials.subjects)
    labelled = []
    for source, named_by_file in pairs:
        if source.subject and (stems_are_labels or not named_by_file):
            labelled.append(source)
        elif source.problem:
            trials.failures.append(Failure(source.id, source.problem))
        else:
            trials.unlabelled.append(source.id)
    if stems_are_labels:
        trials.notices.append(
            f"file names were taken as the true subjects of {len(stems):,} of the probes; "
            f"if they are not, {HOW_TO_LABEL}"
        )
    trials.notices += _left_out(f"no true subject is given ({HOW_TO_LABEL})", trials.unlabelled)
    check_labels({source.subject for source in labelled if source.subject}, trials.subjects)
    return labelled


def _left_out(reason: str, names: Sequence[str]) -> list[str]:
    """A notice, if there are any names."""
    shown = ", ".join(names[:NAMES_SHOWN]) + (", ..." if len(names) > NAMES_SHOWN else "")
    return [f"{len(names):,} left out, because {reason}: {shown}"] if names else []
