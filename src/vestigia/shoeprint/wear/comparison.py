"""Which shoe, not only which pattern: size, wear and damage of two aligned prints."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.samples.sample import Picture
from vestigia.shoeprint.wear.contact_map import CELL_MM, blurred, pair_scales, read_contact_map
from vestigia.shoeprint.wear.registration import Fit, agreement, fit, laid

# About 200 ppi, which samples the finest band below well. The pixel limit bounds memory.
FINEST_PX_PER_MM = 8
MOST_PIXELS = 12e6
# Below this a picture shows the pattern and nothing of the shoe.
COARSEST_PX_PER_MM = 1
LEVELS_PX_PER_MM = (0.5, 0.5, 1, 1, 2, 2, 4)
# Each band is the difference of two Gaussian blurs. Detail holds nicks and the rounding of edges;
# texture is the grain of the rubber inside the areas of contact.
DETAIL_MM = 0.18, 0.5
TEXTURE_MM = 0.125, 0.25
TEXTURE_PX_PER_MM = 3
EDGE_MM = 0.5
FAINTEST_GRAIN = 0.005
LEAST_TEXTURED_MM2 = 200
# Orange and blue stay apart for colour-blind readers.
PROBE_ONLY, REFERENCE_ONLY = (230, 110, 0), (0, 110, 230)


@dataclass(frozen=True, eq=False)
class WearComparison:
    """Agreements are correlations, over the area that printed in both: 1 is the same picture."""

    size_difference_percent: float | None  # Positive if the probe is larger; needs both scales
    detail_agreement: float
    texture_agreement: float | None  # Needs 75 ppi and some solid contact
    compared_area_cm2: float
    # RGB, as the reference lies. Orange: the probe alone. Blue: the reference. Pale: not compared.
    picture: np.ndarray

    @property
    def figures(self) -> dict[str, float]:
        """Those that could be measured, by name."""
        return {name: value for name, value in vars(self).items() if isinstance(value, float)}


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
    both = laid(fitted.probe.contact, px_per_mm, fitted.places_mm), ours.contact
    weights = _compared(fitted, ours.usable, ours.contact.shape)
    details = [_band(each, DETAIL_MM, px_per_mm) for each in both]
    return WearComparison(
        float(100 * (fitted.zoom - 1)) if probe.ppi and reference.ppi else None,
        agreement(details[0], details[1], weights),
        _texture_agreement(*both, weights, px_per_mm),
        float(weights.sum() / px_per_mm**2 / 100),
        _overlay(*both, weights),
    )


def _compared(fitted: Fit, usable: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Each pixel's weight: fading where either did not print, nil where either is masked."""
    weights = cv2.resize(fitted.common, shape[::-1])
    usable = usable * (laid(fitted.probe.usable, 1 / CELL_MM, fitted.places_mm) > 0.95)
    return weights * cv2.resize(usable, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _band(contact: np.ndarray, sigmas_mm: tuple[float, float], px_per_mm: float) -> np.ndarray:
    fine, broad = (
        max(sigma_mm * px_per_mm, least)
        for sigma_mm, least in zip(sigmas_mm, (0.5, 1), strict=True)
    )
    return blurred(contact, fine) - blurred(contact, broad)


def _texture_agreement(
    theirs: np.ndarray, ours: np.ndarray, weights: np.ndarray, px_per_mm: float
) -> float | None:
    """Away from the tread's edges, which every shoe from one mould shares."""
    if px_per_mm < TEXTURE_PX_PER_MM:
        return None
    edge_px = EDGE_MM * px_per_mm
    solid = np.minimum(blurred(theirs, edge_px), blurred(ours, edge_px)) > 0.4
    weights = weights * cv2.erode(solid.view("u1"), np.ones((2 * round(edge_px) + 3,) * 2, "u1"))
    if weights.sum() < LEAST_TEXTURED_MM2 * px_per_mm**2:
        return None
    # Evened out, so that a few moulded grooves do not outweigh all the faint grain.
    bands = (_band(each, TEXTURE_MM, px_per_mm) for each in (theirs, ours))
    theirs, ours = (
        band / np.sqrt(blurred(band * band, edge_px) + FAINTEST_GRAIN**2) for band in bands
    )
    return agreement(theirs, ours, weights)


def _overlay(theirs: np.ndarray, ours: np.ndarray, weights: np.ndarray) -> np.ndarray:
    shared, strength = np.minimum(theirs, ours), 0.22 + 0.78 * np.minimum(1.5 * weights, 1)
    layers = cv2.merge([layer * strength for layer in (shared, theirs - shared, ours - shared)])
    inks = 255 - np.array([(0, 0, 0), PROBE_ONLY, REFERENCE_ONLY], "f4")
    return 255 - cv2.convertScaleAbs(cv2.transform(layers, inks.T))
