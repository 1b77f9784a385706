"""A unit's galleries, all simulated: a collection of soles, and marks from unsolved scenes."""

from functools import cache

import numpy as np

from vestigia import Gallery
from vestigia.samples.inputs import collect
from vestigia.samples.sample import Picture, Sample
from vestigia.synthetic.marks import PPI, draw_mark, draw_reference

COLLECTION = range(16)
KNOWN, UNKNOWN, OTHER = 3, 100, 101  # Only the first is in the collection
# Each scene's sole, and its area.
SCENES = {
    "bank": (UNKNOWN, "north"),
    "depot": (KNOWN, "north"),
    "farm": (UNKNOWN, "south"),
    "hall": (OTHER, "south"),
    "mill": (UNKNOWN, "south"),
    "shop": (KNOWN, "south"),
}

sole = cache(draw_reference)


def sample(pixels, name, **columns):
    (source,) = collect(Sample((Picture(pixels, PPI),), name, name))
    source.columns.update(columns)
    return source


def shoe(number, name=None, **columns):
    return sample(sole(number), name or f"sole-{number}", **columns)


def mark_pixels(number, take):
    random = np.random.default_rng([number, take])
    return draw_mark(sole(number)[:420], random, random.uniform(0, 360))


def mark(name, number, take, **columns):
    return sample(mark_pixels(number, take), name, **columns)


def every_mark():
    scenes = enumerate(SCENES.items())
    return [mark(name, number, take, area=area) for take, (name, (number, area)) in scenes]


def make_unit(folder):
    """Leaves `soles` and `marks` in the folder."""
    Gallery(folder / "soles").enroll(list(map(shoe, COLLECTION)))
    return Gallery(folder / "marks").enroll(every_mark(), references=folder / "soles")


def side_by_side(*marks, gap_px=60):
    """On one ground, from left to right."""
    height = max(map(len, marks)) + gap_px
    ground = np.median(marks[0])
    padded = [
        np.pad(
            (each - np.median(each) + ground).clip(0, 255),
            ((gap_px // 2, height - len(each) - gap_px // 2), (gap_px // 2,) * 2),
            constant_values=ground,
        )
        for each in marks
    ]
    return np.hstack(padded).astype(np.uint8)


def in_hue_alone(pixels):
    """Red where it was dark, on a green of the same brightness."""
    ink = 1 - pixels[..., None] / 255
    return np.rint((1 - ink) * [90, 140, 110] + ink * [170, 100, 106]).astype(np.uint8)
