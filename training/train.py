"""Train the tread network on synthetic soles. Run it again to go on from its last checkpoint.

VESTIGIA_DATA names the folder that holds `floors/`. Then run `export.py` on the same FOLDER.
"""

import argparse
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import torch
from equivariant import CHANNELS, TreadNetwork
from library import open_library
from losses import Objective
from optimiser import KernelSteps
from pairs import Pair, draw_pair

from vestigia.numerics.covariance import whitening

STEPS = 16_250
PAIRS_A_STEP = 16
KERNEL_RATE, OTHER_RATE = 0.035, 0.01
WARM_UP_STEPS = 30
STEPS_A_CHECKPOINT = 250
# The weights that are exported are an average over about this many steps.
AVERAGED_STEPS = 200
TEACHER_RIDGE = 0.3


def draw_batch(library, seed):
    """A `Pair` of stacked tensors."""
    random = np.random.default_rng(seed)
    pairs = [draw_pair(*library, random) for _ in range(PAIRS_A_STEP)]
    return Pair(*(torch.tensor(np.array(part, np.float32)) for part in zip(*pairs, strict=True)))


def outputs_for(network, batch):
    images = torch.cat([batch.mark, batch.reference])[:, None]
    with torch.autocast("cpu", torch.bfloat16):
        return network(images.contiguous(memory_format=torch.channels_last))


def _teacher_statistics(targets):
    vectors = targets[:600].reshape(-1, targets.shape[-1]).astype(np.float32)
    matrix = whitening(np.cov(vectors.T), ridge=TEACHER_RIDGE)
    return torch.tensor(vectors.mean(axis=0)), torch.tensor(matrix).float()


def train(folder, steps):
    torch.manual_seed(0)
    library = open_library(folder)
    mean, matrix = _teacher_statistics(library[1])
    network, objective = TreadNetwork(), Objective(CHANNELS, matrix.shape[1])
    average = torch.optim.swa_utils.AveragedModel(
        network, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(1 - 1 / AVERAGED_STEPS)
    )
    kernels = [each for each in network.parameters() if each.dim() > 1]
    others = [each for each in network.parameters() if each.dim() == 1]
    optimisers = {
        KERNEL_RATE: KernelSteps(kernels, KERNEL_RATE),
        OTHER_RATE: torch.optim.Adam([*others, *objective.parameters()], betas=(0.9, 0.98)),
    }
    kept = {"network": network, "average": average, "objective": objective, **optimisers}
    checkpoint, done, totals = folder / "checkpoint.pt", 0, Counter()
    if checkpoint.exists():
        states = torch.load(checkpoint)
        done = states.pop("step")
        for name, state in states.items():
            kept[name].load_state_dict(state)

    for step in range(done + 1, steps + 1):
        batch = draw_batch(library, step)
        targets = (batch.targets - mean) @ matrix
        terms = objective(outputs_for(network, batch), batch.shown, batch.offset, targets)
        sum(terms.values()).backward()
        for rate, optimiser in optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * min(step / WARM_UP_STEPS, 1 - step / steps)
            optimiser.step()
            optimiser.zero_grad()
        average.update_parameters(network)
        totals.update({name: term.item() / STEPS_A_CHECKPOINT for name, term in terms.items()})
        if step % STEPS_A_CHECKPOINT == 0 or step == steps:
            print(step, *(f"{name} {mean:.3f}" for name, mean in totals.items()), flush=True)
            totals.clear()
            states = {name: each.state_dict() for name, each in kept.items()}
            torch.save(states | {"step": step}, folder / "checkpoint.partial")
            (folder / "checkpoint.partial").replace(checkpoint)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the soles and the checkpoint")
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    train(arguments.folder, arguments.steps)
