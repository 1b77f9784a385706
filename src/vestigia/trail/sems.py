"""`sems`: Wang, Yu and Zhang, Journal of Image and Graphics, 2021.

Six energy maps, each compared by the peak of its normalised cross-correlation, and a weighted mean.
"""

from collections.abc import Sequence

import numpy as np

from vestigia.method import Scores
from vestigia.templates import Arrays, References
from vestigia.trail.base import Probe, TrailMethod
from vestigia.trail.maps import MAPS, energy_maps
from vestigia.trail.sliding import SlidingMaps
from vestigia.trail.walk import Walk

EQUAL_WEIGHTS = np.full(len(MAPS), 1 / len(MAPS))
# The lead in correlation that a walker's own trail should have over anyone else's.
MARGIN = 0.05
# Only the nearest impostors can come within that margin.
IMPOSTORS = 10
# Breaks ties towards equal weights where the loss is flat.
WEIGHT_DECAY = 1e-3
# A map keeps this much weight, for the sample that has no other.
LEAST_WEIGHT = 1e-4
NO_SHARED_MAP = -1.0
NO_MAP = np.zeros((0, 0), np.float16)


def _enrolled_maps(references: References, name: str) -> tuple[np.ndarray, SlidingMaps] | None:
    """The references that have this map, and those maps."""
    maps = [references.array(name, row) for row in range(len(references))]
    rows = np.flatnonzero([each.size for each in maps])
    if not len(rows):
        return None
    return rows, SlidingMaps.of([maps[row] for row in rows], MAPS[name].slide)


def similarities(probe: Arrays, references: References) -> np.ndarray:
    """(references, maps) peak correlations; NaN where either side lacks the map."""
    enrolled = references.cached("maps", lambda: {n: _enrolled_maps(references, n) for n in MAPS})
    found = np.full((len(references), len(MAPS)), np.nan)
    for column, name in enumerate(MAPS):
        if probe[name].size and (theirs := enrolled[name]):
            rows, maps = theirs
            found[rows, column] = maps.peaks(probe[name])
    return found


def contributions(correlations: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each map's term in the weighted mean of those that exist."""
    used = np.where(np.isnan(correlations), np.nan, np.maximum(weights, LEAST_WEIGHT))
    return correlations * used / np.maximum(np.nansum(used, axis=-1, keepdims=True), LEAST_WEIGHT)


def hinge_weights(leads: np.ndarray) -> np.ndarray:
    """Non-negative weights, adding up to 1, that minimise mean max(0, margin − leads · weights).

    Each row of `leads` is a genuine pair's correlations less those of an impostor.
    """
    from scipy.optimize import minimize

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        short = np.maximum(0, MARGIN - leads @ weights)
        slope = 2 * WEIGHT_DECAY * weights - (short > 0) @ leads / len(leads)
        return (short.mean() + WEIGHT_DECAY * weights @ weights) / MARGIN, slope / MARGIN

    count = leads.shape[1]
    weights = minimize(
        loss,
        np.full(count, 1 / count),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * count,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
    ).x.clip(0)
    return weights / weights.sum()


class Sems(TrailMethod):
    fit_limit = 120

    def describe_walks(self, walks: Sequence[Walk]) -> Arrays:
        maps = energy_maps(walks)
        return {name: maps.get(name, NO_MAP).astype(np.float16) for name in MAPS}

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        """Weights stay equal until someone has two trails and someone else has one."""
        references, owners = References([self.pack(features)]), np.array(subjects)
        leads: list[np.ndarray] = []
        for row, probe in enumerate(features):
            mates = np.setdiff1d(np.flatnonzero(owners == owners[row]), [row])
            if len(mates):
                found = similarities(probe, references)
                others = found[owners != owners[row]]
                nearest = others[np.argsort(-np.nansum(others, axis=1))[:IMPOSTORS]]
                leads.extend((found[mates, None] - nearest).reshape(-1, len(MAPS)))
        weights = EQUAL_WEIGHTS.copy()
        if leads and (seen := np.isfinite(leads).any(axis=0)).any():
            weights[seen] = weights[seen].sum() * hinge_weights(np.nan_to_num(leads)[:, seen])
        return {"weights": weights}

    def have_gait(self, references: References) -> np.ndarray:
        def having() -> np.ndarray:
            steps = [name for name in MAPS if name.endswith("step")]
            return np.array([any(each[name].size for name in steps) for each in references])

        return references.cached("gait", having)

    def score(self, probe: Probe, references: References) -> Scores:
        terms = contributions(similarities(probe.template, references), self.model["weights"])
        lacking, notes = np.isnan(terms), probe.notes
        own = [name for name in MAPS if probe.template[name].size]
        if len(own) < len(MAPS):
            notes += (f"Only the maps that exist were used: {', '.join(own)}.",)
        if ((~lacking).sum(axis=1) < len(own)).any():
            notes += ("Some references lack a map, and are scored on the others only.",)
        values = np.where(lacking.all(axis=1), NO_SHARED_MAP, np.nansum(terms, axis=1))
        return Scores(values, parts=dict(zip(MAPS, terms.T, strict=True)), notes=notes)
