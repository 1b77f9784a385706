"""Several marks in one picture: sole-sized boxes laid on the network's map of tread."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np

from vestigia.method import Region
from vestigia.numerics.geometry import moved, shift
from vestigia.samples.sample import DOUBTED, Picture
from vestigia.shoeprint.dense.config import CONFIG
from vestigia.shoeprint.dense.locating import Tread, locate
from vestigia.shoeprint.dense.scale import Scale, guessed_zoom
from vestigia.shoeprint.preprocess.fullest import Patch, fullest_patch
from vestigia.shoeprint.preprocess.mark import Mark, read_despite_scale

# In vectors, from a fragment to a large boot.
WIDTHS, LENGTHS = (5, 8, 10, 12, 14), (5, 8, 11, 14, 18, 22, 26, 30, 34, 39)
SIZES = {width: [length for length in LENGTHS if length >= width] for width in WIDTHS}
TURNS_DEG = range(0, 180, 15)
SMALLEST_PART = 4
MOST_MARKS = 8
# A vector counts for a box by how far it exceeds this share of the clearest tread, or the least.
LEVEL_SHARE, LEAST_LEVEL = 0.35, 0.2
# Bare ground costs no more than this, so that one box spans the gap from a heel to its forefoot.
BARE = 0.2
# What a further box must gain: in itself, and as a share of the first.
LEAST_GAIN, LEAST_SHARE = 3, 0.05
# The fullest box may lie across two marks, so this many turns are tried for the first. Each box
# of a layout then counts against it by so much.
FIRST_TURNS, BOX_COST = 8, 8
# A box is cut where its tread falls to this share of that on both sides.
VALLEY = 0.68
# Vectors kept round a box.
MARGIN = 1.2
# The first guess at a size is of one mark, so it is resized, within these factors, until the
# tread has this breadth in vectors. A tag is kept if it is within the last factors of that size.
RESIZING, BREADTH, TAG_FITS = (0.7, 3), 9, (0.6, 2)
# Its breadth is measured at this share of the plainest, which parts two soles that nearly touch.
PLAINLY = 0.55
# Unasked, a second mark is mentioned only if it is this share of the first's clearness and sum.
NOTABLE_SHARE, NOTABLE_GAIN = 0.5, 0.08
# A picture within these vectors holds one sole at most.
ONE_SOLE = 16, 44


def find_marks(picture: Picture) -> list[Region]:
    """The fullest first. Where one may be two, as a heel and a forefoot may, it has both parts."""
    tread = _at_a_likely_size(read_despite_scale(picture))
    to_picture = np.linalg.inv(tread.rendering.canvas.matrix)

    def region(box: Patch, parts: tuple[Region, ...] = ()) -> Region:
        return Region(moved(box.corners(MARGIN), to_picture), parts)

    return [region(box, tuple(map(region, _parts(box)))) for box in _layout(_shown(tread))]


def seems_several(tread: Tread) -> bool:
    if all(np.less_equal(sorted(tread.rendering.canvas.shape), ONE_SOLE)):
        return False
    shown = _shown(tread)
    first, *others = islice(_boxes(shown, fullest_patch(shown, BARE, SIZES, TURNS_DEG)), 2)
    return any(
        _clearness(second) > NOTABLE_SHARE * _clearness(first)
        and second.gain > NOTABLE_GAIN * first.gain
        for second in others
    )


def _at_a_likely_size(mark: Mark) -> Tread:
    """Without a sure scale, the broadest stretch of tread is taken to be a sole's breadth."""
    picture = mark.picture
    if picture.ppi and picture.scale_source not in DOUBTED:
        return locate(mark, False, CONFIG)
    guess = guessed_zoom(mark.box.width, mark.box.length)
    first = locate(mark, False, CONFIG, Scale(guess))
    shown = cv2.blur(_shown(first), (2, 2))
    is_tread = np.pad(shown > PLAINLY * shown.max(), 1).view(np.uint8)
    breadth = 2 * cv2.distanceTransform(is_tread, cv2.DIST_L2, 5).max()
    zoom = guess * float(np.clip(BREADTH / max(breadth, 1), *RESIZING))
    if picture.ppi and TAG_FITS[0] <= zoom <= TAG_FITS[1]:
        zoom = 1
    return first if zoom == guess else locate(mark, False, CONFIG, Scale(zoom))


def _shown(tread: Tread) -> np.ndarray:
    """How plainly each vector shows tread. One that counts neither way has the value `BARE`."""
    plain = np.sqrt(tread.rendering.features.importance(CONFIG) * tread.rendering.usable())
    clearest = cv2.blur(plain, (SMALLEST_PART,) * 2, borderType=cv2.BORDER_CONSTANT).max()
    return (plain - max(LEAST_LEVEL, LEVEL_SHARE * clearest) + BARE).clip(0)


def _layout(shown: np.ndarray) -> list[Patch]:
    turned = (fullest_patch(shown, BARE, SIZES, [turn]) for turn in TURNS_DEG)
    fullest, *others = sorted(turned, key=lambda box: -box.gain)[:FIRST_TURNS]
    if fullest.gain < LEAST_GAIN:
        return []
    layouts = [list(_boxes(shown, fullest))]
    if len(layouts[0]) > 1:
        layouts += [list(_boxes(shown, first)) for first in others]
    best = max(layouts, key=lambda boxes: sum(box.gain - BOX_COST for box in boxes))
    return sorted(best, key=lambda box: -box.gain)


def _boxes(shown: np.ndarray, first: Patch) -> Iterator[Patch]:
    """After the first, each is the fullest of what the earlier ones left."""
    left, box = shown.copy(), first
    for _ in range(MOST_MARKS):
        yield box
        cv2.fillConvexPoly(left, np.rint(16 * box.corners(1)).astype(np.int32), 0, shift=4)
        box = fullest_patch(left, BARE, SIZES, TURNS_DEG)
        if box.gain < max(LEAST_GAIN, LEAST_SHARE * first.gain):
            return


def _clearness(box: Patch) -> float:
    return float(np.quantile(box.values, 0.75))


def _parts(box: Patch) -> list[Patch]:
    cuts = [cut for axis in (0, 1) for cut in _cuts(box, axis) if cut[0] < VALLEY]
    return list(min(cuts, key=lambda cut: cut[0])[1:]) if cuts else []


def _cuts(box: Patch, axis: int) -> Iterator[tuple[float, Patch, Patch]]:
    """Each way to cut it across this axis, with the share of the tread that lies on the cut."""
    profile = box.values.mean(axis=1 - axis)
    for cut in range(SMALLEST_PART, len(profile) - SMALLEST_PART):
        before, _, after = np.split(box.values, [cut, cut + 1], axis)
        onward = shift(*np.eye(2)[1 - axis] * (cut + 1))
        sides = min(profile[:cut].max(), profile[cut + 1 :].max())
        yield (
            profile[cut] / (sides + 1e-9),
            Patch(box.to_map, before),
            Patch(box.to_map @ onward, after),
        )
