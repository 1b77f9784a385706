"""The shoe in a photograph of its sole, or of a cast, told from whatever it lies on."""

import cv2
import numpy as np

from vestigia.numerics.geometry import moved, shift
from vestigia.samples.sample import Picture
from vestigia.shoeprint.dense.rendering import render_whole
from vestigia.shoeprint.dense.scale import guessed_zoom
from vestigia.shoeprint.preprocess.fullest import fullest_patch
from vestigia.shoeprint.preprocess.image import at_size, resampled

# The outline is drawn in a copy of this length, whose rim is taken to be mostly background.
CUT_PX, RIM_PX = 160, 8
# The box in which a shoe is looked for: its lengths for each width, and its turns.
SIZES = {width: [round(width * ratio) for ratio in (2.5, 2.9, 3.3)] for width in range(14, 66, 4)}
TURN_STEP_DEG = 6
# A box grows while this share of what it takes in is tread and unlike the rim.
FILLED = 0.6
# Margins round its (width, length), in its widths: what may be shoe, what likely is, and surely.
REACH, LIKELY, CORE = (0.25, 0.45), (0, 0), (-0.3, -0.3)
ROUNDS = 2
# Rulers, labels and laces that touch the shoe are narrower than this share of its width.
NARROW = 0.4


def shoe_outline(picture: Picture) -> np.ndarray | None:
    """Its points (x, y), or None if nothing stands out from the background.

    A box of a shoe's proportions is laid on what shows tread and looks unlike the picture's rim.
    GrabCut then learns the looks of what lies inside and outside it, and finds the edge.
    """
    shape = picture.pixels.shape
    size = [max(4 * RIM_PX, round(side * CUT_PX / max(shape))) for side in shape[::-1]]
    looks = _looks(picture, (size[0], size[1]))
    unlike = _unlike_the_rim(looks)
    box = fullest_patch(
        (unlike + _tread(picture, looks.shape[1::-1])) / 2,
        FILLED,
        SIZES,
        range(0, 180, TURN_STEP_DEG),
    )
    if box.gain <= 0:
        return None
    labels = np.full(unlike.shape, cv2.GC_BGD, np.uint8)
    for margins, label in ((REACH, cv2.GC_PR_BGD), (LIKELY, cv2.GC_PR_FGD), (CORE, cv2.GC_FGD)):
        corners = box.corners(np.multiply(margins, box.values.shape[1]))
        cv2.fillConvexPoly(labels, corners.round().astype(np.int32), label)
    labels[(labels == cv2.GC_PR_FGD) & (unlike == 0)] = cv2.GC_PR_BGD
    if np.count_nonzero(labels % 2 == 0) > CUT_PX:
        cv2.setRNGSeed(0)
        background, shoe = np.zeros((2, 1, 65))
        cv2.grabCut(looks, labels, (0, 0, 0, 0), background, shoe, ROUNDS, cv2.GC_INIT_WITH_MASK)
    side = 2 * round(NARROW * box.values.shape[1] / 2) + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
    found = cv2.morphologyEx(labels % 2, cv2.MORPH_OPEN, disc)
    outlines, _ = cv2.findContours(found, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    stretch = np.diag([*np.divide(shape[::-1], size), 1])
    outline = max(outlines, key=cv2.contourArea)[:, 0].astype(float)
    return moved(outline, shift(-0.5, -0.5) @ stretch @ shift(0.5, 0.5))


def _tread(picture: Picture, size: tuple[int, ...]) -> np.ndarray:
    """The probability that tread shows, at each pixel of a copy of this size."""
    image = resampled(picture, guessed_zoom(*picture.pixels.shape))
    tread = render_whole(image).features.tread
    return cv2.resize(tread / (tread.max() + 1e-9), size)


def _unlike_the_rim(looks: np.ndarray) -> np.ndarray:
    is_rim = np.ones(looks.shape[:2], bool)
    is_rim[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX] = False
    usual = np.median(looks[is_rim], axis=0)
    spread = np.median(abs(looks[is_rim] - usual), axis=0) + 2
    unlike = np.log1p(np.linalg.norm((looks - usual) / spread, axis=2))
    levels = (unlike * 255 / (unlike.max() + 1e-9)).astype(np.uint8)
    return cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1]


def _looks(picture: Picture, size: tuple[int, int]) -> np.ndarray:
    """Three channels: brightness, the strongest difference in hue, and roughness."""
    fine = at_size(picture.pixels, (4 * size[0], 4 * size[1]))
    roughness = at_size(cv2.absdiff(fine, cv2.blur(fine, (5, 5))).astype(np.float32), size)
    roughness = 30 * np.log1p(cv2.blur(roughness, (3, 3)))
    if picture.colour is None:
        brightness, hue = at_size(fine, size), np.zeros(size[::-1])
    else:
        brightness, *hues = cv2.split(
            cv2.cvtColor(at_size(picture.colour, size), cv2.COLOR_RGB2Lab)
        )
        hue = max(hues, key=np.std)
    return np.dstack([brightness, hue, roughness]).astype(np.uint8)
