"""The scales that a mark's picture may have, each as a zoom from its image to the working scale."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.preprocess.image import PX_PER_MM, SMALLEST_PX
from vestigia.shoeprint.preprocess.mark import LARGEST_MM, Mark

# With nothing to go by, the first pass takes a picture to be this large, whichever is smaller.
GUESSED_WIDTH_MM, GUESSED_LENGTH_MM = 170, 320
# Sizes are considered this many steps from that guess: up to a picture about a metre long.
STEPS_DOWN, STEPS_UP = 16, 8
# Further sizes are tried in runs of three steps, each run about one of these.
FURTHER_STEPS = range(-14, 8, 3)
# Enlarged by more than this, a picture has too few pixels to show tread.
MOST_ZOOM = 1.5


@dataclass(frozen=True)
class Scale:
    """What is known before any tread is seen."""

    zoom: float
    is_guess: bool = False
    steps: int = 0  # Sizes this many steps to each side of the zoom are as likely
    of_fragment: bool = False  # Whether the guess has proved to be far too large


def guessed_zoom(*sides_px: float) -> float:
    width, length = sorted(sides_px)
    return float(PX_PER_MM * min(GUESSED_WIDTH_MM / width, GUESSED_LENGTH_MM / length))


def first_scale(mark: Mark) -> Scale:
    if mark.picture.ppi:
        return Scale(1)
    return Scale(guessed_zoom(mark.box.width, mark.box.length), True)


def zoom_priors(
    first: Scale, points: np.ndarray, shares: np.ndarray, filled: float, config: Config
) -> dict[float, float]:
    """Whole steps from the first zoom, each with its log prior.

    The tread has `shares` at `points`, and covers the share `filled` of the picture.
    """
    if not first.is_guess:
        steps = sorted(range(-first.steps, first.steps + 1), key=abs)
        return {first.zoom * config.zoom_step**step: 0 for step in steps}
    arms = points - shares @ points
    # The sides of an even band that spreads as the tread does.
    sides = np.sqrt(12 * np.linalg.eigvalsh((arms.T * shares) @ arms).clip(0))
    breadth, length = np.maximum(sides, SMALLEST_PX / first.zoom) / PX_PER_MM
    # In a wide view, some floor round the mark passes for tread.
    usual = config.breadth_mm / max(filled, config.least_filled) ** config.floor_power / breadth
    zooms = first.zoom * config.zoom_step ** np.arange(-STEPS_DOWN, STEPS_UP + 1)
    off = np.log(zooms / usual)
    usual_spreads = config.narrower_spread, config.broader_spread
    off /= np.where(off < 0, *(config.fragment_spreads if first.of_fragment else usual_spreads))
    too_long = np.log(zooms * length / config.longest_mm).clip(0) / config.longer_spread
    log_priors = -(off**2 + too_long**2) / 2
    log_priors -= log_priors.max()
    likely = log_priors >= config.least_log_prior
    return dict(zip(zooms[likely].tolist(), log_priors[likely].tolist(), strict=True))


def further_scales(
    mark: Mark, first: Scale, tried: Collection[float], config: Config
) -> list[Scale]:
    """From a fragment that fills the picture to a mark in a metre of floor."""
    zooms = (first.zoom * config.zoom_step**step for step in FURTHER_STEPS)
    least, most = SMALLEST_PX / mark.box.width, LARGEST_MM * PX_PER_MM / mark.box.length
    return [
        Scale(zoom, steps=1)
        for zoom in zooms
        if least <= zoom <= min(most, MOST_ZOOM) and not min(tried) < zoom < max(tried)
    ]
