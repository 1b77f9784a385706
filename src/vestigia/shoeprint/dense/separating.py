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
from vestigia.shoeprint.dense.scale import MOST_ZOOM, Scale, guessed_zoom
from vestigia.shoeprint.preprocess.fullest import Patch, fullest_patch
from vestigia.shoeprint.preprocess.mark import Mark, read_despite_scale

# In vectors, from a fragment to a large boot.
WIDTHS, LENGTHS = (4, 6, 8, 10, 12, 14), (4, 6, 8, 11, 14, 18, 22, 26, 30, 34, 38)
SIZES = {width: [length for length in LENGTHS if length >= width] for width in WIDTHS}
TURNS_DEG = range(0, 180, 15)
MOST_MARKS = 8
# A vector counts for a box by how far it exceeds this share of the clearest tread that is left.
LEVEL = 0.68
# The least clearness of a mark: in itself, as a share of the first mark's, and in sum.
FAINTEST, FAINTEST_SHARE, LEAST_GAIN = 0.33, 0.45, 2.0
# A box is cut where its tread falls to this share of that on both sides.
VALLEY = 0.62
# Vectors kept round a box.
MARGIN = 0.8
# A picture of several marks is larger than the first guess, which is of one.
GUESSES = (1, 1.5, 2.2)
# Unasked, a second mark is mentioned only if it is this share of the first's clearness and sum.
NOTABLE_SHARE, NOTABLE_GAIN = 0.75, 0.3
# A picture within these vectors holds one sole at most.
ONE_SOLE = 18, 46


def find_marks(picture: Picture) -> list[Region]:
    """The clearest first. Where one may be two, as a heel and a forefoot may, it has both parts."""
    tread = _clearest_tread(read_despite_scale(picture))
    to_picture = np.linalg.inv(tread.rendering.canvas.matrix)

    def region(box: Patch, parts: tuple[Region, ...] = ()) -> Region:
        return Region(moved(box.corners(MARGIN), to_picture), parts)

    return [
        region(box, tuple(map(region, _parts(box)))) for box in islice(_boxes(tread), MOST_MARKS)
    ]


def seems_several(tread: Tread) -> bool:
    if all(np.less_equal(sorted(tread.rendering.canvas.shape), ONE_SOLE)):
        return False
    boxes = _boxes(tread)
    first, second = next(boxes, None), next(boxes, None)
    if not (first and second):
        return False
    is_clear = _clearness(second) > NOTABLE_SHARE * _clearness(first)
    return is_clear and second.gain > NOTABLE_GAIN * first.gain


def _clearest_tread(mark: Mark) -> Tread:
    picture = mark.picture
    if picture.ppi and picture.scale_source not in DOUBTED:
        return locate(mark, False, CONFIG)
    guess = guessed_zoom(mark.box.width, mark.box.length)
    zooms = [min(guess * factor, max(guess, MOST_ZOOM)) for factor in GUESSES] + [1] * bool(
        picture.ppi
    )
    treads = (locate(mark, False, CONFIG, Scale(zoom)) for zoom in dict.fromkeys(zooms))
    return max(treads, key=lambda tread: tread.clearness(CONFIG))


def _boxes(tread: Tread) -> Iterator[Patch]:
    """Each is the fullest of what the earlier ones left."""
    left = np.sqrt(tread.rendering.features.importance(CONFIG) * tread.rendering.usable())
    least = FAINTEST
    while True:
        clearest = float(cv2.blur(left, (WIDTHS[0],) * 2, borderType=cv2.BORDER_CONSTANT).max())
        if clearest < least:
            return
        box = fullest_patch(left, LEVEL * clearest, SIZES, TURNS_DEG)
        if box.gain < LEAST_GAIN:
            return
        yield box
        least = max(least, FAINTEST_SHARE * clearest)
        cv2.fillConvexPoly(left, np.rint(16 * box.corners(0.3)).astype(np.int32), 0, shift=4)


def _clearness(box: Patch) -> float:
    return float(np.quantile(box.values, 0.75))


def _parts(box: Patch) -> list[Patch]:
    cuts = [cut for axis in (0, 1) for cut in _cuts(box, axis) if cut[0] < VALLEY]
    return list(min(cuts, key=lambda cut: cut[0])[1:]) if cuts else []


def _cuts(box: Patch, axis: int) -> Iterator[tuple[float, Patch, Patch]]:
    """Each way to cut it across this axis, with the share of the tread that lies on the cut."""
    profile = box.values.mean(axis=1 - axis)
    for cut in range(WIDTHS[0], len(profile) - WIDTHS[0]):
        before, _, after = np.split(box.values, [cut, cut + 1], axis)
        onward = shift(*np.eye(2)[1 - axis] * (cut + 1))
        sides = min(profile[:cut].max(), profile[cut + 1 :].max())
        yield profile[cut] / sides, Patch(box.to_map, before), Patch(box.to_map @ onward, after)
