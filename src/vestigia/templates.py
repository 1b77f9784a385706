"""Many templates, packed so that a method can score them in batches."""

import math
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np

Arrays = Mapping[str, np.ndarray]
Derived = TypeVar("Derived")


class _Group(Mapping[str, np.ndarray]):
    """The arrays whose names start with `prefix`, each fetched only when it is asked for."""

    def __init__(self, arrays: Arrays, prefix: str) -> None:
        self._arrays, self._prefix = arrays, prefix

    def __getitem__(self, name: str) -> np.ndarray:
        return self._arrays[self._prefix + name]

    def __iter__(self) -> Iterator[str]:
        return (n.removeprefix(self._prefix) for n in self._arrays if n.startswith(self._prefix))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Block:
    """The templates of one segment. All have the same names; their shapes may differ.

    `arrays` holds `values/NAME` (every template's values, end to end), `shapes/NAME`, and
    `index/NAME` for whatever `Method.index` made of the block.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._shapes = _Group(arrays, "shapes/")
        self._names = list(self._shapes)
        self._length = len(self._shapes[self._names[0]])
        self._starts: dict[str, np.ndarray] = {}

    @classmethod
    def pack(cls, templates: Sequence[Arrays], index: Arrays) -> "Block":
        arrays = {f"index/{name}": array for name, array in index.items()}
        for name in templates[0]:
            arrays[f"values/{name}"] = np.concatenate([t[name].ravel() for t in templates])
            arrays[f"shapes/{name}"] = np.array([t[name].shape for t in templates], np.int64)
        return cls(arrays)

    @property
    def index(self) -> Arrays:
        return _Group(self.arrays, "index/")

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, row: int) -> Arrays:
        return {name: self.array(name, row) for name in self._names}

    def _values(self, name: str, spans: Iterable[tuple[int, int]]) -> np.ndarray:
        """All of `values/NAME`, for a caller that will read only from each start to its end."""
        return self.arrays[f"values/{name}"]

    def array(self, name: str, row: int) -> np.ndarray:
        shapes = self._shapes[name]
        if name not in self._starts:
            self._starts[name] = np.concatenate([[0], shapes.prod(axis=1).cumsum()])
        start, end = self._starts[name][row : row + 2].tolist()
        return self._values(name, [(start, end)])[start:end].reshape(shapes[row])

    def stack(self, name: str) -> np.ndarray:
        """(templates, ...) without a copy, for an array with one shape in every template."""
        return self.arrays[f"values/{name}"].reshape(len(self), *self._shapes[name][0])

    def take(self, name: str, rows: Sequence[int]) -> np.ndarray:
        """`stack(name)[rows]`, reading no others."""
        shape = self._shapes[name][0].tolist()
        size = math.prod(shape)
        values = self._values(name, ((row * size, (row + 1) * size) for row in rows))
        return values.reshape(len(self), *shape).take(rows, axis=0)


MakeIndex = Callable[[Block, np.ndarray], Arrays]


class _Part(Block):
    """Some rows of a block, read where they lie. Their index is made if it is asked for."""

    def __init__(self, whole: Block, rows: np.ndarray, make_index: MakeIndex) -> None:
        self._whole, self._rows, self._make_index = whole, rows, make_index
        self._names, self._length = whole._names, len(rows)
        self._index: Arrays | None = None

    @property
    def index(self) -> Arrays:
        if self._index is None:
            self._index = self._make_index(self._whole, self._rows)
        return self._index

    def array(self, name: str, row: int) -> np.ndarray:
        return self._whole.array(name, int(self._rows[row]))

    def stack(self, name: str) -> np.ndarray:
        return self._whole.stack(name)[self._rows]

    def take(self, name: str, rows: Sequence[int]) -> np.ndarray:
        return self._whole.take(name, self._rows[list(rows)].tolist())


class References:
    """Every enrolled template, numbered across blocks. It never changes once made."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self._starts = [0, *accumulate(map(len, blocks))]
        self._derived: dict[object, Any] = {}
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Arrays]:
        return (block[row] for block in self.blocks for row in range(len(block)))

    def __getitem__(self, row: int) -> Arrays:
        block, row = self._locate(row)
        return block[row]

    def array(self, name: str, row: int) -> np.ndarray:
        block, row = self._locate(row)
        return block.array(name, row)

    def _locate(self, row: int) -> tuple[Block, int]:
        number = bisect_right(self._starts, row) - 1
        return self.blocks[number], row - self._starts[number]

    def stack(self, name: str) -> np.ndarray:
        """`Block.stack` over all blocks, copied into memory once."""
        return self.cached(name, lambda: np.concatenate([b.stack(name) for b in self.blocks]))

    def take(self, name: str, rows: np.ndarray) -> np.ndarray:
        """`stack(name)[rows]` for rising rows, reading no others."""
        wanted, done, parts = rows.tolist(), 0, []
        while done < len(wanted):
            block, first = self._locate(wanted[done])
            start = wanted[done] - first
            end = bisect_left(wanted, start + len(block), done + 1)
            parts.append(block.take(name, [row - start for row in wanted[done:end]]))
            done = end
        return np.concatenate(parts)

    def only(self, rows: np.ndarray, make_index: MakeIndex) -> "References":
        """These rising rows, as if nothing else had been enrolled."""
        parts = np.split(rows, np.searchsorted(rows, self._starts[1:-1]))
        return References(
            [
                block if len(own) == len(block) else _Part(block, own - start, make_index)
                for block, start, own in zip(self.blocks, self._starts, parts, strict=False)
                if len(own)
            ]
        )

    def cached(self, key: object, build: Callable[[], Derived]) -> Derived:
        """Something worked out from these templates (spectra, say), kept for later searches."""
        with self._lock:
            if key not in self._derived:
                self._derived[key] = build()
            return self._derived[key]
