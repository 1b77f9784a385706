"""The network, equivariant to quarter turns and mirroring (Cohen and Welling, 2016)."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from vestigia.shoeprint.dense.poses import POSES, posed, posed_channels

# Channels at strides of 4, 8 and 16 pixels, and in a vector.
WIDTHS = (48, 96, 192)
CHANNELS = 128


def posed_places(side, channels, pose):
    """For a square (side, side, channels), the flat place that each value reads under `pose`."""
    places = posed(np.arange(side * side * channels).reshape(side, side, channels), pose)
    return torch.tensor(places.take(posed_channels(channels, pose) if channels > 1 else [0], 2))


class GroupConvolution(nn.Module):
    """One learned kernel for every eight outputs, with batch normalisation."""

    def __init__(self, inputs, outputs, side=3, stride=1):
        super().__init__()
        self.stride, self.momentum = stride, 0.02
        self.kernel = nn.Parameter(torch.randn(outputs // POSES, inputs, side, side))
        self.kernel.data /= self.kernel[0].numel() ** 0.5
        self.gain = nn.Parameter(torch.ones(outputs // POSES))
        self.bias = nn.Parameter(torch.zeros(outputs // POSES))
        self.register_buffer("mean", torch.zeros(outputs))
        self.register_buffer("variance", torch.ones(outputs))
        places = torch.stack([posed_places(side, inputs, pose) for pose in range(POSES)])
        self.register_buffer("places", places.flatten(), persistent=False)

    def expanded(self, kernel):
        """Every kernel at every pose, as (outputs, inputs, side, side) with channels last."""
        kernels = kernel.permute(0, 2, 3, 1)
        every = kernels.flatten(1).index_select(1, self.places)
        return every.view(-1, *kernels.shape[1:]).permute(0, 3, 1, 2)

    def forward(self, x):
        kernel = self.expanded(self.kernel)
        x = functional.conv2d(x, kernel, None, self.stride, kernel.shape[-1] // 2)
        gain, bias = (shared.repeat_interleave(POSES) for shared in (self.gain, self.bias))
        return functional.batch_norm(x, self.mean, self.variance, gain, bias, True, self.momentum)

    def folded(self):
        """An ordinary convolution, with the statistics of each group pooled."""
        mean, variance = (each.view(-1, POSES).mean(1) for each in (self.mean, self.variance))
        gain = self.gain / (variance + 1e-5).sqrt()
        kernel = self.expanded(self.kernel * gain[:, None, None, None])
        outputs, inputs, side, _ = kernel.shape
        plain = nn.Conv2d(inputs, outputs, side, self.stride, side // 2)
        plain.weight.data = kernel.detach().contiguous()
        plain.bias.data = (self.bias - gain * mean).detach().repeat_interleave(POSES)
        return plain


class Residual(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.first = GroupConvolution(channels, channels)
        self.second = GroupConvolution(channels, channels)
        self.second.gain.data *= 0.3

    def forward(self, x):
        return (x + self.second(self.first(x).relu())).relu()


def _step(inputs, outputs, side=3, stride=2):
    return [GroupConvolution(inputs, outputs, side, stride), nn.ReLU()]


class TreadNetwork(nn.Module):
    """Normalised images (n, 1, H, W) to vectors, weights and tread logits, channels last."""

    def __init__(self, widths=WIDTHS, channels=CHANNELS):
        super().__init__()
        fine, middle, coarse = widths
        self.body = nn.Sequential(
            *_step(1, fine, 9, 4),
            *_step(fine, middle),
            Residual(middle),
            *_step(middle, coarse),
            Residual(coarse),
            Residual(coarse),
            GroupConvolution(coarse, channels + 2 * POSES, 1),
        )

    def forward(self, images):
        maps = self.body(images).float().permute(0, 2, 3, 1)
        vectors, weight, tread = maps.split([maps.shape[-1] - 2 * POSES, POSES, POSES], -1)
        return functional.normalize(vectors, dim=-1), weight.mean(-1).sigmoid(), tread.mean(-1)


def fold(module):
    """Replaces every group convolution by an ordinary one, in place."""
    for name, child in module.named_children():
        setattr(
            module, name, child.folded() if isinstance(child, GroupConvolution) else fold(child)
        )
    return module
