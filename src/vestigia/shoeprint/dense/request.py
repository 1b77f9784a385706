"""What one dense search is asked to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    upright: bool = False
    mirror: bool = True
    exhaustive: bool = False  # These two as in `SearchOptions`
    wanted: int = 1
