"""Error rates of plain arrays, under their ISO/IEC 19795 names.

Higher scores are closer, and a score at the threshold is a match. NaN is a failure to acquire: a
miss in the CMC and FNIR, and no part of FMR, FNMR and FPIR, which are rates over comparisons made.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from vestigia.errors import VestigiaError
from vestigia.evaluation.table import ScoreTable

# Seeing no error in n trials only shows, with 95% confidence, a rate below this many in n.
RULE_OF_THREE = 3
# Thresholds taken from each class of scores for a curve: finer than a plot can show.
CURVE_POINTS = 256


def trials_needed(rate: float) -> int:
    """The fewest trials that can support a claim of this error rate."""
    return math.ceil(RULE_OF_THREE / Fraction(str(rate)))  # Exact, for the rate as written


def ordered(scores: ArrayLike, name: str) -> np.ndarray:
    """Ascending, without failures."""
    values = np.sort(np.asarray(scores, np.float64), axis=None)
    values = values[: np.searchsorted(values, np.nan)]
    if not len(values):
        raise VestigiaError(f"there are no {name} scores")
    return values


def share_passing(ascending: np.ndarray, thresholds: ArrayLike) -> np.ndarray:
    return (len(ascending) - ascending.searchsorted(np.asarray(thresholds))) / len(ascending)


def threshold_passing(ascending: np.ndarray, rate: float) -> float:
    """The lowest of these scores that at most `rate` of them reach, or else just above them all.

    On new scores the k-th highest of n passes k / (n + 1) on average, so never more than `rate`.
    """
    if not 0 <= rate <= 1:
        raise VestigiaError(f"a rate is a fraction from 0 to 1, not {rate}")
    refused = len(ascending) - math.floor(round(rate * len(ascending), 6))
    first = ascending.searchsorted(ascending[refused - 1], "right") if refused else 0
    return float(
        ascending[first] if first < len(ascending) else np.nextafter(ascending[-1], np.inf)
    )


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """Genuine and impostor scores, sorted once for any number of questions."""

    genuine: np.ndarray
    impostor: np.ndarray

    @classmethod
    def of(cls, genuine: ArrayLike, impostor: ArrayLike) -> "Tradeoff":
        return cls(ordered(genuine, "genuine"), ordered(impostor, "impostor"))

    def fmr(self, thresholds: ArrayLike) -> np.ndarray:
        return share_passing(self.impostor, thresholds)

    def fnmr(self, thresholds: ArrayLike) -> np.ndarray:
        return self.genuine.searchsorted(np.asarray(thresholds)) / len(self.genuine)

    def eer_threshold(self) -> float:
        def excess(threshold: float) -> float:
            return float(self.fnmr(threshold) - self.fmr(threshold))

        near = []
        for scores in (self.genuine, self.impostor):
            crossing = bisect_left(scores, 0.0, key=excess)
            near += scores[max(crossing - 1, 0) : crossing + 1].tolist()
        return min(near, key=lambda threshold: (abs(excess(threshold)), -threshold))

    def eer(self) -> float:
        threshold = self.eer_threshold()
        return float(self.fmr(threshold) + self.fnmr(threshold)) / 2

    def curve_thresholds(self) -> np.ndarray:
        """Ascending, and densest in the two tails where the errors are."""
        picked = [np.array([np.nextafter(max(self.genuine[-1], self.impostor[-1]), np.inf)])]
        for worst_first in (self.genuine, self.impostor[::-1]):
            places = np.geomspace(1, len(worst_first), CURVE_POINTS).round().astype(int)
            picked.append(worst_first[places - 1])
        return np.unique(np.concatenate(picked))


def error_rates(genuine: ArrayLike, impostor: ArrayLike, threshold: float) -> tuple[float, float]:
    """FMR and FNMR at a threshold."""
    tradeoff = Tradeoff.of(genuine, impostor)
    return float(tradeoff.fmr(threshold)), float(tradeoff.fnmr(threshold))


def eer(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The mean of FMR and FNMR at the score where they are closest."""
    return Tradeoff.of(genuine, impostor).eer()


def eer_threshold(genuine: ArrayLike, impostor: ArrayLike) -> float:
    return Tradeoff.of(genuine, impostor).eer_threshold()


def threshold_at_fmr(impostor: ArrayLike, fmr: float) -> float:
    """A threshold that at most `fmr` of the impostor scores reach."""
    return threshold_passing(ordered(impostor, "impostor"), fmr)


def fnmr_at_fmr(genuine: ArrayLike, impostor: ArrayLike, fmr: float) -> float:
    tradeoff = Tradeoff.of(genuine, impostor)
    return float(tradeoff.fnmr(threshold_passing(tradeoff.impostor, fmr)))


def det_curve(genuine: ArrayLike, impostor: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """FMR, FNMR and their thresholds: exact points of the curve, a few hundred at most."""
    tradeoff = Tradeoff.of(genuine, impostor)
    thresholds = tradeoff.curve_thresholds()
    return tradeoff.fmr(thresholds), tradeoff.fnmr(thresholds), thresholds


def cmc(
    scores: ArrayLike, probe_subjects: Sequence[object], subjects: Sequence[object]
) -> np.ndarray:
    """From (probes, subjects) scores: the share of mated probes found by each rank, 1 first.

    A tie counts against the true subject.
    """
    return ScoreTable.from_matrix(scores, probe_subjects, subjects).cmc()


def identification_rates(
    scores: ArrayLike,
    probe_subjects: Sequence[object],
    subjects: Sequence[object],
    threshold: float,
) -> tuple[float | None, float | None]:
    """From (probes, subjects) scores: FPIR, and FNIR at rank 1. None without such probes."""
    return ScoreTable.from_matrix(scores, probe_subjects, subjects).identification_rates(threshold)


def cllr(genuine_lrs: ArrayLike, impostor_lrs: ArrayLike) -> float:
    """The cost of likelihood ratios (not their logarithms), in bits. Always saying 1 costs 1."""
    genuine, impostor = ordered(genuine_lrs, "genuine"), ordered(impostor_lrs, "impostor")
    if min(genuine[0], impostor[0]) < 0:
        raise VestigiaError("a likelihood ratio cannot be negative; are these their logarithms?")
    with np.errstate(divide="ignore"):
        return float(np.log1p(1 / genuine).mean() + np.log1p(impostor).mean()) / (2 * math.log(2))
