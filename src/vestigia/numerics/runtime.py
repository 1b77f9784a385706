"""onnxruntime, opened so that it stays on this computer, and its matrix product."""

import os
import threading
from types import ModuleType
from typing import Any

import numpy as np

# The ONNX model `c = MatMul(a, b)`, ready made because the package that writes it is slow to load.
PRODUCT_MODEL = (
    b'\x08\x08:=\n\x11\n\x01a\n\x01b\x12\x01c"\x06MatMul\x12\x07product'
    b"Z\t\n\x01a\x12\x04\n\x02\x08\x01Z\t\n\x01b\x12\x04\n\x02\x08\x01"
    b"b\t\n\x01c\x12\x04\n\x02\x08\x01B\x04\n\x00\x10\x11"
)

_this_thread = threading.local()


def runtime() -> ModuleType:
    # Its official builds report usage over the network unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_session(model: bytes, threads: int = 1) -> Any:
    onnxruntime = runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It is planned for each shape, and shapes rarely repeat
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`a @ b` in 32 bits, on the caller's thread.

    A stack of small matrices takes about half of NumPy's time, and results reuse their memory.
    """
    if not hasattr(_this_thread, "session"):
        # One each, because reusing memory that another core has just written is slow.
        _this_thread.session = open_session(PRODUCT_MODEL)
    return _this_thread.session.run(["c"], {"a": a, "b": b})[0]
