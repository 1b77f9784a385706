"""Measure on drawn marks what the 8-bit network must know of its inputs: `activations.npz`.

Each convolution gets its input's mean, and one of 3 × 3 the ranges of its input and output too.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from damage import as_mark, as_reference, draw_contact
from onnx import TensorProto, helper
from safetensors.numpy import load

from vestigia import shoeprint
from vestigia.numerics.runtime import open_session
from vestigia.shoeprint.efficientnet import GraphWriter
from vestigia.shoeprint.weights import read_weights
from vestigia.shoeprint.working import enhance

FIRST_SEED = 60_000
PICTURES = 96
VALUES_A_PICTURE = 30_000
# This share of values is clipped at each end, which buys finer steps for the rest.
CLIPPED = 3e-5
# SiLU is within 0.007 of zero below this, so nothing lower needs a byte of its own.
SILU_FLOOR = -7


class Tapped(GraphWriter):
    """Notes which tensors go into and come out of each convolution."""

    def __init__(self, weights):
        super().__init__(weights)
        self.ends, self.activated = {}, set()

    def conv(self, x, name, *others, **named):
        self.ends[name] = x, super().conv(x, name, *others, **named)
        return self.ends[name][1]

    def silu(self, x):
        self.activated.add(x)
        return super().silu(x)


def drawn(number, random):
    """Of every four: a clean print, a mark in pure black and white, and two plain marks."""
    contact = draw_contact(FIRST_SEED + number, random)
    if number % 4 == 0:
        return as_reference(contact, random)
    mark = as_mark(contact, contact[::-1], random)[0]
    return np.uint8(255) * (mark > np.median(mark)) if number % 4 == 1 else mark


def measured(model, tensors):
    """For each tensor: some of its values, and each picture's channel means."""
    model.graph.output.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in tensors
    )
    session, random = open_session(model.SerializeToString()), np.random.default_rng(0)
    values, means = defaultdict(list), defaultdict(list)
    for number in range(PICTURES):
        outputs = session.run(tensors, {"pixels": enhance(drawn(number, random))})
        for name, output in zip(tensors, outputs, strict=True):
            values[name].append(random.choice(output.ravel(), VALUES_A_PICTURE))
            means[name].append(output.mean(axis=(0, 2, 3)))
    return values, means


def activations(writer):
    model = writer.model()
    values, means = measured(model, sorted({t for ends in writer.ends.values() for t in ends}))

    def span(tensor):
        low, high = np.quantile(values[tensor], [CLIPPED, 1 - CLIPPED])
        return max(low, SILU_FLOOR) if tensor in writer.activated else low, high

    for name, ends in writer.ends.items():
        _, channels, _, side = writer.weights[f"{name}.weight"].shape
        if channels > 3:
            yield f"{name}.mean", np.mean(means[ends[0]], axis=0)
        if channels > 3 and side > 1:
            yield f"{name}.ranges", [*map(span, ends)]


if __name__ == "__main__":
    found = {name: np.float16(array) for name, array in activations(Tapped(load(read_weights())))}
    np.savez(Path(shoeprint.__file__).with_name("activations.npz"), **found)
