"""The best few of many, without sorting them all."""

import numpy as np


def highest(values: np.ndarray, count: int) -> np.ndarray:
    """The rising places of the `count` highest values, and of any that tie with the last."""
    if count >= len(values):
        return np.arange(len(values))
    least = -np.partition(-values, count - 1)[count - 1]
    return np.flatnonzero(~(values < least))  # A NaN displaces nothing, and is not hidden
