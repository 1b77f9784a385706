"""Simulated barefoot prints, as a pressure plate records them.

A right foot is drawn toe up, in shares of its length: x from the heel's middle towards the little
toe, and y from the back of the heel. The proportions are assumptions.
"""

import cv2
import numpy as np

from vestigia.method import DrawnSet
from vestigia.samples.sample import MM_PER_INCH, Picture, Sample
from vestigia.synthetic.trails import draw_case

PEOPLE = 40
CELL_MM = 5
SHAPE = (72, 34)
# x, y, half-width, half-length and load of each pad.
PADS = np.array(
    [
        (0.065, 0.34, 0.05, 0.14, 0.22),  # Outer edge
        (0.115, 0.51, 0.06, 0.14, 0.28),
        (0.04, 0.56, 0.07, 0.12, 0.1),
        (0, 0.15, 0.09, 0.14, 0.7),  # Heel
        (0, 0.08, 0.06, 0.08, 0.35),
        (0.15, 0.65, 0.05, 0.09, 0.35),  # Ball, from the outside in
        (0.08, 0.7, 0.07, 0.105, 0.5),
        (0.005, 0.735, 0.07, 0.095, 0.65),
        (-0.075, 0.72, 0.06, 0.085, 0.5),
        (-0.06, 0.91, 0.055, 0.075, 0.7),  # Toes
        (0.03, 0.935, 0.035, 0.045, 0.25),
        (0.085, 0.9, 0.032, 0.04, 0.22),
        (0.13, 0.855, 0.026, 0.035, 0.15),
        (0.165, 0.79, 0.024, 0.03, 0.1),
    ]
)
# Standard deviations between people: of a place, and of the logarithms of a size and of a load.
PLACE_SD, SIZE_SD, LOAD_SD = 0.016, 0.2, 0.45
# Those between one person's steps are this share of them.
WITHIN = 0.4


def _varied(pads: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    spreads = share * np.array([PLACE_SD, PLACE_SD, SIZE_SD, SIZE_SD, LOAD_SD])
    change = random.normal(0, spreads, pads.shape)
    return np.hstack([pads[:, :2] + change[:, :2], pads[:, 2:] * np.exp(change[:, 2:])])


def _printed(pads: np.ndarray, length_mm: float, tone: float, side: str) -> Picture:
    rows, columns = np.indices(SHAPE)[..., None] * CELL_MM
    x = (columns - SHAPE[1] * CELL_MM / 2) / length_mm + 0.03
    y = (SHAPE[0] * CELL_MM / 2 - rows) / length_mm + 0.5
    within = 1 - ((x - pads[:, 0]) / pads[:, 2]) ** 2 - ((y - pads[:, 1]) / pads[:, 3]) ** 2
    load = cv2.GaussianBlur(np.maximum(within, 0) ** 0.7 @ pads[:, 4], (0, 0), 0.7)
    pixels = np.rint(255 * (load / load.max()) ** tone).astype(np.uint8)
    pixels = pixels if side == "right" else pixels[:, ::-1].copy()
    return Picture(pixels, MM_PER_INCH / CELL_MM, "given", side)


def draw_barefoot_walk(seed: int, person: int, walk: int = 0) -> Sample:
    """Four separate prints."""
    own, occasion = (np.random.default_rng([seed, person, n]) for n in (0, 1 + walk))
    pads, length_mm = _varied(PADS, 1, own), own.uniform(230, 290)
    pads[:, [0, 2]] *= own.normal(0.95, 0.06)
    pads[:3, 4] *= own.lognormal(0, 0.7)  # From a high arch to a flat foot
    tone = own.uniform(0.45, 0.9)  # Plates and their software differ in how grey follows load
    feet = {side: _varied(pads, WITHIN, own) for side in ("left", "right")}
    prints = [
        _printed(_varied(feet[side], WITHIN, occasion), length_mm, tone, side)
        for side in [*feet] * 2
    ]
    subject = f"barefoot-{person + 1:03}"
    return Sample(tuple(prints), f"{subject}-walk-{walk + 1}", subject)


def draw_shod_and_bare(seed: int) -> DrawnSet:
    bare = [draw_barefoot_walk(seed, person) for person in range(PEOPLE)]
    return DrawnSet([*draw_case(seed).references, *bare], [])
