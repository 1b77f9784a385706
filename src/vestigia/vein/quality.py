"""Whether a region is worth matching, and how good it is."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.method import Circumstances, Trait
from vestigia.samples.sample import Picture
from vestigia.vein.hand import Framing, depth
from vestigia.vein.region import Region, blurred, find_region, relief

# With skin darker than this, a vein is about one grey level deep.
MIN_BRIGHTNESS = 20
# Compression leaves clipped pixels a little under white.
SATURATED_LEVEL = 252
MAX_SATURATED_SHARE = 0.5
# A smaller patch holds a vein or two, which any hand can match.
MIN_INNER_SHARE = 0.04
# Detail is measured this far inside the outline, whose shading any bright object has.
RIM_PX = 9
# Well under the faintest real hand, and over a smooth object.
MIN_CONTRAST = 0.003
# Well under the hairiest real hand, and over sensor noise.
MIN_CLARITY = 0.2
# Skin is smooth: its finest detail is faint, or else is stretched along with all broader shading.
# Tread, gravel and cloth are rough without that. With this much grain, skin has at least this
# breadth, and this much more for each doubling of the grain.
SKIN_GRAIN, SKIN_BREADTH, BREADTH_PER_DOUBLING = 0.06, 0.8, 0.28
# The ends of a range of greys are each this share of it. Skin has a quarter of its pixels there.
END_SHARE, MAX_TWO_TONE_SHARE = 0.15, 0.75
# A typical good frame reaches these; more does not help a match.
GOOD_CONTRAST = 0.02
GOOD_CLARITY = 0.8
# Along each side of a map that shows a hand's shape but not its veins.
SHADING_CELLS = 8


@dataclass(frozen=True)
class Quality:
    entropy_bits: float  # Of the grey levels: the figure that capture maximises
    brightness: float  # Mean grey level
    saturated_share: float
    contrast: float  # Root mean square depth of vein-sized detail, as a share of brightness
    clarity: float  # That detail's share of the energy in it and everything finer
    breadth: float  # The depth of broader shading, against that detail's
    two_tone_share: float  # Of the skin that lies at either end of its range of greys

    @property
    def grain(self) -> float:
        """The depth of detail finer than a vein, as a share of brightness."""
        return self.contrast * math.sqrt(1 / self.clarity - 1)

    @property
    def figure(self) -> int:
        """0 (useless) to 100."""
        contrast, clarity = self.contrast / GOOD_CONTRAST, self.clarity / GOOD_CLARITY
        return round(100 * min(contrast, 1) * min(clarity, 1) * (1 - self.saturated_share))

    def check(self) -> None:
        if self.brightness < MIN_BRIGHTNESS:
            raise InputError(f"too dark: the skin's grey level is {self.brightness:.0f} of 255")
        if self.saturated_share > MAX_SATURATED_SHARE:
            raise InputError(f"saturated: {self.saturated_share:.0%} of the skin is pure white")
        if self.contrast < MIN_CONTRAST or self.clarity < MIN_CLARITY:
            raise InputError("no hand found: nothing in the frame looks like veins")
        if self.two_tone_share > MAX_TWO_TONE_SHARE:
            raise InputError("no hand found: it is a flat shape, with none of the shading of skin")
        if self.breadth < SKIN_BREADTH + BREADTH_PER_DOUBLING * math.log2(self.grain / SKIN_GRAIN):
            raise InputError("no hand found: the surface is too rough for skin")


def entropy_bits(levels: np.ndarray) -> float:
    counts = np.bincount(levels)
    shares = counts[counts > 0] / len(levels)
    return float(shares @ np.log2(1 / shares))


def _two_tone_share(levels: np.ndarray) -> float:
    below = np.bincount(levels, minlength=256).cumsum() / len(levels)
    darkest, lightest = below.searchsorted([0.01, 0.99])
    end = int(END_SHARE * (lightest - darkest))
    return float(1 - below[max(lightest - end - 1, 0)] + below[darkest + end])


def assess(region: Region) -> Quality:
    inner = depth(np.pad(region.valid, 1))[1:-1, 1:-1] > RIM_PX
    if inner.mean() < MIN_INNER_SHARE:
        raise InputError("no hand found: too little skin is visible")
    levels = region.pixels[region.valid]
    darkness = relief(region)
    veins, shading = blurred(darkness, 1.2), blurred(darkness, 3)
    bands, within = (shading, veins - shading, darkness - veins), inner.view(np.uint8)
    broad, coarse, fine = (
        cv2.norm(band, cv2.NORM_L2SQR, within) / cv2.countNonZero(within) for band in bands
    )
    return Quality(
        entropy_bits(levels),
        float(levels.mean()),
        float((levels >= SATURATED_LEVEL).mean()),
        math.sqrt(coarse),
        coarse / max(coarse + fine, 1e-12),
        math.sqrt(broad / max(coarse, 1e-12)),
        _two_tone_share(levels),
    )


def acquire(picture: Picture) -> Region:
    """The picture's region, or an `InputError` that says why it cannot be matched."""
    region = find_region(picture)
    assess(region).check()
    return region


def circumstances(region: Region) -> Circumstances:
    quality, size = assess(region), (SHADING_CELLS,) * 2
    traits = {
        "framing": Trait(region.framing is Framing.CROPPED, 0.1),
        # Some people's veins show three times as well as others'.
        "contrast": Trait(math.log(quality.contrast), 0.9),
        "grain": Trait(math.log(quality.grain / quality.contrast), 0.45),
        "shading": Trait(math.log(quality.breadth), 0.2),
    }
    shape = cv2.resize(region.pixels * region.valid, size, interpolation=cv2.INTER_AREA)
    return Circumstances(traits, {"shape": shape})
