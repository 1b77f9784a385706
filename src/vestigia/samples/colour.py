"""A picture's colours, kept small beside its full-size grey, and mixes of the two."""

from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image

# Colour is kept at no less than this length. Like JPEG, we take finer detail from the grey.
COLOUR_PX = 1400
# Pixels converted at a time: few enough to stay in the processor's cache.
BAND_PIXELS = 2**17
# Channels that differ by fewer levels than this are those of a grey picture.
NEUTRAL_LEVELS = 4
LUMA = np.array([0.299, 0.587, 0.114])  # Of red, green and blue, as in JPEG and Pillow


def bands(height: int, width: int, multiple: int = 1) -> Iterator[slice]:
    rows = max(1, BAND_PIXELS // width // multiple) * multiple
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))


def reduction(height: int, width: int) -> int:
    return max(1, max(height, width) // COLOUR_PX)


def reduced_colour(height: int, width: int, band: Callable[[slice], Image.Image]) -> np.ndarray:
    """RGB, from a function that gives some rows in any mode. What is transparent is paper."""
    factor, parts = reduction(height, width), []
    for rows in bands(height, width, factor):
        image = band(rows)
        if image.has_transparency_data:
            paper = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(paper, image.convert("RGBA"))
        parts.append(np.asarray(image.convert("RGB").reduce(factor)))
    return np.concatenate(parts)


def is_neutral(colour: np.ndarray) -> bool:
    red, green, blue = np.moveaxis(colour[::3, ::3].astype(np.int16), 2, 0)
    return bool(max(np.ptp(red - green), np.ptp(blue - green)) < NEUTRAL_LEVELS)
