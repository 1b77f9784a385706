"""Drawn soles as clean test impressions and as dirty scene marks."""

import cv2
import numpy as np
from numpy.random import Generator

from vestigia.method import DrawnSet
from vestigia.numerics.threads import parallel_map
from vestigia.samples.sample import MM_PER_INCH, Picture, Sample
from vestigia.synthetic.soles import draw_sole, noise

PX_PER_MM = 2
PPI = PX_PER_MM * MM_PER_INCH
CASE_SOLES = 60
# Which of some soles, none of them in the collection, left each scene's mark.
SERIES = (0, 1, 0, 2, 0, 3)


def _grey(values: np.ndarray) -> np.ndarray:
    return np.clip(values, 0, 255).astype(np.uint8)


def draw_reference(seed: int) -> np.ndarray:
    """An inked impression of sole `seed` on white paper."""
    random = np.random.default_rng([seed, 1])
    contact = np.pad(draw_sole(seed, random.uniform(272, 296), PX_PER_MM), ((4, 4), (0, 0)))
    ink = 0.8 + 0.08 * noise(contact.shape, 70, random) + 0.1 * noise(contact.shape, 1.6, random)
    return _grey(250 - 250 * contact * ink)


def turn(pixels: np.ndarray, angle_deg: float, fill: float) -> np.ndarray:
    """Turned anticlockwise, on a canvas large enough to lose nothing."""
    height, width = pixels.shape
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), angle_deg, 1)
    size = np.ceil(np.abs(matrix[:, :2]) @ (width, height) - 1e-6).astype(int)
    matrix[:, 2] += (size - (width, height)) / 2
    return cv2.warpAffine(pixels, matrix, size.tolist(), flags=cv2.INTER_CUBIC, borderValue=fill)


def draw_mark(reference: np.ndarray, random: Generator, angle_deg: float = 0) -> np.ndarray:
    """The front or back of a print, patchy and smeared, on a stained and scratched floor."""
    length = int(len(reference) * random.uniform(0.55, 0.7))
    part = reference[:length] if random.random() < 0.7 else reference[-length:]
    contact = turn(1 - part.astype(np.float32) / 250, angle_deg, 0)
    shape = contact.shape
    transfer = np.clip(0.75 + 0.4 * noise(shape, 55, random) + 0.3 * noise(shape, 3, random), 0, 1)
    floor = 175 + 14 * noise(shape, 90, random) + 8 * noise(shape, 9, random)
    for _ in range(9):
        start, end = (random.random((2, 2)) * shape[::-1]).astype(int).tolist()
        cv2.line(floor, start, end, random.uniform(120, 215), int(random.integers(1, 3)))
    stains = np.clip(noise(shape, 14, random) - 1.7, 0, 0.5)
    marked = floor * (1 - 0.62 * contact * transfer) * (1 - stains)
    return _grey(cv2.GaussianBlur(marked, (0, 0), 0.8) + 9 * noise(shape, 1.3, random))


def draw_case(seed: int) -> DrawnSet:
    """A small collection of soles, and a turned mark left by one of them."""
    random = np.random.default_rng([seed, 2])
    drawings = list(parallel_map(draw_reference, range(seed, seed + CASE_SOLES)))
    names = [f"sole-{number:02d}" for number in range(1, CASE_SOLES + 1)]
    references = [
        Sample((Picture(pixels, PPI),), name, name)
        for pixels, name in zip(drawings, names, strict=True)
    ]
    culprit = random.integers(CASE_SOLES)
    mark = draw_mark(drawings[culprit], random, angle_deg=random.uniform(20, 50))
    return DrawnSet(references, [Sample((Picture(mark, PPI),), "scene-mark", names[culprit])])


def draw_series(seed: int) -> DrawnSet:
    """A shoe taken in custody, and marks from unsolved scenes, several of which it left."""
    random = np.random.default_rng([seed, 3])
    soles = [draw_reference(seed + CASE_SOLES + number) for number in range(max(SERIES) + 1)]
    marks = [draw_mark(soles[sole], random, random.uniform(0, 360)) for sole in SERIES]
    scenes = [
        Sample((Picture(mark, PPI),), f"scene-{number}", f"scene-{number}")
        for number, mark in enumerate(marks, start=1)
    ]
    return DrawnSet([Sample((Picture(soles[0], PPI),), "custody-1", "custody-1")], scenes)
