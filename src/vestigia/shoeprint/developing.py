"""From a decoded picture and its recipe to what the shoe methods see."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from vestigia.samples.capture import checked_capture
from vestigia.samples.ruler import Corner, read_ruler
from vestigia.samples.sample import CHEQUERS_FOUND, RULER_FOUND, UNCONFIRMED, Picture
from vestigia.shoeprint.channels import with_clearest_mix
from vestigia.shoeprint.preprocess.mark import is_of_a_likely_size

if TYPE_CHECKING:
    from vestigia.samples.recipe import Recipe

# A tag that is this near to a ruler's reading is the more exact of the two.
TAG_AGREES = 0.04
# The usual sizes of a chequered scale's blocks, in centimetres. Any of them bears a tag out.
BLOCKS_CM = (0.5, 0.635, 1, 1.27, 2, 2.54, 5)
# An L with a shorter arm than the first is laid beside a mark, not round it. The others are the
# least width and length of what it frames, since part of an arm may not have been read.
FRAMING_ARM_MM, FRAMED_MM = 100, (150, 360)

BY_RULER = "No scale was given, so it was read from a ruler in the picture: {ppi:g} ppi."
BY_CHEQUERS = (
    "No scale was given, so the blocks of a chequered scale in the picture were taken as "
    "centimetres: {ppi:g} ppi."
)
OVERRULED = "The file's tag says {tag:g} ppi, but {what} in the picture reads {ppi:g} ppi."


def develop(picture: Picture, recipe: "Recipe | None") -> Picture:
    if picture.capture:
        checked_capture(picture.capture)
    is_stated = picture.ppi and picture.scale_source not in UNCONFIRMED
    if not (is_stated or (recipe and recipe.has_scale)):
        picture = _with_ruler(picture, recipe)  # Before a crop can cut it away
    elif recipe and (recipe.ruler or recipe.rectangle) and not (recipe.crop or recipe.outline):
        picture = replace(picture, framed=_with_ruler(picture, recipe).framed)
    if recipe:
        from vestigia.samples.preparation import prepare

        picture = prepare(picture, recipe)
    return picture if recipe and recipe.colour else with_clearest_mix(picture)


def _with_ruler(picture: Picture, recipe: "Recipe | None") -> Picture:
    """A ruler overrules a tag. One that has been painted out is not read."""
    visible, tag = picture.pixels, picture.ppi
    if recipe and recipe.paint:
        from vestigia.samples.preparation import unpainted

        visible = visible & unpainted(recipe.paint, visible.shape)
    if (ruler := read_ruler(visible)) is None:
        return picture
    if ruler.corner:
        picture = replace(picture, framed=_framed(ruler.corner))
    ppi, units = round(ruler.ppi, 1), BLOCKS_CM if ruler.is_chequered else (1,)
    if tag and any(abs(math.log(tag * unit / ppi)) < TAG_AGREES for unit in units):
        return picture
    if ruler.is_chequered:
        source, what, note = CHEQUERS_FOUND, "a scale of centimetre blocks", BY_CHEQUERS
    else:
        source, what, note = RULER_FOUND, "a ruler", BY_RULER
    note = (OVERRULED if tag else note).format(tag=tag, what=what, ppi=ppi)
    read = replace(picture, ppi=ppi, scale_source=source, notes=(*picture.notes, note))
    return read if is_of_a_likely_size(read) else picture


def _framed(corner: Corner) -> np.ndarray | None:
    origin, first, _, second = np.array(corner.corners)
    arms = sorted([(corner.width_mm, first), (corner.height_mm, second)], key=lambda arm: arm[0])
    if arms[0][0] < FRAMING_ARM_MM:
        return None
    across, along = (
        (end - origin) * max(1, least_mm / length_mm)
        for (length_mm, end), least_mm in zip(arms, FRAMED_MM, strict=True)
    )
    return origin + np.array([(0, 0), across, across + along, along])
