"""The grain of a wooden or brushed floor, which runs on far longer than any part of a tread."""

from dataclasses import replace

import cv2
import numpy as np

from vestigia.numerics.geometry import grid_points, moved, similarity
from vestigia.shoeprint.preprocess.contrast import normalise_contrast
from vestigia.shoeprint.preprocess.image import NormalisedImage

# Grain is what a blur of this spread along it, in pixels at the working scale, leaves standing.
ALONG_PX = 16
# Across it, the blur is no wider than a turned line needs in order to be smooth.
ACROSS_PX = 0.4
# Evened pixels, as the grey levels that `normalise_contrast` expects.
LEVELS = 100


def grain_of(even: NormalisedImage) -> tuple[float, float]:
    """The anticlockwise turn that stands most edges upright, and how far all agree, up to 1."""
    half = cv2.resize(even.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    across, down = cv2.Scharr(half, -1, 1, 0), cv2.Scharr(half, -1, 0, 1)
    xx, yy, xy = np.vdot(across, across), np.vdot(down, down), np.vdot(across, down)
    angle_deg = np.degrees(np.arctan2(2 * xy, xx - yy)) / 2
    return float(angle_deg), float(np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-9))


def less_its_grain(even: NormalisedImage, angle_deg: float) -> NormalisedImage:
    """Evened again, so that what the grain hid comes up to full contrast."""
    reach = 3 * ALONG_PX
    shape = (2 * reach + 1,) * 2
    offsets = moved(grid_points(shape) - reach, similarity(angle_deg)) / (ACROSS_PX, ALONG_PX)
    line = np.exp(-np.square(offsets).sum(axis=1) / 2).reshape(shape)
    grain = cv2.filter2D(even.pixels, -1, line / line.sum(), borderType=cv2.BORDER_CONSTANT)
    return replace(even, pixels=normalise_contrast(LEVELS * (even.pixels - grain), even.usable))
