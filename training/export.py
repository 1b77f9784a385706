"""Write a checkpoint's network as the ONNX file that Vestigia ships, in 8-bit integers.

It also writes what PyTorch makes of one picture, which a test holds the file to.
"""

import argparse
import hashlib
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from equivariant import TreadNetwork, fold
from library import open_library
from onnxruntime import quantization
from torch import nn
from train import draw_batch, outputs_for

from vestigia.shoeprint.dense.network import NETWORK
from vestigia.shoeprint.preprocess.contrast import normalise_contrast
from vestigia.synthetic.marks import draw_mark, draw_reference

EXPECTED = Path(__file__).parents[1] / "tests" / "shoeprint" / "pytorch_outputs.npz"
# Seeds of batches that training never drew.
STATISTICS_SEEDS = range(10**6, 10**6 + 40)
RANGE_SEEDS = range(2 * 10**6, 2 * 10**6 + 2)


class WithProbabilities(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, images):
        vectors, weights, tread = self.network(images)
        return vectors, weights, tread.sigmoid()


@torch.no_grad()
def averaged_network(checkpoint, library):
    """With batch normalisation's statistics measured anew, since averaging leaves them stale."""
    average = torch.optim.swa_utils.AveragedModel(TreadNetwork())
    average.load_state_dict(torch.load(checkpoint)["average"])
    for count, seed in enumerate(STATISTICS_SEEDS, start=1):
        for module in average.modules():
            module.momentum = 1 / count
        outputs_for(average.module, draw_batch(library, seed))
    return WithProbabilities(fold(average.module)).eval()


class Pictures(quantization.CalibrationDataReader):
    def __init__(self, library):
        batches = (draw_batch(library, seed) for seed in RANGE_SEEDS)
        self.images = (image for each in batches for image in (*each.mark, *each.reference))

    def get_next(self):
        image = next(self.images, None)
        return None if image is None else {"images": image.numpy()[None, None]}


def exported(network):
    sides = {2: torch.export.Dim.DYNAMIC, 3: torch.export.Dim.DYNAMIC}
    model = torch.onnx.export(
        network,
        (torch.zeros(1, 1, 177, 145),),
        output_names=["vectors", "weights", "tread"],
        dynamic_shapes=[sides],
        opset_version=18,
        verbose=False,
    ).model_proto
    graph = model.graph
    # The exporter notes its own stack traces, with the paths of this computer.
    for part in graph, *graph.node, *graph.input, *graph.output, *graph.value_info:
        del part.metadata_props[:]
    return model


def write(network, library, path):
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(exported(network), floats := Path(scratch, "floats.onnx"))
        quantization.quantize_static(
            floats,
            path,
            Pictures(library),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Add", "Relu"],
            per_channel=True,
            # Clipping the rarest values buys finer steps for the rest.
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": 99.995},
            reduce_range=True,  # Or sums of two products overflow on processors without VNNI
            activation_type=quantization.QuantType.QUInt8,
        )


@torch.no_grad()
def write_expected(network, path):
    pixels = draw_mark(draw_reference(0), np.random.default_rng(0))[40:153, 60:141].copy()
    contrast = torch.tensor(normalise_contrast(pixels, np.ones_like(pixels)))
    outputs = [output[0].half().numpy() for output in network(contrast[None, None])]
    np.savez_compressed(path, pixels, *outputs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as given to train.py")
    folder = parser.parse_args().folder
    library = open_library(folder)
    network = averaged_network(folder / "checkpoint.pt", library)
    write(network, library, Path(NETWORK.file))
    write_expected(network, EXPECTED)
    digest = hashlib.sha256(NETWORK.file.read_bytes()).hexdigest()
    print(f"Put this digest in dense/network.py: {digest}")
