"""From a score to a likelihood ratio: P(score | same subject) / P(score | different subjects)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vestigia.evaluation.metrics import cllr, ordered, share_passing
from vestigia.evaluation.table import ScoreTable

FOLDS = 5
# The fit sees this many scores of each class's hard tail exactly, and the rest as as many means.
FIT_POINTS = 2000
# A weak ridge, which keeps the slope finite when the two classes do not overlap.
INVERSE_RIDGE = 10.0
BOUND_STEP_LOG10 = 0.01
# Newton's method takes 5 to 30 steps to come this near.
SETTLED, MOST_STEPS = 1e-8, 100


@dataclass(frozen=True)
class LikelihoodMap:
    """log10 LR is a straight line in the score, held between `lowest` and `highest`."""

    slope: float
    intercept: float
    lowest: float
    highest: float

    def log10_lr(self, scores: ArrayLike) -> np.ndarray:
        line = self.slope * np.asarray(scores, np.float64) + self.intercept
        return np.clip(line, self.lowest, self.highest)

    def __call__(self, scores: ArrayLike) -> np.ndarray:
        return 10 ** self.log10_lr(scores)


def fit_likelihood_map(genuine: ArrayLike, impostor: ArrayLike) -> LikelihoodMap:
    """Logistic regression with both classes weighted equally, bounded by `empirical_bounds`."""
    same, different = ordered(genuine, "genuine"), ordered(impostor, "impostor")
    (high, high_shares), (low, low_shares) = _condensed(same), _condensed(different[::-1])
    scores, shares = np.concatenate([high, low]), np.concatenate([high_shares, low_shares])
    centre = np.average(scores, weights=shares)
    spread = math.sqrt(np.average((scores - centre) ** 2, weights=shares)) or 1.0
    line = logistic_weights(
        (scores - centre) / spread,
        np.arange(len(scores)) < len(high),
        shares * min(len(same), len(different)),
    ) / math.log(10)
    slope = float(line[0]) / spread
    if slope <= 0:  # A higher score is never evidence against a match
        return LikelihoodMap(0.0, 0.0, 0.0, 0.0)
    intercept = float(line[1] - slope * centre)
    bounds = empirical_bounds(slope * same + intercept, slope * different + intercept)
    return LikelihoodMap(slope, intercept, *bounds)


def logistic_weights(scores: np.ndarray, is_genuine: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Slopes, then the intercept, for scores of shape (pairs,) or (systems, pairs).

    By Newton's method: importing a library's would take seconds.
    """
    signed = np.where(is_genuine, 1, -1) * np.vstack([scores, np.ones(len(weights))])
    ridge, line = np.diag([1 / INVERSE_RIDGE] * (len(signed) - 1) + [0]), np.zeros(len(signed))

    def loss(line: np.ndarray) -> float:
        return float(weights @ np.logaddexp(0, -line @ signed) + line @ ridge @ line / 2)

    for _ in range(MOST_STEPS):
        doubt = np.exp(-np.logaddexp(0, line @ signed))
        curvature = signed * (weights * doubt * (1 - doubt)) @ signed.T + ridge
        step = np.linalg.solve(curvature, signed @ (weights * doubt) - ridge @ line)
        while loss(line + step) > loss(line):
            step /= 2
        line += step
        if abs(step).max() < SETTLED:
            break
    return line


def _condensed(hardest_first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores that stand for all of a class, and the share of it that each stands for."""
    total = len(hardest_first)
    exact = min(total, FIT_POINTS)
    edges = np.union1d(np.arange(exact), np.geomspace(exact, total, FIT_POINTS).round().astype(int))
    counts = np.diff(edges)
    return np.add.reduceat(hardest_first, edges[:-1]) / counts, counts / total


def empirical_bounds(genuine: ArrayLike, impostor: ArrayLike) -> tuple[float, float]:
    """The lowest and highest log10 LR that these log10 LRs can support (ELUB).

    Each class gets one more, utterly misleading, value. The bounds are how far the prior odds can
    go before deciding by the LRs costs more than ignoring them (Vergeer et al., 2016).
    """
    same, different = ordered(genuine, "genuine"), ordered(impostor, "impostor")

    def reach(target: np.ndarray, other: np.ndarray) -> float:
        levels = np.arange(0, math.log10(len(other) + 1) + BOUND_STEP_LOG10, BOUND_STEP_LOG10)
        missed = 1 - share_passing(target, levels) * len(target) / (len(target) + 1)
        misled = (share_passing(other, levels) * len(other) + 1) / (len(other) + 1)
        useful = np.logical_and.accumulate(missed + 10**levels * misled < 1)
        return float(levels[useful].max(initial=0))

    return -reach(-different[::-1], -same[::-1]), reach(same, different)


def subject_folds(table: ScoreTable) -> tuple[np.ndarray, np.ndarray]:
    """For each score, the fold of its probe's subject and that of its reference's."""
    numbers = table.subject_numbers
    # Dealing out the mated subjects first spreads the genuine scores evenly over the folds.
    mated = np.unique(numbers[~np.isnan(table.own_scores)])
    everyone = np.arange(max(len(table.subjects), numbers.max() + 1))
    order = np.argsort(np.concatenate([mated, np.setdiff1d(everyone, mated)]))
    folds = (order % FOLDS).astype("i1")
    return folds[numbers][table.rows], folds[table.columns]


def held_out_lrs(table: ScoreTable) -> tuple[np.ndarray, np.ndarray] | None:
    """Genuine and impostor LRs, each from a map that saw no score of its probe's subject.

    None if there are too few subjects to hold any out.
    """
    probe_folds, reference_folds = subject_folds(table)
    is_genuine, is_impostor = table.is_genuine & ~np.isnan(table.scores), table.is_impostor
    lrs = np.full(len(table.scores), np.nan)
    for fold in np.unique(probe_folds):
        held_out = probe_folds == fold
        seen = ~held_out & (reference_folds != fold)
        genuine, impostor = table.scores[seen & is_genuine], table.scores[seen & is_impostor]
        if not (len(genuine) and len(impostor)):
            return None
        lrs[held_out] = fit_likelihood_map(genuine, impostor)(table.scores[held_out])
    return lrs[is_genuine], lrs[is_impostor]


def cross_validated_cllr(table: ScoreTable) -> float | None:
    lrs = held_out_lrs(table)
    return None if lrs is None else cllr(*lrs)
