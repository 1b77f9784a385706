"""Tests on columns, such as `brand=Nike` and `size>=9`, and which samples pass them."""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.gallery.identity import folded
from vestigia.gallery.search.spellings import Readings, has_time, read_date, read_number
from vestigia.gallery.storage.samples import Values
from vestigia.samples.names import canonical

RANGES = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
WRITTEN_TEST = re.compile(r"(.+?)(!=|>=|<=|==?|>|<)(.*)", re.DOTALL)
# 007 is a code, and another than 7.
ZERO_PADDED = re.compile(r"0\d+")

# One test or several, each as text or as (column, operator, value).
Where = str | Iterable["str | tuple[str, str, str] | ColumnTest"] | None


@dataclass(frozen=True)
class ColumnTest:
    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return self.column + self.operator + self.value


def parse_tests(where: Where) -> tuple[ColumnTest, ...]:
    return tuple(map(_parsed, [where] if isinstance(where, str) else where or ()))


def _parsed(test: str | tuple[str, str, str] | ColumnTest) -> ColumnTest:
    if isinstance(test, ColumnTest):
        return test
    found = WRITTEN_TEST.fullmatch(test) if isinstance(test, str) else None
    parts = found.groups() if found else test
    if isinstance(parts, str) or parts[1] not in ("=", "==", "!=", *RANGES):
        raise VestigiaError(
            f"{test!r} is no test; write COLUMN=VALUE, or the same with !=, >= or <= "
            "(in a shell, put it in quotes)"
        )
    column, sign, value = (canonical(str(part).strip()) for part in parts)
    if found and sign == "=" and value[:1] in ("<", ">"):
        raise VestigiaError(f"in {test!r}, write {value[0]}= and not ={value[0]}")
    return ColumnTest(column, "=" if sign == "==" else sign, value)


@dataclass(frozen=True)
class _Sort:
    """Of value that has an order."""

    name: str
    read: Callable[[str], Readings]
    doubt: str


SORTS = (
    _Sort("date", read_date, "whether the day or the month comes first; write dates as 2024-03-31"),
    _Sort(
        "number",
        read_number,
        "whether a point or a comma is the decimal sign; write numbers as 1200 or 1.2",
    ),
)


class Column:
    """One column of every sample. A test is tried once on each different value."""

    def __init__(self, name: str, values: Values, id_limit: int, is_names: bool = False) -> None:
        self.name, self.values, self._is_names = name, values, is_names
        # By sample ID, a place in `values.texts`, or the one after the last for a blank.
        self._places = np.full(id_limit, len(values.texts))
        self._places[values.ids] = np.repeat(np.arange(len(values.texts)), values.counts)
        self._readings: dict[_Sort, dict[int, np.ndarray]] = {}

    @cached_property
    def _folded(self) -> np.ndarray:
        return np.array([*map(folded, self.values.texts), ""], object)

    @cached_property
    def _joined(self) -> tuple[np.ndarray, np.ndarray]:
        """The folded texts as one run of bytes, with a space after each, and their starts."""
        texts = [f"{text} ".encode() for text in self._folded.tolist()]
        starts = np.cumsum([0, *map(len, texts[:-1])])
        return np.frombuffer(b"".join(texts), np.uint8), starts

    def holding(self, word: str) -> np.ndarray:
        """By sample ID, whether its text holds this folded word, which has no space."""
        (run, starts), wanted = self._joined, word.encode()
        found = np.ones(len(run), bool)
        for offset, byte in enumerate(wanted[: len(run)]):
            found[: len(run) - offset] &= run[offset:] == byte
        return np.logical_or.reduceat(found, starts).take(self._places)

    def passing(self, test: ColumnTest) -> tuple[np.ndarray, list[str]]:
        """By sample ID, whether it passes; and what a user must know of that."""
        if test.operator in RANGES:
            passes, notes = self._in_range(test)
        else:
            passes, notes = self._equal(test) ^ (test.operator == "!="), []
        return passes.take(self._places), notes

    def _equal(self, test: ColumnTest) -> np.ndarray:
        same = self._folded == folded(test.value)
        if (
            self._is_names
            or ZERO_PADDED.fullmatch(test.value)
            or not (sort := _sort_of(test.value))
        ):
            return same
        ways = self._compared(sort, operator.eq, test.value)
        return self._agreed([same | (way & ~self._padded) for way in ways], sort, test)

    @cached_property
    def _padded(self) -> np.ndarray:
        return np.array([ZERO_PADDED.fullmatch(text) is not None for text in self._folded])

    def _in_range(self, test: ColumnTest) -> tuple[np.ndarray, list[str]]:
        if not (sort := _sort_of(test.value)):
            raise VestigiaError(f"{str(test)!r} needs a number or a date after {test.operator}")
        passes = self._agreed(self._compared(sort, RANGES[test.operator], test.value), sort, test)
        odd = np.flatnonzero(np.isnan(next(iter(self._conventions(sort).values()))[:-1]))
        if not len(odd):
            return passes, []
        example = self.values.texts[odd[0]]
        if len(odd) == len(self.values.texts):
            raise VestigiaError(
                f"{str(test)!r} compares with a {sort.name}, but the column {self.name!r} "
                f"holds none (it has values such as {example!r})"
            )
        count = self.values.counts[odd].sum()
        return passes, [
            f"Samples left out because their {self.name} is not a {sort.name}, "
            f"such as {example!r}: {count:,}."
        ]

    def _conventions(self, sort: _Sort) -> dict[int, np.ndarray]:
        """The values under each convention that the column's own spellings leave possible."""
        if sort not in self._readings:
            readings = np.array([*map(sort.read, self.values.texts), sort.read("")]).T
            lacking = np.isnan(readings)
            needed = (lacking[::-1] & ~lacking).any(axis=1)
            both = np.where(lacking, readings[::-1], readings)
            self._readings[sort] = {n: both[n] for n in (0, 1) if needed[n] or not any(needed)}
        return self._readings[sort]

    def _compared(
        self, sort: _Sort, holds: Callable[..., np.ndarray], written: str
    ) -> list[np.ndarray]:
        bounds = np.array(sort.read(written))
        bounds[np.isnan(bounds)] = np.nanmax(bounds)
        by_day = sort.read is read_date and not has_time(written)
        return [
            holds(np.floor(values) if by_day else values, bounds[n])
            for n, values in self._conventions(sort).items()
        ]

    def _agreed(self, ways: list[np.ndarray], sort: _Sort, test: ColumnTest) -> np.ndarray:
        if len(differing := np.flatnonzero(ways[0] != ways[-1])):
            raise VestigiaError(
                f"whether {self.values.texts[differing[0]]!r} passes {str(test)!r} depends on "
                f"{sort.doubt}"
            )
        return ways[0]


def _sort_of(text: str) -> _Sort | None:
    return next((sort for sort in SORTS if not np.isnan(sort.read(text)).all()), None)
