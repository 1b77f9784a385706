"""The mix of red, green and blue in which the network sees most tread."""

from dataclasses import replace

import cv2
import numpy as np

from vestigia.samples.colour import LUMA
from vestigia.samples.mixing import mixed, rounded, with_mix
from vestigia.samples.sample import DOUBTED, OtherMix, Picture
from vestigia.shoeprint.dense.config import CONFIG
from vestigia.shoeprint.dense.rendering import render_whole
from vestigia.shoeprint.dense.scale import guessed_zoom
from vestigia.shoeprint.preprocess.image import PX_PER_MM, NormalisedImage, at_size

# The picture is judged at no more than this size, however much floor it shows.
MOST_PIXELS = 500_000
# Detail of about the size of tread lies between these blurs, in pixels at the working scale.
FINE_PX, COARSE_PX = 1, 8
# A mix with less detail than this many levels shows only noise and compression.
FAINTEST_LEVELS = 0.7
# One that correlates more than this with an earlier one shows nothing new.
ALIKE = 0.8
# Grey has the finest detail and least noise, so a mix must show this many times its tread.
LEAD = 2
# A patterned floor can pass for tread. Between these leads, a search may try both.
RIVALLED = 0.33, 5
# Red less green, and blue less green: the differences that brightness does not change.
HUES = np.array([[1, -1, 0], [0, -1, 1]], float)


def with_clearest_mix(picture: Picture) -> Picture:
    if picture.colour is None:
        return picture
    height, width = picture.pixels.shape
    zoom = guessed_zoom(width, height)
    if picture.px_per_mm and picture.scale_source not in DOUBTED:
        zoom = min(PX_PER_MM / picture.px_per_mm, np.sqrt(MOST_PIXELS / width / height))
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    colour, usable = at_size(picture.colour, size), np.full(size[::-1], 255, np.uint8)
    if picture.mask is not None:
        usable *= at_size(picture.mask.view(np.uint8), size)
    if not (mixes := _distinct_mixes(colour, usable)):
        return picture
    grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    shown = [_tread_shown(mixed(grey, colour, weights), usable) for weights in mixes]
    lead, weights = (
        max(shown) / (_tread_shown(grey, usable) + 1e-9),
        rounded(mixes[np.argmax(shown)]),
    )
    chosen = with_mix(picture, weights) if lead > LEAD else picture
    if not RIVALLED[0] <= lead <= RIVALLED[1]:
        return chosen
    return replace(chosen, other_mix=OtherMix(picture.pixels, None if lead > LEAD else weights))


def _distinct_mixes(colour: np.ndarray, usable: np.ndarray) -> list[np.ndarray]:
    """Those that may show what grey hides. In each, the rarer tone is the darker, as ink is."""
    shades = colour.astype(np.float32)
    band = cv2.GaussianBlur(shades, (0, 0), FINE_PX) - cv2.blur(shades, (2 * COARSE_PX + 1,) * 2)
    detail = band[::3, ::3][usable[::3, ::3] > 0]
    if len(detail) < len(LUMA):
        return []
    # A few strong edges, such as a yellow ruler's, must not outweigh a faint mark.
    lengths = np.linalg.norm(detail, axis=1, keepdims=True)
    detail = detail / np.maximum(lengths / (np.quantile(lengths, 0.9) + 1e-6), 1)
    spread = detail.T @ detail / len(detail) + 1e-3 * np.eye(3)

    def without(mixes: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Each of `mixes`, less whatever in it `others` predict."""
        shared = spread @ others.T
        return mixes - mixes @ shared @ np.linalg.solve(others @ shared, others)

    def principal(mixes: np.ndarray) -> np.ndarray:
        basis = np.linalg.qr(mixes.T)[0].T
        return np.linalg.eigh(basis @ spread @ basis.T)[1].T[::-1] @ basis

    # Hue; hue without the floor's shading; and brightness without a floor that is patterned in hue.
    hue = principal(HUES)[:1]
    offered = [*hue, *principal(without(HUES, LUMA[None])), *without(LUMA[None], hue)]
    kept = [LUMA]
    for weights in (each / np.linalg.norm(each) for each in offered):
        levels = np.sqrt(weights @ spread @ weights)
        likeness = max(abs(weights @ spread @ k) / np.sqrt(k @ spread @ k) for k in kept) / levels
        if levels >= FAINTEST_LEVELS and likeness <= ALIKE:
            kept.append(weights if np.mean((detail @ weights) ** 3) < 0 else -weights)
    return kept[1:]


def _tread_shown(pixels: np.ndarray, usable: np.ndarray) -> float:
    features = render_whole(NormalisedImage(pixels, usable, np.eye(3))).features
    return float(features.importance(CONFIG).sum())
