"""The sole in a reference picture, be it a print or a photograph, and whether its tag holds."""

from dataclasses import replace

import numpy as np

from vestigia.samples.capture import is_in_relief
from vestigia.samples.sample import DOUBTED, Picture
from vestigia.shoeprint.dense.shoe import shoe_outline
from vestigia.shoeprint.preprocess.image import PX_PER_MM
from vestigia.shoeprint.preprocess.outline import Sole, find_sole

# A whole sole is at least this many times as long as it is wide.
WHOLE = 2.2
# From a young child's shoe to the largest boot.
SOLE_MM = 190, 390
# Paper is at least this light in every channel.
PAPER_GREY = 190

OVERRULED = (
    "at the {:g} ppi of its tag or chequered scale the sole would be {:.0f} mm long, so it is "
    "sized by its outline instead; if that scale is true, give it as the sample's ppi"
)


def sole_in(picture: Picture) -> Sole:
    if is_in_relief(picture.capture):
        return find_sole(picture, shoe_outline(picture))
    sole = find_sole(picture)
    if picture.capture or _is_whole(sole) or not _is_photograph(picture):
        return sole
    return find_sole(picture, shoe_outline(picture))


def tested(picture: Picture) -> tuple[Picture, float | None]:
    """Without a doubtful scale that gives a whole sole an absurd length, and with that length."""
    if picture.scale_source not in DOUBTED:
        return picture, None
    sole = sole_in(picture)
    length_mm = float(sole.box.length * sole.zoom / PX_PER_MM)
    if not _is_whole(sole) or SOLE_MM[0] <= length_mm <= SOLE_MM[1]:
        return picture, None
    return replace(picture, ppi=None, scale_source="unknown"), length_mm


def _is_whole(sole: Sole) -> bool:
    return sole.box.length >= WHOLE * sole.box.width


def _is_photograph(picture: Picture) -> bool:
    """In colour, and not on paper."""
    if (colour := picture.colour) is None:
        return False
    rim = np.concatenate([colour[0], colour[-1], colour[:, 0], colour[:, -1]])
    return bool(np.median(rim, axis=0).min() < PAPER_GREY)
