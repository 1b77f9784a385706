"""The sets and splits that the fusion benchmarks share."""

import numpy as np

from benchmarks.common import data_folder

FACES = {"Georgia Tech": "georgia-tech", "AT&T": "att"}
SEEDS = range(10)
# The split whose training images the defaults were chosen on, and its images for each person.
DESIGN_SEED = 1000
DESIGN_IMAGES = {"Georgia Tech": 7, "AT&T": 5}


def load(name):
    with np.load(data_folder("views") / f"{FACES.get(name, name)}.npz") as arrays:
        return dict(arrays)


def split(labels, each, seed):
    """The rows of `each` random samples from every class, and the rest."""
    random = np.random.default_rng(seed)
    classes = [random.permutation(np.flatnonzero(labels == c)) for c in np.unique(labels)]
    return np.concatenate([c[:each] for c in classes]), np.concatenate([c[each:] for c in classes])
