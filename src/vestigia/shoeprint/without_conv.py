"""The same network with no convolution operator, for a GPU.

cuDNN plans every convolution anew whenever the picture's size changes, which for marks is nearly
always, and takes twenty times as long as these slices and matrix products.
"""

from itertools import product

import numpy as np

from vestigia.shoeprint.efficientnet import ChannelsLastWriter

TO_THE_END = 2**30


class ProductWriter(ChannelsLastWriter):
    def _neighbours(self, x: str, stride: int) -> list[str]:
        """The nine shifted maps that a 3 × 3 filter reads, row by row."""
        padded = self.node("Pad", x, np.array([0, 1, 1, 0] * 2))
        axes, steps = np.array([1, 2]), np.array([stride] * 2)
        return [
            self.node(
                "Slice", padded, starts, np.where(starts < 2, starts - 2, TO_THE_END), axes, steps
            )
            for starts in np.array([*product(range(3), repeat=2)])
        ]

    def conv(self, x: str, name: str, norm: str, stride: int = 1, group: int = 1) -> str:
        kernel, bias = self.folded(name, norm)
        if name == "conv_stem":
            x = self.channels_last(x)
        if group > 1:
            taps = zip(self._neighbours(x, stride), kernel.reshape(-1, 9).T, strict=True)
            return self.node("Sum", *(self.node("Mul", *tap) for tap in taps), bias)
        if kernel.shape[-1] == 3:
            x = self.node("Concat", *self._neighbours(x, stride), axis=3)
        matrix = kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel))
        return self.node("Add", self.node("MatMul", x, matrix), bias)
