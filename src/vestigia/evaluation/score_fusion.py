"""Scores of several systems, such as a vein gallery and a face gallery, made into one."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from vestigia.errors import VestigiaError
from vestigia.evaluation.likelihood import logistic_weights, subject_folds
from vestigia.evaluation.table import ScoreTable

# More impostor scores than this are drawn at random for the fit.
MOST_IMPOSTORS = 200_000


@dataclass(frozen=True)
class FusionRule:
    """log10 LR = `intercept` + Σ `weights` × (score − `neutral`), over the scores that exist."""

    weights: tuple[float, ...]
    neutral: tuple[float, ...]  # The score of each system that, alone, is no evidence either way
    intercept: float

    def __call__(self, scores: ArrayLike) -> np.ndarray:
        """From (..., systems) scores, with NaN for a failure. NaN where every system failed."""
        evidence = (np.asarray(scores, np.float64) - self.neutral) * self.weights
        fused = np.nansum(evidence, axis=-1) + self.intercept
        return np.where(np.isnan(evidence).all(axis=-1), np.nan, fused)


@dataclass(frozen=True, eq=False)
class Fused:
    table: ScoreTable  # Each score is from a rule that saw no score of its probe's subject
    rule: FusionRule  # Fitted on every score, for new probes
    systems: Sequence[ScoreTable]  # Each one's own scores for the same pairs
    notices: Sequence[str]


def fit_fusion_rule(genuine: ArrayLike, impostor: ArrayLike) -> FusionRule:
    """Logistic regression on (pairs, systems) scores, with both classes weighted equally."""
    same, different = (np.asarray(each, np.float64) for each in (genuine, impostor))
    if len(different) > MOST_IMPOSTORS:
        different = np.random.default_rng(0).choice(different, MOST_IMPOSTORS, replace=False)
    if any(np.isnan(each).all(axis=0).any() for each in (same, different)):
        raise VestigiaError("fusing needs genuine and impostor scores from every system")
    scores, is_genuine = (
        np.vstack([same, different]),
        np.arange(len(same) + len(different)) < len(same),
    )
    shares = np.where(is_genuine, 1 / len(same), 1 / len(different)) * min(
        len(same), len(different)
    )
    middle = (np.nanmean(same, axis=0) + np.nanmean(different, axis=0)) / 2
    spread = np.nanstd(scores, axis=0)
    standard = (scores - middle) / (spread := np.where(spread > 0, spread, 1))
    offsets = []
    for own in standard.T:
        known = ~np.isnan(own)
        slope, intercept = logistic_weights(own[known], is_genuine[known], shares[known])
        offsets.append(
            float(np.clip(-intercept / (slope or math.inf), own[known].min(), own[known].max()))
        )
    line = logistic_weights(np.nan_to_num(standard - offsets).T, is_genuine, shares) / math.log(10)
    neutral = middle + spread * offsets
    return FusionRule(
        tuple((line[:-1] / spread).tolist()), tuple(neutral.tolist()), float(line[-1])
    )


def fuse_scores(tables: Sequence[ScoreTable]) -> Fused:
    """Probes are paired by their IDs, or if those differ, by their order within each subject."""
    if len(tables) < 2 or not all(table.ranked for table in tables):
        raise VestigiaError("fusing needs two or more score tables that name their subjects")
    pairs, scores, notices = _paired(tables)
    probe_folds, reference_folds = subject_folds(pairs)
    scored, fused = ~np.isnan(pairs.scores), np.full(len(scores), np.nan)

    def rule(seen: np.ndarray) -> FusionRule:
        return fit_fusion_rule(scores[seen & pairs.is_genuine], scores[seen & ~pairs.is_genuine])

    for fold in np.unique(probe_folds):
        held_out = probe_folds == fold
        fused[held_out] = rule(scored & ~held_out & (reference_folds != fold))(scores[held_out])
    systems = [replace(pairs, scores=own) for own in scores.T]
    return Fused(replace(pairs, scores=fused), rule(scored), systems, notices)


def _paired(tables: Sequence[ScoreTable]) -> tuple[ScoreTable, np.ndarray, list[str]]:
    """The pairs that every table has, with NaN for those with no score, and their scores."""
    keys: list[list[tuple[str, object]]] = [
        list(zip(table.probe_subjects, table.probes, strict=True)) for table in tables
    ]
    notices = []
    by_id = set(keys[0]).intersection(*keys[1:])
    if 2 * len(by_id) < min(map(len, keys)) or any(len(set(own)) < len(own) for own in keys):
        keys = [_by_order(table.probe_subjects) for table in tables]
        notices.append(
            "the probes' IDs differ, so each subject's probes were paired in their order"
        )
    shared = set(keys[0]).intersection(*keys[1:])
    probes = {key: n for n, key in enumerate(key for key in keys[0] if key in shared)}
    names = sorted(set(tables[0].subjects).intersection(*(each.subjects for each in tables[1:])))
    subjects, places = {name: n for n, name in enumerate(names)}, []
    for table, own in zip(tables, keys, strict=True):
        rows = np.array([probes.get(key, -1) for key in own])[table.rows]
        columns = np.array([subjects.get(name, -1) for name in table.subjects])[table.columns]
        places.append(np.where((rows < 0) | (columns < 0), -1, rows * len(names) + columns))
    common = np.setdiff1d(places[0], [-1])
    for own_places in places[1:]:
        common = np.intersect1d(common, own_places)
    if not len(common):
        raise VestigiaError("the systems share no probe and subject; give a person one ID in all")
    if left := max(map(len, places)) - len(common):
        notices.append(f"{left:,} pairs are left out, because some system does not have them")
    found = [np.intersect1d(common, own, return_indices=True)[2] for own in places]
    scores = np.column_stack([t.scores[at] for t, at in zip(tables, found, strict=True)])
    ids = [name for name, key in zip(tables[0].probes, keys[0], strict=True) if key in probes]
    rows, columns = np.divmod(common, len(names))
    truths = [subject for subject, _ in probes]
    return ScoreTable(ids, truths, names, rows, columns, np.fmax.reduce(scores, 1)), scores, notices


def _by_order(subjects: Sequence[str]) -> list[tuple[str, object]]:
    seen: Counter[str] = Counter()
    keys: list[tuple[str, object]] = []
    for subject in subjects:
        seen[subject] += 1
        keys.append((subject, seen[subject]))
    return keys
