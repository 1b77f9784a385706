"""What an examiner marks on a pair. Points are pixels of one picture, from its top left corner."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from vestigia.errors import VestigiaError

Side = Literal["probe", "reference"]
Verdict = Literal["corresponding", "differing", "not visible"]
Point = tuple[float, float]

FARTHEST_PX = 1e6


def _check(side: str, *numbers: float) -> None:
    if side not in get_args(Side):
        raise VestigiaError(f"a marking is on the 'probe' or the 'reference', not {side!r}")
    if not all(abs(number) <= FARTHEST_PX for number in numbers):
        raise VestigiaError("a marking lies far outside its picture")


@dataclass(frozen=True)
class Feature:
    """A circle round a cut, a worn area or the like, and what the other picture shows there."""

    side: Side
    centre: Point
    radius_px: float
    kind: str
    verdict: Verdict
    note: str = ""

    def __post_init__(self) -> None:
        _check(self.side, *self.centre, self.radius_px)
        if self.radius_px <= 0:
            raise VestigiaError("a feature's radius must be above 0")
        if self.verdict not in get_args(Verdict):
            raise VestigiaError("call each feature corresponding, differing or not visible")


@dataclass(frozen=True)
class Measurement:
    side: Side
    ends: tuple[Point, Point]
    note: str = ""
    whole_print: bool = False  # From heel to toe, which suggests a range of shoe sizes

    def __post_init__(self) -> None:
        _check(self.side, *self.ends[0], *self.ends[1])

    @property
    def length_px(self) -> float:
        return math.dist(*self.ends)


@dataclass(frozen=True)
class Length:
    """A measurement in millimetres."""

    mm: float
    uncertainty_mm: float
    shoe_sizes: str | None = None

    def __str__(self) -> str:
        return f"{self.mm:.1f} ± {math.ceil(10 * self.uncertainty_mm) / 10:.1f} mm"
