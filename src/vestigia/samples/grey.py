"""Pixels of any depth and colour mode as 8-bit grey, with no full-size copy on the way."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from vestigia.errors import InputError
from vestigia.samples.colour import bands, reduced_colour

# Sensors fill the low bits of a deeper file, so white is the least of these that holds the image.
WHITES = tuple(2**bits - 1 for bits in (8, 10, 12, 16, 20, 24, 28, 32))
# Floating-point pixels that stay below this are on a scale of about 0 to 1.
UNIT_SCALE_BELOW = 8
# A deep picture's range is judged from about this many values, of which this share at each end
# may be hot or dead pixels.
SAMPLED_VALUES, STRAY_SHARE = 2**14, 5e-4
# A deep picture that would keep fewer grey levels than this is stretched, unless it is noise.
NARROW_LEVELS = 32
# Averaging runs of this length leaves an eighth of the variance of noise, and most of a picture's.
RUN_PX, MIN_SHARE_LEFT = 8, 0.3
# Fewer grey levels than this between the darkest and the lightest part is sensor noise.
MIN_GREY_RANGE = 6
# Noise and specks are averaged over blocks of up to this side, leaving at least 64 blocks across.
MAX_BLOCK_PX, MIN_BLOCKS = 8, 64


@dataclass(frozen=True, eq=False)
class Pixels:
    grey: np.ndarray
    colour: Callable[[], np.ndarray] | None = None  # Makes the reduced RGB, if there are channels


@dataclass(frozen=True)
class Levels:
    """The values that become 0 and 255."""

    black: float
    white: float

    def apply(self, values: np.ndarray) -> np.ndarray:
        if values.dtype == np.uint8:
            return values
        scaled = values.astype(np.result_type(values, np.float32))
        scaled -= self.black
        scaled *= 255 / (self.white - self.black)
        return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


def from_array(
    values: np.ndarray,
    mode: str | None = None,
    alpha: np.ndarray | None = None,
    premultiplied: bool = False,
) -> Pixels:
    """`mode` is L, L;I (white is zero), RGB or CMYK. Without it, a second or fourth channel is
    the opacity. What is transparent is paper."""
    values = np.atleast_3d(values)
    if mode is None:
        mode = "RGB" if values.shape[2] >= 3 else "L"
        alpha = values[..., len(mode)] if values.shape[2] > len(mode) else None
        values = values[..., : len(mode)]
    if mode == "L" and alpha is None and values.dtype == np.uint8:
        return Pixels(np.ascontiguousarray(values[..., 0]))
    levels = _levels(values)
    opacity = None if alpha is None else _opacity_levels(alpha)
    height, width, _ = values.shape
    grey = np.empty((height, width), np.uint8)
    for rows in bands(height, width):
        band = _luminance(levels.apply(values[rows]), mode)
        if alpha is not None and opacity:
            band = _on_paper(band, opacity.apply(alpha[rows]), premultiplied)
        grey[rows] = band

    def in_colour(rows: slice) -> Image.Image:
        image = _as_image(levels.apply(values[rows]), mode)
        if alpha is not None and opacity:
            image = image.convert("RGB")
            image.putalpha(Image.fromarray(opacity.apply(alpha[rows])))
        return image

    has_channels = not mode.startswith("L")
    return Pixels(grey, partial(reduced_colour, height, width, in_colour) if has_channels else None)


def from_image(image: Image.Image) -> Pixels:
    width, height = image.size
    if image.mode.startswith(("I", "F")):
        return from_array(np.asarray(image))

    def cut(rows: slice) -> Image.Image:
        return image.crop((0, rows.start, width, rows.stop))

    grey = np.empty((height, width), np.uint8)
    for rows in bands(height, width):
        band = cut(rows)
        if band.has_transparency_data:
            grey[rows] = from_array(np.asarray(band.convert("RGBA").convert("LA"))).grey
        else:
            grey[rows] = np.asarray(band.convert("L"))
    has_channels = image.mode not in ("1", "L", "LA")
    return Pixels(grey, partial(reduced_colour, height, width, cut) if has_channels else None)


def eight_bit(values: np.ndarray) -> np.ndarray:
    """An RGB or RGBA array of any type, in its colours."""
    colours, alpha = values[..., :3], values[..., 3:]
    parts = [_levels(colours).apply(colours)]
    if alpha.size:
        parts.append(_opacity_levels(alpha).apply(alpha))
    return np.dstack(parts)


def _luminance(band: np.ndarray, mode: str) -> np.ndarray:
    if mode in ("L", "L;I"):
        return band[..., 0] if mode == "L" else ~band[..., 0]
    return np.asarray(_as_image(band, mode).convert("L"))


def _as_image(band: np.ndarray, mode: str) -> Image.Image:
    return Image.frombytes(mode, (band.shape[1], len(band)), np.ascontiguousarray(band).data)


def _on_paper(grey: np.ndarray, opacity: np.ndarray, premultiplied: bool) -> np.ndarray:
    if opacity.min() == 255:
        return grey
    ink = grey if premultiplied else (grey * opacity.astype(np.uint16) + 127) // 255
    return np.minimum(ink, opacity) + ~opacity


def _levels(values: np.ndarray) -> Levels:
    if values.dtype == np.uint8:
        return Levels(0, 255)
    sampled = values[:: max(1, min(values.size // SAMPLED_VALUES, len(values) // 16))]
    low, high = _range(values, sampled)
    usual = _usual_levels(low, high, values.dtype)
    is_narrow = 0 < (high - low) * 255 < NARROW_LEVELS * (usual.white - usual.black)
    return Levels(low, high) if is_narrow and _has_structure(sampled.clip(low, high)) else usual


def _opacity_levels(alpha: np.ndarray) -> Levels:
    """It may be on a scale of its own, so the most opaque pixel is taken as solid."""
    return Levels(0, float(alpha.max()) or 1)


def _range(values: np.ndarray, sampled: np.ndarray) -> tuple[float, float]:
    """The least and greatest values, but for a few pixels far from all the rest."""
    least, greatest = float(values.min()), float(values.max())
    if not np.isfinite(greatest - least):
        raise InputError("the image holds NaN or infinite values")
    ordered, strays = np.sort(sampled, axis=None), int(sampled.size * STRAY_SHARE)
    low, high = float(ordered[strays]), float(ordered[-1 - strays])
    reach = 2 * (high - low) or np.inf
    return low if low - least > reach else least, high if greatest - high > reach else greatest


def _usual_levels(low: float, high: float, dtype: np.dtype) -> Levels:
    if low < 0:
        return Levels(low, max(high, low + 1e-12))
    if high <= 1 or (dtype.kind == "f" and high < UNIT_SCALE_BELOW):
        return Levels(0, max(high, 1))
    white = next((white for white in WHITES if high <= white), high)
    return Levels(0, min(white, np.iinfo(dtype).max) if dtype.kind == "i" else white)


def _has_structure(rows: np.ndarray) -> bool:
    runs = rows.shape[1] // RUN_PX
    grey = rows[:, : runs * RUN_PX].mean(axis=2, dtype=float).reshape(-1, RUN_PX)
    return bool(runs and grey.mean(axis=1).var() > MIN_SHARE_LEFT * grey.var())


def is_blank(pixels: np.ndarray) -> bool:
    """Flat, but for noise or a stray pixel."""
    image = Image.fromarray(pixels)
    block_px = max(1, min(MAX_BLOCK_PX, min(image.size) // MIN_BLOCKS))
    if np.ptp(np.asarray(image.reduce(block_px))) >= MIN_GREY_RANGE:
        return False
    # A fine, even pattern also averages to flat, but its pixels stray further than noise does.
    counts, levels = image.histogram(), np.arange(256)
    variance = np.average((levels - np.average(levels, weights=counts)) ** 2, weights=counts)
    return bool(variance < MIN_GREY_RANGE**2)
