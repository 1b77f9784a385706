"""What the dense method sees, as pictures."""

import cv2
import numpy as np

from vestigia.method import Inspection, Pose, SearchOptions
from vestigia.numerics.geometry import similarity
from vestigia.samples.sample import MM_PER_INCH, Picture
from vestigia.shoeprint.close_look import REFERENCE_SHAPE, whitened
from vestigia.shoeprint.mark import read_mark
from vestigia.shoeprint.network import CELL_PX
from vestigia.shoeprint.outline import find_sole
from vestigia.shoeprint.patches import Patch, mark_patch, patch_at, sole_patch
from vestigia.shoeprint.working import PX_PER_MM, resampled
from vestigia.templates import Arrays

GREEN = np.array([30, 190, 90])
MAGENTA = np.array([230, 70, 170])
# Cosines between cells: wrong soles lie about the first, and a clear true mark reaches the second.
CHANCE, CLEAR = 0.2, 0.6
LARGEST_PX = 2000


def _per_pixel(values: np.ndarray, patch: Patch) -> np.ndarray:
    enlarge = similarity(0, CELL_PX)[:2]
    full = cv2.warpAffine(values.astype(np.float32), enlarge, patch.pixels.shape[::-1])
    return np.atleast_3d(full)


def _tinted(patch: Patch, strength: np.ndarray) -> np.ndarray:
    """Green where `strength` (-1..1 for each cell) is positive, magenta where it is negative."""
    strength = _per_pixel(np.clip(strength, -1, 1), patch)
    tint = 255 + np.abs(strength) * (np.where(strength > 0, GREEN, MAGENTA) - 255)
    return (tint * (0.45 + 0.55 * patch.pixels[..., None] / 255)).astype(np.uint8)


def stages(picture: Picture, model: Arrays) -> Inspection:
    sole = find_sole(picture)
    outlined = cv2.cvtColor(sole.image.pixels, cv2.COLOR_GRAY2RGB)
    cv2.polylines(outlined, [sole.box.corners().round().astype(np.int32)], True, GREEN.tolist(), 2)
    reference = sole_patch(picture, REFERENCE_SHAPE)
    mark = read_mark(picture, SearchOptions(upright=True))
    zoom = 1 if picture.ppi else sole.zoom * sole.image.matrix[1, 1] / mark.image.matrix[1, 1]
    view = mark_patch(mark, similarity(0, min(zoom, mark.zooms[-1])))
    colours = 128 + 420 * whitened(view.cells.vectors, model)[..., :3] * view.weights
    pictures = {
        "Outline as a reference": outlined,
        "Upright as a reference": reference.pixels,
        "Enhanced as a mark": view.pixels,
        "Tread weights": _tinted(view, view.weights),
        "First three channels": _per_pixel(colours, view).clip(0, 255).astype(np.uint8),
    }
    facts = {
        "ppi": picture.ppi or PX_PER_MM * MM_PER_INCH / (sole.zoom * sole.image.matrix[1, 1]),
        "scale_source": picture.scale_source if picture.ppi else "outline",
        "length_mm": float(sole.box.length * sole.zoom / PX_PER_MM),
        "width_mm": float(sole.box.width * sole.zoom / PX_PER_MM),
        "angle_deg": float((sole.box.angle_deg + 180) % 360 - 180),
    }
    return Inspection(pictures, facts)


def agreement(probe: Picture, reference: Picture, pose: Pose, model: Arrays) -> np.ndarray:
    """The reference, green where the mark's tread agrees with it and magenta where it does not."""
    known = sole_patch(reference, REFERENCE_SHAPE)
    placed = similarity(0, CELL_PX) @ known.matrix @ np.vstack([pose.matrix, [0, 0, 1]])
    image = resampled(probe, min(1, np.sqrt(abs(np.linalg.det(placed)))))
    mark = patch_at(image, placed @ np.linalg.inv(image.matrix), known.pixels.shape[::-1])
    cosines = (whitened(mark.cells.vectors, model) * whitened(known.cells.vectors, model)).sum(
        axis=2
    )
    strength = (cv2.GaussianBlur(cosines, (0, 0), 0.8) - CHANCE) / (CLEAR - CHANCE)
    tinted = _tinted(known, strength[..., None] * mark.weights)
    zoom = min(1, LARGEST_PX / max(reference.pixels.shape))
    back = similarity(0, zoom) @ np.linalg.inv(similarity(0, CELL_PX) @ known.matrix)
    size = [round(zoom * side) for side in reference.pixels.shape[::-1]]
    return cv2.warpAffine(tinted, back[:2], size, borderValue=(255, 255, 255))
