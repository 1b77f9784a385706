"""The small head on the network, and maps that predict its output at other poses.

Both are made by `training/` from drawn soles alone.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from vestigia.numerics.covariance import unit_length
from vestigia.numerics.runtime import product
from vestigia.templates import Arrays

# How far apart the poses of a search lie. The pose maps are fitted to these steps.
TURN_STEP_DEG = 15
ZOOM_STEP = 1.14


@dataclass(frozen=True, eq=False)
class Cells:
    raw: np.ndarray  # (rows, columns, 160) from the network
    vectors: np.ndarray  # (rows, columns, 64), unit length: which tread is here
    tread: np.ndarray  # (rows, columns, 1) in 0..1: how much tread shows, not floor or ruler


@cache
def shipped(name: str) -> Arrays:
    with files("vestigia.shoeprint").joinpath(f"{name}.npz").open("rb") as file:
        return {key: array.astype(np.float32) for key, array in np.load(file).items()}


def apply_head(raw: np.ndarray) -> Cells:
    head = shipped("head")
    flat = raw.reshape(-1, raw.shape[2]) - head["mean"]
    hidden = product(flat, head["hidden"])
    hidden += head["hidden_bias"]
    hidden.clip(0, np.inf, out=hidden)
    output = product(flat, head["skip"]) + product(hidden, head["output"]) + head["output_bias"]
    output = output.reshape(*raw.shape[:2], -1)
    return Cells(raw, unit_length(output[..., 1:]), 0.5 + 0.5 * np.tanh(output[..., :1] / 2))


def pose_inputs(cells: Cells) -> np.ndarray:
    return np.dstack([cells.raw, cells.vectors, np.ones_like(cells.tread)])


def as_if_turned(cells: Cells, mirrored: bool, quarter_turns: int) -> np.ndarray:
    """The vector that each cell would have in the mirrored, then quarter-turned, picture."""
    if not mirrored and not quarter_turns:
        return cells.vectors
    inputs = pose_inputs(cells)
    channel_map = shipped("pose_maps")["quarters"][4 * mirrored + quarter_turns - 1]
    return unit_length(inputs.reshape(-1, inputs.shape[2]) @ channel_map).reshape(
        cells.vectors.shape
    )


def step_map(turn_steps: int, zoom_steps: int) -> np.ndarray:
    """The channel map for a further step (-1, 0 or 1) of turn and of zoom."""
    maps = shipped("pose_maps")
    return maps["turns"][turn_steps + 1] @ maps["zooms"][zoom_steps + 1]
