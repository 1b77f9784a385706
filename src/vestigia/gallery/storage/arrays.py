"""Files of arrays (models and templates), mapped into memory and verified as they are used.

A file is raw little-endian arrays end to end. The catalogue holds the layout that reads it, with a
CRC-32 for each chunk. A search that reads an index and a shortlist verifies just those, so its
cost does not grow with the templates that it never looks at.
"""

import json
import mmap
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vestigia.gallery.storage.files import DamagedError, FileStore
from vestigia.numerics.threads import parallel_map
from vestigia.templates import Arrays, Block

# Every array starts on a cache line.
ALIGNMENT = 64
# About one template, and large enough that the loop over chunks costs nothing.
CHUNK_BYTES = 2**16
# Enough to be worth handing to another thread.
THREAD_BYTES = 2**22
REBUILD = "'vestigia rebuild' remakes it"

Layout = dict[str, Any]


class ArrayStore(FileStore):
    def put_arrays(self, arrays: Arrays, label: str = "") -> tuple[str, Layout]:
        """Another `label` or layout gives another name, even if the values agree."""
        parts, places, size = [], {}, 0
        for name, array in arrays.items():
            array = np.asarray(array, np.asarray(array).dtype.newbyteorder("<"))
            places[name] = array.dtype.str, array.shape, size
            parts += [array.ravel().view(np.uint8), np.zeros(-array.nbytes % ALIGNMENT, np.uint8)]
            size += array.nbytes + -array.nbytes % ALIGNMENT
        content = b"".join([*(part.data for part in parts), json.dumps([label, places]).encode()])
        view, starts = memoryview(content), range(0, len(content), CHUNK_BYTES)
        checksums = np.array([zlib.crc32(view[at : at + CHUNK_BYTES]) for at in starts], "<u4")
        layout = {"bytes": len(content), "arrays": places, "crc32": checksums.tobytes().hex()}
        return self.put(content), layout


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ino


class ArrayFile(Mapping[str, np.ndarray]):
    """Each array is verified when it is first asked for."""

    def __init__(self, path: Path, layout: Layout) -> None:
        self.path, self._stamp = path, _stamp(path)
        if self._stamp is None or self._stamp[0] != layout["bytes"]:
            raise DamagedError(path, REBUILD)
        with path.open("rb") as file:
            self._content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        self._checksums = np.frombuffer(bytes.fromhex(layout["crc32"]), "<u4")
        self._verified = bytearray(len(self._checksums))
        self._places = layout["arrays"]
        self._views: dict[str, np.ndarray] = {}
        self._whole: set[str] = set()

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, name: str) -> np.ndarray:
        array = self._view(name)
        if name not in self._whole:
            start = self._places[name][2]
            end = start + array.nbytes
            if array.nbytes <= THREAD_BYTES:
                self._verify(start, end)
            else:
                starts = range(start, end, THREAD_BYTES)
                list(parallel_map(lambda at: self._verify(at, min(at + THREAD_BYTES, end)), starts))
            self._whole.add(name)
        return array

    def partly_verified(self, name: str, spans: Iterable[tuple[int, int]]) -> np.ndarray:
        """A flat array that may be trusted only from each span's start to its end."""
        array, offset = self._view(name), self._places[name][2]
        if name not in self._whole:
            size, find = array.itemsize, self._verified.find
            for start, end in spans:
                first, last = offset + start * size, offset + end * size
                # A search comes here thousands of times, and mostly has nothing to do.
                if find(0, first // CHUNK_BYTES, last // CHUNK_BYTES + 1) >= 0:
                    self._verify(first, last)
        return array

    def _view(self, name: str) -> np.ndarray:
        if name not in self._views:
            dtype, shape, offset = self._places[name]
            self._views[name] = np.ndarray(shape, dtype, self._content, offset)
        return self._views[name]

    @property
    def has_changed(self) -> bool:
        return _stamp(self.path) != self._stamp

    def _verify(self, first_byte: int, end_byte: int) -> None:
        chunk, end = first_byte // CHUNK_BYTES, -(-end_byte // CHUNK_BYTES)
        while (chunk := self._verified.find(0, chunk, end)) >= 0:
            piece = self._content[chunk * CHUNK_BYTES : (chunk + 1) * CHUNK_BYTES]
            if zlib.crc32(piece) != self._checksums[chunk]:
                raise DamagedError(self.path, REBUILD)
            self._verified[chunk] = 1

    def verify_all(self) -> None:
        self._verify(0, len(self._content))
        self._whole.update(self._places)


class StoredBlock(Block):
    """Each template, and each array of its index, is verified when it is first asked for."""

    def __init__(self, file: ArrayFile) -> None:
        if not file:
            raise DamagedError(file.path, REBUILD, "holds no templates")
        super().__init__(file)
        self.file = file

    def _values(self, name: str, spans: Iterable[tuple[int, int]]) -> np.ndarray:
        return self.file.partly_verified(f"values/{name}", spans)
