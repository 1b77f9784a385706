"""Evening out contrast, so that faint tread counts as much as clear tread."""

import cv2
import numpy as np

# Two boxes of this side make the neighbourhood: a few tread elements at the working scale.
BOX_PX = 25
# Contrast below this many grey levels is a camera's noise, and is not raised any further.
NOISE_LEVELS = 1.5
# Values saturate softly at this many mean deviations, so that a speck cannot outweigh tread.
SATURATION = 2.5
# For `equalise`. Grain finer than tread is smoothed away before contrast is raised.
GRAIN_SIGMA_PX = 0.8
CONTRAST_LIMIT = 3
CONTRAST_TILE_PX = 64


def _around(values: np.ndarray) -> np.ndarray:
    once = cv2.blur(values, (BOX_PX, BOX_PX), borderType=cv2.BORDER_CONSTANT)
    return cv2.blur(once, (BOX_PX, BOX_PX), borderType=cv2.BORDER_CONSTANT)


def normalise_contrast(pixels: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Each pixel against its neighbourhood, in -1..1, and 0 where `usable` is 0.

    Zero is also what the network pads with, so a mask looks like the edge of the picture.
    """
    counts = (usable > 0).astype(np.float32)
    share = 1 / (_around(counts) + 1e-6)
    grey = pixels * counts
    deviation = (grey - _around(grey) * share) * counts
    spread = _around(np.abs(deviation)) * share
    return np.tanh(deviation / (SATURATION * (spread + NOISE_LEVELS)))


def equalise(pixels: np.ndarray) -> np.ndarray:
    """Adaptive histogram equalisation, from 8-bit grey to 8-bit grey."""
    tiles = [max(1, round(side / CONTRAST_TILE_PX)) for side in pixels.shape[::-1]]
    smooth = cv2.GaussianBlur(pixels, (0, 0), GRAIN_SIGMA_PX)
    return cv2.createCLAHE(CONTRAST_LIMIT, tiles).apply(smooth)
