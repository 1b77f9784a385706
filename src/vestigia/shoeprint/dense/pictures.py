"""What the dense method sees, as pictures."""

import cv2
import numpy as np

from vestigia.method import Inspection, Pose
from vestigia.numerics.geometry import similarity
from vestigia.samples.sample import MM_PER_INCH, Picture
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.locating import locate
from vestigia.shoeprint.dense.network import NETWORK
from vestigia.shoeprint.dense.reference import sole_in, tested
from vestigia.shoeprint.dense.rendering import Canvas, Rendering, evened, render
from vestigia.shoeprint.dense.template import render_sole, whitened
from vestigia.shoeprint.preprocess.image import PX_PER_MM, resampled
from vestigia.shoeprint.preprocess.mark import read_mark
from vestigia.templates import Arrays

GREEN = np.array([30, 190, 90])
MAGENTA = np.array([230, 70, 170])
# Cosines: wrong soles lie about the first, and a clear true mark reaches the second.
CHANCE, CLEAR = 0.2, 0.6
LARGEST_PX = 2000


def _pixel_size(canvas: Canvas) -> list[int]:
    return [(side - 1) * NETWORK.stride_px + 1 for side in canvas.shape[::-1]]


def _contrast(rendering: Rendering) -> np.ndarray:
    """What the network read, at the working scale."""
    canvas = rendering.canvas
    return canvas.warp(rendering.even, NETWORK.stride_px, _pixel_size(canvas), cv2.INTER_LINEAR)


def _grey(rendering: Rendering) -> np.ndarray:
    return np.rint(127.5 * (1 + _contrast(rendering))).astype(np.uint8)


def _per_pixel(values: np.ndarray, canvas: Canvas) -> np.ndarray:
    enlarge = similarity(0, NETWORK.stride_px)[:2]
    return np.atleast_3d(cv2.warpAffine(values.astype(np.float32), enlarge, _pixel_size(canvas)))


def _tinted(rendering: Rendering, strength: np.ndarray) -> np.ndarray:
    """Green where `strength` (-1..1 for each vector) is positive, magenta where it is negative."""
    strength = _per_pixel(np.clip(strength, -1, 1), rendering.canvas)
    tint = 255 + np.abs(strength) * (np.where(strength > 0, GREEN, MAGENTA) - 255)
    return (tint * np.minimum(1 + 0.9 * _contrast(rendering)[..., None], 1)).astype(np.uint8)


def stages(picture: Picture, model: Arrays, config: Config) -> Inspection:
    known, _ = tested(picture)
    sole = sole_in(known)
    outlined = cv2.cvtColor(sole.image.pixels, cv2.COLOR_GRAY2RGB)
    cv2.polylines(outlined, [sole.box.corners().round().astype(np.int32)], True, GREEN.tolist(), 2)
    mark = locate(read_mark(picture), True, config).rendering
    features = mark.features
    colours = 128 + 520 * whitened(features.vectors, model)[..., :3] * features.weights[..., None]
    pictures = {
        "Outline as a reference": outlined,
        "Upright as a reference": _grey(render_sole(known)),
        "Normalised as a mark": _grey(mark),
        "Where tread shows": _tinted(mark, features.tread),
        "First three channels": _per_pixel(colours, mark.canvas).clip(0, 255).astype(np.uint8),
    }
    facts = {
        "ppi": known.ppi or PX_PER_MM * MM_PER_INCH / (sole.zoom * sole.image.matrix[1, 1]),
        "scale_source": known.scale_source if known.ppi else "outline",
        "length_mm": float(sole.box.length * sole.zoom / PX_PER_MM),
        "width_mm": float(sole.box.width * sole.zoom / PX_PER_MM),
        "angle_deg": float((sole.box.angle_deg + 180) % 360 - 180),
    }
    return Inspection(pictures, facts)


def agreement(
    probe: Picture, reference: Picture, pose: Pose, model: Arrays, config: Config
) -> np.ndarray:
    """The reference, green where the mark's tread agrees with it and magenta where it does not."""
    known = render_sole(reference)
    canvas = Canvas(known.canvas.matrix @ np.vstack([pose.matrix, [0, 0, 1]]), known.canvas.shape)
    to_working = NETWORK.stride_px * np.sqrt(abs(np.linalg.det(canvas.matrix)))
    mark = render(evened(resampled(probe, to_working)), canvas)
    cosines = np.vecdot(*(whitened(each.features.vectors, model) for each in (mark, known)))
    strength = (cv2.GaussianBlur(cosines, (0, 0), 0.8) - CHANCE) / (CLEAR - CHANCE)
    importance = mark.features.importance(config) * mark.usable()
    tinted = _tinted(known, strength * importance / (importance.max() + 1e-9))
    zoom = min(1, LARGEST_PX / max(reference.pixels.shape))
    back = similarity(0, zoom) @ np.linalg.inv(
        similarity(0, NETWORK.stride_px) @ known.canvas.matrix
    )
    size = [round(zoom * side) for side in reference.pixels.shape[::-1]]
    return cv2.warpAffine(tinted, back[:2], size, borderValue=(255, 255, 255))
