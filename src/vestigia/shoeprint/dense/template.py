"""What is kept of a reference, and the gallery's model that it is kept under."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from vestigia.numerics.covariance import unit_length, whitening
from vestigia.numerics.geometry import filtered_map, moved, similarity
from vestigia.samples.capture import is_reversed
from vestigia.samples.sample import Picture
from vestigia.shoeprint.dense.network import NETWORK
from vestigia.shoeprint.dense.reference import sole_in
from vestigia.shoeprint.dense.rendering import Canvas, Rendering, evened, render
from vestigia.shoeprint.preprocess.contrast import BOX_PX
from vestigia.templates import Arrays

# The most (rows, columns) of a reference: 336 × 128 mm.
REFERENCE_SHAPE = (43, 17)
CHANNELS = 64
# The coarse map has half the resolution and the leading channels.
COARSE_SHAPE = (21, 9)
COARSE_CHANNELS = 48
# Vectors are stored as bytes. No component of a whitened unit vector comes near 127 / 200.
BYTES_PER_UNIT = 200
# Paper kept round a sole, so that its rim is seen as an edge.
MARGIN_PX = 5
RIDGE = 0.6
# A small gallery's statistics lean on neutral ones, as if it had this many more soles.
PRIOR_SOLES = 4


def render_sole(picture: Picture) -> Rendering:
    """The sole in a reference picture, upright, and mirrored if need be to lie as its print."""
    sole = sole_in(picture)
    upright = similarity(mirrored=is_reversed(picture.capture)) @ sole.box.to_upright(sole.zoom)
    reach = (np.array(REFERENCE_SHAPE[::-1]) - 1) * NETWORK.stride_px / 2
    corners = moved(sole.box.corners(MARGIN_PX / sole.zoom), upright).clip(-reach, reach)
    corners = moved(corners, np.linalg.inv(upright))
    # Cut out first: a speck that is taken for a sole would have its whole picture hugely enlarged.
    part = sole.image.around(corners, 2 * BOX_PX / sole.zoom)
    return render(evened(part, sole.zoom), Canvas.showing(corners, upright, sole.image))


def fit_whitening(vectors: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """From the usable vectors of each sole. Tread that every sole has then counts for little."""
    pooled = np.concatenate(vectors)
    trust, channels = len(vectors) / (len(vectors) + PRIOR_SOLES), pooled.shape[1]
    covariance = trust * np.cov(pooled.T) + (1 - trust) * np.eye(channels) / channels
    return {
        "mean": trust * pooled.mean(axis=0),
        "whitening": whitening(covariance, CHANNELS, RIDGE).astype(np.float32),
    }


def whitened(vectors: np.ndarray, model: Arrays) -> np.ndarray:
    flat = (vectors.reshape(-1, vectors.shape[-1]) - model["mean"]) @ model["whitening"]
    return unit_length(flat).reshape(*vectors.shape[:-1], -1)


@cache
def _halving(coarse_side: int, side: int) -> np.ndarray:
    coarse, fine = (np.arange(n, dtype=np.float32) - (n - 1) / 2 for n in (coarse_side, side))
    # A Lanczos kernel. A softer one blurs away much of what tells soles apart.
    apart = coarse[:, None] - fine / 2
    return np.sinc(apart) * np.sinc(np.clip(apart / 4, -1, 1)) / 2


def halved(vectors: np.ndarray) -> np.ndarray:
    """A map reduced to half its resolution, and centred on one of `COARSE_SHAPE`."""
    down, across = map(_halving, COARSE_SHAPE, vectors.shape[:2])
    return filtered_map(vectors, down, across)


def as_bytes(vectors: np.ndarray) -> np.ndarray:
    return np.rint(vectors * BYTES_PER_UNIT).clip(-127, 127).astype(np.int8)
