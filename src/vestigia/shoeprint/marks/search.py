"""A shoe searched against stored marks."""

import math
from dataclasses import dataclass

import numpy as np

from vestigia.method import Lead, Scores
from vestigia.numerics.threads import parallel_map
from vestigia.shoeprint.dense import config as dense
from vestigia.shoeprint.dense.cascade import Cascade
from vestigia.shoeprint.dense.fine import Matches
from vestigia.shoeprint.dense.hypotheses import Hypothesis, Part
from vestigia.shoeprint.dense.lead import LEAST_DETAIL, tread_detail
from vestigia.shoeprint.dense.shortlist import shortlist
from vestigia.shoeprint.dense.template import COARSE_CHANNELS, as_bytes, halved
from vestigia.shoeprint.marks.config import CONFIG
from vestigia.shoeprint.marks.profile import Profiles
from vestigia.shoeprint.marks.sweep import Sweep, best_of, leaders
from vestigia.shoeprint.marks.template import WAYS, StoredMark, ways
from vestigia.templates import Arrays, Block, References

ONLY = np.arange(1)


@dataclass(frozen=True, eq=False)
class Shoe:
    sole: Part  # Upright, and as a print
    mirror: bool

    def sweep(self, marks: References, model: Arrays) -> Sweep:
        posed = (self.sole.hypothesis(self.sole.pose(*way), model) for way in ways(self.mirror))
        return Sweep([_coarse(each.vectors) for each in posed], marks)


def _coarse(vectors: np.ndarray) -> np.ndarray:
    return halved(vectors[..., :COARSE_CHANNELS])


def as_reference(vectors: np.ndarray, matrix: np.ndarray) -> References:
    """A whitened map, to which `matrix` leads from a picture, as a gallery of one."""
    template = {
        "vectors": as_bytes(vectors),
        "coarse": as_bytes(_coarse(vectors)),
        "to_picture": np.linalg.inv(matrix),
    }
    return References([Block.pack([template], {})])


def laid_on(hypotheses: list[Hypothesis], reference: References) -> Matches:
    return Cascade(hypotheses, reference, ONLY, dense.CONFIG).closely(ONLY)


def close_fits(
    shoe: Shoe, marks: References, rows: np.ndarray, swept: list[np.ndarray], model: Arrays
) -> Matches:
    """Each mark laid on the shoe as a search would lay it, at the poses that its sweep favours.

    The matrices lead from the shoe's picture to the mark's.
    """
    upright = shoe.sole.hypothesis(0, model)
    reference = as_reference(upright.vectors, upright.matrix)

    def fit(job: tuple[int, np.ndarray]) -> Matches:
        mark, scores = StoredMark(marks[job[0]]), job[1]
        best = np.unravel_index(leaders(scores.ravel(), dense.CONFIG.hypotheses_each), scores.shape)
        posed = [mark.hypotheses(n, [WAYS[way]], model)[0] for n, way in zip(*best, strict=True)]
        return laid_on(posed, reference)

    fits = list(parallel_map(fit, zip(rows.tolist(), swept, strict=True)))
    matrices = np.linalg.inv(np.concatenate([each.matrices for each in fits]))
    scores = np.concatenate([each.scores for each in fits])
    return Matches(scores, matrices, np.concatenate([each.hypotheses for each in fits]))


def search(shoe: Shoe, marks: References, model: Arrays, profiles: Profiles, wanted: int) -> Scores:
    """`model` is the marks' own, which only the sweep uses."""
    count, background = len(marks), profiles.background
    sweep, upright = shoe.sweep(marks, model), shoe.sole.hypothesis(0, background.model)

    # The marks whose profiles favour a reference like this shoe.
    named = _named_by_profiles(upright, profiles)

    # The sweep: one part of each mark with the shoe's kinds of tread, then every part of the best.
    alike = sweep.shortlist(max(CONFIG.shortlisted, wanted))
    first = profiles.beyond_chance(sweep.of_likeliest_parts(alike), alike)
    rough = np.full(count, first.min() - 1)
    rough[alike] = first
    listed = np.union1d(leaders(rough, max(CONFIG.swept, wanted)), named)
    swept = sweep.of_every_part(listed)
    rough[listed] = profiles.beyond_chance(best_of(swept), listed)

    # The fine pass, under the collection's model, so that a profile's scores compare with it.
    leading = leaders(rough[listed], max(CONFIG.compared, wanted))
    leading = np.union1d(leading, np.searchsorted(listed, named))
    rows = listed[leading]
    fine = close_fits(shoe, marks, rows, [swept[n] for n in leading], background.model)
    scores = profiles.only(rows).on_one_scale(fine.scores)

    # The rest keep their order, below every mark that was compared closely.
    values, matrices = rough - rough.max() + scores.min() - 1, np.full((count, 2, 3), np.nan)
    values[rows], matrices[rows] = scores, fine.matrices[:, :2]
    close = np.isfinite(matrices[:, 0, 0])
    return Scores(values, matrices, close=close, detail=tread_detail([upright]))


def _named_by_profiles(upright: Hypothesis, profiles: Profiles) -> np.ndarray:
    background, config = profiles.background, dense.CONFIG
    listed = shortlist(background.references, [upright], background.model, config.shortlisted)
    peaks = Cascade([upright], background.references, listed, config).peaks
    alike = np.isin(profiles.rows, listed[leaders(peaks, CONFIG.alike_references)])
    scores = np.where(alike, profiles.records["scores"], -np.inf).max(axis=1)
    best = leaders(profiles.on_one_scale(scores), CONFIG.compared_by_profile)
    return best[np.isfinite(scores[best])]


def standing_out(shoe: Shoe, marks: References, model: Arrays, profiles: Profiles) -> np.ndarray:
    """Whether the shoe may earn a high place in each mark's profile."""
    rows = np.arange(len(marks))
    swept = best_of(shoe.sweep(marks, model).of_every_part(rows))
    return profiles.beyond_chance(swept, rows) >= CONFIG.least_standing


def shoe_lead(detail: float, best: float, profiles: Profiles) -> Lead:
    """A shoe may have left many marks, so the first need not lead the second."""
    if detail < LEAST_DETAIL:
        return "none"
    more_marks = math.log(max(len(profiles.records) / CONFIG.strong_marks, 1))
    fewer_soles = math.log(max(CONFIG.strong_soles / len(profiles.background.serials), 1))
    rise = CONFIG.rise_with_marks * more_marks + CONFIG.rise_without_soles * fewer_soles
    return "strong" if best >= CONFIG.strong_score + rise else "weak"
