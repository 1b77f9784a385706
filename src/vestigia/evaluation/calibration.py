"""A gallery's threshold and likelihood ratios: what they mean, and how they are stored."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from vestigia.evaluation.likelihood import LikelihoodMap
from vestigia.gallery.results import SearchResult
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.options import Options, as_text

OUTGROWN = "has gained more samples than the calibration can allow for; calibrate again"


@dataclass(frozen=True)
class Calibration:
    """It holds for one model, and for the search options that it was made with.

    A subject's score is the best of its samples', so g times the samples give an impostor up to g
    times the chances. A subject that has grown so is held to the threshold for `fmr` / g.
    """

    model_id: str
    options: Options  # As `Method.search_options`
    fmr: float  # As asked
    growths: Sequence[float]  # Rising from 1, as far as the impostor scores could support
    thresholds: Sequence[float]  # One for each of `growths`
    usual_samples: int  # What most subjects had when it was made
    other_samples: Mapping[str, int]  # The subjects that had another number
    likelihood: LikelihoodMap | None  # None if there were too few subjects to validate one
    cllr: float | None
    fnmr: float | None  # On the probes that it was made from
    genuine_scores: int
    impostor_scores: int

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Calibration | None":
        """The stored calibration, if it was made for the gallery's present model."""
        if snapshot.calibration is None:
            return None
        fields = dict(snapshot.calibration)
        line = fields.pop("likelihood")
        return cls(**fields, likelihood=line and LikelihoodMap(**line))

    def as_stored(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def threshold(self) -> float:
        return self.thresholds[0]

    def covers(self, options: Options) -> bool:
        return all(self.options.get(name, value) == value for name, value in options.items())

    @property
    def other_options_note(self) -> str:
        options = as_text(self.options)
        return f"The calibrated threshold is not applied: it is for searches with {options}."

    def growth(self, subject: str, samples: int) -> float:
        return max(1, samples / self.other_samples.get(subject, self.usual_samples))

    def threshold_for(self, subject: str, samples: int) -> float | None:
        """None if the subject has outgrown what the calibration can support."""
        step = bisect_left(self.growths, self.growth(subject, samples))
        return self.thresholds[step] if step < len(self.thresholds) else None

    def likelihood_ratio(self, subject: str, samples: int, score: float) -> float | None:
        if self.likelihood is None:
            return None
        ratio = float(self.likelihood(score))
        return max(ratio / self.growth(subject, samples), min(ratio, 1))

    def judge(
        self, result: SearchResult, options: Options, samples: Mapping[str, int]
    ) -> SearchResult:
        """The result with `passes` on each candidate, and a note on how to read that."""
        if result.error:
            return result
        if not self.covers(options):
            return replace(result, notes=(*result.notes, self.other_options_note))
        candidates, notes = [], list(result.notes)
        for candidate in result.candidates:
            threshold = self.threshold_for(candidate.subject, samples[candidate.subject])
            if threshold is None:
                notes.append(f"Subject {candidate.subject!r} {OUTGROWN}.")
            elif candidate.compared_closely:
                candidate = replace(candidate, passes=candidate.score >= threshold)
            candidates.append(candidate)
        passing = sum(candidate.passes is True for candidate in candidates)
        level = f"the threshold for {100 * self.fmr:g}% FMR"
        if passing:
            notes.append(
                f"Listed candidates that pass {level}: {passing}. Of {len(samples):,} unrelated "
                f"subjects, about {round(self.fmr * len(samples), 6):g} would pass by chance."
            )
        else:
            notes.append(f"No candidate passes {level}.")
        return replace(result, candidates=tuple(candidates), notes=tuple(notes))
