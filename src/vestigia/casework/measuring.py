"""Lengths in millimetres, with the uncertainty of the scale that they rest on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from vestigia.casework.laboratory import Laboratory, ScaleSource
from vestigia.casework.markings import Length, Measurement
from vestigia.samples.sample import MM_PER_INCH, Picture
from vestigia.shoeprint.sizes import size_ranges

# What is allowed for each source of a scale, unless the laboratory has measured its own. A ruler
# may lie nearer to the camera than the mark does; a rectangle corrects the slant.
UNCERTAINTY_PERCENT: dict[ScaleSource, float] = {
    "tag": 1.0,
    "ruler": 2.0,
    "rectangle": 1.0,
    "given": 2.0,
}
# Each end of a line is placed to within a pixel.
LINE_PX = math.sqrt(2)


@dataclass(frozen=True)
class PictureScale:
    ppi: float
    source: str
    uncertainty_percent: float

    def __str__(self) -> str:
        return f"{self.ppi:.4g} ppi ± {self.uncertainty_percent:.1f}% (source: {self.source})"

    def mm(self, pixels: float) -> float:
        return pixels / self.ppi * MM_PER_INCH

    def length(self, line: Measurement, kind: str) -> Length:
        mm = self.mm(line.length_px)
        uncertainty = math.hypot(mm * self.uncertainty_percent / 100, self.mm(LINE_PX))
        is_shoe = line.whole_print and kind == "shoeprint"
        return Length(mm, uncertainty, size_ranges(mm, uncertainty) if is_shoe else None)


def picture_scale(
    picture: Picture, recipe: Mapping[str, Any] | None, laboratory: Laboratory
) -> PictureScale | None:
    if picture.ppi is None:
        return None
    allowed = UNCERTAINTY_PERCENT | laboratory.uncertainty_percent
    own = (share for name, share in allowed.items() if picture.scale_source.startswith(name))
    steps = recipe or {}
    points = steps.get("ruler", {}).get("points") or steps.get("rectangle", {}).get("corners", ())
    span_px = min((math.dist(*ends) for ends in pairwise(points)), default=math.inf)
    percent = math.hypot(next(own, allowed["given"]), 100 * LINE_PX / span_px)
    return PictureScale(picture.ppi, picture.scale_source, percent)
