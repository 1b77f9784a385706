"""The scales that a mark's picture may have, each as a zoom from its image to the working scale."""

import math
from dataclasses import dataclass

import numpy as np

from vestigia.samples.ruler import read_ruler
from vestigia.samples.sample import MM_PER_INCH
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.preprocess.image import PX_PER_MM, SMALLEST_PX
from vestigia.shoeprint.preprocess.mark import LARGEST_MM, Mark

# With nothing to go by, the first pass takes a picture to be this large, whichever is smaller.
GUESSED_WIDTH_MM, GUESSED_LENGTH_MM = 170, 320
# Sizes are considered this many steps from that guess: up to a picture about a metre long.
STEPS_DOWN, STEPS_UP = 16, 8
OVER_SIZES = (
    "The scale is unknown, so the mark was searched over sizes. Giving it is faster and surer."
)
BY_RULER = (
    "The scale is unknown, so the mark was searched near {:.1f} ppi, which a ruler in it suggests."
)


@dataclass(frozen=True)
class Scale:
    """What is known before any tread is seen."""

    zoom: float
    is_guess: bool = False
    notes: tuple[str, ...] = ()


def first_scale(mark: Mark) -> Scale:
    picture, box = mark.picture, mark.box
    if picture.ppi:
        return Scale(1)
    visible = picture.pixels if picture.mask is None else picture.pixels * picture.mask
    if ruler := read_ruler(visible):
        zoom = PX_PER_MM * MM_PER_INCH / ruler.ppi / math.hypot(*mark.image.matrix[1, :2])
        if box.length * zoom <= LARGEST_MM * PX_PER_MM and box.width * zoom >= SMALLEST_PX:
            return Scale(zoom, notes=(BY_RULER.format(ruler.ppi),))
    guess = PX_PER_MM * min(GUESSED_WIDTH_MM / box.width, GUESSED_LENGTH_MM / box.length)
    return Scale(float(guess), True, (OVER_SIZES,))


def zoom_priors(
    first: Scale, points: np.ndarray, shares: np.ndarray, filled: float, config: Config
) -> dict[float, float]:
    """Whole steps from the first zoom, each with its log prior.

    The tread has `shares` at `points`, and covers the share `filled` of the picture.
    """
    if not first.is_guess:
        return {first.zoom: 0}
    arms = points - shares @ points
    # The sides of an even band that spreads as the tread does.
    sides = np.sqrt(12 * np.linalg.eigvalsh((arms.T * shares) @ arms).clip(0))
    breadth, length = np.maximum(sides, SMALLEST_PX / first.zoom) / PX_PER_MM
    # In a wide view, some floor round the mark passes for tread.
    usual = config.breadth_mm / max(filled, config.least_filled) ** config.floor_power / breadth
    zooms = first.zoom * config.zoom_step ** np.arange(-STEPS_DOWN, STEPS_UP + 1)
    off = np.log(zooms / usual)
    off /= np.where(off < 0, config.narrower_spread, config.broader_spread)
    too_long = np.log(zooms * length / config.longest_mm).clip(0) / config.longer_spread
    log_priors = -(off**2 + too_long**2) / 2
    log_priors -= log_priors.max()
    likely = log_priors >= config.least_log_prior
    return dict(zip(zooms[likely].tolist(), log_priors[likely].tolist(), strict=True))
