"""A recipe applied to a picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.numerics.geometry import shift, similarity
from vestigia.samples.colour import is_neutral
from vestigia.samples.decode import MIN_GREY_RANGE
from vestigia.samples.mixing import rounded, with_mix
from vestigia.samples.recipe import Colours, Mix, Point, Recipe, Rectangle, Stroke
from vestigia.samples.sample import MM_PER_INCH, Picture

Box = tuple[int, int, int, int]

# Towards the horizon, corrected ground is stretched without end. Beyond this it holds no detail.
MAX_STRETCH = 2.5
# A turned or corrected picture may have this many times the pixels of its original, or
# ALWAYS_ALLOWED_PIXELS if that is more.
MAX_GROWTH = 6
ALWAYS_ALLOWED_PIXELS = 16e6
MAX_WARPED_SIDE_PX = 32_766  # OpenCV's limit
# About a second of drawing.
MAX_PAINTED_PIXELS = 5e9


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a recipe puts a photograph. The crop is measured in the frame that `matrix` gives."""

    matrix: np.ndarray  # Perspective, then turn
    bounds: Box  # Of the whole photograph
    box: Box  # Of what is kept
    ppi: float | None
    scale_source: str


def recipe_scale(recipe: Recipe) -> tuple[float | None, str]:
    """Its ppi, if it has one, and where that comes from."""
    flatten, ppi = _rectification(recipe.rectangle) if recipe.rectangle else (np.eye(3), None)
    if ruler := recipe.ruler:
        ends = mapped(ruler.points, flatten)
        ppi = math.dist(*ends) / ruler.length_mm * MM_PER_INCH
        return ppi, "ruler, read automatically" if ruler.automatic else "ruler"
    return (recipe.ppi, "given") if recipe.ppi or not ppi else (ppi, "rectangle")


def mapped(points: Sequence[Point] | np.ndarray, matrix: np.ndarray) -> np.ndarray:
    seen = np.column_stack([points, np.ones(len(points))]) @ matrix.T
    if seen[:, 2].min() <= 0:
        raise InputError("the recipe has a point beyond the horizon of its perspective")
    return seen[:, :2] / seen[:, 2:]


def lay_out(recipe: Recipe, size: tuple[int, int]) -> Layout:
    width, height = size
    if recipe.size and recipe.size != size:
        made_for = " × ".join(map(str, recipe.size))
        raise InputError(f"the recipe is for an image of {made_for} pixels, not {width} × {height}")
    flatten = _rectification(recipe.rectangle)[0] if recipe.rectangle else np.eye(3)
    turn = similarity(recipe.angle_deg).round(15)  # Quarter turns are exact.
    pivot = np.array(size) // 2  # Whole, so that a quarter turn blurs nothing
    matrix = shift(*pivot) @ turn @ shift(*-pivot) @ flatten
    box = bounds = _bounds(matrix, size)
    crops: list[Sequence[float]] = [recipe.crop] if recipe.crop else []
    if recipe.outline:
        outline = mapped(recipe.outline, matrix)
        crops.append([*outline.min(axis=0), *outline.max(axis=0)])
    for crop in crops:
        left, top, right, bottom = map(round, crop)
        box = max(left, box[0]), max(top, box[1]), min(right, box[2]), min(bottom, box[3])
    if box[0] >= box[2] or box[1] >= box[3]:
        raise InputError("the recipe's crop lies outside the image")
    return Layout(matrix, bounds, box, *recipe_scale(recipe))


def prepare(picture: Picture, recipe: Recipe) -> Picture:
    """The recipe's scale, if it has one, replaces the picture's."""
    layout = lay_out(recipe, picture.pixels.shape[::-1])
    pixels, usable = picture.pixels, _usable(recipe, picture.pixels.shape)
    colour = None if picture.colour is None else _placed_colour(picture, usable, layout)
    if usable is not None:
        pixels = pixels & usable  # Before any interpolation can spread what was painted out
    if recipe.rectangle or recipe.angle_deg:
        usable = np.full_like(pixels, 255) if usable is None else usable
        pixels, usable = _warped(pixels, layout), _warped(usable, layout)
    else:
        left, top, right, bottom = layout.box
        pixels = pixels[top:bottom, left:right].copy()
        usable = None if usable is None else usable[top:bottom, left:right]
    mask = None if usable is None or usable.min() == 255 else usable == 255
    if layout.ppi is not None:
        picture = replace(picture, ppi=layout.ppi, scale_source=layout.scale_source, notes=())
    if recipe.rectangle or recipe.angle_deg or recipe.crop or recipe.outline:
        placement = shift(-layout.box[0], -layout.box[1]) @ layout.matrix
        framed = None if recipe.crop or recipe.outline else picture.framed
        if framed is not None:
            framed = cv2.perspectiveTransform(framed[None], placement)[0]
        picture = replace(picture, framed=framed, placement=placement)
    picture = _coloured(replace(picture, pixels=pixels, mask=mask, colour=colour), recipe)
    counted = None if mask is None else mask.view(np.uint8)
    darkest, lightest = cv2.minMaxLoc(picture.pixels, counted)[:2]
    may_differ_in_hue = picture.colour is not None and not recipe.colour
    if lightest - darkest < MIN_GREY_RANGE and not may_differ_in_hue:
        raise InputError("no usable detail is left after the crop and the paint")
    if mask is not None:
        picture.pixels[~mask] = round(cv2.mean(picture.pixels, counted)[0])
    return picture


def _coloured(picture: Picture, recipe: Recipe) -> Picture:
    """Of all mixes, the one along the line from mark to ground sets them furthest apart."""
    if isinstance(recipe.colour, Colours):
        return with_mix(picture, rounded(np.subtract(recipe.colour.ground, recipe.colour.mark)))
    return with_mix(picture, recipe.colour.weights) if isinstance(recipe.colour, Mix) else picture


def _placed_colour(
    picture: Picture, usable: np.ndarray | None, layout: Layout
) -> np.ndarray | None:
    """As reduced as it was. What takes no part has the mean colour of the rest."""
    assert picture.colour is not None
    colour, size = picture.colour, picture.colour.shape[1::-1]
    counts = np.full(size[::-1], 255, np.uint8)
    if usable is not None:
        # A reduced pixel beside the paint may hold some of what lies under it.
        touched = cv2.resize(usable, size, interpolation=cv2.INTER_AREA) < 255
        counts[cv2.dilate(touched.view(np.uint8), np.ones((3, 3), np.uint8)) > 0] = 0
    left, top, right, bottom = layout.box
    before = np.divide(size, picture.pixels.shape[::-1])
    box = np.array([right - left, bottom - top])
    placed_size = np.ceil(box * before.min()).astype(int)
    _check_growth(placed_size, counts)
    after = np.diag([*placed_size / box, 1]) @ shift(-left, -top)
    matrix = _between_centres(after @ layout.matrix @ np.diag([*1 / before, 1]))
    colour, kept = (
        cv2.warpPerspective(each, matrix, placed_size.tolist(), borderMode=cv2.BORDER_REPLICATE)
        for each in (colour, counts)
    )
    colour[kept < 255] = cv2.mean(colour, (kept == 255).view(np.uint8))[:3]
    return None if is_neutral(colour) else colour


def _rectification(rectangle: Rectangle) -> tuple[np.ndarray, float]:
    """The map that squares the rectangle where it lies, never mirroring, and the ppi after it."""
    corners, areas = np.array(rectangle.corners), rectangle.corner_areas
    px_per_mm = math.sqrt(abs(np.mean(areas)) / (rectangle.width_mm * rectangle.height_mm))
    half = np.array([rectangle.width_mm, math.copysign(rectangle.height_mm, areas[0])]) / 2
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * half * px_per_mm
    across, down = corners[1] - corners[0]
    quarters = round(math.atan2(-down, across) / (math.pi / 2))
    square = square @ similarity(90 * quarters)[:2, :2].T
    centre = corners.mean(axis=0)
    centred = cv2.getPerspectiveTransform((corners - centre).astype("f4"), square.astype("f4"))
    if not np.isfinite(centred).all() or not 1e-3 < np.linalg.det(centred) < 1e3:
        raise InputError("the four corners cannot be those of a rectangle of that size")
    return shift(*centre) @ centred @ shift(*-centre), px_per_mm * MM_PER_INCH


def _bounds(matrix: np.ndarray, size: tuple[int, int]) -> Box:
    width, height = size
    corners = np.array([(0, 0, 1), (width, 0, 1), (width, height, 1), (0, height, 1)]) @ matrix.T
    nearest = 1 / MAX_STRETCH
    outline = [corner for corner in corners if corner[2] >= nearest]
    for start, end in pairwise([*corners, corners[0]]):
        if (start[2] < nearest) != (end[2] < nearest):
            outline.append(start + (end - start) * (nearest - start[2]) / (end[2] - start[2]))
    if not outline:
        raise InputError("the recipe's rectangle lies outside the image")
    points = np.array([point[:2] / point[2] for point in outline]).round(3)
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def _check_growth(size: Sequence[int] | np.ndarray, original: np.ndarray) -> None:
    allowed = max(MAX_GROWTH * original.size, ALWAYS_ALLOWED_PIXELS)
    if math.prod(size) > allowed or max(*size, *original.shape) > MAX_WARPED_SIDE_PX:
        raise InputError("turned and corrected, the image would be too large; crop it closer")


def _between_centres(matrix: np.ndarray) -> np.ndarray:
    """OpenCV counts from the centre of the first pixel."""
    return shift(-0.5, -0.5) @ matrix @ shift(0.5, 0.5)


def _warped(pixels: np.ndarray, layout: Layout) -> np.ndarray:
    left, top, right, bottom = layout.box
    size = right - left, bottom - top
    _check_growth(size, pixels)
    matrix = _between_centres(shift(-left, -top) @ layout.matrix)
    return cv2.warpPerspective(pixels, matrix, size, flags=cv2.INTER_LINEAR)


def _usable(recipe: Recipe, shape: tuple[int, ...]) -> np.ndarray | None:
    """255 within the outline and clear of paint, else 0. None if there is neither."""
    usable = unpainted(recipe.paint, shape) if recipe.paint else None
    if not recipe.outline:
        return usable
    within = np.zeros(shape, np.uint8)
    cv2.fillPoly(within, [np.floor(recipe.outline).astype(np.int32)], 255)
    return within if usable is None else within & usable


def unpainted(strokes: tuple[Stroke, ...], shape: tuple[int, ...]) -> np.ndarray:
    """255 where no paint lies, else 0."""
    usable, budget = np.full(shape, 255, np.uint8), MAX_PAINTED_PIXELS
    for stroke in strokes:
        points = np.floor([stroke.points[0], *stroke.points]).astype(np.int32)
        brush_px = round(2 * stroke.radius_px)
        lengths = np.hypot(*np.diff(points, axis=0).T)
        # A row costs about as much to start as to fill for a thousand pixels.
        budget -= ((lengths + brush_px) * (brush_px + 1000)).sum()
        if budget < 0:
            raise InputError("the recipe has too much paint; crop instead of painting large areas")
        cv2.polylines(usable, [points], False, 255 if stroke.restore else 0, brush_px)
    return usable
