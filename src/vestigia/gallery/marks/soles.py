"""The soles that marks are judged against, and the ledger that says which of them are new."""

import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from vestigia.cache import cached_file
from vestigia.gallery.marks.derived import Derived
from vestigia.gallery.marks.partners import SOLES
from vestigia.gallery.search.comparing import DRAWN_MODEL_SEED
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.numerics.threads import parallel_map
from vestigia.registry import choose, draw
from vestigia.shoeprint.marks.profile import PROFILE, Background
from vestigia.templates import Arrays, Block, References

# Raise it whenever stored profiles or links would change meaning. They are then made again.
VERSION = 1


@dataclass(frozen=True, eq=False)
class Soles:
    background: Background
    collection: Snapshot | None  # None for drawn soles
    first: int  # A profile that has seen no serial number from this one on is of other soles
    last: int


@dataclass(frozen=True, eq=False)
class _Ledger:
    """Each reference's serial number. None is ever used twice."""

    basis: str  # All that profiles depend on, but for the references
    revision: str
    first: int
    last: int
    keys: np.ndarray  # Of each row: its sample's ID, and a checksum of its images
    serials: np.ndarray

    @classmethod
    def read(cls, values: Mapping[int, bytes]) -> "_Ledger | None":
        if 0 not in values:
            return None
        heading, _, arrays = values[0].partition(b"\n")
        keys, serials = np.frombuffer(arrays, "<u8").reshape(2, -1)
        basis, revision, first, last = json.loads(heading)
        return cls(basis, revision, first, last, keys, serials.astype(np.uint32))

    def to_bytes(self) -> bytes:
        heading = json.dumps([self.basis, self.revision, self.first, self.last]).encode()
        return heading + b"\n" + np.array([self.keys, self.serials], "<u8").tobytes()


def soles_of(collection: Snapshot | None, derived: Derived, marks_options: str) -> Soles:
    if collection:
        searcher, settings = collection.searcher, collection.state.settings
        references, model, revision = (
            searcher.references,
            searcher.method.model,
            settings["revision"],
        )
        source = f"{settings['id']}/{collection.state.model_id}"
    else:
        file = _drawn_file()
        (references, model), source, revision = _drawn(file), file.name, ""
    basis, ledger = f"{VERSION}/{source}/{marks_options}", _Ledger.read(derived.read("ledger"))
    if ledger is None or (ledger.basis, ledger.revision) != (basis, revision):
        keys = _keys(collection) if collection else np.arange(len(references), dtype=np.uint64)
        # A damaged ledger must not hand out the numbers that profiles still hold.
        used = 0 if ledger else _highest_seen(derived)

        def updated(values: Mapping[int, bytes]) -> dict[int, bytes]:
            nonlocal ledger
            ledger = _updated(_Ledger.read(values), basis, revision, keys, used)
            return {0: ledger.to_bytes()}

        derived.write("ledger", updated)
    assert ledger is not None
    return Soles(
        Background(references, model, ledger.serials), collection, ledger.first, ledger.last
    )


def _highest_seen(derived: Derived) -> int:
    marks = np.array(list(derived.read("profile")), int)
    return int(derived.records("profile", marks, PROFILE)["seen"].max(initial=0))


def _keys(collection: Snapshot) -> np.ndarray:
    keys = [
        entry.id << 32 | zlib.crc32(json.dumps(entry.images, sort_keys=True).encode())
        for entry in collection.searcher.entries
    ]
    return np.array(keys, np.uint64)


def _updated(
    old: _Ledger | None, basis: str, revision: str, keys: np.ndarray, used: int
) -> _Ledger:
    last, known = old.last if old else used, dict[int, int]()
    first = last + 1
    if old and old.basis == basis:
        first, known = old.first, dict(zip(old.keys.tolist(), old.serials.tolist(), strict=True))
    serials = np.array([known.get(key, 0) for key in keys.tolist()], np.uint32)
    new = np.flatnonzero(serials == 0)
    serials[new] = last + 1 + np.arange(len(new))
    return _Ledger(basis, revision, first, last + len(new), keys, serials)


def _drawn_file() -> Path:
    choice = choose("shoeprint", SOLES)

    def make() -> bytes:
        blank, samples = choice.make(), draw(choice.kind, DRAWN_MODEL_SEED).references
        features = list(parallel_map(blank.describe, samples))
        method = choice.make(blank.fit(features, [sample.id for sample in samples]))
        block = method.pack(list(parallel_map(method.encode, features)))
        file = io.BytesIO()
        model = {f"model/{name}": array for name, array in method.model.items()}
        np.savez(file, allow_pickle=False, **block.arrays, **model)
        return file.getvalue()

    networks = "-".join(digest[:12] for digest in choice.method.networks())
    return cached_file(f"drawn-soles-{choice.method.version}-{networks}.npz", make)


@lru_cache(maxsize=1)
def _drawn(file: Path) -> tuple[References, Arrays]:
    with np.load(file) as stored:
        arrays = dict(stored)
    model = {n.removeprefix("model/"): a for n, a in arrays.items() if n.startswith("model/")}
    return References([Block(arrays)]), model
