"""A picture of a mark, brought near the working scale, and the part of it that counts."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.numerics.geometry import moved
from vestigia.samples.sample import Picture, Sample
from vestigia.shoeprint.preprocess.image import (
    PX_PER_MM,
    SMALLEST_MM,
    SMALLEST_PX,
    NormalisedImage,
    check_size,
    resampled,
)
from vestigia.shoeprint.preprocess.outline import (
    Box,
    detail,
    hull_of,
    inside_border,
    tightest_box,
    within,
)
from vestigia.shoeprint.screening import refuse_noise

# A picture of unknown scale keeps no more pixels than a mark that fills a third of it needs.
LONGEST_PX = 1440
# With a known scale, a larger picture is a floor and not a mark.
LARGEST_MM = 1000
# The edge of a turned picture's blank corner is blurred over about this many pixels.
SEAM_PX = 2


@dataclass(frozen=True, eq=False)
class Mark:
    picture: Picture
    image: NormalisedImage  # At the working scale, if the picture's own is known
    corners: np.ndarray  # (n, 2): the usable area's hull, in `image`
    box: Box  # The smallest round them
    misscaled: Picture | None = None  # As given, if its scale made it absurd and is set aside


def is_of_a_likely_size(picture: Picture) -> bool:
    """Whether its scale, if it has one, leaves it within what can be searched."""
    if picture.px_per_mm is None:
        return True
    shorter, longer = sorted(side / picture.px_per_mm for side in picture.pixels.shape)
    return shorter >= SMALLEST_MM and longer <= LARGEST_MM


def read_mark(picture: Picture) -> Mark:
    check_size(picture)
    longest = max(picture.pixels.shape)
    if picture.px_per_mm is None:
        image = resampled(picture, min(1, LONGEST_PX / longest))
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
    return Mark(picture, image, corners, box)


def part_of(mark: Mark, outline: np.ndarray) -> Mark | None:
    """What lies in the hull of some points of its picture; None if that is too little."""
    inside = within(outline, mark.image) & mark.image.usable
    if not inside.any() or tightest_box(hull_of(inside > 0)).width < SMALLEST_PX:
        return None
    image = replace(mark.image, usable=inside).around(hull_of(inside > 0), 0)
    corners = hull_of(image.usable > 0).astype(float)
    return replace(mark, image=image, corners=corners, box=tightest_box(corners))


def read_despite_scale(picture: Picture) -> Mark:
    if is_of_a_likely_size(picture):
        return read_mark(picture)
    return replace(read_mark(replace(picture, ppi=None)), misscaled=picture)


def read_marks(sample: Sample) -> list[Mark]:
    """Each picture of a probe is a mark that the one shoe left."""
    marks = []
    for number, picture in enumerate(sample.pictures, start=1):
        try:
            refuse_noise(picture)
            marks.append(read_despite_scale(picture))
        except InputError as error:
            if len(sample.pictures) == 1:
                raise
            raise InputError(f"mark {number} of {len(sample.pictures)}: {error}") from error
    return marks


def _usable_part(image: NormalisedImage) -> tuple[NormalisedImage, np.ndarray]:
    """Less its flat surround, and its frame of rulers if it has one."""
    own = NormalisedImage(image.pixels, image.usable, np.eye(3))
    corners = hull_of(detail(own))
    inner = inside_border(own, corners)
    if inner and (shown := detail(inner)).any():
        corners = moved(hull_of(shown), np.linalg.inv(inner.matrix))
    inside = cv2.fillConvexPoly(np.zeros_like(image.usable), corners.round().astype(np.int32), 255)
    inside = cv2.erode(inside, np.ones((2 * SEAM_PX + 1,) * 2, np.uint8)) & image.usable
    return NormalisedImage(image.pixels, inside, image.matrix), corners.astype(float)
