"""Labelled probes against a gallery, leaving out those that would prove nothing."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.evaluation.calibration import Calibration
from vestigia.evaluation.labels import check_labels
from vestigia.evaluation.summary import Evaluation, evaluate_scores
from vestigia.evaluation.table import ScoreTable
from vestigia.gallery.results import Entry, Failure, Progress
from vestigia.gallery.search.searcher import Scored, Searcher, pixel_digests
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import SearchOptions
from vestigia.samples.inputs import Inputs, collect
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
    def collect(cls, inputs: Inputs, ppi: float | None) -> "Probes":
        many = isinstance(inputs, Iterable) and not isinstance(inputs, str | np.ndarray)
        items: Iterable[Inputs] = inputs if many else [inputs]  # type: ignore[assignment]
        sources, named_by_file = [], []
        for item in items:
            named = Path(item) if isinstance(item, str | os.PathLike) else None
            for source in collect(item, ppi=ppi):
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

    def table(self) -> ScoreTable:
        return ScoreTable.from_matrix(
            [trial.scores for trial in self.counted],
            [trial.source.subject for trial in self.counted],
            self.subjects,
            [trial.source.id for trial in self.counted],
        )

    def without_repeats(self) -> "Trials":
        """A probe given twice is no more evidence than once."""
        first: dict[object, Trial] = {}
        repeats = [t for t in self.counted if first.setdefault(t.pixels or t, t) is not t]
        notices = _left_out("they repeat other probes", [trial.source.id for trial in repeats])
        return replace(self, counted=list(first.values()), notices=self.notices + notices)


def evaluate(
    snapshot: Snapshot, probes: Probes, options: SearchOptions, progress: Progress
) -> Evaluation:
    searcher = snapshot.searcher
    trials = run_trials(searcher, snapshot.source, probes, options, progress)
    if trials.not_close:
        trials.notices.append(
            f"{trials.not_close:,} pairs were not compared closely, and their values only keep "
            "an order, below the real scores; --exhaustive uses no shortlist"
        )
    threshold = None
    if calibration := Calibration.of(snapshot):
        if not calibration.covers(searcher.method.search_options(options)):
            trials.notices.append(calibration.other_options_note)
        else:
            threshold = calibration.threshold
            if any(calibration.growth(*count) > 1 for count in searcher.sample_counts.items()):
                trials.notices.append(
                    "these rates use one threshold throughout, but search and verify are "
                    "stricter with subjects that have gained samples since calibration"
                )
    run = evaluate_scores(trials.table(), snapshot.state.choice.name, threshold)
    return replace(
        run,
        threshold_source=run.threshold_source if threshold is None else "calibration",
        notices=trials.notices,
        sources=[trial.source for trial in trials.counted],
        closest=[trial.closest for trial in trials.counted],
        failures=trials.failures,
        unlabelled=trials.unlabelled,
        already_enrolled=trials.already_enrolled,
    )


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
        return Trial(source, scores, pixels, {entry.subject: entry for entry in closest})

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
