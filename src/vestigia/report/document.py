"""A report as a list of blocks, from which both its page and its PDF are made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from vestigia.casework.plates import Plate


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[2, 3] = 2


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "strong", "quiet", "error", "code"] = "plain"


@dataclass(frozen=True)
class Facts:
    rows: Sequence[tuple[str, Text]]

    @classmethod
    def of(cls, *rows: tuple[str, Text | str | None]) -> "Facts":
        """Rows without a value are left out."""
        return cls([(name, Text(v) if isinstance(v, str) else v) for name, v in rows if v])


Cell = Sequence[Text] | Plate


@dataclass(frozen=True)
class Table:
    columns: Sequence[tuple[str, int]]  # Each heading, and its share of the width in per cent
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Figures:
    plates: Sequence[Plate]

    PIXELS: ClassVar = 1400  # At least 200 ppi on the page
    WIDTH_MM: ClassVar = 179
    GAP_MM: ClassVar = 3
    HEIGHTS_MM: ClassVar = 60, 125  # A row is made no lower than this by sharing, and no higher

    def rows(self) -> list[list[tuple[Plate, float]]]:
        """Each plate with its width in millimetres. Those in a row are equally high."""

        def height(row: Sequence[Plate]) -> float:
            return (self.WIDTH_MM - self.GAP_MM * len(row)) / sum(plate.shape for plate in row)

        rows: list[list[Plate]] = []
        for plate in self.plates:
            if rows and height([*rows[-1], plate]) >= self.HEIGHTS_MM[0]:
                rows[-1].append(plate)
            else:
                rows.append([plate])
        return [[(p, p.shape * min(height(row), self.HEIGHTS_MM[1])) for p in row] for row in rows]


@dataclass(frozen=True)
class Signatures:
    lines: Sequence[str]


@dataclass(frozen=True)
class NaturalSize:
    """Plates that a PDF prints after its text, each on sheets of its own."""

    title: str
    plates: Sequence[Plate]


Block = Heading | Text | Facts | Table | Figures | Signatures | NaturalSize


@dataclass(frozen=True)
class Document:
    title: str
    footer: str
    blocks: Sequence[Block]


def when(time: str) -> str:
    return f"{time[:16].replace('T', ' ')} UTC"


def cells(*texts: object) -> list[Cell]:
    return [[Text(str(text))] for text in texts]
