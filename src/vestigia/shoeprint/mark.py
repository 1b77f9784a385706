"""A probe made ready for searching: what part of it counts, and which poses to try."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.method import SearchOptions
from vestigia.numerics.geometry import moved
from vestigia.samples.ruler import read_ruler
from vestigia.samples.sample import MM_PER_INCH, Picture
from vestigia.shoeprint.head import ZOOM_STEP
from vestigia.shoeprint.outline import Box, detail, hull_of, inside_border, tightest_box
from vestigia.shoeprint.working import (
    PX_PER_MM,
    SMALLEST_PX,
    WorkingImage,
    check_size,
    resampled,
)

# A picture of unknown scale is taken to be at least this wide, and at most this long.
NARROWEST_MM = 60
LONGEST_MM = 480
# With a known scale, a larger picture is a floor and not a mark.
LARGEST_MM = 1000
# The edge of a turned picture's blank corner is blurred over about this many pixels.
SEAM_PX = 2
OVER_SIZES = (
    "The scale is unknown, so the mark was searched over sizes. Giving it is faster and surer."
)
BY_RULER = (
    "The scale is unknown, so the mark was searched over sizes near {:.1f} ppi, "
    "which a ruler in it suggests."
)


@dataclass(frozen=True, eq=False)
class Mark:
    image: WorkingImage
    corners: np.ndarray  # (n, 2): the usable area's hull
    base_angle_deg: float  # Poses are counted from here
    zooms: tuple[float, ...]  # From `image` to the working scale; several if that is unknown
    options: SearchOptions
    notes: tuple[str, ...]


def read_mark(picture: Picture, options: SearchOptions) -> Mark:
    check_size(picture)
    longest = max(picture.pixels.shape)
    if picture.px_per_mm is None:
        image = resampled(picture, min(1, 1.5 * LONGEST_MM * PX_PER_MM / longest))
    elif longest / picture.px_per_mm > LARGEST_MM:
        raise InputError(
            f"too large: {longest / picture.px_per_mm:.0f} mm long at {picture.ppi:g} ppi, and the "
            f"limit is {LARGEST_MM}; check the scale, or crop to the mark"
        )
    else:
        image = resampled(picture, PX_PER_MM / picture.px_per_mm)
    image, corners = _usable_part(image)
    box = tightest_box(corners)
    if box.width < SMALLEST_PX / 2:
        raise InputError("no usable detail: too little of the picture shows anything")
    zooms, notes = _sizes(picture, image, box)
    return Mark(image, corners, 0 if options.upright else box.angle_deg, zooms, options, notes)


def _sizes(
    picture: Picture, image: WorkingImage, box: Box
) -> tuple[tuple[float, ...], tuple[str, ...]]:
    """The zooms to search, and what the user must be told about them."""
    if picture.px_per_mm:
        return (1,), ()
    visible = picture.pixels if picture.mask is None else picture.pixels * picture.mask
    if ruler := read_ruler(visible):
        # No one has confirmed the reading, so the next size each way is searched too.
        zoom = PX_PER_MM * MM_PER_INCH / ruler.ppi / image.matrix[1, 1]
        if box.length * zoom <= LARGEST_MM * PX_PER_MM and box.width * zoom >= SMALLEST_PX:
            return (zoom / ZOOM_STEP, zoom, zoom * ZOOM_STEP), (BY_RULER.format(ruler.ppi),)
    most = LONGEST_MM * PX_PER_MM / box.length
    least = min(most, NARROWEST_MM * PX_PER_MM / box.width)
    steps = range(math.ceil(math.log(most / least, ZOOM_STEP) + 0.5))
    return tuple(least * ZOOM_STEP**step for step in steps), (OVER_SIZES,)


def _usable_part(image: WorkingImage) -> tuple[WorkingImage, np.ndarray]:
    """Less its flat surround, and its frame of rulers if it has one."""
    own = WorkingImage(image.pixels, image.usable, np.eye(3))
    corners = hull_of(detail(own))
    inner = inside_border(own, corners)
    if inner and (shown := detail(inner)).any():
        corners = moved(hull_of(shown), np.linalg.inv(inner.matrix))
    inside = cv2.fillConvexPoly(np.zeros_like(image.usable), corners.round().astype(np.int32), 255)
    inside = cv2.erode(inside, np.ones((2 * SEAM_PX + 1,) * 2, np.uint8)) & image.usable
    return WorkingImage(image.pixels, inside, image.matrix), corners.astype(float)
