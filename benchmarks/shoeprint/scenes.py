"""FID-300's marks as they might have been captured. Every picture made here is simulated."""

import io
from functools import cache

import cv2
import numpy as np
from PIL import Image

from benchmarks.common import data_folder
from vestigia.samples.colour import LUMA
from vestigia.samples.source import ImageSource, SampleSource
from vestigia.synthetic.marks import turn

PPI = 50.8
USUAL_TAGS = (100, 120, 144, 150, 200, 240, 300, 350, 400)


def as_file(pixels, subject, tag=None, ppi=None, format="JPEG"):
    """A file, with a resolution tag or a stated scale if one is given."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, quality=92, **{"dpi": (tag, tag)} if tag else {})
    image = ImageSource(file.getvalue(), "scene", ppi, "given" if ppi else "unknown")
    return SampleSource("scene", subject, (image,))


def enlarged(pixels, random):
    """The picture, its true ppi, and a plausible tag that is a fifth or more away."""
    zoom = random.uniform(1.5, 4)
    large, ppi = (
        cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC),
        PPI * zoom,
    )
    tags = [
        tag
        for tag in USUAL_TAGS
        if abs(np.log(tag / ppi)) > 0.2 and 60 < max(large.shape) / tag * 25.4 < 620
    ]
    return large, round(ppi), int(random.choice(tags or [ppi / 1.5]))


@cache
def _floors():
    return sorted(
        path for path in data_folder("floors").rglob("*") if path.suffix in (".jpg", ".png")
    )


def floor(shape, random):
    """A photograph of a floor, tiled, with mean 0 and standard deviation 1."""
    tile = cv2.imread(_floors()[random.integers(len(_floors()))], cv2.IMREAD_GRAYSCALE)
    tiled = np.tile(tile, np.ceil(np.divide(shape, tile.shape)).astype(int))[: shape[0], : shape[1]]
    return (tiled - tiled.mean()) / tiled.std()


def in_hue_alone(pixels, random, most_shading=14):
    """Mark and ground are of equal brightness, in two hues, over the shading of a floor."""
    across = np.linalg.svd(LUMA[None])[2][1:]
    angle = random.uniform(0, 2 * np.pi)
    tint = np.array([np.cos(angle), np.sin(angle)]) @ across * random.uniform(25, 70)
    shading = 120 + random.uniform(0, most_shading) * floor(pixels.shape, random)
    colour = shading[..., None] + (pixels[..., None] / 127.5 - 1) * tint
    return (colour + random.normal(0, 2, colour.shape)).clip(0, 255).astype(np.uint8)


def under_coloured_light(pixels, random):
    """Still a grey mark, beside a coloured label and under a tinted lamp."""
    colour = pixels[..., None] * random.uniform(0.6, 1, 3) + random.normal(0, 3, (*pixels.shape, 3))
    colour[:20, :50] = random.uniform(0, 255, 3)
    return colour.clip(0, 255).astype(np.uint8)


def on_a_floor(marks, corners, shape, random):
    """Each mark is turned a little, and fades into the floor at its rim."""
    scene = 150 + random.uniform(4, 16) * floor(shape, random)
    for pixels, (top, left) in zip(marks, corners, strict=True):
        angle = random.uniform(-10, 10)
        mark = turn((pixels - np.median(pixels) + 150).astype("f4"), angle, 150)
        cover = turn(np.ones(pixels.shape, "f4"), angle, 0)
        cover = (2 * cv2.blur(cover, (9, 9), borderType=cv2.BORDER_CONSTANT) - 1).clip(0, 1)
        part = scene[top : top + len(mark), left : left + mark.shape[1]]
        cut = np.s_[: len(part), : part.shape[1]]
        part += cover[cut] * (mark[cut] - part)
    return scene.clip(0, 255).astype(np.uint8)


def in_a_wide_view(pixels, random):
    """Somewhere on 70 × 52 cm of floor."""
    shape = 1050, 1400
    corner = [
        random.integers(side - own - 60) for side, own in zip(shape, pixels.shape, strict=True)
    ]
    return on_a_floor([pixels], [corner], shape, random)


def fragment(pixels, random):
    """A strip of 25 to 40 mm by 50 to 90, enlarged, with its true ppi."""
    shape = np.minimum([random.integers(100, 180), random.integers(50, 80)], pixels.shape)
    top, left = (np.subtract(pixels.shape, shape) * [0.3, 0.5]).astype(int)
    part, zoom = pixels[top : top + shape[0], left : left + shape[1]], random.uniform(2, 8)
    return cv2.resize(part, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), PPI * zoom


def on_grained_wood(pixels, random):
    """Fainter than the grain, in the middle of 35 × 16 cm of floor."""
    woods = [path for path in _floors() if path.name.startswith("wood")]
    wood = np.tile(cv2.imread(woods[random.integers(len(woods))], cv2.IMREAD_GRAYSCALE), (4, 4))
    wood = turn(wood, random.uniform(0, 180), 128)
    scene = _detail(cv2.getRectSubPix(wood, (330, 700), np.divide(wood.shape[::-1], 2)))
    mark = _detail(pixels)[:680, :310]
    mark *= np.minimum.outer(*(np.clip(8 * np.hanning(side), 0, 1) for side in mark.shape))
    top, left = np.subtract(scene.shape, mark.shape) // 2
    scene[top : top + len(mark), left : left + mark.shape[1]] += random.uniform(0.5, 1) * mark
    return (128 + 20 * scene).clip(0, 255).astype(np.uint8)


def _detail(pixels):
    detail = pixels - cv2.GaussianBlur(pixels.astype("f4"), (0, 0), 12)
    return detail / detail.std()


def side_by_side(first, second, random):
    """Up to 5 cm apart. A third of the pairs lie on blank grey, the others on a floor."""
    gap, drop = random.integers(0, 100), random.integers(0, 120)
    corners = (20, 20), (20 + drop, 20 + first.shape[1] + gap)
    shape = max(len(first), len(second) + drop) + 80, corners[1][1] + second.shape[1] + 80
    if random.random() > 1 / 3:
        return on_a_floor([first, second], corners, shape, random)
    scene = np.full(shape, 170, np.uint8)
    for pixels, (top, left) in zip((first, second), corners, strict=True):
        scene[top : top + len(pixels), left : left + pixels.shape[1]] = pixels
    return scene
