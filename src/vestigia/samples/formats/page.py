"""What every format's reader gives."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from vestigia.errors import InputError
from vestigia.samples.grey import Pixels

# The resolution units of TIFF and EXIF (inch, centimetre), in an inch.
UNITS_PER_INCH = {2: 1.0, 3: 2.54}
# No scanner or fax has pixels longer than this, so such a tag is damaged.
MAX_PIXEL_ASPECT = 8


@dataclass(frozen=True)
class Resolution:
    """Pixels in a unit of length. Without a known unit it gives only the pixels' shape."""

    across: float = 1
    down: float = 1
    units_per_inch: float | None = None

    @classmethod
    def tagged(cls, across: Any, down: Any, units_per_inch: float | None) -> "Resolution":
        """From a file's tags, which may hold anything."""
        try:
            across, down = float(across), float(down)
        except (TypeError, ValueError, ZeroDivisionError):
            return cls()
        finer, coarser = max(across, down), min(across, down)
        is_sound = math.isfinite(across + down) and 0 < finer <= coarser * MAX_PIXEL_ASPECT
        return cls(across, down, units_per_inch) if is_sound else cls()


@dataclass(frozen=True)
class Page:
    """One picture of a file, as its header describes it."""

    width: int
    height: int
    read: Callable[[], Pixels]  # 8-bit, not yet turned upright
    resolution: Resolution = Resolution()
    orientation: object = 1  # As in EXIF
    stored_bytes_per_pixel: int = 4  # Of the decoder's own array
    # The longer and the shorter side that its EXIF data gives, which resizing may leave behind.
    exif_sides: tuple[int, ...] = ()


# Each is called to read that page's header.
Pages = Sequence[Callable[[], Page]]


def sides_in(width: Any, height: Any) -> tuple[int, ...]:
    """From tags, which may hold anything."""
    is_sound = all(isinstance(side, int) and side > 0 for side in (width, height))
    return (max(width, height), min(width, height)) if is_sound else ()


def import_extra(module: str, extra: str, what: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{what} files need an extra: install Vestigia again as vestigia[{extra}]"
        ) from error
