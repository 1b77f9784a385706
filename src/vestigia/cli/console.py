"""Making Windows' console behave as a terminal does elsewhere."""

import ctypes
import io
import os
import signal
import sys
import threading

CTRL_C_EVENT, CTRL_BREAK_EVENT = 0, 1

_handlers: list[object] = []  # Windows holds only their addresses


def set_up() -> None:
    if sys.platform == "win32":
        _write_utf_8_to_pipes()
        _handlers.append(ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(_as_ctrl_c))
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_handlers[-1], True)


def _write_utf_8_to_pipes() -> None:
    """Python would use a code page that lacks most names' letters. A console takes any."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper) and "PYTHONIOENCODING" not in os.environ:
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def _as_ctrl_c(event: int) -> bool:
    """Ctrl-Break, closing the console and logging off, which would end Python without unwinding."""
    if event == CTRL_C_EVENT:
        return False
    signal.raise_signal(signal.SIGINT)
    if event != CTRL_BREAK_EVENT:
        threading.Event().wait()  # Windows ends the process when this returns, or after 5 s
    return True
