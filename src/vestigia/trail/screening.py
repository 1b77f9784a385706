"""Whether a picture shows prints at all, and what sort of prints they are."""

from collections.abc import Sequence

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.method import Circumstances, Trait
from vestigia.trail.alignment import UPRIGHT, blurred, upright_canvas, upright_print
from vestigia.trail.shape import Print
from vestigia.trail.walk import Walk

# A real foot or sole is at most 0.8 solid, having a waist, an arch or grooves. An oval is 0.95.
MOST_SOLID = 0.88
# A scanned print's border of rulers reaches 0.4. A picture of a floor is about 1.
MOST_CLUTTER = 0.6
SOLIDITY_LEVELS = (0.25, 0.5, 0.75)


def solidity(found: Print) -> float:
    """How nearly the contact fills its convex outline, at the level where it does so least."""
    smooth, shares = cv2.GaussianBlur(found.patch, (0, 0), 1.5), []
    for level in SOLIDITY_LEVELS:
        marked = (smooth > level * min(1, smooth.max())).view(np.uint8)
        hull = cv2.fillConvexPoly(np.zeros_like(marked), cv2.convexHull(cv2.findNonZero(marked)), 1)
        shares.append(cv2.countNonZero(marked) / cv2.countNonZero(hull))
    return min(shares)


def _objection(walk: Walk) -> str | None:
    if walk.clutter > MOST_CLUTTER:
        return "nothing stands out from the ground around it"
    # Plain shapes that lie as a walk does still have a gait.
    if len(walk.footfalls) == 1 and solidity(walk.footfalls[0].print) > MOST_SOLID:
        return "the mark is a plain shape, with no heel, ball or tread"
    return None


def screen(walks: Sequence[Walk]) -> None:
    """Refuse a sample unless most of its pictures show prints."""
    objections = list(filter(None, map(_objection, walks)))
    if 2 * len(objections) >= len(walks):
        raise InputError(f"not a footprint or trail: {objections[0]}")


def fine_detail(picture: np.ndarray) -> float:
    """Of an upright print: under 0.2 for a bare foot, and mostly over 0.25 for a tread."""
    return float(np.std(picture - blurred(picture, 6)) / picture.std())


def circumstances(walks: Sequence[Walk], references_have_gait: np.ndarray) -> Circumstances:
    """Medians over the prints, so that one spoilt print does not speak for its walk."""
    falls = [fall for walk in walks for fall in walk.footfalls]
    prints = [upright_print(upright_canvas(fall)) for fall in falls]
    fine = list(map(fine_detail, prints))
    traits = {
        "clutter round the prints": Trait(np.median([walk.clutter for walk in walks]), 0.15),
        "fine detail": Trait(np.median(np.log(fine)), 0.25),
    }
    outline = np.median([blurred(each, 4 * UPRIGHT.cell_mm) for each in prints], axis=0)
    feet = "both feet" if len({fall.side for fall in falls}) == 2 else "one foot"
    with_gait = references_have_gait & any(fall.heading is not None for fall in falls)
    bases = np.where(with_gait, f"the prints of {feet} and their gait", f"the prints of {feet}")
    return Circumstances(traits, {"outline": outline[::4, ::4]}, bases)
