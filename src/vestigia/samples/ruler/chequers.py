"""A bar of black and white blocks. Nothing shows their size, so they are taken as centimetres."""

import cv2
import numpy as np

from vestigia.samples.ruler.straight_edges import Edge
from vestigia.samples.ruler.stretch import Stretch, runs_of

BLOCK_MM = 10
REACH_PX, ROW_STEP_PX = 36, 2
SHORTEST_BLOCK_PX = 9
FEWEST_BLOCKS = 5
LEAST_CONTRAST = 50
# Neighbours differ in length by less than this share; all stray from even by less than the next.
UNEVEN, STRAY = 0.2, 0.04
# As shares of the contrast: the most that a block's inside varies, and what counts as no pattern.
MOTTLED, FADED = 0.1, 0.3
# The breadth of a bar, of one row of blocks or two, in blocks.
BREADTHS = 0.15, 2.3
MOST_ROWS = 8


def by_chequers(pixels: np.ndarray, edges: list[Edge]) -> list[Stretch]:
    rows = [row for edge in edges for row in _even_rows(pixels, edge)]
    rows.sort(key=lambda row: -len(row[2]))
    return [found for row in rows[:MOST_ROWS] if (found := _bar(pixels, *row))]


def _even_rows(pixels: np.ndarray, edge: Edge) -> list[tuple[Edge, float, np.ndarray]]:
    """The row by this edge with most steps, up and down by turns at even distances, if any has."""
    strip = edge.strip(pixels, -REACH_PX, 2 * REACH_PX // ROW_STEP_PX + 1, ROW_STEP_PX)
    slope = cv2.filter2D(strip, -1, np.array([[-1, -1, 0, 1, 1]], "f4") / 2)
    steep = abs(slope)
    is_step = steep > np.maximum(
        LEAST_CONTRAST / 2, 0.5 * cv2.dilate(steep, np.ones((1, 81), "u1"))
    )
    is_step[:, 1:-1] &= (steep[:, 1:-1] > steep[:, :-2]) & (steep[:, 1:-1] >= steep[:, 2:])
    is_step[:, :3] = is_step[:, -3:] = False
    rows, columns = np.nonzero(is_step)
    blocks = np.diff(columns)
    is_block = (np.diff(rows) == 0) & (blocks >= SHORTEST_BLOCK_PX)
    is_block &= np.diff(slope[rows, columns] > 0)
    alike = is_block[1:] & is_block[:-1] & (abs(np.diff(blocks)) <= UNEVEN * blocks[1:])
    runs = runs_of(alike)
    counts = np.diff(runs)[:, 0] + 1
    if not len(runs) or counts.max() < FEWEST_BLOCKS:
        return []
    # Of rows that tie, the middle one lies well inside the bar.
    ties = runs[counts == counts.max()]
    start, stop = ties[min(1, len(ties) - 1)]
    row, around = rows[start], columns[start : stop + 2, None] + np.arange(-2, 3)
    steps = np.average(around, weights=steep[row, around], axis=1)
    return [(edge, float(row * ROW_STEP_PX - REACH_PX), steps)]


def _bar(pixels: np.ndarray, edge: Edge, row_px: float, steps: np.ndarray) -> Stretch | None:
    """Tread and tiles repeat too, but not as flat, square-cut blocks in a bar of their own."""
    numbers, block_px = np.arange(len(steps)), float(np.diff(steps).mean())
    # Glare widens the light blocks, which moves the steps to and fro.
    design = np.column_stack([numbers, np.ones(len(steps)), (-1) ** numbers, numbers**2])
    design = design[:, : 4 if len(steps) > 2 * FEWEST_BLOCKS else 3]
    fitted = np.linalg.lstsq(design, steps)[0]
    if abs(design @ fitted - steps).max() > STRAY * block_px:
        return None
    place = np.poly1d([*fitted[3:], *fitted[:2]])
    reach = int((BREADTHS[1] + 0.5) * block_px)
    strip = edge.strip(pixels, row_px - reach, 2 * reach + 1)
    within = place(numbers[:-1, None] + np.linspace(0.2, 0.8, 5)).round().astype(int)
    blocks = strip[:, within.clip(0, strip.shape[1] - 1)]
    shades = blocks.mean(axis=2)
    contrasts = np.diff(shades) * (-1) ** numbers[:-2]
    contrast = np.median(contrasts, axis=1)
    strongest = float(abs(contrast[reach]))
    own = np.flatnonzero(abs(contrast) > FADED * strongest)
    full = abs(contrast) > 0.8 * strongest
    if strongest < LEAST_CONTRAST or not BREADTHS[0] <= np.ptp(own) / block_px <= BREADTHS[1]:
        return None
    if len(own) - full.sum() > max(4, 0.2 * len(own)):  # Rounded or slanting blocks fade slowly
        return None
    mottling = np.quantile(blocks[full].std(axis=2), 0.8)
    unlike = np.median(contrasts[full].std(axis=1))
    if max(mottling, unlike / 2) > MOTTLED * strongest:
        return None
    return Stretch.along(edge, row_px, place, len(steps) - 1, BLOCK_MM)
