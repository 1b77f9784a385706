"""An upright patch of a picture, and the network's cells for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.numerics.geometry import moved, shift, similarity
from vestigia.samples.sample import Picture
from vestigia.shoeprint.head import Cells, apply_head
from vestigia.shoeprint.mark import Mark
from vestigia.shoeprint.network import CELL_PX, network_cells
from vestigia.shoeprint.outline import find_sole
from vestigia.shoeprint.working import WorkingImage, enhance

# A cell at the edge of what is usable sees as much padding as tread, so it counts for less.
EDGE_POWER = 1.5
# Paper kept round a sole, so that its rim is seen as an edge.
MARGIN_PX = 5


@dataclass(frozen=True, eq=False)
class Patch:
    pixels: np.ndarray  # As the network saw them
    cells: Cells
    cover: np.ndarray  # (rows, columns, 1) in 0..1: how far inside the usable area a cell is
    matrix: np.ndarray  # From the picture's pixels to (column, row) of cells

    @property
    def weights(self) -> np.ndarray:
        return self.cells.tread * self.cover


def _canvas(
    corners: np.ndarray, pose: np.ndarray, most: tuple[int, int] | None
) -> tuple[np.ndarray, list[int]]:
    """The matrix and (width, height) that show the points `corners` under `pose`.

    With `most` (rows, columns), only that many cells about the posed origin are shown.
    """
    posed = moved(corners, pose)
    low, high = posed.min(axis=0), posed.max(axis=0)
    if most:
        reach = (np.array(most[::-1]) - 1) * CELL_PX / 2
        low, high = np.maximum(low, -reach), np.minimum(high, reach)
    # With a cell on the first pixel and one on the last, a flipped patch has the same cells.
    size = np.maximum(np.round((high - low) / CELL_PX), 2).astype(int) * CELL_PX + 1
    placed = shift(*((size - 1) - (low + high)) / 2) @ pose
    # Whole-pixel shifts leave an upright picture as sharp as it was.
    placed[:2, 2] = placed[:2, 2].round()
    return placed, size.tolist()


def patch_at(
    image: WorkingImage, matrix: np.ndarray, size: Sequence[int], eight_bit: bool = False
) -> Patch:
    """`image` under `matrix`, on a canvas of (width, height)."""
    view = image.warp(matrix, size).filled()
    pixels = enhance(view.pixels)
    box = (2 * CELL_PX + 1,) * 2
    cover = cv2.blur(view.usable, box, borderType=cv2.BORDER_CONSTANT)[::CELL_PX, ::CELL_PX, None]
    return Patch(
        pixels,
        apply_head(network_cells(pixels, eight_bit)),
        (cover / np.float32(255)) ** EDGE_POWER,
        similarity(0, 1 / CELL_PX) @ view.matrix,
    )


def mark_patch(mark: Mark, pose: np.ndarray, most: tuple[int, int] | None = None) -> Patch:
    """A mark under `pose`. Rounding to 8 bits adds little to the noise that a mark has anyway."""
    return patch_at(mark.image, *_canvas(mark.corners, pose, most), eight_bit=True)


def sole_patch(picture: Picture, most: tuple[int, int]) -> Patch:
    """The sole in a reference picture."""
    sole = find_sole(picture)
    corners = sole.box.corners(MARGIN_PX / sole.zoom)
    return patch_at(sole.image, *_canvas(corners, sole.box.to_upright(sole.zoom), most))
