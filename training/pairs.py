"""Training pairs: a square of a reference, and a mark of about the same part of that design."""

from typing import NamedTuple

import cv2
import numpy as np
from impressions import as_mark, as_reference
from textures import Textures

from vestigia.shoeprint.dense.network import NETWORK
from vestigia.shoeprint.dense.poses import POSES, posed
from vestigia.shoeprint.preprocess.contrast import normalise_contrast

STRIDE_PX = NETWORK.own_stride_px
SIDE_VECTORS = 12
SIDE_PX = (SIDE_VECTORS - 1) * STRIDE_PX + 1
# Pairs are drawn at the working scale and then enlarged, as a search enlarges its pictures.
WORKING_PX = round(SIDE_PX / NETWORK.enlargement)
# What a search's grid of poses, and another size of shoe, leave unaligned.
TURN_SD_DEG, ZOOM_SD, BEND_SD_PX = 5, 0.055, 3
# Shares of the marks.
OTHER_MOULD = 0.5
BARE_FLOOR = 0.06
CLEAN_PRINT = 0.14
# A mark is cut up to this many vectors away from its reference.
APART = 4


class Pair(NamedTuple):
    mark: np.ndarray
    reference: np.ndarray
    shown: np.ndarray  # For each vector of the mark: how far tread shows there
    offset: np.ndarray  # From a vector of the mark to the reference's for the same place
    targets: np.ndarray  # The teacher's vectors for the clean sole, under each of the two


def _sampled(layers, corner_px, fields, displaced):
    """Each layer at the working scale, in 0..1, over the square that starts at `corner_px`."""
    random = fields.random
    offsets = (
        (np.arange(WORKING_PX, dtype=np.float32) - (WORKING_PX - 1) / 2) * SIDE_PX / WORKING_PX
    )
    x, y = np.meshgrid(offsets, offsets)
    if displaced:
        turn, zoom = np.radians(random.normal(0, TURN_SD_DEG)), np.exp(random.normal(0, ZOOM_SD))
        cos, sin = float(zoom * np.cos(turn)), float(zoom * np.sin(turn))
        y = y * float(np.exp(random.normal(0, 0.03)))
        x, y = (
            axis + random.uniform(-8, 8) + BEND_SD_PX * fields.noise(50, 110)
            for axis in (x * cos - y * sin, y * cos + x * sin)
        )
    top, left = (corner_px + SIDE_PX // 2).tolist()
    sampled = cv2.remap(layers, x + left, y + top, cv2.INTER_LINEAR)
    return [plane * np.float32(1 / 255) for plane in cv2.split(sampled)]


def _enlarged(image):
    return cv2.resize(image, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_CUBIC)


def draw_pair(soles, targets, random):
    """`soles[n]` holds two moulds and an outline, and `targets[n]` is of it under pose `n`."""
    fields, number = Textures(WORKING_PX, random), random.integers(len(soles))
    layers = np.ascontiguousarray(posed(soles[number], number % POSES))
    target = targets[number].reshape(*(np.array(layers.shape[:2]) // STRIDE_PX + 1), -1)
    last = np.subtract(target.shape[:2], SIDE_VECTORS)
    corner = random.integers(last + 1)
    # Were the two cut alike, the network would learn to match by distance from the edge.
    other_corner = (corner + random.integers(-APART, APART + 1, 2)).clip(0, last)
    contact, _, sole = _sampled(layers, other_corner * STRIDE_PX, fields, displaced=False)
    reference = as_reference(contact, sole, fields)

    *moulds, sole = _sampled(layers, corner * STRIDE_PX, fields, displaced=True)
    contact = moulds[fields.chance(OTHER_MOULD)]
    if fields.chance(BARE_FLOOR):
        contact = sole = 0 * sole
    other = soles[random.integers(len(soles)), random.integers(400) :][:SIDE_PX, :SIDE_PX, 0]
    other = cv2.resize(other, fields.shape).T * np.float32(1 / 255)
    if fields.chance(CLEAN_PRINT):  # Or bold tread on clean paper is taken for a label or a ruler
        mark, usable, shown = as_reference(contact, sole, fields), np.ones_like(sole), sole
        mark = mark if fields.chance(0.8) else 255 - mark
    else:
        mark, usable, shown = as_mark(contact, sole, other, fields)
    return Pair(
        _enlarged(normalise_contrast(mark, usable)),
        _enlarged(normalise_contrast(reference, np.ones_like(usable))),
        cv2.blur(_enlarged(shown), (25, 25))[::STRIDE_PX, ::STRIDE_PX].clip(0, 1),
        corner - other_corner,
        np.stack([target[r:, c:][:SIDE_VECTORS, :SIDE_VECTORS] for r, c in (corner, other_corner)]),
    )
