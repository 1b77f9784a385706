"""Finding the sole in a reference picture, and setting it upright at the working scale."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.numerics.geometry import moved, shift, similarity
from vestigia.samples.sample import Picture
from vestigia.shoeprint.preprocess.image import PX_PER_MM, NormalisedImage, check_size, resampled

# The length given to a sole of unknown scale: an adult's shoe, about EU size 42.
TYPICAL_LENGTH_MM = 293
PREVIEW_PX = 360
# A ruler border lies within this share of each side, and its edge runs along nearly all of it.
BORDER_SHARE = 0.14
STRAIGHT_SHARE = 0.9
EDGE_CONTRAST = 6
# A tilt below this is left alone: it is within what a search covers, and may be the outline's.
NEGLIGIBLE_TILT_DEG = 9
# A sole that stands this straight is taken to be toe up. Guessing is wrong one time in sixteen.
STRAIGHT_DEG = 20
# Background kept round an outline, as a share of its size, so that a shoe's edge is seen.
RIM_SHARE = 0.025


@dataclass(frozen=True)
class Box:
    """A rectangle in some image, its length along the direction that `angle_deg` turns upright."""

    centre: np.ndarray
    width: float
    length: float
    angle_deg: float

    def to_upright(self, zoom: float = 1) -> np.ndarray:
        """Takes the box's centre to the origin."""
        return similarity(self.angle_deg, zoom) @ shift(*-self.centre)

    def corners(self, margin: float = 0) -> np.ndarray:
        reach = np.array([self.width, self.length]) / 2 + margin
        return moved(reach * [(-1, -1), (1, -1), (1, 1), (-1, 1)], np.linalg.inv(self.to_upright()))


def box_at(points: np.ndarray, angle_deg: float) -> Box:
    turn = similarity(angle_deg)
    turned = moved(points, turn)
    low, high = turned.min(axis=0), turned.max(axis=0)
    width, length = high - low + 1
    return Box((low + high) / 2 @ turn[:2, :2], width, length, angle_deg)


def tightest_box(points: np.ndarray) -> Box:
    """The smallest box round some points, turned by 90° at most."""
    corners = cv2.boxPoints(cv2.minAreaRect(points.astype(np.float32)))
    x, y = max(corners[1] - corners[0], corners[2] - corners[1], key=np.linalg.norm)
    angle = (90 - np.degrees(np.arctan2(x, y))) % 180 - 90
    square = 90 * round(angle / 90)
    return box_at(points, square if abs(angle - square) < 1 else float(angle))


def hull_of(mask: np.ndarray) -> np.ndarray:
    """The corners (x, y) of a boolean mask's convex hull, which only a row's ends can be."""
    first = mask.argmax(axis=1)
    last = mask.shape[1] - 1 - cv2.flip(mask.view("u1"), 1).view(bool).argmax(axis=1)
    rows = np.flatnonzero(first | mask[:, 0])
    if not len(rows):
        raise InputError("no usable detail: no tread can be seen")
    # As (y, x) they are in order already, and sorting is most of a hull's cost.
    ends = np.array([rows, first[rows], rows, last[rows]], np.int32).T.reshape(-1, 2)
    return cv2.convexHull(ends, clockwise=True)[:, 0, ::-1]


def detail(image: NormalisedImage) -> np.ndarray:
    """Where the picture is not flat, as bare paper and the corners of a turned picture are."""
    spread = cv2.morphologyEx(image.pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return (spread > min(EDGE_CONTRAST, spread.max() // 4)) & (image.usable > 0)


def _border_depth(image: NormalisedImage, matrix: np.ndarray, width: int, height: int) -> int:
    """The rows at the top of a view down to the last straight edge that crosses all of it."""
    inset, rows = int(width * BORDER_SHARE), int(height * BORDER_SHARE) + 3
    band = image.warp(shift(-inset, 0) @ matrix, (width - 2 * inset, rows)).pixels

    def crossed(step: np.ndarray) -> np.ndarray:
        edge = cv2.dilate((step > EDGE_CONTRAST).view("u1"), np.ones((3, 1), "u1"))
        return cv2.reduce(edge, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S) / edge.shape[1]

    lighter, darker = cv2.subtract(band[2:], band[:-2]), cv2.subtract(band[:-2], band[2:])
    straight = np.flatnonzero(np.maximum(crossed(lighter), crossed(darker)) > STRAIGHT_SHARE)
    return int(straight[-1]) + 3 if len(straight) else 0


def inside_border(image: NormalisedImage, corners: np.ndarray) -> NormalisedImage | None:
    """What lies within a frame of rulers, set upright, if the sheet with these corners has one."""
    box = tightest_box(corners)
    width, height = round(box.width), round(box.length)
    if min(width, height) < 4 / BORDER_SHARE:
        return None
    upright = shift((width - 1) / 2, (height - 1) / 2) @ box.to_upright()

    def depths(view: np.ndarray, across: int, down: int) -> list[int]:
        flipped = shift(0, down - 1) @ np.diag([1, -1, 1]) @ view
        return [_border_depth(image, each, across, down) for each in (view, flipped)]

    left, right = depths(upright[[1, 0, 2]], height, width)
    # A sole's own bars can cross its ends, but no sole's side is straight for its whole length.
    if not (left or right):
        return None
    top, bottom = depths(upright, width, height)
    return image.warp(shift(-left, -top) @ upright, (width - left - right, height - top - bottom))


def _ink(image: NormalisedImage) -> np.ndarray:
    """Pixels that differ from the ground, darker or lighter, less specks and hairlines."""
    pixels = image.pixels
    ground = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))
    contrast = cv2.absdiff(pixels, np.full_like(pixels, ground)) & image.usable
    level, _ = cv2.threshold(contrast, 0, 255, cv2.THRESH_OTSU)
    ink = contrast > 0.6 * level
    dense = cv2.boxFilter(ink.view("u1"), -1, (9, 9), normalize=False) > int(0.15 * 9 * 9)
    _, parts = cv2.connectedComponents(dense.view("u1"))
    areas = np.bincount(parts[dense], minlength=1)
    kept = ink & dense & (areas >= 0.012 * areas.sum()).take(parts)
    return kept if kept.any() else ink


def within(outline: np.ndarray, image: NormalisedImage) -> np.ndarray:
    """255 in the hull of some points of the picture, and on a narrow rim round it."""
    hull = cv2.convexHull(moved(outline, image.matrix).round().astype(np.int32))
    mask = cv2.fillConvexPoly(np.zeros_like(image.usable), hull, 255)
    rim_px = round(2 * RIM_SHARE * np.sqrt(cv2.contourArea(hull)))
    return cv2.polylines(mask, [hull], True, 255, max(1, rim_px))


def _sole_box(ink: np.ndarray) -> Box:
    hull = hull_of(ink)
    box = tightest_box(hull)
    if box.length < 1.5 * box.width:  # A fragment has no axis to find
        return box_at(hull, 0)
    return box if abs(box.angle_deg) > NEGLIGIBLE_TILT_DEG else box_at(hull, 0)


def _is_toe_down(ink: np.ndarray, box: Box) -> bool:
    """The forefoot is wider than the heel."""
    x, y = moved(np.argwhere(ink)[::3, ::-1], box.to_upright()).T
    ends = y < -box.length / 8, y > box.length / 8
    if box.length < 2 * box.width or not all(end.any() for end in ends):
        return False
    upper, lower = (x[end].std() for end in ends)
    return bool(lower > upper)


@dataclass(frozen=True)
class Sole:
    image: NormalisedImage  # The picture, reduced to no less than the working scale
    box: Box  # In `image`
    zoom: float  # From `image` to the working scale


def find_sole(picture: Picture, outline: np.ndarray | None = None) -> Sole:
    """A shoe's `outline`, as points (x, y), takes the place of the ink of a print."""
    check_size(picture)
    longest = max(picture.pixels.shape)
    known = PX_PER_MM / picture.px_per_mm if picture.px_per_mm else None
    image = resampled(picture, min(1, known or 4 * TYPICAL_LENGTH_MM * PX_PER_MM / longest))
    small = NormalisedImage(image.pixels, image.usable, np.eye(3))
    small = small.resized(min(1, PREVIEW_PX / max(image.pixels.shape)))
    if outline is None:
        # The sheet first: the whole scan, rulers and all, may lie askew in the picture.
        sheet = inside_border(small, hull_of(detail(small))) or small
        ink = _ink(sheet)
    else:
        points = moved(outline, small.matrix @ image.matrix).round().astype(np.int32)
        sheet, ink = small, cv2.fillPoly(np.zeros_like(small.pixels), [points], 1) > 0
        image = replace(image, usable=image.usable & within(outline, image))
    box = _sole_box(ink)
    back = np.linalg.inv(sheet.matrix)
    angle = box.angle_deg + float(np.degrees(np.arctan2(sheet.matrix[0, 1], sheet.matrix[1, 1])))
    if (outline is not None or abs(angle) > STRAIGHT_DEG) and _is_toe_down(ink, box):
        angle += 180
    enlarged = np.sqrt(abs(np.linalg.det(back)))
    box = Box(moved(box.centre[None], back)[0], box.width * enlarged, box.length * enlarged, angle)
    if known:
        return Sole(image, box, known / image.matrix[1, 1])
    return Sole(image, box, TYPICAL_LENGTH_MM * PX_PER_MM / box.length)
