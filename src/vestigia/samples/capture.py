"""How a picture of a shoe's tread was made, which decides whether it is a mirror image."""

from enum import StrEnum
from typing import Literal

from vestigia.errors import InputError

CAPTURE_COLUMN = "capture"

Foot = Literal["same", "other"]


class Capture(StrEnum):
    PRINT = "print"  # As it lies on the floor
    LIFT = "lift"
    SOLE = "sole"  # A photograph of the shoe
    CAST = "cast"


def tidy_capture(written: str) -> str:
    """Other text stays as it is: for another kind, `capture` is a column like any other."""
    plain = written.strip().casefold()
    return plain if plain in tuple(Capture) else written


def checked_capture(written: str) -> str:
    if (capture := tidy_capture(str(written))) not in tuple(Capture):
        raise InputError(f"capture must be print, lift, sole or cast, not {written!r}")
    return capture


def is_reversed(capture: str | None) -> bool:
    """Whether it is the mirror image of a print. An unknown capture is taken for a print."""
    return capture in (Capture.LIFT, Capture.SOLE, Capture.CAST)


def is_in_relief(capture: str | None) -> bool:
    """Whether it shows the tread's shape, by light and shade, and not where it touched."""
    return capture in (Capture.SOLE, Capture.CAST)


def foot_of(mirrored: bool, probe: str | None, reference: str | None) -> Foot | None:
    """From whether the probe's picture is mirrored to fit, once both captures are known."""
    if probe is None or reference is None:
        return None
    return "same" if mirrored == (is_reversed(probe) != is_reversed(reference)) else "other"
