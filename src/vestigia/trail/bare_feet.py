"""Real bare feet under the model of simulated trails, which is used when there is no gallery."""

import numpy as np

from vestigia.numerics.covariance import unit_length
from vestigia.trail.screening import fine_detail

# A print with less fine detail than this has no tread.
MOST_DETAIL = 0.22
# The higher this is, the more a foot keeps of what it shares with the simulated ones.
RIDGE = 0.1
# Real feet are still more like each other than like any simulated one: two people's score this.
EXCESS = 3.3
NOTE = (
    "With no gallery, bare feet are judged against simulated ones: two people's score about 0, and "
    "one person's about 4. A gallery of real ones tells them apart far better."
)


def is_bare(upright: np.ndarray) -> bool:
    return fine_detail(upright.astype(np.float32)) < MOST_DETAIL


def distinctive(feet: np.ndarray, cohort: np.ndarray) -> np.ndarray:
    """Feet less their ridge regression on the cohort's, which is mostly that they are bare."""
    others = unit_length(cohort.reshape(-1, cohort.shape[-1]))
    gram = others @ others.T + RIDGE * np.eye(len(others), dtype=np.float32)
    return feet - np.linalg.solve(gram, others @ feet.T).T @ others
