"""The network that describes tread, on onnxruntime. `training/` makes it."""

import threading
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from vestigia.numerics.geometry import resampled_map
from vestigia.numerics.runtime import open_session
from vestigia.numerics.threads import spare_threads
from vestigia.shoeprint.dense.config import Config


@dataclass(frozen=True, eq=False)
class FeatureMap:
    vectors: np.ndarray  # (rows, columns, channels): which tread is here
    weights: np.ndarray  # (rows, columns) in 0..1: how far each vector can be trusted
    tread: np.ndarray  # (rows, columns): the probability that tread shows, not floor or a ruler

    def importance(self, config: Config) -> np.ndarray:
        """How much each vector of a mark counts."""
        return self.weights**config.weight_power * self.tread**config.tread_power


class Network:
    """It reads a picture enlarged, since it then tells fine tread apart much better.

    Its maps are brought back to one vector for every `stride_px` at the working scale.
    """

    own_stride_px = 16
    enlargement = 1.4
    stride_px = 16
    # A larger image is read in strips, which overlap by the rows of its own that a vector sees.
    most_pixels, reach = 800_000, 8

    def __init__(self, file_name: str, digest: str) -> None:
        self.file = files(__package__).joinpath(file_name)
        self.digest = digest  # The file's SHA-256
        self._sessions: dict[int, Any] = {}
        self._lock = threading.Lock()

    def input_side(self, vectors: int) -> int:
        """The pixels that it reads for so many vectors, about the same middle.

        With one of its own vectors on the first pixel and one on the last, poses are exact.
        """
        steps = (vectors - 1) * self.stride_px * self.enlargement / self.own_stride_px
        return round(steps) * self.own_stride_px + 1

    def outputs(self, contrast: np.ndarray) -> list[np.ndarray]:
        """The file's own, in the order of `FeatureMap`, for an image from `normalise_contrast`."""
        threads = spare_threads()
        with self._lock:
            if threads not in self._sessions:
                self._sessions[threads] = open_session(self.file.read_bytes(), threads)
        outputs = self._sessions[threads].run(None, {"images": contrast[None, None]})
        return [output[0] for output in outputs]

    def __call__(self, contrast: np.ndarray, shape: tuple[int, int]) -> FeatureMap:
        """A map of `shape`, from an enlarged image whose sides are its `input_side`s."""
        step = self.stride_px * self.enlargement / self.own_stride_px
        vectors, weights, tread = (
            resampled_map(np.atleast_3d(each), shape, step) for each in self.in_strips(contrast)
        )
        return FeatureMap(vectors, weights[..., 0], tread[..., 0])

    def in_strips(self, contrast: np.ndarray) -> list[np.ndarray]:
        """`outputs`, in little memory however much floor the image shows."""
        if contrast.size <= self.most_pixels:
            return self.outputs(contrast)
        stride, strips = self.own_stride_px, []
        rows = np.arange(len(contrast) // stride + 1)
        for own in np.array_split(rows, min(len(rows), contrast.size // self.most_pixels + 1)):
            first = max(0, own[0] - self.reach)
            strip = contrast[first * stride : (own[-1] + self.reach) * stride + 1]
            strips.append([each[own - first] for each in self.outputs(strip)])
        return [np.concatenate(each) for each in zip(*strips, strict=True)]


NETWORK = Network("tread.onnx", "c9c77eee19b029db7704e9c389ed5dbde25b11db84044b554c4e8a734ba32539")
