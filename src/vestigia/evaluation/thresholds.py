"""The thresholds and likelihood ratios for scores that all rest on one basis."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vestigia.evaluation.likelihood import LikelihoodMap, cross_validated_cllr, fit_likelihood_map
from vestigia.evaluation.metrics import threshold_passing, trials_needed
from vestigia.evaluation.table import ScoreTable

# Thresholds are kept for rates this many to a halving; a rate between two takes the stricter.
STEPS_PER_DOUBLING = 4
# The tail is fitted on this share of the impostor scores, and on no fewer than this many.
TAIL_SHARE, FEWEST_IN_TAIL = 0.005, 30
# It is followed down to the rate at which this many of the impostor scores would pass.
FURTHEST_IN_TAIL = 0.01


@dataclass(frozen=True)
class Tail:
    """The highest impostor scores as an exponential, which fades more slowly than a bell."""

    rate: float  # The share of them that reach `score`
    score: float
    scale: float  # Each step of this much higher is e times as rare

    @classmethod
    def of(cls, ascending: np.ndarray) -> "Tail":
        count = max(round(TAIL_SHARE * len(ascending)), FEWEST_IN_TAIL)
        count = min(count, len(ascending) // 2)
        start = float(ascending[-count - 1])
        return cls(count / len(ascending), start, float(ascending[-count:].mean() - start))

    def threshold(self, rate: float) -> float:
        return self.score + self.scale * math.log(self.rate / rate)


@dataclass(frozen=True)
class Thresholds:
    fmr: float  # As asked
    growths: Sequence[float]  # Rising from 1, as far as the impostor scores could support
    thresholds: Sequence[float]  # For `fmr` divided by each of `growths`
    tail: Tail | None  # None in a calibration of release 0.2
    likelihood: LikelihoodMap | None  # None if there were too few subjects to validate one
    cllr: float | None
    fnmr: float | None  # On the probes that it was made from
    genuine_scores: int
    impostor_scores: int

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Thresholds":
        tail, line = fields["tail"], fields["likelihood"]
        parts = {"tail": tail and Tail(**tail), "likelihood": line and LikelihoodMap(**line)}
        return cls(**{**fields, **parts})

    @classmethod
    def fit(cls, known: ScoreTable, strangers: ScoreTable, fmr: float) -> "Thresholds":
        """They keep `fmr` for the same probes both as the model knows them and as strangers."""
        genuine, impostors = strangers.genuine, [np.sort(t.impostor) for t in (strangers, known)]
        count, growths = len(impostors[0]), [1.0]
        while trials_needed(fmr / (step := 2 ** (len(growths) / STEPS_PER_DOUBLING))) <= count:
            growths.append(step)
        thresholds = [max(threshold_passing(each, fmr / g) for each in impostors) for g in growths]
        tail = max(map(Tail.of, impostors), key=lambda each: each.threshold(1 / count))
        cllr = cross_validated_cllr(strangers)
        likelihood = None if cllr is None else fit_likelihood_map(genuine, impostors[0])
        fnmr = float((genuine < thresholds[0]).mean()) if len(genuine) else None
        return cls(fmr, growths, thresholds, tail, likelihood, cllr, fnmr, len(genuine), count)

    @property
    def threshold(self) -> float:
        return self.thresholds[0]

    def counted(self, growth: float) -> float | None:
        """The threshold for `fmr` / `growth`, if enough impostor scores were seen to count it."""
        step = bisect_left(self.growths, growth)
        return self.thresholds[step] if step < len(self.thresholds) else None

    def estimated(self, rate: float) -> float | None:
        """The threshold for a rate below `fmr`, following the tail where the counts run out."""
        counted = self.counted(self.fmr / rate)
        if self.tail is None or rate >= self.tail.rate:
            return counted
        if rate * self.impostor_scores < FURTHEST_IN_TAIL:
            return None
        floor = self.thresholds[-1] if counted is None else counted
        # Just above it, because a tail of equal scores has no slope.
        return max(floor, math.nextafter(self.tail.threshold(rate), math.inf))
