"""The eight poses that one pass of the network gives exactly.

Pose 4m + t mirrors m times, left to right, and then makes t quarter turns anticlockwise. The
network's channels come in groups of eight, one for each pose, so posing a picture poses its
feature map and permutes every group.
"""

from functools import cache

import numpy as np

from vestigia.numerics.geometry import similarity

POSES = 8


def posed(image: np.ndarray, pose: int) -> np.ndarray:
    """A view of it, with the first two axes posed."""
    image = image[:, ::-1] if pose > 3 else image
    for _ in range(pose % 4):
        image = image.swapaxes(0, 1)[::-1]
    return image


@cache
def pose_matrix(pose: int) -> np.ndarray:
    return similarity(90 * pose, mirrored=pose > 3).round()


@cache
def posed_channels(channels: int, pose: int) -> np.ndarray:
    """The channel that each one reads when the picture takes `pose`."""
    matrices = [pose_matrix(each).tolist() for each in range(POSES)]
    sources = [matrices.index((pose_matrix(pose).T @ each).tolist()) for each in matrices]
    return np.arange(channels).reshape(-1, POSES)[:, sources].ravel()
