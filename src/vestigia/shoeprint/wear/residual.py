"""How two aligned prints agree once the tread's repeating pattern is taken out of both."""

import cv2
import numpy as np

from vestigia.shoeprint.wear.contact_map import blurred

# The measured ranges hold for this resolution, so finer prints are reduced to it.
PX_PER_MM = 4
COARSEST_PX_PER_MM = 3.5
BAND_PX = 0.5, 1  # The difference of two Gaussian blurs: nicks, and the grain of the rubber
BLOCK_PX = 24
REACH_PX = 56
LIKE_BLOCKS = 12  # From each print
# A block may not explain itself, and like blocks lie apart.
OWN_PX, APART_PX = 6, 2
LEAST_COMPARED, LEAST_CONTACT = 0.7, 0.1
# Fewer blocks give a figure that chance moves too far. More only take longer.
FEWEST_BLOCKS, MOST_BLOCKS = 40, 300


def residual_agreement(
    theirs: np.ndarray, ours: np.ndarray, weights: np.ndarray, px_per_mm: float
) -> float | None:
    """The mean correlation of what is left of each block. None if there is too little to say.

    A mould repeats its shapes, so the blocks nearby that are most like one predict its share.
    """
    if px_per_mm < COARSEST_PX_PER_MM:
        return None
    zoom = PX_PER_MM / px_per_mm
    theirs, ours, weights = (
        cv2.resize(each, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        for each in (theirs, ours, weights)
    )
    has_contact = np.minimum(_block_means(theirs), _block_means(ours)) >= LEAST_CONTACT
    corners = BLOCK_PX * np.argwhere(has_contact & (_block_means(weights) >= LEAST_COMPARED))
    if len(corners) < FEWEST_BLOCKS:
        return None
    chosen = np.linspace(0, len(corners) - 1, min(len(corners), MOST_BLOCKS)).round().astype(int)
    fine, broad = BAND_PX
    bands = [
        np.pad(blurred(each, fine) - blurred(each, broad), REACH_PX) for each in (theirs, ours)
    ]
    side = BLOCK_PX + 2 * REACH_PX
    areas = ([band[y : y + side, x : x + side] for band in bands] for y, x in corners[chosen])
    return float(np.mean([_correlation_left(*each) for each in areas]))


def _block_means(values: np.ndarray) -> np.ndarray:
    rows, columns = np.floor_divide(values.shape, BLOCK_PX)
    whole = values[: rows * BLOCK_PX, : columns * BLOCK_PX]
    return whole.reshape(rows, BLOCK_PX, columns, BLOCK_PX).mean(axis=(1, 3))


def _block(area: np.ndarray, top: int = REACH_PX, left: int = REACH_PX) -> np.ndarray:
    return area[top : top + BLOCK_PX, left : left + BLOCK_PX]


def _like_blocks(area: np.ndarray) -> list[np.ndarray]:
    """Those most like the one in the middle."""
    likeness = cv2.matchTemplate(area, _block(area), cv2.TM_CCOEFF_NORMED)
    found, (left, top), gap = [], (REACH_PX, REACH_PX), OWN_PX
    for _ in range(LIKE_BLOCKS):
        likeness[max(0, top - gap) : top + gap + 1, max(0, left - gap) : left + gap + 1] = -1
        (left, top), gap = cv2.minMaxLoc(likeness)[3], APART_PX
        found.append(_block(area, top, left))
    return found


def _correlation_left(*areas: np.ndarray) -> float:
    own = np.stack([_block(area).ravel() for area in areas], axis=1)
    like = np.stack([block.ravel() for area in areas for block in _like_blocks(area)], axis=1)
    theirs, ours = (own - like @ np.linalg.lstsq(like, own)[0]).T
    # Where the pattern explains a block whole, nothing is left to agree.
    return float(theirs @ ours / np.sqrt((theirs @ theirs) * (ours @ ours) + 1e-8))
