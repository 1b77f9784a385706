"""The front of EfficientNetV2-S as an ONNX graph, built straight from its published weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# (blocks, stride of the first) for each stage up to the one whose cells we read.
STAGES = ((2, 1), (4, 2), (4, 2), (6, 2), (9, 1))
BATCH_NORM_EPSILON = 1e-5
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
IMAGENET_STD = np.array([0.229, 0.224, 0.225])
# Of the operators that onnxruntime adds to the standard ones.
RUNTIME_DOMAIN = "com.microsoft"


class GraphWriter:
    """Writes the network in 32-bit floats, with channels first."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: np.ndarray) -> str:
        value = np.asarray(value, np.float32 if value.dtype.kind == "f" else None)
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def folded(self, name: str, norm: str) -> tuple[np.ndarray, np.ndarray]:
        """A convolution's kernel and bias, with its batch normalisation in them."""
        variance = self.weights[f"{norm}.running_var"]
        gain = self.weights[f"{norm}.weight"] / np.sqrt(variance + BATCH_NORM_EPSILON)
        bias = self.weights[f"{norm}.bias"] - gain * self.weights[f"{norm}.running_mean"]
        return self.weights[f"{name}.weight"] * gain[:, None, None, None], bias

    def conv(self, x: str, name: str, norm: str, stride: int = 1, group: int = 1) -> str:
        kernel, bias = self.folded(name, norm)
        pads = [kernel.shape[-1] // 2] * 4
        return self.node("Conv", x, kernel, bias, strides=[stride] * 2, pads=pads, group=group)

    def silu(self, x: str) -> str:
        return self.node("Mul", x, self.node("Sigmoid", x))

    def channel_means(self, x: str) -> str:
        return self.node("GlobalAveragePool", x)

    def linear(self, means: str, name: str) -> str:
        return self.node(
            "Conv", means, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        )

    def stem(self, pixels: str) -> str:
        grey = self.node("Unsqueeze", pixels, np.array([0, 1]))
        grey = self.node("Div", self.node("Cast", grey, to=TensorProto.FLOAT), np.array(255.0))
        x = self.node("Mul", grey, (1 / IMAGENET_STD).reshape(1, 3, 1, 1))
        x = self.node("Sub", x, (IMAGENET_MEAN / IMAGENET_STD).reshape(1, 3, 1, 1))
        return self.conv(x, "conv_stem", "bn1", stride=2)

    def channels_last(self, x: str) -> str:
        return self.node("Transpose", x, perm=[0, 2, 3, 1])

    def channels_first(self, x: str) -> str:
        return self.node("Transpose", x, perm=[0, 3, 1, 2])

    def cells(self, x: str) -> str:
        return self.channels_last(x)

    def fused_block(self, x: str, name: str, stride: int) -> str:
        x = self.silu(self.conv(x, f"{name}.conv_exp", f"{name}.bn1", stride))
        return self.conv(x, f"{name}.conv_pwl", f"{name}.bn2")

    def inverted_block(self, x: str, name: str, stride: int) -> str:
        x = self.silu(self.conv(x, f"{name}.conv_pw", f"{name}.bn1"))
        channels = len(self.weights[f"{name}.conv_dw.weight"])
        x = self.silu(self.conv(x, f"{name}.conv_dw", f"{name}.bn2", stride, channels))
        squeezed = self.silu(self.linear(self.channel_means(x), f"{name}.se.conv_reduce"))
        gate = self.node("Sigmoid", self.linear(squeezed, f"{name}.se.conv_expand"))
        return self.conv(self.node("Mul", x, gate), f"{name}.conv_pwl", f"{name}.bn3")

    def model(self) -> onnx.ModelProto:
        """8-bit `pixels` (H, W) to cells (1, H/16, W/16, 160), the end of `blocks.4`."""
        x = self.silu(self.stem("pixels"))
        for stage, (blocks, first_stride) in enumerate(STAGES):
            for block in range(blocks):
                name = f"blocks.{stage}.{block}"
                fused = f"{name}.conv_exp.weight" in self.weights
                write_block = self.fused_block if fused else self.inverted_block
                y = write_block(x, name, first_stride if block == 0 else 1)
                keeps_shape = block > 0 or stage == 0
                x = self.node("Add", y, x) if keeps_shape else y
        pixels = helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["height", "width"])
        cells = helper.make_tensor_value_info(self.cells(x), TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "tread", [pixels], [cells], self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)


class ChannelsLastWriter(GraphWriter):
    """For a writer whose `conv` keeps channels last, from the stem's output on."""

    def silu(self, x: str) -> str:
        return self.node("QuickGelu", x, domain=RUNTIME_DOMAIN, alpha=1.0)

    def channel_means(self, x: str) -> str:
        return self.node("Flatten", super().channel_means(self.channels_first(x)))

    def linear(self, means: str, name: str) -> str:
        kernel = self.weights[f"{name}.weight"][:, :, 0, 0]
        return self.node("Gemm", means, kernel, self.weights[f"{name}.bias"], transB=1)

    def cells(self, x: str) -> str:
        return x
