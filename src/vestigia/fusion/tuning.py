"""Choosing the Cauchy constant by cross-validation, as the paper does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vestigia.fusion.canonical import fit_views
from vestigia.fusion.projection import squared_distances
from vestigia.fusion.solver import Settings

# In units of a view's smallest eigenvalue. The paper's grid is in the data's own.
CANDIDATES = (0.0001, 0.001, 0.01, 0.1, 0.3, 1.0)
FOLDS = 4


def cross_validated_c(
    views: Sequence[np.ndarray], subjects: Sequence[str], settings: Settings
) -> float:
    """The c under which held-out samples lie nearest their own subjects, by mean reciprocal rank.

    It is that of `settings` unless another does better, as none can if no subject has two samples.
    """
    labels = np.unique(subjects, return_inverse=True)[1]
    # Dealing by subject spreads each one's samples over the folds.
    folds = np.argsort(np.argsort(labels, kind="stable")) % FOLDS

    def merit(c: float) -> float:
        total = 0.0
        for fold in range(FOLDS):
            held = folds == fold
            mates = labels[held, None] == labels[~held]
            if not mates.any() or not all(np.ptp(view[~held], axis=0).any() for view in views):
                continue
            fit = fit_views([view[~held] for view in views], replace(settings, c=c), at_most=True)
            fused = np.sum(
                [p(view) for p, view in zip(fit.projections, views, strict=True)], axis=0
            )
            distances = squared_distances(fused[held], fused[~held])
            nearest = np.where(mates, distances, np.inf).min(axis=1, keepdims=True)
            total += (1 / (distances <= nearest).sum(axis=1))[mates.any(axis=1)].sum()
        return total

    return max(dict.fromkeys([settings.c, *CANDIDATES]), key=merit)
