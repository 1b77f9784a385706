"""A length of scale that has been read, whichever way."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from vestigia.samples.ruler.straight_edges import Edge


@dataclass(frozen=True, eq=False)
class Stretch:
    points: np.ndarray  # (x, y) of its first, middle and last marks; pixel centres are whole
    length_mm: float

    @classmethod
    def along(
        cls, edge: Edge, row_px: float, place: Callable[[float], float], count: int, step_mm: float
    ) -> "Stretch":
        """`place` gives the distance along the edge of each of `count` steps."""
        points = [edge.point(place(step), row_px) for step in (0, count / 2, count)]
        return cls(np.array(points), float(step_mm * count))

    @property
    def span(self) -> np.ndarray:
        return self.points[2] - self.points[0]

    @property
    def px_per_mm(self) -> float:
        return float(np.linalg.norm(self.span)) / self.length_mm

    def enlarged(self, zoom: float) -> "Stretch":
        return replace(self, points=(self.points + 0.5) * zoom - 0.5)


def runs_of(holds: np.ndarray) -> np.ndarray:
    """The start and stop of each run of true values."""
    return np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)


def longest_run(holds: np.ndarray) -> slice:
    runs = runs_of(holds)
    return slice(*runs[np.diff(runs).argmax()]) if len(runs) else slice(0, 0)
