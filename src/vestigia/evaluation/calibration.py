"""A gallery's thresholds and likelihood ratios: what they mean, and how they are stored."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from vestigia.errors import first_few
from vestigia.evaluation.envelope import Envelope
from vestigia.evaluation.thresholds import Thresholds
from vestigia.gallery.results import Candidate, SearchResult
from vestigia.gallery.search.searcher import Scored, Searcher
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import NO_VIEW, ONLY_BASIS, Circumstances
from vestigia.options import Options, as_text

OUTGROWN = "has gained more samples than the calibration can allow for; calibrate again"
# The page knows such a note by this start.
UNDECIDED = "No threshold applies: "
POOLED = (
    "the calibration is from an earlier release, which had one threshold for any views or prints; "
    "calibrate again"
)
UNCHECKED = (
    "This calibration is from an earlier release, and cannot tell whether a probe is like those "
    "it was made on; calibrate again."
)


@dataclass(frozen=True)
class Calibration:
    """It holds for one model, for its search options, and for probes like its own.

    A subject's score is the best of its samples', so g times the samples give an impostor up to g
    times the chances. A subject that has grown so is held to the threshold for `fmr` / g. A search
    gives a stranger the chances of all its subjects, and shares `fpir` among them.
    """

    model_id: str
    options: Options  # As `Method.search_options`
    fmr: float  # These two as asked
    fpir: float
    usual_samples: int  # What most subjects had when it was made
    other_samples: Mapping[str, int]  # The subjects that had another number
    main_basis: str  # That of most of its probes' scores
    by_basis: Mapping[str, Thresholds]
    envelope: Envelope | None  # None in a calibration of release 0.2

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Calibration | None":
        """The stored calibration, if it was made for the gallery's present model."""
        if snapshot.calibration is None:
            return None
        fields = dict(snapshot.calibration)
        by_basis = {basis: Thresholds.from_json(t) for basis, t in fields.pop("by_basis").items()}
        envelope = fields.pop("envelope")
        return cls(**fields, by_basis=by_basis, envelope=envelope and Envelope(**envelope))

    def as_stored(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def main(self) -> Thresholds:
        return self.by_basis[self.main_basis]

    @property
    def threshold(self) -> float:
        return self.main.threshold

    def covers(self, options: Options) -> bool:
        return all(self.options.get(name, value) == value for name, value in options.items())

    @property
    def other_options_note(self) -> str:
        options = as_text(self.options)
        return f"{UNDECIDED}the calibration is for searches with {options}."

    def objection(self, probe: Circumstances) -> str | None:
        """Why nothing can be decided about a probe, whatever it is compared with."""
        if self.envelope is None or not (unusual := self.envelope.unusual(probe)):
            return None
        return (
            f"the probe is unlike those that the gallery was calibrated on, in its "
            f"{' and its '.join(unusual)}; if it is a real sample, calibrate on some like it"
        )

    def uncalibrated(self, basis: str) -> str:
        if self.envelope is None:
            return POOLED
        remedy = "Name the view with --view, or calibrate" if NO_VIEW in basis else "Calibrate"
        return (
            f"the score rests on {basis or NO_VIEW}, but the gallery was calibrated for "
            f"{first_few((each or NO_VIEW for each in self.by_basis), between='; for ')}. "
            f"{remedy} on probes like this one"
        )

    def notes(self, probe: Circumstances) -> tuple[str, ...]:
        return (UNCHECKED,) if self.envelope is None and probe.traits else ()

    def growth(self, subject: str, samples: int) -> float:
        return max(1, samples / self.other_samples.get(subject, self.usual_samples))

    def threshold_for(self, basis: str, growth: float) -> float | None:
        """For verifying. None if the basis or the growth is beyond what was calibrated."""
        return self.by_basis[basis].counted(growth) if basis in self.by_basis else None

    def likelihood_ratio(self, basis: str, growth: float, score: float) -> float | None:
        if (line := self.by_basis[basis].likelihood) is None:
            return None
        ratio = float(line(score))
        return max(ratio / growth, min(ratio, 1))

    def for_search(self, samples: Mapping[str, int]) -> "SearchRule":
        """From the number of samples of each subject that is searched."""
        chances = sum(self.growth(*count) for count in samples.items())
        rate = min(-math.expm1(math.log1p(-self.fpir) / chances), self.fmr)
        thresholds = {basis: each.estimated(rate) for basis, each in self.by_basis.items()}
        return SearchRule(self, samples, rate, thresholds)


@dataclass(frozen=True)
class SearchRule:
    """A calibration as it applies to a search of some subjects."""

    calibration: Calibration
    samples: Mapping[str, int]
    rate: float  # The FMR of one comparison that gives the search its FPIR
    thresholds: Mapping[str, float | None]  # By basis; None if the search is too large for it

    @property
    def threshold(self) -> float | None:
        return self.thresholds[self.calibration.main_basis]

    @property
    def is_extrapolated(self) -> bool:
        return self.calibration.main.counted(self.calibration.fmr / self.rate) is None

    def threshold_for(self, basis: str, subject: str) -> float | None:
        """Never below that of verifying the subject, so what passes a search verifies too."""
        made = self.calibration
        own = made.threshold_for(basis, made.growth(subject, self.samples[subject]))
        shared = self.thresholds.get(basis)
        return None if own is None or shared is None else max(own, shared)

    def _why_not(self, basis: str, subject: str) -> str:
        if basis not in self.thresholds:
            return f"{UNDECIDED}{self.calibration.uncalibrated(basis)}."
        if self.thresholds[basis] is None:
            return (
                f"{UNDECIDED}the calibration has too few scores for a search of "
                f"{len(self.samples):,} subjects; calibrate again, with more probes."
            )
        return f"{UNDECIDED}subject {subject!r} {OUTGROWN}."

    def judge(self, result: SearchResult, scored: Scored, searcher: Searcher) -> SearchResult:
        """With `passes` on each candidate, and a note on how to read that."""
        probe, bases = scored.circumstances, {}
        if probe.bases is not None:
            bases = dict(zip(searcher.subjects, searcher.bases_by_subject(scored), strict=True))
        if objection := self.calibration.objection(probe):
            return replace(result, notes=(*result.notes, f"{UNDECIDED}{objection}."))
        notes = [*result.notes, *self.calibration.notes(probe)]

        def judged(candidate: Candidate) -> Candidate:
            if not candidate.compared_closely:
                return candidate
            asked = bases.get(candidate.subject, ONLY_BASIS), candidate.subject
            if (threshold := self.threshold_for(*asked)) is None:
                notes.append(self._why_not(*asked))
                return candidate
            return replace(candidate, passes=candidate.score >= threshold)

        candidates = tuple(map(judged, result.candidates))
        fpir = f"{100 * self.calibration.fpir:g}%"
        level = f"the threshold for {fpir} FPIR among {len(self.samples):,} subjects"
        if passing := sum(candidate.passes is True for candidate in candidates):
            notes.append(
                f"Listed candidates that pass {level}: {passing}. "
                f"A probe of someone else would have one in about {fpir} of searches."
            )
        elif any(candidate.passes is False for candidate in candidates):
            notes.append(f"No candidate passes {level}.")
        return replace(result, candidates=candidates, notes=tuple(dict.fromkeys(notes)))
