"""A picture's channels mixed into one, and its grey and its colour put together again."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from vestigia.samples.colour import LUMA, bands
from vestigia.samples.sample import Picture, Weights

# A mix is stretched to this many levels, but by no more than the gain, lest noise pass for detail.
SPAN_LEVELS, MOST_GAIN = 200, 3
STRAY_PERCENT = 0.5


def mixed(grey: np.ndarray, colour: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Red, green and blue by these weights, at the grey's size, centred on the middle level."""
    weights = weights / np.linalg.norm(weights)
    step = max(1, max(colour.shape) // 200)
    low, high = np.percentile(
        colour[::step, ::step] @ weights, [STRAY_PERCENT, 100 - STRAY_PERCENT]
    )
    gain = min(MOST_GAIN, SPAN_LEVELS / max(high - low, 1))
    # Any mix is some amount of the grey plus a difference between channels, which needs no detail.
    amount = float(weights.sum())
    difference = np.append(gain * (weights - amount * LUMA), 127.5 - gain * (low + high) / 2)
    tint = cv2.transform(colour.astype(np.int16), difference[None])
    # Widened a band at a time, since at full size it would take twice the memory of the grey.
    tint, mix = cv2.resize(tint, (tint.shape[1], len(grey))), np.empty(grey.shape, np.uint8)
    for rows in bands(*grey.shape):
        wide = cv2.resize(tint[rows], grey[rows].shape[::-1])
        mix[rows] = cv2.addWeighted(grey[rows], gain * amount, wide, 1, 0, dtype=cv2.CV_8U)
    return mix


def rounded(weights: Sequence[float] | np.ndarray) -> Weights:
    """At unit length, and as they are written down."""
    red, green, blue = (np.divide(weights, np.linalg.norm(weights)).round(2) + 0.0).tolist()
    return red, green, blue


def with_mix(picture: Picture, weights: Weights) -> Picture:
    if picture.colour is None:
        return picture
    pixels = mixed(picture.pixels, picture.colour, np.array(weights))
    return replace(picture, pixels=pixels, mix=weights)


def with_other_mix(picture: Picture) -> Picture:
    assert picture.other_mix
    plain = replace(picture, pixels=picture.other_mix.grey, mix=None, other_mix=None)
    return with_mix(plain, weights) if (weights := picture.other_mix.weights) else plain


def in_colour(grey: np.ndarray, colour: np.ndarray | None) -> np.ndarray:
    """RGB with the grey's size and detail; or the grey, if there is no colour."""
    if colour is None:
        return grey
    how = cv2.INTER_AREA if len(colour) > len(grey) else cv2.INTER_LINEAR
    planes = cv2.resize(
        cv2.cvtColor(colour, cv2.COLOR_RGB2YCrCb), grey.shape[::-1], None, 0, 0, how
    )
    planes[..., 0] = grey
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2RGB, planes)
