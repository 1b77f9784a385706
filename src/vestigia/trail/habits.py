"""Gait as evidence: how much likelier two trails' measures are from one walker than from two."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.templates import Arrays
from vestigia.trail.gait import Gait


@dataclass(frozen=True)
class Habit:
    """A measure, with what is expected of it before any gallery is seen."""

    measure: str
    side: str | None
    mean: float
    between: float  # Standard deviation between people
    within: float  # And between one person's walks
    least_within: float = 0  # In other shoes


HABITS = (
    Habit("step_length_mm", None, 730, 95, 30),
    Habit("step_width_mm", None, 115, 30, 15),
    Habit("foot_angle_deg", "left", 6, 5, 2),
    Habit("foot_angle_deg", "right", 6, 5, 2),
    # A gallery of one pair of shoes each says nothing of how a second pair would differ.
    Habit("print_length_mm", None, 280, 20, 6, least_within=5),
)
# The expectations count for as much as this many trails.
PRIOR_TRAILS = 4
# Heavy tails (Student's t), so that one hurried walk cannot outvote a matching foot.
TAIL_DEGREES = 8


def habits_of(gait: Gait) -> np.ndarray:
    """NaN where unmeasured. Without a walking line there are none, not even a print's length."""
    values = np.array([gait.mean(habit.measure, habit.side) for habit in HABITS])
    return values if gait.values("foot_angle_deg") else np.full_like(values, np.nan)


def spread_towards(expected: float, groups: Iterable[np.ndarray]) -> float:
    """The pooled standard deviation within groups, drawn to `expected` while they are few."""
    known = [values for group in groups if len(values := group[np.isfinite(group)])]
    squares = sum(values.var() * len(values) for values in known) + PRIOR_TRAILS * expected**2
    return float(np.sqrt(squares / (sum(len(values) - 1 for values in known) + PRIOR_TRAILS)))


def fit_habits(measured: np.ndarray, subjects: Sequence[str]) -> Arrays:
    owners = np.array(subjects)
    rows = []
    for habit, values in zip(HABITS, measured.T, strict=True):
        count = np.isfinite(values).sum() + PRIOR_TRAILS
        mean = (np.nansum(values) + PRIOR_TRAILS * habit.mean) / count
        within = spread_towards(habit.within, (values[owners == s] for s in np.unique(owners)))
        loose = max(within, habit.least_within)
        total = max(spread_towards(habit.between, [values]), 1.5 * loose)
        rows.append((mean, total, loose, within))
    return {"habits": np.array(rows).T}


def log_likelihood_ratios(model: Arrays, probe: np.ndarray, references: np.ndarray) -> np.ndarray:
    """(2, references), in any shoes and in the same ones, from (habits, references).

    Each is summed over the habits that both trails show, and is NaN where they share none.
    """
    mean, total, *within = model["habits"][..., None]
    same, different = 2 * np.square(within), 2 * total**2

    def log_density(squares: np.ndarray, variance: np.ndarray) -> np.ndarray:
        tail = np.log((1 + squares / (variance * TAIL_DEGREES)).astype(np.float32))
        return -((TAIL_DEGREES + 1) * tail + np.log(variance)) / 2

    gap, level = (references - probe[:, None]) ** 2, (references + probe[:, None] - 2 * mean) ** 2
    ratios = log_density(gap, same) - log_density(gap, different)
    # Sharing an unusual habit says more than sharing a common one.
    ratios += log_density(level, 2 * different - same) - log_density(level, different)
    shown = ~np.isnan(gap)
    return np.where(shown.any(axis=0), ratios.sum(axis=1, where=shown), np.nan)
