"""Whether a picture can be a view of a subject, and what sort of view it is.

The kind takes pictures of anything, so only what can be nobody's is refused outright. A calibration
learns the rest from its probes.
"""

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.fusion.descriptors import edge_directions
from vestigia.method import Circumstances, Trait
from vestigia.samples.sample import Picture
from vestigia.templates import Arrays

# White noise has a roughness of 1. The roughest of 1,150 faces has 0.2.
MOST_ROUGHNESS = 0.7
# A drawn shape: this share of it is of two grey levels, and it fills this much of its outline.
TWO_TONE_SHARE, PLAIN_SOLIDITY = 0.95, 0.95
# A stroke, such as the digit 1, is solid too, but covers less of its picture than this.
PLAIN_AREA_SHARE = 0.15
SAMPLED_PX = 128


def roughness(grey: np.ndarray) -> float:
    """One less the correlation between neighbouring pixels."""
    steps = np.square(np.diff(grey, axis=0)).mean() + np.square(np.diff(grey, axis=1)).mean()
    return float(steps / (4 * grey.var()))


def _is_plain_shape(pixels: np.ndarray) -> bool:
    step = 1 + max(pixels.shape) // SAMPLED_PX
    some = np.ascontiguousarray(pixels[::step, ::step])
    if np.sort(np.bincount(some.ravel()))[-2:].sum() < TWO_TONE_SHARE * some.size:
        return False
    shape = (some != some[0, 0]).view(np.uint8)
    if shape.mean() < PLAIN_AREA_SHARE:
        return False
    hull = cv2.fillConvexPoly(np.zeros_like(shape), cv2.convexHull(cv2.findNonZero(shape)), 1)
    return bool(shape.sum() > PLAIN_SOLIDITY * hull.sum())


def screen(picture: Picture, small: np.ndarray) -> None:
    """`small` is the picture's thumbnail."""
    if roughness(small[..., 0]) > MOST_ROUGHNESS:
        raise InputError("not a view of a subject: it is noise, or an even texture")
    if picture.mask is None and _is_plain_shape(picture.pixels):
        raise InputError("not a view of a subject: it is one flat shape on a flat ground")


def circumstances(thumbnails: Arrays, bases: np.ndarray) -> Circumstances:
    """From a probe's thumbnails, by the name of the view that each is taken for."""
    traits, maps = {}, {}
    for view, small in thumbnails.items():
        edges = edge_directions(np.sqrt(small[None, ..., 0]))[0]
        where = f" in the view {view!r}" if view else ""
        traits[f"roughness{where}"] = Trait(np.log(roughness(small[..., 0])), 0.3)
        traits[f"share of flat areas{where}"] = Trait(np.log(edges.std() / edges.mean()), 0.1)
        maps[f"layout{where}"] = edges
    return Circumstances(traits, maps, bases)
