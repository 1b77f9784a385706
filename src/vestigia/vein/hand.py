"""Where the hand is in a frame: its skin, centre, size and direction."""

import math
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.numerics.covariance import unit_length

# The outline is found on a copy with this longer side, whatever the frame's size.
OUTLINE_PX = 188
# Otsu's dark class is background only if it is below this share of the bright one; else it is
# shaded skin.
BACKGROUND_RATIO = 0.55
# Skin starts this far from the background's level towards its own, because its edges fade.
SKIN_LEVEL = 0.33
# A dark vein that leaves the frame cuts a notch in the wrist; gaps under this width are bridged.
NOTCH_PX = 7
# Whatever is narrower than this share of the hand is a finger or a thumb.
FINGER_SHARE = 0.55
# From fingertips to wrist. A forearm may be wider than the hand, but is farther off than this.
HAND_RADII = 4.0
# Past the last circle of nearly full width, a fist ends within this distance. An open hand goes
# on, and its knuckles are just beyond that circle's centre.
FULL_WIDTH = 0.95
FIST_TAPER_RADII = 1.45
KNUCKLE_RADII = 0.85
# The back of the hand is measured this many radii down from the knuckles, short of the forearm.
BACK_RADII = 2.6
# Some of a background is flat, with slopes under this share of the skin's. In a crop with
# stretched contrast, the dark parts are veins and shading instead.
FLATNESS = 0.2
MIN_FLAT_SHARE = 0.12
# Less contact with the frame's edge than this, in radii, is only part of a wrist; less again
# may be any part of the hand.
WRIST_RADII = 1.1
TOUCH_RADII = 0.5
# When more of the outline than this lies on the frame's edge, the hand has been cropped.
MAX_WRIST_SHARE = 0.36
# The side of a crop is taken to be this many radii.
CROP_RADII = 1.9
# A smaller radius cannot be outlined, and shows no vein.
MIN_RADIUS_PX = 5
# A frame is a scene if its brightest shape covers less than this share of it, while the edges of
# other things cover this much as many pixels as that shape does. An edge is a step of this share of
# the shape's level.
SCENE_SHARE, SCENE_CLUTTER, EDGE_STEP = 0.35, 0.25, 0.08
# But a finger between the walls of its sensor lies across the middle, and fills its outline.
FINGER_SOLIDITY = 0.85


class Framing(IntEnum):
    """How much of the hand's pose the frame reveals, from most to least."""

    WHOLE = 0  # The wrist leaves the frame, so size and direction are known
    SLANTED = 1  # It only grazes an edge, or leaves by a corner, so the direction is rough
    AFLOAT = 2  # It meets no edge, so the direction is a guess
    CROPPED = 3  # The outline is cut away, so size and direction are guesses


@dataclass(frozen=True, eq=False)
class Hand:
    """Lengths are in pixels of `skin`, a reduced copy of the frame."""

    skin: np.ndarray
    centre: np.ndarray  # (x, y)
    radius: float  # About half the width of the back of the hand
    direction: np.ndarray  # Unit (x, y), from wrist to knuckles
    framing: Framing


def resized(pixels: np.ndarray, factor: float) -> np.ndarray:
    size = [max(1, round(side * factor)) for side in pixels.shape[::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)


def find_hand(pixels: np.ndarray) -> Hand:
    """The largest bright shape on a darker ground, or the whole frame if it is all skin."""
    factor = OUTLINE_PX / max(pixels.shape)
    small = resized(pixels, factor)
    smooth = cv2.GaussianBlur(small, (0, 0), 1)
    skin = _skin(smooth)
    radius = float(depth(np.pad(skin, 1)).max())
    if radius < MIN_RADIUS_PX * max(2 * factor, 1):
        raise InputError("no hand found: nothing bright in the frame is large enough")
    if _is_scene(smooth, skin):
        raise InputError(
            "no hand found: the frame is a wide scene, in which a sleeve or a desk could be taken "
            "for the hand; crop it to the hand"
        )
    finger = FINGER_SHARE * radius
    body = _largest_part(depth(depth(skin) <= finger) <= finger) & skin
    points = cv2.findNonZero(body.view(np.uint8)).reshape(-1, 2).astype(np.float32)
    framing, wrist = _wrist(body, radius)
    if framing is Framing.CROPPED:
        radius = math.sqrt(len(points)) / CROP_RADII
        return Hand(skin, _mean(points), radius, np.array([0.0, 1.0]), framing)
    if wrist is None:
        wrist = _brightest_side(points, small)
    points = _without_closed_fingers(points, depth(body)[body], wrist, radius)
    return Hand(skin, *_back_of_hand(points, wrist, radius), framing)


def _is_scene(smooth: np.ndarray, skin: np.ndarray) -> bool:
    shape = skin.view(np.uint8)
    area = cv2.countNonZero(shape)
    if area >= SCENE_SHARE * skin.size:
        return False
    steps = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    away = cv2.dilate(shape, np.ones((9, 9), np.uint8)) == 0
    edges = np.count_nonzero(away & (steps > EDGE_STEP * cv2.mean(smooth, shape)[0]))
    if edges < SCENE_CLUTTER * area:
        return False
    solidity = area / max(cv2.contourArea(cv2.convexHull(cv2.findNonZero(shape))), 1)
    return not (skin[len(skin) // 2, skin.shape[1] // 2] and solidity > FINGER_SOLIDITY)


def depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest False one. The frame's edge does not count."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def _mean(points: np.ndarray) -> np.ndarray:
    return np.ones(len(points), np.float32) @ points / len(points)


def _skin(small: np.ndarray) -> np.ndarray:
    _, bright = cv2.threshold(small, 0, 255, cv2.THRESH_OTSU)
    dark_level, bright_level = (
        cv2.mean(small, cv2.bitwise_not(bright))[0],
        cv2.mean(small, bright)[0],
    )
    if dark_level >= BACKGROUND_RATIO * bright_level:
        dark_level = 0
    skin = small > dark_level + SKIN_LEVEL * (bright_level - dark_level)
    sides = skin[:1], skin[-1:], skin[:, :1], skin[:, -1:]
    if sum(side.any() for side in sides) >= 3:
        slopes = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
        flat = slopes <= FLATNESS * cv2.mean(slopes, skin.view(np.uint8))[0]
        if (flat & ~skin).sum() < MIN_FLAT_SHARE * (~skin).sum():
            return np.ones_like(skin)
    bridge = np.ones((NOTCH_PX, NOTCH_PX), np.uint8)
    for side in sides:
        side[:] = cv2.morphologyEx(side.astype(np.uint8), cv2.MORPH_CLOSE, bridge)
    return _largest_part(skin)


def _largest_part(mask: np.ndarray) -> np.ndarray:
    """With its holes filled."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    part = np.zeros(mask.shape, np.uint8)
    cv2.drawContours(part, sorted(outlines, key=cv2.contourArea)[-1:], -1, 1, cv2.FILLED)
    return part.view(bool)


def _wrist(body: np.ndarray, radius: float) -> tuple[Framing, np.ndarray | None]:
    """The framing, and the middle of the one stretch where the body leaves the frame."""
    outlines, _ = cv2.findContours(body.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = max(outlines, key=len).reshape(-1, 2)
    on_edge = ((outline == 0) | (outline == np.array(body.shape[::-1]) - 1)).any(axis=1)
    stretches = np.count_nonzero(on_edge & ~np.roll(on_edge, 1))
    if on_edge.mean() > MAX_WRIST_SHARE:
        return Framing.CROPPED, None
    if on_edge.sum() < TOUCH_RADII * radius:
        return Framing.AFLOAT, None
    if stretches > 1:
        return Framing.CROPPED, None
    contact = outline[on_edge]
    is_square = len(contact) >= WRIST_RADII * radius and np.ptp(contact, axis=0).min() == 0
    return Framing.WHOLE if is_square else Framing.SLANTED, contact.mean(axis=0)


def _brightest_side(points: np.ndarray, small: np.ndarray) -> np.ndarray:
    """A guess at the wrist in a padded frame: a cut is long and bright, while true edges fade."""
    levels = small[points[:, 1].astype(int), points[:, 0].astype(int)].astype(np.float32)
    sides = [along <= along.min() + 2 for along in (*points.T, *-points.T)]
    return _mean(points[max(sides, key=lambda side: (levels[side] ** 2).sum())])


def _without_closed_fingers(
    points: np.ndarray, depths: np.ndarray, wrist: np.ndarray, radius: float
) -> np.ndarray:
    """Fingers held together are too wide to be told by their width, but they taper for longer."""
    along = points @ unit_length(_mean(points) - wrist).astype(np.float32)
    widest = depths[along > along.max() - HAND_RADII * radius].max()
    last_wide = along[depths >= FULL_WIDTH * widest].max()
    has_fingers = along.max() - last_wide > FIST_TAPER_RADII * widest
    return points[along < last_wide + KNUCKLE_RADII * widest] if has_fingers else points


def _back_of_hand(
    points: np.ndarray, wrist: np.ndarray, radius: float
) -> tuple[np.ndarray, float, np.ndarray]:
    """Centre, radius and direction of the body's far end, however much arm is in the frame."""
    centre = _mean(points)
    for _ in range(4):
        direction = unit_length(centre - wrist)
        along = points @ direction.astype(np.float32)
        back = points.compress(along > along.max() - BACK_RADII * radius, axis=0)
        centre, radius = _mean(back), math.sqrt(len(back) / (1.8 * BACK_RADII))
    return centre, radius, direction
