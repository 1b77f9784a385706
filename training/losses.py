"""What the network is asked to do with a batch of pairs."""

import torch
from equivariant import POSES, posed_places
from torch import nn
from torch.nn import functional

# (side of a window in vectors, windows asked about in each mark, poses of the wrong answers)
CONTESTS = ((1, 32, 4), (3, 12, 8))
# This share of right answers is off by one step, so that vectors tolerate a stretched sole.
JITTERED = 0.25
DISTILLATION = 60


def _windows(maps, corners, side):
    """(n, k, side, side, channels) at `corners` (n, k, 2)."""
    count, height, width, channels = maps.shape
    steps = torch.arange(side)
    rows = corners[..., 0, None, None] + steps[:, None]
    places = (torch.arange(count).view(-1, 1, 1, 1) * height + rows) * width
    places = places + corners[..., 1, None, None] + steps
    return maps.reshape(-1, channels).index_select(0, places.flatten()).view(*places.shape, -1)


def _at_poses(windows, count):
    """Flattened windows at `count` poses, the first as they are."""
    side, _, channels = windows.shape[-3:]
    poses = [0, *(torch.randperm(POSES - 1)[: count - 1] + 1).tolist()]
    orders = [posed_places(side, channels, pose) for pose in poses]
    flat = windows.flatten(2).flatten(0, 1)
    return flat.index_select(1, torch.stack(orders).flatten()).view(len(flat) * count, -1)


class Objective(nn.Module):
    def __init__(self, channels, teacher_channels):
        super().__init__()
        self.log_sharpness = nn.Parameter(torch.full((len(CONTESTS),), 2.7))
        self.to_teacher = nn.Linear(channels, teacher_channels, bias=False)

    def _contest(self, marks, references, shown, offsets, number):
        """A window of a mark must pick its own reference's window from those of other soles."""
        side, asked, poses = CONTESTS[number]
        count, last = len(marks), marks.shape[1] - side
        offsets = offsets[:, None].long()
        corners = (torch.rand(count, asked, 2) * (last + 1 - offsets.abs())).long()
        corners += (-offsets).clamp(min=0)
        jitter = torch.randint(-1, 2, corners.shape) * (torch.rand(count, asked, 1) < JITTERED)
        queries = _at_poses(_windows(marks, corners, side).bfloat16(), poses)
        keys = _windows(references, (corners + offsets + jitter).clamp(0, last), side).bfloat16()
        sharpness = self.log_sharpness[number].exp() / side**2
        logits = (queries @ keys.view(count * asked, -1).T).view(count * asked, poses, -1).float()
        right = logits[:, 0].diagonal() * sharpness
        sole = torch.arange(count).repeat_interleave(asked)
        wrong = (logits * sharpness - 1e4 * (sole[:, None, None] == sole)).flatten(1).logsumexp(1)
        counts = _windows(shown[..., None], corners, side).mean((2, 3, 4)).flatten()
        counts = 0.1 + counts
        return (functional.softplus(wrong - right) * counts).sum() / counts.sum()

    def forward(self, outputs, shown, offsets, targets):
        """`outputs` are the network's for the marks and then for their references."""
        (vectors, references), (weights, _), (tread, _) = (each.chunk(2) for each in outputs)
        marks = vectors * weights[..., None]
        terms = {
            f"{side}×{side}": self._contest(marks, references, shown, offsets, number)
            for number, (side, _, _) in enumerate(CONTESTS)
        }
        # The teacher says which treads are of one kind, where the contests ask only for one sole.
        wanted = targets.transpose(0, 1).flatten(0, 1)
        likeness = functional.cosine_similarity(self.to_teacher(outputs[0]), wanted, -1)
        counts = torch.cat([shown, torch.ones_like(shown)])
        terms["teacher"] = DISTILLATION * ((1 - likeness) * counts).sum() / counts.sum()
        terms["tread"] = 2 * functional.binary_cross_entropy_with_logits(tread, shown)
        return terms
