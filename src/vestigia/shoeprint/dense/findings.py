"""What a search found out about the picture itself, and must tell its reader."""

import math
from dataclasses import replace

import numpy as np

from vestigia.method import Findings
from vestigia.samples.sample import (
    BEST_FIT,
    CHEQUERS_FOUND,
    MM_PER_INCH,
    RULER_FOUND,
    TAGS,
    Picture,
)
from vestigia.shoeprint.dense.network import NETWORK
from vestigia.shoeprint.dense.separating import seems_several
from vestigia.shoeprint.dense.trials import Trial
from vestigia.shoeprint.preprocess.image import PX_PER_MM
from vestigia.shoeprint.preprocess.mark import Mark

# Another size of one shoe fits at a scale that differs by less than this factor.
SHOE_SIZES = 1.13

OVER_SIZES = (
    "The scale is unknown, so the mark was searched over sizes. It fits best at about {:g} ppi. "
    "Giving the scale is faster and surer."
)
OVERRULED = (
    "{claim} {ppi:g} ppi, but the mark fits better at about {best:g} ppi, so it was searched "
    "over sizes. Check the scale."
)
SEVERAL = (
    "There seem to be several marks in the picture, and they were searched as one. "
    "To search each of them, use --each-mark."
)
GRAIN = "The tread showed better without the floor's grain, so the search filtered it out."
CLAIMS = {RULER_FOUND: "A ruler reads", CHEQUERS_FOUND: "A chequered scale reads"}


def fitted_ppi(to_reference: np.ndarray, from_vectors: np.ndarray) -> float:
    """The scale at which a pose lays the probe on a reference that was enrolled at its own."""
    areas = [abs(np.linalg.det(matrix[:2, :2])) for matrix in (from_vectors, to_reference)]
    return math.sqrt(areas[0] / areas[1]) / NETWORK.stride_px * PX_PER_MM * MM_PER_INCH


def findings(mark: Mark, trial: Trial, best_ppi: float) -> Findings:
    """`mark` is as it was given, and `best_ppi` the scale at which its first candidate fits."""
    given, used = mark.misscaled or mark.picture, trial.mark.picture
    found = _on_scale(given, trial, float(f"{best_ppi:.3g}"))
    if seems_several(trial.tread):
        found = replace(found, notes=(*found.notes, SEVERAL))
    if trial.tread.grain_deg is not None:
        found = replace(found, notes=(*found.notes, GRAIN))
    if used.other_mix is not given.other_mix:
        return replace(found, steps={"colour": {"weights": list(used.mix)} if used.mix else "grey"})
    return found


def _on_scale(given: Picture, trial: Trial, best_ppi: float) -> Findings:
    if not given.ppi:
        return Findings((OVER_SIZES.format(best_ppi),))
    if trial.is_at_stated_scale or abs(math.log(best_ppi / given.ppi)) < math.log(SHOE_SIZES):
        return Findings()
    is_tag = given.scale_source in TAGS
    claim = CLAIMS.get(
        given.scale_source, "The file's tag says" if is_tag else "The scale given is"
    )
    note = OVERRULED.format(claim=claim, ppi=given.ppi, best=best_ppi)
    return Findings((note,), (best_ppi, BEST_FIT))
