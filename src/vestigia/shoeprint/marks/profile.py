"""A mark's profile: the references that fit it best, and how well wrong soles usually do.

Scores are divided by that spread, which puts a small, faint mark and a whole print on one scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vestigia.shoeprint.dense import config as dense
from vestigia.shoeprint.dense.cascade import Cascade
from vestigia.shoeprint.dense.hypotheses import Hypothesis
from vestigia.shoeprint.dense.lead import LEAST_DETAIL, tread_detail
from vestigia.shoeprint.dense.shortlist import shortlist
from vestigia.shoeprint.marks.config import CONFIG
from vestigia.shoeprint.marks.sweep import leaders
from vestigia.templates import Arrays, References

LISTED = 24
PROFILE = np.dtype(
    [
        ("stamp", "<u4"),  # The template's
        ("seen", "<u4"),  # Every reference up to this serial number has been tried
        ("detail", "<f4"),
        ("sums", "<f8", 3),  # Of coarse scores: their number, their sum, and that of their squares
        ("highest", "<f4"),  # Among them. It may be the true sole's, so it is left out.
        ("entry", "<f4"),  # The coarse score that earns a reference a fine one
        ("serials", "<u4", LISTED),  # Best first; 0 where there is none
        ("scores", "<f4", LISTED),
    ]
)


@dataclass(frozen=True, eq=False)
class Background:
    """The soles that marks are judged against."""

    references: References
    model: Arrays
    serials: np.ndarray  # Of each row. A reference gets a new one whenever its template changes.

    @cached_property
    def _row_by_serial(self) -> np.ndarray:
        rows = np.full(self.serials.max() + 2, -1, np.int32)
        rows[self.serials] = np.arange(len(self.serials))
        return rows

    def rows_of(self, serials: np.ndarray) -> np.ndarray:
        """-1 for a reference that has gone."""
        return self._row_by_serial.take(serials, mode="clip")


def fair_sample(count: int, most: int) -> np.ndarray:
    """Rising rows, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def profile_of(hypotheses: Sequence[Hypothesis], background: Background) -> np.ndarray:
    references, config = background.references, dense.CONFIG
    cohort = listed = shortlist(references, hypotheses, background.model, config.shortlisted)
    if len(listed) < len(references):  # A shortlist is no fair sample of wrong soles
        cohort = fair_sample(len(references), CONFIG.cohort_soles)
        listed = np.union1d(listed, cohort)
    blank = np.zeros((), PROFILE)
    blank["detail"], blank["entry"] = tread_detail(hypotheses), -np.inf
    return extended(blank, hypotheses, background, listed, np.isin(listed, cohort))


def extended(
    profile: np.ndarray,
    hypotheses: Sequence[Hypothesis],
    background: Background,
    rows: np.ndarray,
    is_cohort: np.ndarray,
) -> np.ndarray:
    """With these rising rows tried too. `is_cohort` says which are a fair sample of wrong soles."""
    profile, compared = profile.copy(), dense.CONFIG.depth.compared
    cascade = Cascade(hypotheses, background.references, rows, dense.CONFIG)
    fair = cascade.peaks[is_cohort].astype(float)
    profile["sums"] += len(fair), fair.sum(), fair @ fair
    profile["highest"] = fair.max(initial=profile["highest"])
    leading = leaders(cascade.peaks, compared)
    leading = np.sort(leading[cascade.peaks[leading] >= profile["entry"]])
    if len(leading) == compared:
        profile["entry"] = cascade.peaks[leading].min()
    if len(leading):
        kept = background.rows_of(profile["serials"]) >= 0
        serials = np.r_[profile["serials"][kept], background.serials[rows[leading]]]
        scores = np.r_[profile["scores"][kept], cascade.closely(leading).scores]
        best = leaders(scores, LISTED)
        for name, values in (("serials", serials), ("scores", scores)):
            profile[name] = np.pad(values[best], (0, LISTED - len(best)))
    return profile


def leaning(sums: np.ndarray, mean: float, spread: float, weight: int) -> np.ndarray:
    """The means and spreads that (..., 3) sums give, with `weight` more values like the usual."""
    count, total, squares = np.moveaxis(sums, -1, 0)
    own_mean = total / np.maximum(count, 1)
    variance = (np.maximum(squares - total * own_mean, 0) + weight * spread**2) / (count + weight)
    return np.array([(total + weight * mean) / (count + weight), np.sqrt(variance)])


@dataclass(frozen=True, eq=False)
class Profiles:
    """Those of many marks. Every array has a row for each."""

    records: np.ndarray  # Of `PROFILE`
    background: Background

    def only(self, rows: np.ndarray | Sequence[int]) -> "Profiles":
        return Profiles(self.records[rows], self.background)

    @cached_property
    def rows(self) -> np.ndarray:
        """In the background, of each listed reference; -1 where there is none."""
        return self.background.rows_of(self.records["serials"])

    @cached_property
    def trust(self) -> np.ndarray:
        """1, or less for too little tread: a bare floor may suit some sole very well."""
        return np.clip(self.records["detail"] / LEAST_DETAIL, 1e-3, 1)

    @cached_property
    def _moments(self) -> np.ndarray:
        sums = self.records["sums"] - self.records["highest"][:, None] ** np.arange(3)
        return leaning(sums, CONFIG.usual_mean, CONFIG.usual_spread, CONFIG.usual_soles)

    @cached_property
    def spreads(self) -> np.ndarray:
        return self._moments[1] / self.trust

    @cached_property
    def standings(self) -> np.ndarray:
        """The listed scores in spreads; -inf where there is none."""
        return np.where(self.rows >= 0, self.records["scores"] / self.spreads[:, None], -np.inf)

    def beyond_chance(self, coarse_scores: np.ndarray, marks: np.ndarray) -> np.ndarray:
        """By how many spreads a sole leads the usual wrong one, on each of these marks."""
        return (coarse_scores - self._moments[0, marks]) / self.spreads[marks]

    def on_one_scale(self, fine_scores: np.ndarray) -> np.ndarray:
        """One sole's score on each mark. It falls where another sole explains the mark better."""
        own = fine_scores / self.spreads
        best = np.maximum(self.standings.max(axis=1, initial=CONFIG.least_rival), own)
        return own - CONFIG.rival_share * best

    def hits(self, mark: int, owners: Sequence[str]) -> list[int]:
        """The places in `owners` of the shoes that stand clear of all the rest.

        Those are the subjects of the mark's listed references. Shoes of one pattern lead together,
        though a worn one, or another size, may trail a catalogue's print.
        """
        firsts = sorted(map(owners.index, set(owners)))
        floor = CONFIG.least_rival * self.spreads[mark]
        listed = self.records["scores"][mark, self.rows[mark] >= 0]
        scores = np.maximum(np.r_[listed[firsts], floor], floor)
        if self.records["serials"][mark].all():  # What follows a full list is unknown
            scores = scores[:-1]
        is_near = scores[:-1] >= CONFIG.least_hit_share * scores[0]
        is_clear = is_near & (-np.diff(scores) >= CONFIG.hit_margin)
        clear = np.flatnonzero(is_clear[: CONFIG.most_hits])
        return firsts[: clear[-1] + 1] if len(clear) and self.trust[mark] == 1 else []
