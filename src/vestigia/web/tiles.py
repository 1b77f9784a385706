"""A picture as square tiles at every halving of its size, cut when they are asked for."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import cv2
import numpy as np

from vestigia.errors import VestigiaError
from vestigia.pictures import Inking, printed, reduced
from vestigia.samples.sample import Picture

TILE_PX = 512
OVERLAP_PX = 1  # Beyond that, on each side that has a neighbour
# From this many halvings on, tiles are cut from a reduced copy.
COARSE_HALVINGS = 3
INKING_PX = 2048

Tone = Literal["dark", "light"]


@dataclass(frozen=True, eq=False)
class Overview:
    """What a picture's tiles share. It is small, and does not keep the picture in memory."""

    pixels: np.ndarray
    usable: np.ndarray | None
    inkings: dict[Tone, Inking]

    @classmethod
    def of(cls, picture: Picture) -> Self:
        small, usable = reduced(picture.pixels, INKING_PX), _usable(picture)
        counted = None if usable is None else reduced(usable, INKING_PX)
        inkings: dict[Tone, Inking] = {
            "dark": Inking.of(small, counted),
            "light": Inking.of(255 - small, counted),
        }
        size = [math.ceil(side / 2**COARSE_HALVINGS) for side in picture.pixels.shape[::-1]]
        coarse = None if usable is None else _shrunk(usable, size)
        return cls(_shrunk(picture.pixels, size), coarse, inkings)


def _usable(picture: Picture) -> np.ndarray | None:
    return None if picture.mask is None else picture.mask.view(np.uint8)


def _shrunk(pixels: np.ndarray, size: list[int]) -> np.ndarray:
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


@dataclass(frozen=True, eq=False)
class Tile:
    pixels: np.ndarray
    usable: np.ndarray | None  # 0 or 1
    box: np.ndarray  # In shares of the picture: left, top, right, bottom

    @classmethod
    def of(cls, picture: Picture, overview: Overview, halvings: int, column: int, row: int) -> Self:
        """With no halvings, its pixels are the picture's own."""
        is_coarse = halvings >= COARSE_HALVINGS
        pixels, usable = (
            (overview.pixels, overview.usable) if is_coarse else (picture.pixels, _usable(picture))
        )
        step = 2 ** (halvings - COARSE_HALVINGS * is_coarse)
        left, top = (max(0, count * TILE_PX - OVERLAP_PX) * step for count in (column, row))
        right, bottom = (((count + 1) * TILE_PX + OVERLAP_PX) * step for count in (column, row))
        within = np.s_[top:bottom, left:right]
        height, width = pixels[within].shape
        if not (height and width):
            raise VestigiaError("the picture has no such tile")
        size = [math.ceil(width / step), math.ceil(height / step)]
        box = np.divide([left, top, left + width, top + height], pixels.shape[::-1] * 2)
        mask = None if usable is None else _shrunk(usable[within], size)
        return cls(_shrunk(pixels[within], size), mask, box)

    def grey(self) -> np.ndarray:
        """What is masked is transparent."""
        if self.usable is None or self.usable.all():
            return self.pixels
        return np.dstack([self.pixels] * 3 + [self.usable * np.uint8(255)])

    def inked(self, overview: Overview, tone: Tone, rgb: tuple[int, int, int]) -> np.ndarray:
        """RGB: its dark or light parts in one colour on white, as a layer of an overlay."""
        pixels = 255 - self.pixels if tone == "light" else self.pixels
        amount = overview.inkings[tone](pixels, self.box.tolist())
        return printed((amount if self.usable is None else amount * self.usable, rgb))
