"""Peak normalised cross-correlation of one map with many, for maps that are mostly blank.

A correlation is the sum of those of the probe's tiles, each with the same tile of the reference
grown by the slide. So tiles serve as the channels of `numerics.correlation`: they share one small
inverse transform, and blank ones are left out.

Every map has a blank border as wide as the slide. Nothing leaves the window, so a map's mean and
variance are the same at every shift.
"""

from dataclasses import dataclass

import numpy as np

from vestigia.numerics.correlation import Grid, at_shifts, reference_spectra

Slide = tuple[int, int]

# Rows and columns. Smaller tiles overlap more, and larger ones have a larger inverse transform.
TILE = (20, 10)
# Maps are transformed this many at a time, which bounds the working memory.
RUN = 64


def _scaled(maps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flattened maps divided by their length about their mean, and the length of that mean."""
    flat = maps.reshape(len(maps), -1).astype(np.float32)
    means = flat.sum(axis=1) / np.float32(np.sqrt(flat.shape[1]))
    lengths = np.sqrt(np.vecdot(flat, flat) - means**2)
    return flat / lengths[:, None], means / lengths


def _grown_tiles(shape: tuple[int, ...], slide: Slide) -> np.ndarray:
    """(rows, columns, tiles) places in a flattened map. Four tiles meet at its middle."""
    places = []
    for size, tile, border in zip(shape, TILE, slide, strict=True):
        either_side = -((border - (size + 1) // 2) // tile)
        starts = size // 2 + tile * np.arange(-either_side, either_side)
        # Whatever lies beyond the map reads its blank border.
        places.append(np.add.outer(np.arange(-border, tile + border), starts).clip(0, size - 1))
    rows, columns = places
    flat = rows[:, None, :, None] * shape[1] + columns[:, None, :]
    return flat.reshape(len(rows), len(columns), -1)


def _spectra(tiles: np.ndarray, grid: Grid) -> np.ndarray:
    """(maps, rows, columns, tiles) to complex (frequencies, tiles, maps)."""
    real, imaginary = np.split(reference_spectra(tiles, grid), 2, axis=1)
    return real + np.complex64(1j) * imaginary


@dataclass(frozen=True, eq=False)
class SlidingMaps:
    slide: Slide
    tiles: np.ndarray  # Those that reach any of the maps, the most often filled first
    spectra: np.ndarray  # (frequencies, tiles, maps), so that the first tiles can be read alone
    means: np.ndarray

    @classmethod
    def of(cls, maps: list[np.ndarray], slide: Slide) -> "SlidingMaps":
        filled = sum((each.ravel() != 0 for each in maps), np.zeros(maps[0].size))
        grown = _grown_tiles(maps[0].shape, slide)
        grown = grown[..., filled[grown].any(axis=(0, 1))]
        tiles = grown[slide[0] :, slide[1] :][: TILE[0], : TILE[1]]
        order = np.argsort(-filled[tiles].max(axis=(0, 1)), kind="stable")
        grown, grid, means = grown[..., order], grown.shape[:2], np.empty(len(maps), np.float32)
        stored = np.empty(((grid[0] // 2 + 1) * grid[1], len(order), len(maps)), np.complex64)
        for start in range(0, len(maps), RUN):
            run = slice(start, start + RUN)
            scaled, means[run] = _scaled(np.array(maps[run]))
            stored[..., run] = _spectra(scaled.take(grown, axis=1), grid)
        return cls(slide, tiles[..., order], stored, means)

    def peaks(self, probe: np.ndarray) -> np.ndarray:
        """For each map, the best correlation within `slide` rows and columns either way."""
        scaled, (mean,) = _scaled(probe[None])
        tiles = scaled.take(self.tiles, axis=1)
        used = slice(np.flatnonzero(tiles.any(axis=(0, 1, 2))).max(initial=0) + 1)
        grid = TILE[0] + 2 * self.slide[0], TILE[1] + 2 * self.slide[1]
        rows, columns = (range(2 * cells + 1) for cells in self.slide)
        # One pose is a vector times a matrix, for which NumPy reads the used tiles in place.
        products = _spectra(tiles[..., used], grid).conj().mT @ self.spectra[:, used]
        surfaces = at_shifts(np.hstack([products.real, products.imag]), grid, rows, columns)
        return surfaces.max(axis=(0, 1)) - mean * self.means
