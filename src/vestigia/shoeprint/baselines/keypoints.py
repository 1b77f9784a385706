"""SIFT keypoints, as the published method and its baseline use them."""

from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.method import Scores
from vestigia.samples.capture import is_reversed
from vestigia.samples.sample import Picture
from vestigia.shoeprint.preprocess.image import PX_PER_MM, NormalisedImage, check_size, resampled

MAX_KEYPOINTS = 1000
# The ratio test needs a nearest and a second nearest.
MIN_KEYPOINTS = 2
# SIFT finds its own scale, so a picture of unknown scale is only kept to a workable size.
LONGEST_PX = 1200


@dataclass(frozen=True, eq=False)
class Keypoints:
    points: tuple[cv2.KeyPoint, ...]
    descriptors: np.ndarray  # (points, 128) bytes


def at_working_size(picture: Picture) -> NormalisedImage:
    """As a print: any other capture is mirrored."""
    check_size(picture)
    zoom = PX_PER_MM / picture.px_per_mm if picture.px_per_mm else 1
    image = resampled(picture, min(zoom, LONGEST_PX / max(picture.pixels.shape)))
    return image.mirrored() if is_reversed(picture.capture) else image


def find_keypoints(pixels: np.ndarray, usable: np.ndarray) -> Keypoints:
    points, descriptors = cv2.SIFT.create(MAX_KEYPOINTS).detectAndCompute(pixels, usable)
    if len(points) < MIN_KEYPOINTS:
        raise InputError("no usable detail: SIFT finds no keypoints")
    return Keypoints(tuple(points[:MAX_KEYPOINTS]), descriptors[:MAX_KEYPOINTS].astype(np.uint8))


def mirrored(descriptors: np.ndarray) -> np.ndarray:
    """The descriptors of the mirror image: rows of cells swap, and orientations run backwards."""
    cells = descriptors.reshape(-1, 4, 4, 8)
    return np.roll(cells[:, ::-1, :, ::-1], 1, axis=3).reshape(-1, 128)


def variants(descriptors: np.ndarray, mirror: bool) -> list[np.ndarray]:
    return [descriptors, mirrored(descriptors)] if mirror else [descriptors]


def best_variant(values: np.ndarray) -> Scores:
    """From (variants, references). These methods find no pose, but never hide a mirroring."""
    parts = {"mirrored": values.argmax(axis=0)} if len(values) > 1 else {}
    return Scores(values.max(axis=0), parts=parts)


def drawn(pixels: np.ndarray, keypoints: Keypoints) -> np.ndarray:
    canvas = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    rich = cv2.DRAW_MATCHES_FLAGS_DRAW_RICH_KEYPOINTS
    return cv2.drawKeypoints(canvas, keypoints.points, canvas, (230, 80, 20), rich)
