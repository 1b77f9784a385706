"""Noise and floors, cut from tables made once, since drawing them anew would outlast training."""

import os
from functools import cache
from pathlib import Path

import cv2
import numpy as np

TABLE_PX = 1024
GRAIN_STEP = 1.25


def blur(image, sigma):
    return cv2.GaussianBlur(image, (2 * int(2.5 * sigma + 0.5) + 1,) * 2, sigma)


def standardised(image):
    mean, deviation = cv2.meanStdDev(image)
    return (image - mean.item()) / (deviation.item() + 1e-4)


@cache
def _noise_table(step):
    """Tiling noise of unit variance, with features about `GRAIN_STEP ** step` pixels across."""
    random = np.random.default_rng([step + 100, 3])
    frequency = np.hypot(np.fft.fftfreq(TABLE_PX)[:, None], np.fft.rfftfreq(TABLE_PX))
    spectrum = np.fft.rfft2(random.standard_normal((TABLE_PX, TABLE_PX)))
    spectrum *= np.exp(-2 * (frequency * GRAIN_STEP**step) ** 2)
    return standardised(np.fft.irfft2(spectrum).astype(np.float32))


@cache
def _floors():
    """Pixar's One Twenty Eight, at two sizes, less their broad shading."""
    files = sorted((Path(os.environ["VESTIGIA_DATA"]) / "floors").glob("*.jpg"))
    whole = [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE).astype(np.float32) for file in files]
    halved = [cv2.resize(floor, None, None, 0.5, 0.5, cv2.INTER_AREA) for floor in whole]
    return [standardised(floor - 0.7 * blur(floor, 12)) for floor in whole + halved]


class Textures:
    """Random square fields of one size."""

    def __init__(self, side, random):
        self.side, self.random = side, random
        self.shape = side, side

    def chance(self, share):
        return self.random.random() < share

    def between(self, low, high):
        """Evenly spread on a logarithmic scale."""
        return low * (high / low) ** self.random.random()

    def _table(self, finest_px, coarsest_px):
        grain = self.between(finest_px, coarsest_px)
        return _noise_table(round(np.log(grain) / np.log(GRAIN_STEP)))

    def noise(self, finest_px, coarsest_px):
        top, left = self.random.integers(TABLE_PX - self.side, size=2)
        return self._table(finest_px, coarsest_px)[top : top + self.side, left : left + self.side]

    def _cut(self, table, zoom_x, zoom_y, square=0):
        turn = self.random.normal(0, 0.04) if self.chance(square) else self.random.uniform(0, 3.2)
        turn += np.pi / 2 * self.random.integers(4)
        cos, sin, (x, y) = np.cos(turn), np.sin(turn), self.random.uniform(0, len(table), 2)
        matrix = np.array([[cos / zoom_x, sin / zoom_x, x], [-sin / zoom_y, cos / zoom_y, y]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(table, matrix, self.shape, None, flags, cv2.BORDER_WRAP)

    def streaks(self):
        """Wood grain, or the marks of a brush or a mop."""
        streaks = self._cut(self._table(1, 7), self.between(5, 40), 1, square=0.4)
        if self.chance(0.6):
            return streaks
        y, x = np.indices(self.shape, np.float32)
        x, y = (axis + self.between(2, 12) * self.noise(70, 160) for axis in (x, y))
        return cv2.remap(streaks, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    def floor(self):
        floors, zoom = _floors(), self.between(0.6, 1.4)
        floor = self._cut(floors[self.random.integers(len(floors))], zoom, zoom, square=0.4)
        return floor if self.chance(0.5) else -floor
