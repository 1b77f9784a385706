"""Making a calibration from labelled probes."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.evaluation.calibration import Calibration, SearchRule
from vestigia.evaluation.envelope import fit_envelope
from vestigia.evaluation.metrics import RULE_OF_THREE, trials_needed
from vestigia.evaluation.strangers import as_strangers
from vestigia.evaluation.thresholds import Thresholds
from vestigia.evaluation.trials import Probes, Trials, run_trials
from vestigia.gallery.results import Progress
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import NO_VIEW, ONLY_BASIS, SearchOptions
from vestigia.options import POSES
from vestigia.samples.source import SampleSource

# With more views than this, the sets that are tried are each view alone and all but one.
MOST_VIEWS_FOR_EVERY_SET = 4


@dataclass(frozen=True)
class Calibrated:
    """What `calibrate` stored, and what became of its probes."""

    calibration: Calibration
    search: SearchRule = field(repr=False)  # For the gallery's present size
    trials: Trials = field(repr=False)

    @property
    def threshold(self) -> float:
        """For `verify`, on probes like most of the calibration's."""
        return self.calibration.threshold

    @property
    def search_threshold(self) -> float | None:
        """For a search of the whole gallery, at its present size."""
        return self.search.threshold

    @property
    def cllr(self) -> float | None:
        return self.calibration.main.cllr

    def _figures(self, basis: str) -> dict[str, Any]:
        own = self.calibration.by_basis[basis]
        shown, line = "threshold fnmr cllr genuine_scores impostor_scores", own.likelihood
        return {name: getattr(own, name) for name in shown.split()} | {
            "search_threshold": self.search.thresholds[basis],
            "likelihood_ratio_bounds": line and [10**line.lowest, 10**line.highest],
        }

    def to_json(self) -> dict[str, Any]:
        made, trials = self.calibration, self.trials
        return self._figures(made.main_basis) | {
            "fmr": made.fmr,
            "fpir": made.fpir,
            "bases": {basis: self._figures(basis) for basis in made.by_basis if basis},
            **{name: made.options.get(name, option.default) for name, option in POSES.items()},
            "options": dict(made.options),
            "failures": [asdict(failure) for failure in trials.failures],
            "unlabelled": trials.unlabelled,
            "already_enrolled": trials.already_enrolled,
            "notices": trials.notices,
        }


def calibrate(
    snapshot: Snapshot,
    probes: Probes,
    options: SearchOptions,
    progress: Progress,
    *,
    fmr: float,
    fpir: float,
) -> Calibrated:
    for name, rate in (("FMR", fmr), ("FPIR", fpir)):
        if not 0 < rate < 1:
            raise VestigiaError(
                f"the {name} is a fraction between 0 and 1 (0.01 is 1%), not {rate:g}"
            )
    searcher, options = snapshot.searcher, replace(options, exhaustive=True, deciding=True)
    subjects, samples = set(searcher.subjects), searcher.sample_counts
    # Scoring is slow, so a request that even perfect probes cannot support is refused first.
    at_most = sum(len(subjects) - (source.subject in subjects) for source in probes.sources)
    _check_support(fmr, at_most, len(subjects))
    trials = run_trials(searcher, snapshot.source, probes, options, progress).without_repeats()
    ((main, count),) = _impostors_by_basis(trials).most_common(1) or [(ONLY_BASIS, 0)]
    _check_support(fmr, count, len(subjects), trials.notices)
    known = _with_fewer_views(trials, snapshot, options, progress)
    strangers = as_strangers(known, searcher, snapshot.fitted(), snapshot.source, options, progress)
    by_basis = {}
    for basis, count in _impostors_by_basis(known).most_common():
        if count >= trials_needed(fmr):
            by_basis[basis] = Thresholds.fit(known.table(basis), strangers.table(basis), fmr)
        else:
            trials.notices.append(
                f"nothing will be decided on {basis or NO_VIEW}: that needs "
                f"{trials_needed(fmr):,} impostor scores, and there are {count:,}"
            )
    usual = statistics.median_low(samples.values())
    seen = [(t.source.subject or "", t.circumstances) for t in trials.counted if t.pixels]
    made = Calibration(
        snapshot.state.model_id,
        searcher.method.search_options(options),
        fmr,
        fpir,
        usual_samples=usual,
        other_samples={subject: count for subject, count in samples.items() if count != usual},
        main_basis=main,
        by_basis=by_basis,
        envelope=fit_envelope(seen),
    )
    search = made.for_search(samples)
    trials.notices += _caveats(search)
    return Calibrated(made, search, trials)


def _caveats(search: SearchRule) -> Iterator[str]:
    made = search.calibration
    if made.main.likelihood is None:
        yield "a likelihood ratio needs probes of three enrolled subjects, so none is stored"
    advice = f"{trials_needed(made.fpir):,} probes would measure an FPIR of {made.fpir:g}"
    if search.threshold is None:
        yield f"searches will apply no threshold, because the probes are too few; {advice}"
    elif search.is_extrapolated:
        yield f"the threshold for searches is extrapolated from the highest scores; {advice}"


def _impostors_by_basis(trials: Trials) -> Counter[str]:
    counts: Counter[str] = Counter()
    subjects = np.array(trials.subjects, object)
    for trial in trials.counted:
        others = trial.bases[subjects != trial.source.subject] if trial.pixels else ()
        counts.update(basis for basis in others if basis is not None)
    return counts


def _with_fewer_views(
    trials: Trials, snapshot: Snapshot, options: SearchOptions, progress: Progress
) -> Trials:
    """Each probe again, with each smaller set of its views."""
    if not snapshot.searcher.method.fuses_views:
        return trials
    parts = [part for t in trials.counted if t.pixels for part in _smaller_sets(t.source)]
    more = []
    with suppress(VestigiaError):  # None of them can be scored
        probes = Probes(parts, [False] * len(parts))
        more = run_trials(snapshot.searcher, snapshot.source, probes, options, progress).counted
    return replace(trials, counted=trials.counted + more).without_repeats()


def _smaller_sets(source: SampleSource) -> Iterator[SampleSource]:
    count = len(source.images)
    for size in range(1, count) if count <= MOST_VIEWS_FOR_EVERY_SET else (1, count - 1):
        yield from (replace(source, images=some) for some in combinations(source.images, size))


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
