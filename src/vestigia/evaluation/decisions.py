"""Making a calibration from labelled probes, and verifying a claim with it."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.evaluation.calibration import OUTGROWN, Calibration
from vestigia.evaluation.likelihood import cross_validated_cllr, fit_likelihood_map
from vestigia.evaluation.metrics import RULE_OF_THREE, threshold_passing, trials_needed
from vestigia.evaluation.strangers import as_strangers
from vestigia.evaluation.table import ScoreTable
from vestigia.evaluation.trials import Probes, Trials, run_trials
from vestigia.gallery.results import Progress
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import SearchOptions
from vestigia.options import POSES, Options
from vestigia.samples.source import SampleSource

# Thresholds are kept for growths this many to a doubling; a subject takes the next one up.
STEPS_PER_DOUBLING = 4


@dataclass(frozen=True)
class Calibrated:
    """What `calibrate` stored, and what became of its probes."""

    calibration: Calibration
    trials: Trials = field(repr=False)

    @property
    def threshold(self) -> float:
        return self.calibration.threshold

    @property
    def cllr(self) -> float | None:
        return self.calibration.cllr

    def to_json(self) -> dict[str, Any]:
        made, trials, line = self.calibration, self.trials, self.calibration.likelihood
        shown = "threshold fmr fnmr cllr genuine_scores impostor_scores"
        return {name: getattr(made, name) for name in shown.split()} | {
            **{name: made.options.get(name, option.default) for name, option in POSES.items()},
            "options": dict(made.options),
            "likelihood_ratio_bounds": line and [10**line.lowest, 10**line.highest],
            "failures": [asdict(failure) for failure in trials.failures],
            "unlabelled": trials.unlabelled,
            "already_enrolled": trials.already_enrolled,
            "notices": trials.notices,
        }


@dataclass(frozen=True)
class Verification:
    """One probe against a claimed subject. A probe that failed has an `error`, and is no match."""

    probe: str
    subject: str
    score: float | None
    threshold: float
    match: bool
    fmr: float
    likelihood_ratio: float | None = None
    notes: tuple[str, ...] = ()
    error: str | None = None

    def __bool__(self) -> bool:
        return self.match

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


class Verifications(list[Verification]):
    """One for each probe. True only if all match, so that `if gallery.verify(...)` is safe."""

    @property
    def match(self) -> bool:
        return len(self) > 0 and all(self)

    def __bool__(self) -> bool:
        return self.match


def calibrate(
    snapshot: Snapshot, probes: Probes, fmr: float, options: SearchOptions, progress: Progress
) -> Calibrated:
    if not 0 < fmr < 1:
        raise VestigiaError(f"the FMR is a fraction between 0 and 1 (0.01 is 1%), not {fmr:g}")
    searcher = snapshot.searcher
    subjects = set(searcher.subjects)
    # Scoring is slow, so a request that even perfect probes cannot support is refused first.
    at_most = sum(len(subjects) - (source.subject in subjects) for source in probes.sources)
    _check_support(fmr, at_most, len(subjects))
    trials = run_trials(searcher, snapshot.source, probes, options, progress).without_repeats()
    table = trials.table()
    _check_support(fmr, len(table.impostor), len(subjects), trials.notices)
    fitted = snapshot.fitted()
    strangers = as_strangers(trials, searcher, fitted, snapshot.source, options, progress)
    used = searcher.method.search_options(options)
    made = _fitted(
        table, strangers.table(), fmr, snapshot.state.model_id, used, searcher.sample_counts
    )
    if made.likelihood is None:
        trials.notices.append(
            "a likelihood ratio needs probes of at least three enrolled subjects, so none is stored"
        )
    return Calibrated(made, trials)


def _check_support(fmr: float, impostors: int, subjects: int, notices: Sequence[str] = ()) -> None:
    needed = trials_needed(fmr)
    if impostors >= needed:
        return
    advice = f"give about {-(-needed // max(subjects - 1, 1)):,} usable probes"
    advice += " of other subjects" if subjects == 1 else ""
    advice += ", or enrol more subjects"
    if impostors > RULE_OF_THREE:
        # Rounded up to two digits, so that the rate named is itself accepted.
        lowest = RULE_OF_THREE / impostors
        unit = 10 ** (math.floor(math.log10(lowest)) - 1)
        advice += f", or ask for {math.ceil(round(lowest / unit, 6)) * unit:.2g} or more"
    refusal = f"an FMR of {fmr:g} needs {needed:,} impostor scores, but there are {impostors:,}"
    raise VestigiaError("; ".join([refusal, advice, *notices]))


def _fitted(
    known: ScoreTable,
    table: ScoreTable,
    fmr: float,
    model_id: str,
    options: Options,
    samples: Mapping[str, int],
) -> Calibration:
    """The threshold keeps `fmr` both for the probes as `known` and as strangers, in `table`."""
    genuine, impostor = table.genuine, np.sort(table.impostor)
    impostors = impostor, np.sort(known.impostor)
    growths = [1.0]
    while trials_needed(fmr / (step := 2 ** (len(growths) / STEPS_PER_DOUBLING))) <= len(impostor):
        growths.append(step)
    thresholds = [max(threshold_passing(each, fmr / g) for each in impostors) for g in growths]
    usual, cllr = statistics.median_low(samples.values()), cross_validated_cllr(table)
    return Calibration(
        model_id,
        options,
        fmr,
        growths,
        thresholds,
        usual_samples=usual,
        other_samples={subject: count for subject, count in samples.items() if count != usual},
        likelihood=None if cllr is None else fit_likelihood_map(genuine, impostor),
        cllr=cllr,
        fnmr=float((genuine < thresholds[0]).mean()) if len(genuine) else None,
        genuine_scores=len(genuine),
        impostor_scores=len(impostor),
    )


def verify(
    snapshot: Snapshot, subject: str, sources: Sequence[SampleSource], progress: Progress
) -> Iterator[Verification]:
    calibration = Calibration.of(snapshot)
    if calibration is None:
        stale = snapshot.state.calibration
        problem = "was calibrated for another model" if stale else "is not calibrated"
        raise VestigiaError(
            f"{snapshot.folder} {problem}, so a score decides nothing; run 'vestigia calibrate "
            f"{snapshot.folder} PROBES --fmr RATE' with labelled probes that are not enrolled"
        )
    searcher = snapshot.of_subject(subject).searcher
    samples = len(searcher.entries)
    threshold, fmr = calibration.threshold_for(subject, samples), calibration.fmr
    if threshold is None:
        raise VestigiaError(f"subject {subject!r} {OUTGROWN}")
    options = SearchOptions(calibration.options, exhaustive=True)
    for scored in searcher.score_all(sources, options, progress):
        probe, scores = scored.source.id, scored.scores
        if scores is None:
            yield Verification(probe, subject, None, threshold, False, fmr, error=scored.error)
            continue
        score = float(scores.values.max())
        ratio = calibration.likelihood_ratio(subject, samples, score)
        match = score >= threshold
        yield Verification(probe, subject, score, threshold, match, fmr, ratio, scores.notes)
