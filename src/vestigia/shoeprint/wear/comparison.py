"""Which shoe, not only which pattern: size, wear and damage of two aligned prints."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.numerics.geometry import resizing, shift, similarity
from vestigia.samples.sample import Picture
from vestigia.shoeprint.wear.contact_map import CELL_MM, ContactMap, pair_scales, read_contact_map
from vestigia.shoeprint.wear.registration import Fit, fit, laid
from vestigia.shoeprint.wear.residual import residual_agreement

# About 200 ppi, which shows a small cut. The pixel limit bounds memory.
FINEST_PX_PER_MM = 8
MOST_PIXELS = 12e6
# Below this a picture shows the pattern and nothing of the shoe.
COARSEST_PX_PER_MM = 1
LEVELS_PX_PER_MM = (0.5, 0.5, 1, 1, 2, 2, 4)
# Orange and blue stay apart for colour-blind readers.
PROBE_ONLY, REFERENCE_ONLY = (230, 110, 0), (0, 110, 230)


@dataclass(frozen=True, eq=False)
class WearComparison:
    """Two prints laid exactly on each other. What takes time is worked out when it is asked for."""

    size_difference_percent: float | None  # Positive if the probe is larger; needs both scales
    _probe: np.ndarray = field(repr=False)  # Its contact, on the reference's map
    _reference: ContactMap = field(repr=False)
    _weights: np.ndarray = field(repr=False)
    _reference_shape: tuple[int, ...] = field(repr=False)  # Of its picture

    @property
    def compared_area_cm2(self) -> float:
        """The area that printed in both."""
        return float(self._weights.sum() / self._reference.px_per_mm**2 / 100)

    @cached_property
    def residual_agreement(self) -> float | None:
        """A correlation of fine detail, less the repeating pattern. It needs about 90 ppi."""
        ours = self._reference
        return residual_agreement(self._probe, ours.contact, self._weights, ours.px_per_mm)

    @property
    def figures(self) -> dict[str, float]:
        """Those that could be measured, by name."""
        names = "size_difference_percent", "residual_agreement", "compared_area_cm2"
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    @cached_property
    def picture(self) -> np.ndarray:
        """RGB, covering just what the reference's picture does, at the resolution compared.

        Orange: the probe alone. Blue: the reference alone. Pale: not compared.
        """
        ours = self._reference
        to_map = shift(-0.5, -0.5) @ similarity(zoom=ours.px_per_mm) @ ours.to_mm
        size = [max(1, round(side * to_map[0, 0])) for side in self._reference_shape[::-1]]
        matrix = to_map @ resizing(size[::-1], self._reference_shape)
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        overlay = _overlay(self._probe, ours.contact, self._weights)
        return cv2.warpAffine(overlay, matrix[:2], size, flags=flags, borderValue=(255, 255, 255))


def compare_wear(probe: Picture, reference: Picture, matrix: np.ndarray) -> WearComparison | None:
    """Compare two prints, given the rough 2 × 3 map from the probe's pixels to the reference's.

    None if they cannot be laid on each other well enough to say anything.
    """
    matrix = np.asarray(matrix, float)
    if not np.isfinite(matrix).all() or not (zoom := math.sqrt(abs(np.linalg.det(matrix[:2, :2])))):
        return None
    try:
        scales = pair_scales(probe, reference, zoom)
        affordable = (
            own * math.sqrt(MOST_PIXELS / picture.pixels.size)
            for picture, own in zip((probe, reference), scales, strict=True)
        )
        px_per_mm = round(min(*scales, *affordable, FINEST_PX_PER_MM) * CELL_MM) / CELL_MM
        if px_per_mm < COARSEST_PX_PER_MM:
            return None
        theirs, ours = (
            read_contact_map(picture, own, px_per_mm)
            for picture, own in zip((probe, reference), scales, strict=True)
        )
    except InputError:
        return None
    fitted = fit(theirs, ours, matrix, [min(level, px_per_mm) for level in LEVELS_PX_PER_MM])
    if fitted is None:
        return None
    return WearComparison(
        float(100 * (fitted.zoom - 1)) if probe.ppi and reference.ppi else None,
        laid(fitted.probe.contact, px_per_mm, fitted.places_mm),
        ours,
        _compared(fitted, ours.usable, ours.contact.shape),
        reference.pixels.shape,
    )


def _compared(fitted: Fit, usable: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Each pixel's weight: fading where either did not print, nil where either is masked."""
    weights = cv2.resize(fitted.common, shape[::-1])
    usable = usable * (laid(fitted.probe.usable, 1 / CELL_MM, fitted.places_mm) > 0.95)
    return weights * cv2.resize(usable, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _overlay(theirs: np.ndarray, ours: np.ndarray, weights: np.ndarray) -> np.ndarray:
    shared, strength = np.minimum(theirs, ours), 0.22 + 0.78 * np.minimum(1.5 * weights, 1)
    layers = cv2.merge([layer * strength for layer in (shared, theirs - shared, ours - shared)])
    inks = 255 - np.array([(0, 0, 0), PROBE_ONLY, REFERENCE_ONLY], "f4")
    return 255 - cv2.convertScaleAbs(cv2.transform(layers, inks.T))
