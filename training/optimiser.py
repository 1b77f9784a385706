"""Muon (Jordan et al., 2024) for kernels whose norm is held fixed."""

import torch

MOMENTUM = 0.92


def _orthogonalised(matrix):
    """Nearly the closest matrix with orthonormal rows, by Newton–Schulz steps."""
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x


class KernelSteps(torch.optim.Optimizer):
    """Each step moves a kernel by the share `lr` of its norm, which batch norm makes idle."""

    def __init__(self, kernels, lr):
        super().__init__(kernels, {"lr": lr})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for kernel in group["params"]:
            velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
            velocity.mul_(MOMENTUM).add_(kernel.grad)
            step = _orthogonalised((kernel.grad + MOMENTUM * velocity).flatten(1)).view_as(kernel)
            norm = kernel.norm()
            kernel -= group["lr"] * norm / step.norm() * step
            kernel *= norm / kernel.norm()
