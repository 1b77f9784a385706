"""Every figure of one run, worked out from its score table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from vestigia.errors import VestigiaError, first_few
from vestigia.evaluation.bootstrap import Bootstrap, Interval
from vestigia.evaluation.metrics import Tradeoff, threshold_passing, trials_needed
from vestigia.evaluation.table import ScoreTable
from vestigia.gallery.results import Entry, Failure
from vestigia.samples.source import SampleSource
from vestigia.tabular import Row, Tabular

# Each is reported only where there are enough trials to support it.
FIXED_RATES = (0.1, 0.01, 0.001, 0.0001, 0.00001, 0.000001)
# Sets the threshold for FPIR when there is neither a calibration nor a genuine score.
FALLBACK_FMR = 0.01
# Chance is 0.5. An EER this many standard errors above it is no accident.
REVERSED_ERRORS = 2
REVERSED = "genuine pairs score lower than impostors, so these look like distances"
INCOMPLETE = "not every probe was compared with every subject, which flatters the ranks"


@dataclass(frozen=True)
class OperatingPoint:
    """The error rates at one threshold. A rate is None where no probe bears on it."""

    threshold: float
    fmr: float | None
    fnmr: float | None
    frr: float | None  # FNMR with each failure to enrol, acquire or decide as a rejection
    fpir: float | None
    fnir: float | None


@dataclass(frozen=True, eq=False)
class Limits:
    """A calibration's thresholds, which differ between verifying and searching."""

    threshold: float  # These two for most pairs
    search_threshold: float | None
    verifying: np.ndarray  # These two for each pair of a table; NaN where nothing is decided
    searching: np.ndarray


@dataclass(frozen=True, eq=False)
class Searches:
    """How each probe's search came out."""

    threshold: float | None
    strangers: np.ndarray  # Those that bear on FPIR
    alarms: np.ndarray
    misses: np.ndarray
    undecided: int = 0  # Probes that were ranked, but that the calibration does not cover

    @classmethod
    def at(cls, table: ScoreTable, threshold: float) -> "Searches":
        alarms = table.strangers & (table.best_scores >= threshold)
        misses = table.mated & ~(table.found_scores >= threshold)
        return cls(threshold, table.strangers, alarms, misses)


@dataclass(frozen=True, eq=False)
class Evaluation(Tabular):
    """Rates are fractions, and None where no probe bears on them."""

    name: str
    table: ScoreTable = field(repr=False)
    cmc: np.ndarray = field(repr=False)  # Rank 1 first; empty if no probe's subject is enrolled
    eer: float | None
    point: OperatingPoint
    threshold_source: str  # How `point` was chosen: "calibration", "given", "eer" or "fmr"
    at_fmr: Mapping[float, OperatingPoint] = field(repr=False)
    at_fpir: Mapping[float, OperatingPoint] = field(repr=False)
    intervals: Mapping[str, Interval] = field(repr=False)
    searches: Searches = field(repr=False)  # At `point`
    # What `point` holds the table's scores to. A calibration has one for each, NaN if undecided.
    thresholds: float | np.ndarray = field(repr=False)
    notices: Sequence[str] = ()
    # What only a gallery's own run knows.
    sources: Sequence[SampleSource] = field(default=(), repr=False)  # One for each probe
    # For each probe, the closest sample of its own subject and of the best other subject.
    closest: Sequence[Mapping[str, Entry]] = field(default=(), repr=False)
    failures: Sequence[Failure] = ()
    unlabelled: Sequence[str] = ()
    already_enrolled: Sequence[str] = ()

    @property
    def probes(self) -> int:
        return len(self.table.probes)

    @property
    def non_mated(self) -> int:
        """Probes whose subject is not enrolled."""
        return int((~self.table.mated).sum())

    @property
    def failed_to_acquire(self) -> int:
        return int(np.isnan(self.table.best_scores).sum())

    @property
    def subjects(self) -> int:
        """Those that are enrolled."""
        return len(self.table.subjects) - self.failed_to_enrol

    @property
    def failed_to_enrol(self) -> int:
        """Subjects of which no sample could be enrolled. Their probes count as misses."""
        return len(self.table.not_enrolled)

    @property
    def fte(self) -> float:
        """The failure-to-enrol rate."""
        return self.failed_to_enrol / len(self.table.subjects)

    @property
    def looks_reversed(self) -> bool:
        """Whether lower scores are plainly the closer ones."""
        if self.eer is None:
            return False
        fewest = min(len(self.table.genuine), int(self.table.is_impostor.sum()))
        return self.eer > min(0.5 + REVERSED_ERRORS * 0.5 / fewest**0.5, 0.74)

    def at_threshold(self, threshold: float) -> "Evaluation":
        """The same run, with `point` at a threshold that was chosen elsewhere."""
        run = evaluate_scores(self.table, self.name, threshold)
        names = "point", "threshold_source", "intervals", "searches", "thresholds"
        return replace(self, **{name: getattr(run, name) for name in names})

    def found_by(self, rank: int) -> float | None:
        """The CMC at a rank, counted from 1."""
        return float(self.cmc[:rank][-1]) if len(self.cmc) else None

    def records(self) -> Iterator[Row]:
        """One for each probe. `table.to_frame()` has every score."""
        table = self.table
        figures = table.mated, table.ranks, table.own_scores, table.best_scores
        for probe, subject, *own in zip(
            table.probes, table.probe_subjects, *(a.tolist() for a in figures), strict=True
        ):
            names = "mated", "rank", "own_score", "best_score"
            yield {"probe": probe, "subject": subject, **dict(zip(names, own, strict=True))}

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "probes": self.probes,
            "non_mated": self.non_mated,
            "failed_to_acquire": self.failed_to_acquire,
            "undecided": self.searches.undecided,
            "subjects": self.subjects,
            "failed_to_enrol": self.failed_to_enrol,
            "fte": self.fte,
            "eer": self.eer,
            **asdict(self.point),
            "search_threshold": self.searches.threshold,
            "threshold_source": self.threshold_source,
            "at_fmr": {f"{rate:g}": asdict(point) for rate, point in self.at_fmr.items()},
            "at_fpir": {f"{rate:g}": asdict(point) for rate, point in self.at_fpir.items()},
            "intervals": dict(self.intervals),
            "failures": [asdict(failure) for failure in self.failures],
            "unlabelled": list(self.unlabelled),
            "already_enrolled": list(self.already_enrolled),
            "notices": list(self.notices),
            "cmc": self.cmc.tolist(),
        }


def evaluate_scores(
    table: ScoreTable, name: str = "scores", threshold: float | Limits | None = None
) -> Evaluation:
    """`threshold` sets `Evaluation.point`; by default it is that of the EER."""
    tradeoff = Tradeoff(np.sort(table.genuine), np.sort(table.impostor))
    has_both = len(tradeoff.genuine) and len(tradeoff.impostor)
    if np.isnan(table.best_scores).all():
        raise VestigiaError(f"{name}: no probe has a score")
    if np.isinf(table.scores).any():
        raise VestigiaError(f"{name}: a score is infinite; use NaN for a failure")
    if threshold is not None:
        source = "calibration" if isinstance(threshold, Limits) else "given"
    elif has_both:
        threshold, source = tradeoff.eer_threshold(), "eer"
    elif len(tradeoff.impostor):
        threshold, source = threshold_passing(tradeoff.impostor, FALLBACK_FMR), "fmr"
    else:
        threshold, source = float(tradeoff.genuine[0]), "fmr"

    def at_fixed_rates(ascending: np.ndarray) -> dict[float, OperatingPoint]:
        supported = [rate for rate in FIXED_RATES if len(ascending) >= trials_needed(rate)]
        return {r: _point(table, tradeoff, threshold_passing(ascending, r)) for r in supported}

    at_fmr = at_fixed_rates(tradeoff.impostor)
    if isinstance(threshold, Limits):
        point, searches = _calibrated(table, threshold)
    else:
        point, searches = _point(table, tradeoff, threshold), Searches.at(table, threshold)
    bootstrap = Bootstrap(table)
    intervals = _search_intervals(bootstrap, searches) if table.ranked else {}
    if has_both:
        intervals |= _comparison_intervals(bootstrap, tradeoff, at_fmr)
    run = Evaluation(
        name,
        table,
        table.cmc(),
        tradeoff.eer() if has_both else None,
        point,
        source,
        at_fmr,
        at_fixed_rates(np.sort(table.best_scores[table.strangers])),
        intervals,
        searches,
        threshold.verifying if isinstance(threshold, Limits) else threshold,
    )
    return replace(run, notices=list(_notices(run)))


def _notices(run: Evaluation) -> Iterator[str]:
    table = run.table
    if run.looks_reversed:
        yield f"{REVERSED}; negate them first"
    if table.ranked and len(table.scores) < len(table.probes) * len(table.subjects):
        yield INCOMPLETE
    if names := table.not_enrolled:
        yield f"subjects that failed to enrol, whose probes count as misses: {first_few(names, 3)}"


def _point(table: ScoreTable, tradeoff: Tradeoff, threshold: float) -> OperatingPoint:
    rejected = ~(table.own_scores[table.mated] >= threshold)
    return OperatingPoint(
        threshold,
        float(tradeoff.fmr(threshold)) if len(tradeoff.impostor) else None,
        float(tradeoff.fnmr(threshold)) if len(tradeoff.genuine) else None,
        _share(rejected),
        *table.identification_rates(threshold),
    )


def _share(events: np.ndarray) -> float | None:
    return float(events.mean()) if len(events) else None


def _calibrated(table: ScoreTable, limits: Limits) -> tuple[OperatingPoint, Searches]:
    """Each pair passes if its margin over its own threshold is 0 or more."""
    verified, searched = (
        replace(table, scores=table.scores - each) for each in (limits.verifying, limits.searching)
    )
    point = _point(verified, Tradeoff(np.sort(verified.genuine), np.sort(verified.impostor)), 0)
    searches = Searches(
        limits.search_threshold,
        searched.strangers,
        alarms=searched.strangers & (searched.best_scores >= 0),
        misses=table.mated & ~((table.ranks == 1) & (searched.own_scores >= 0)),
        undecided=int(np.sum(np.isnan(verified.best_scores) & ~np.isnan(table.best_scores))),
    )
    fpir, fnir = _share(searches.alarms[searches.strangers]), _share(searches.misses[table.mated])
    if limits.search_threshold is None:
        fpir = fnir = None
    return replace(point, threshold=limits.threshold, fpir=fpir, fnir=fnir), searches


def _search_intervals(bootstrap: Bootstrap, searches: Searches) -> dict[str, Interval]:
    table = bootstrap.table
    shares = {
        "rank_1": (table.mated, table.ranks == 1),
        "fnir": (table.mated, searches.misses),
        "fpir": (searches.strangers, searches.alarms),
    }
    return {name: bootstrap.share(*marks) for name, marks in shares.items() if marks[0].any()}


def _comparison_intervals(
    bootstrap: Bootstrap, tradeoff: Tradeoff, at_fmr: Mapping[float, OperatingPoint]
) -> dict[str, Interval]:
    """Each resample chooses its own thresholds, as a new study would."""
    table = bootstrap.table
    reported = [tradeoff.eer_threshold(), *(point.threshold for point in at_fmr.values())]
    thresholds = np.union1d(tradeoff.curve_thresholds(), reported)
    scored = ~np.isnan(table.own_scores)
    fnmr = 1 - bootstrap.shares_passing(np.flatnonzero(scored), table.genuine, thresholds)
    fmr = bootstrap.shares_passing(table.rows[table.is_impostor], table.impostor, thresholds)
    each = np.arange(len(fmr))
    closest = np.abs(fmr - fnmr).argmin(axis=1)
    resampled = {"eer": (fmr + fnmr)[each, closest] / 2}
    for rate in at_fmr:
        resampled[f"fnmr_at_fmr_{rate:g}"] = fnmr[each, (fmr <= rate).argmax(axis=1)]
    return {name: bootstrap.interval(values, scored) for name, values in resampled.items()}
