"""A print as a map of contact, cropped and on a grid of whole millimetres."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.numerics.geometry import moved, shift, similarity
from vestigia.samples.sample import MM_PER_INCH, Picture
from vestigia.shoeprint.preprocess.image import PX_PER_MM, resampled
from vestigia.shoeprint.preprocess.mark import read_mark
from vestigia.shoeprint.preprocess.outline import find_sole, hull_of

# What is usable, what printed and how the sole bent are all kept on cells of this size.
CELL_MM = 4
MARGIN_MM = 8
# A cell with less contact than this did not print.
PRINTED_SHARE = 0.04


@dataclass(frozen=True, eq=False)
class ContactMap:
    contact: np.ndarray  # float32 in 0..1, a whole number of pixels to a cell
    usable: np.ndarray  # float32 in 0..1, one value a cell
    to_mm: np.ndarray  # 3 × 3, from the picture's pixels to millimetres from the map's corner

    @property
    def px_per_mm(self) -> float:
        return len(self.contact) / len(self.usable) / CELL_MM

    def at(self, px_per_mm: float) -> np.ndarray:
        size = [round(cells * CELL_MM * px_per_mm) for cells in self.usable.shape[::-1]]
        how = cv2.INTER_AREA if px_per_mm < self.px_per_mm else cv2.INTER_LINEAR
        return cv2.resize(self.contact, size, interpolation=how)

    def band(self, px_per_mm: float) -> np.ndarray:
        """The finest shapes that a resolution holds, whatever the pressure. Kept for reuse."""
        if px_per_mm not in self._bands:
            contact = self.at(px_per_mm)
            self._bands[px_per_mm] = blurred(contact, 0.7) - blurred(contact, 2)
        return self._bands[px_per_mm]

    @cached_property
    def _bands(self) -> dict[float, np.ndarray]:
        return {}

    @cached_property
    def printed(self) -> np.ndarray:
        """For each cell, how surely it is usable and bore on the ground.

        A small gap amid contact counts: it is a groove or damage, not a part that was lifted.
        """
        touched = np.minimum(self.at(1 / CELL_MM) / PRINTED_SHARE, 1)
        return cv2.morphologyEx(touched, cv2.MORPH_CLOSE, np.ones((3, 3), "u1")) * self.usable

    @cached_property
    def inverted(self) -> "ContactMap":
        return replace(self, contact=1 - self.contact)


def blurred(values: np.ndarray, sigma_px: float) -> np.ndarray:
    side = 2 * round(2.5 * sigma_px) + 1
    return cv2.GaussianBlur(values, (side, side), sigma_px)


def own_scale(picture: Picture) -> float:
    """Pixels to a millimetre; if unknown, as if the picture showed a sole of typical length."""
    if picture.px_per_mm:
        return picture.px_per_mm
    sole = find_sole(picture)
    return float(PX_PER_MM / sole.zoom / sole.image.matrix[1, 1])


def pair_scales(probe: Picture, reference: Picture, zoom: float) -> tuple[float, float]:
    """Each picture's pixels to a millimetre. The pose's `zoom` stands in for an unknown scale."""
    if probe.px_per_mm and not reference.px_per_mm:
        return probe.px_per_mm, probe.px_per_mm * zoom
    scale = own_scale(reference)
    return probe.px_per_mm or scale / zoom, scale


def read_contact_map(picture: Picture, own_px_per_mm: float, px_per_mm: float) -> ContactMap:
    """Resampled from `own_px_per_mm`, less its masked parts and any frame of rulers."""
    picture = replace(picture, ppi=own_px_per_mm * MM_PER_INCH)
    mark = read_mark(picture)
    shades, usable = mark.image.pixels, mark.image.usable > 0
    ground, ink = _ground_and_ink(shades, usable)
    contact_of_shade = (np.arange(256, dtype="f4") - ground) / (ink - ground)
    touched = usable & (blurred(cv2.LUT(shades, contact_of_shade), 1.5) > 0.4)
    to_mm = similarity(zoom=1 / own_px_per_mm)
    mark_to_mm = to_mm @ np.linalg.inv(mark.image.matrix)
    hull = moved(hull_of(touched), mark_to_mm)
    corner = shift(*(MARGIN_MM - hull.min(axis=0)))
    cells = np.ceil((np.ptp(hull, axis=0) + 2 * MARGIN_MM) / CELL_MM).astype(int)

    def to_pixels(zoom: float) -> np.ndarray:
        return shift(-0.5, -0.5) @ similarity(zoom=zoom) @ corner

    image = resampled(picture, min(1, px_per_mm / own_px_per_mm))
    matrix = to_pixels(px_per_mm) @ to_mm @ np.linalg.inv(image.matrix)
    pixels = image.warp(matrix, tuple(cells * round(CELL_MM * px_per_mm))).pixels
    contact = cv2.LUT(pixels, contact_of_shade.clip(0, 1))
    # One unusable millimetre spoils its cell.
    spoilt = cv2.dilate((~usable).astype("u1"), np.ones((2, 2), "u1"))
    spoilt = cv2.warpAffine(spoilt, (to_pixels(1) @ mark_to_mm)[:2], cells * CELL_MM, borderValue=1)
    whole = cv2.resize(spoilt * np.uint8(255), cells, interpolation=cv2.INTER_AREA) == 0
    return ContactMap(contact, whole.astype("f4"), corner @ to_mm)


def _ground_and_ink(shades: np.ndarray, usable: np.ndarray) -> tuple[np.float32, np.float32]:
    """The grey of no contact, which is the one that holds the rim, and that of full contact."""
    values = np.sort(shades[usable], kind="stable")  # A counting sort, for bytes
    level, _ = cv2.threshold(values, 0, 255, cv2.THRESH_OTSU)
    dark, light = np.split(values, [values.searchsorted(np.uint8(level), "right")])
    if not (dark.size and light.size):
        raise InputError("no usable detail: no tread can be seen")
    # The usable area may hug the sole, so its rim is taken from just outside where there is room.
    square = np.ones((17, 17), "u1")
    grown = cv2.dilate(usable.view("u1"), square)
    rim = grown > cv2.erode(grown, square[:9, :9], borderValue=0)
    if 2 * np.count_nonzero(rim & (shades > int(level))) > np.count_nonzero(rim):
        return _quantile(light, 0.5), _quantile(dark, 0.1)
    return _quantile(dark, 0.5), _quantile(light, 0.9)


def _quantile(ordered: np.ndarray, share: float) -> np.float32:
    place, rest = divmod(share * (len(ordered) - 1), 1)
    pair = ordered[int(place) : int(place) + 2].tolist()
    return np.float32(pair[0] + rest * (pair[-1] - pair[0]))
