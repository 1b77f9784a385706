"""The pretrained network on onnxruntime: a picture to one vector for every 16 pixels."""

import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from vestigia.cache import cached_file
from vestigia.numerics.runtime import CPU, open_session, runtime
from vestigia.numerics.threads import spare_threads
from vestigia.shoeprint.head import shipped
from vestigia.shoeprint.weights import SHA256, read_weights

# Cell (row, column) is centred on pixel (16 row, 16 column).
CELL_PX = 16
# Part of a cached graph's name. Raise it whenever a writer or `activations.npz` changes.
GRAPH_VERSION = 2
CUDA = "CUDAExecutionProvider"
# By default it rounds products to 10 bits, and its templates would differ from a CPU's.
CUDA_OPTIONS = {"use_tf32": 0}

_lock = threading.Lock()


def build_graph(form: str) -> bytes:
    from safetensors.numpy import load

    from vestigia.shoeprint.efficientnet import GraphWriter
    from vestigia.shoeprint.eight_bit import EightBitWriter
    from vestigia.shoeprint.without_conv import ProductWriter

    writers: dict[str, Callable[..., GraphWriter]] = {
        "float": GraphWriter,
        "8-bit": partial(EightBitWriter, activations=shipped("activations")),
        "gpu": ProductWriter,
    }
    return writers[form](load(read_weights())).model().SerializeToString()


def _graph(form: str) -> Path:
    name = f"efficientnet-{SHA256[:12]}-{GRAPH_VERSION}-{form}.onnx"
    return cached_file(name, partial(build_graph, form))


@cache
def _gpu_session() -> Any:
    """None unless the CUDA provider is installed and finds a GPU."""
    if CUDA not in runtime().get_available_providers():
        return None
    # onnxruntime prints its troubles, and standard output is for results.
    with redirect_stdout(sys.stderr):
        runtime().preload_dlls()
        session = open_session(_graph("gpu"), providers=[(CUDA, CUDA_OPTIONS), *CPU])
    return session if CUDA in session.get_providers() else None


def on_gpu() -> bool:
    return _gpu_session() is not None


@cache
def _session(threads: int, eight_bit: bool) -> Any:
    if on_gpu():
        return _gpu_session()
    # Both are made on first use, so that the first search after an enrolment does not wait.
    exact, rounded = _graph("float"), _graph("8-bit")
    return open_session(rounded if eight_bit else exact, threads)


def network_cells(pixels: np.ndarray, eight_bit: bool = False) -> np.ndarray:
    """8-bit grey (H, W) to (⌈H/16⌉, ⌈W/16⌉, 160)."""
    with _lock:
        session = _session(spare_threads(), eight_bit)
    return session.run(None, {"pixels": pixels})[0][0]
