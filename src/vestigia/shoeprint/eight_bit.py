"""The same network with its large products in 8-bit integers, which halves its time on a CPU."""

from collections.abc import Mapping

import numpy as np

from vestigia.shoeprint.efficientnet import RUNTIME_DOMAIN, ChannelsLastWriter

# Processors without VNNI add two products in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 63
# A filter that training left dead must still hold its bias in 32 bits.
SMALLEST_STEP = 1e-7
WEIGHT_ZERO = np.array(0, np.int8)
LOWEST_SILU = -0.28

# A byte stands for step × (byte − zero).
Steps = tuple[np.ndarray, np.ndarray]


def _step_and_zero(low: float, high: float) -> Steps:
    step = (high - low) / 255
    return np.array(step), np.array(round(-low / step), np.uint8)


class EightBitWriter(ChannelsLastWriter):
    """`activations` is what `training/measure_activations.py` found."""

    def __init__(
        self, weights: Mapping[str, np.ndarray], activations: Mapping[str, np.ndarray]
    ) -> None:
        super().__init__(weights)
        self.activations = activations

    def _rounded(self, name: str, norm: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The kernel as integers, each filter's step, and a bias that undoes the mean error."""
        kernel, bias = self.folded(name, norm)
        largest = np.abs(kernel).max(axis=(1, 2, 3), keepdims=True)
        steps = np.maximum(largest / LARGEST_WEIGHT, SMALLEST_STEP)
        integers = np.rint(kernel / steps).astype(np.int8)
        lost = (kernel - integers * steps).sum(axis=(2, 3)) @ self.activations[f"{name}.mean"]
        return integers, steps.ravel(), bias + lost

    def _bytes_through_3x3(self, x: str, name: str, norm: str, stride: int) -> tuple[str, Steps]:
        kernel, steps, bias = self._rounded(name, norm)
        given, made = (_step_and_zero(*ends) for ends in self.activations[f"{name}.ranges"])
        y = self.node(
            "QLinearConv",
            *(self.node("QuantizeLinear", x, *given), *given),
            *(kernel, steps, WEIGHT_ZERO, *made),
            np.rint(bias / steps / given[0]).astype(np.int32),
            domain=RUNTIME_DOMAIN,
            channels_last=1,
            pads=[1] * 4,
            strides=[stride] * 2,
        )
        return y, made

    def fused_block(self, x: str, name: str, stride: int) -> str:
        """Its wide middle, the network's largest maps, stays in bytes."""
        y, made = self._bytes_through_3x3(x, f"{name}.conv_exp", f"{name}.bn1", stride)
        highest = self.activations[f"{name}.conv_exp.ranges"][1, 1]
        unit, (step, zero) = _step_and_zero(0, 1), _step_and_zero(LOWEST_SILU, highest)
        gate = self.node("QLinearSigmoid", y, *made, *unit, domain=RUNTIME_DOMAIN)
        y = self.node("QLinearMul", y, *made, gate, *unit, step, zero, domain=RUNTIME_DOMAIN)
        kernel, steps, bias = self._rounded(f"{name}.conv_pwl", f"{name}.bn2")
        inputs = y, kernel[:, :, 0, 0].T, step, steps, zero, WEIGHT_ZERO, bias
        return self.node("MatMulIntegerToFloat", *inputs, domain=RUNTIME_DOMAIN)

    def conv(self, x: str, name: str, norm: str, stride: int = 1, group: int = 1) -> str:
        if self.weights[f"{name}.weight"].shape[-1] == 1:
            kernel, steps, bias = self._rounded(name, norm)
            # This operator finds its input's range for each picture, and returns floats.
            inputs = x, kernel[:, :, 0, 0].T, steps, WEIGHT_ZERO, bias
            return self.node("DynamicQuantizeMatMul", *inputs, domain=RUNTIME_DOMAIN)
        # The stem and the depthwise filters take little time, and lose the most by rounding.
        first = self.channels_first(x) if group > 1 else x
        return self.channels_last(super().conv(first, name, norm, stride, group))
