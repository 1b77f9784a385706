"""Whether a picture can show a shoe at all. A mark may be faint or odd, so little is refused."""

import numpy as np

from vestigia.errors import InputError
from vestigia.samples.sample import Picture

# The means of blocks of noise vary by 1 / their pixels as much as the pixels do.
BLOCKS_PX = (2, 4, 8, 16)
# Tread with a twentieth of the noise's amplitude already lifts that by more than this.
NOISE_EXCESS = 1.3
FEWEST_BLOCKS = 64
SAMPLED_PX = 1024


def refuse_noise(picture: Picture) -> None:
    """White noise has no structure at any size."""
    step = 1 + max(picture.pixels.shape) // SAMPLED_PX
    pixels = picture.pixels[::step, ::step]
    # Neighbours in a photograph are alike, which one row shows at once.
    row = pixels[len(pixels) // 2].astype(np.float32)
    if len(row) < 2 or np.diff(row).var() <= row.var() or pixels.size < 4 * FEWEST_BLOCKS:
        return
    variance = pixels.var()
    for side in BLOCKS_PX:
        rows, columns = (length // side for length in pixels.shape)
        if rows * columns >= FEWEST_BLOCKS:
            blocks = pixels[: rows * side, : columns * side].reshape(rows, side, columns, side)
            if blocks.mean(axis=(1, 3)).var() * side**2 > NOISE_EXCESS * variance:
                return
    raise InputError("no usable detail: the picture is noise, with no pattern at any size")
