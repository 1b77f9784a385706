"""From a picture of either polarity to contact: how far each cell stands out from the ground."""

from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.samples.sample import Picture

# Fine enough for tread blocks, and 6 m of trail is under a megapixel.
CELL_MM = 2.0
# Below this a heel is three pixels wide.
MIN_PPI = 2
# 200 square metres. More than that is a mistaken scale, and would fill the memory.
MAX_CELLS = 50_000_000
# A picture no longer than this has room for one print only.
ONE_PRINT_MM = 550
# Wider than any solid sole, so whatever fills such a square is ground.
GROUND_WINDOW_MM = 142
# Contact starts this many standard deviations above the ground's noise.
NOISE_MARGIN = 4
# Ground is clean if this much of it is exactly even.
CLEAN_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Contact:
    cells: np.ndarray  # 8-bit, 0 on bare ground; cell (row, column) lies at CELL_MM × (column, row)
    threshold: float  # The most that bare ground reaches
    is_clean: bool  # The ground is exactly even, as on a pressure plate
    painted: np.ndarray | None  # True where the user painted the picture out

    @property
    def holds_one_print(self) -> bool:
        return max(self.cells.shape) * CELL_MM <= ONE_PRINT_MM

    def clutter(self, outlines_mm: list[np.ndarray]) -> float:
        """The mean contact away from these convex outlines, against that within them."""
        inside = np.zeros_like(self.cells)
        for outline in outlines_mm:
            cv2.fillConvexPoly(inside, (outline / CELL_MM).astype(np.int32), 1)
        away = 1 - cv2.dilate(inside, np.ones((9, 9), np.uint8))
        return cv2.mean(self.cells, away)[0] / max(cv2.mean(self.cells, inside)[0], 1e-9)


def find_contact(picture: Picture, other_polarity: bool = False) -> Contact:
    zoom = _zoom(picture)
    pixels, painted = picture.pixels, None
    if picture.mask is not None and not picture.mask.all():
        if not picture.mask.any():
            raise InputError("the whole picture is painted out")
        kept = pixels[picture.mask]
        pixels = np.where(
            picture.mask, pixels, np.uint8(np.median(kept[:: len(kept) // 10**6 + 1]))
        )
        painted = _resized(picture.mask.astype(np.uint8), zoom) == 0
    grey = _resized(pixels, zoom)
    if _prints_are_dark(grey) != other_polarity:
        grey = 255 - grey
    # Smoothed first, or the ground would follow the darkest grain of noise.
    window = np.ones((round(GROUND_WINDOW_MM / CELL_MM),) * 2, np.uint8)
    ground = cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_OPEN, window)
    cells = cv2.subtract(grey, ground)
    counts = _bare_ground_histogram(cells)
    level = int(np.searchsorted(counts.cumsum(), 0.5))
    # Judged from the lower half, which no faint contact reaches.
    lower = counts[: level + 1]
    noise = np.sqrt(lower @ (level - np.arange(level + 1)) ** 2 / lower.sum())
    threshold = max(NOISE_MARGIN * float(noise), 1.5)
    return Contact(np.maximum(cells, level) - level, threshold, counts[0] > CLEAN_SHARE, painted)


def _zoom(picture: Picture) -> float:
    """Cells per pixel."""
    if picture.ppi is None or picture.px_per_mm is None:
        raise InputError(
            "the scale is unknown, and a trail cannot be measured without it; "
            "give its ppi, directly or in a manifest's column"
        )
    zoom = 1 / (picture.px_per_mm * CELL_MM)
    height_mm, width_mm = (side / picture.px_per_mm for side in picture.pixels.shape)
    size = f"at {picture.ppi:g} ppi the picture is {width_mm:,.0f} × {height_mm:,.0f} mm"
    if picture.ppi < MIN_PPI or picture.pixels.size * zoom**2 > MAX_CELLS:
        raise InputError(f"{size}, too large or too coarse for a trail; check the scale")
    if min(height_mm, width_mm) < 10 * CELL_MM:
        raise InputError(f"{size}, too small to hold a print; check the scale")
    return zoom


def _resized(pixels: np.ndarray, zoom: float) -> np.ndarray:
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=method)


def _prints_are_dark(grey: np.ndarray) -> bool:
    """Prints are the minority that departs furthest from its surroundings."""
    if max(grey.shape) * CELL_MM <= ONE_PRINT_MM:
        # A closely cropped print may be the majority, but it leaves the border bare.
        border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
        return bool(np.mean((grey - np.median(border)) ** 3) < 0)
    coarse = np.ascontiguousarray(grey[::4, ::4])
    departure = coarse.astype(np.float32) - cv2.medianBlur(coarse, 41)
    return bool(np.mean(departure * departure * departure) < 0)


def _bare_ground_histogram(cells: np.ndarray) -> np.ndarray:
    """The share of each level among the cells that are well away from anything strong."""
    some = np.ascontiguousarray(cells[::2, ::2])
    nearby = cv2.dilate(some, np.ones((5, 5), np.uint8))
    bare = some[nearby <= max(int(some.max()) // 4, np.percentile(nearby[::3, ::3], 10))]
    return np.bincount(bare) / len(bare)
