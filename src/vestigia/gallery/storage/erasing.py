"""Erasing files that another process has mapped, which Windows refuses until it lets go."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from weakref import WeakMethod

MAPPING_PINS_A_FILE = os.name == "nt"
# How often a reader looks for a removal, and how long a removal waits for it to end its search.
LOOK_EVERY_S = 1.0
PATIENCE_S = 10.0
RETRY_S = 0.1


def erase(paths: Iterable[Path], *, waiting: bool) -> list[Path]:
    """Returns the files that are still there."""
    left, deadline = list(paths), time.monotonic() + PATIENCE_S * (waiting and MAPPING_PINS_A_FILE)
    while (left := [path for path in left if not _erased(path)]) and time.monotonic() < deadline:
        time.sleep(RETRY_S)
    return left


def _erased(path: Path) -> bool:
    with suppress(OSError):
        path.unlink(missing_ok=True)
    return not path.is_file()


def let_go_for_removals(marker: Path, let_go: Callable[[], bool]) -> None:
    """For as long as its object lives, call the method `let_go` whenever `marker` exists.

    It returns whether it held anything.
    """
    if MAPPING_PINS_A_FILE:
        threading.Thread(target=_watch, args=(marker, WeakMethod(let_go)), daemon=True).start()


def _watch(marker: Path, weak: WeakMethod[Callable[[], bool]]) -> None:
    while let_go := weak():
        with suppress(OSError):  # The drive may be away for a moment
            if marker.exists() and let_go():
                gc.collect()
        del let_go
        time.sleep(LOOK_EVERY_S)
