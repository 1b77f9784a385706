"""Reading and writing what is worked out from marks. A read-only gallery keeps it in memory."""

from collections.abc import Callable, Mapping

import numpy as np

from vestigia.gallery.storage import catalogue
from vestigia.gallery.storage.store import Store
from vestigia.gallery.storage.tables import Tables

KINDS = ("ledger", "profile", "links")


class Derived:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._held: dict[str, dict[int, bytes]] = {}  # All of it, once a write has failed
        self.failure: catalogue.UnavailableError | None = None

    def try_again(self) -> None:
        self._held, self.failure = {}, None

    def read(self, kind: str) -> dict[int, bytes]:
        if self._held:
            return self._held[kind]
        with self.store.reading() as tables:
            return tables.marks.derived(kind)

    def records(self, kind: str, marks: np.ndarray, dtype: np.dtype) -> np.ndarray:
        """One for each of these marks, all zeros where there is none."""
        values, blank = self.read(kind), bytes(dtype.itemsize)
        found = (values.get(mark, blank) for mark in marks.tolist())
        return np.frombuffer(
            bytearray().join(v if len(v) == len(blank) else blank for v in found), dtype
        )

    def write(
        self,
        kind: str,
        values: Callable[[Mapping[int, bytes]], Mapping[int, bytes]] | Mapping[int, bytes],
        with_them: Callable[[Tables], None] = lambda tables: None,
    ) -> None:
        """In one transaction with `with_them`. A function is given the present values."""
        if not self._held:
            try:
                with catalogue.transaction(self.store.folder, write=True) as tables:
                    new = values(tables.marks.derived(kind)) if callable(values) else values
                    tables.marks.put_derived(kind, new)
                    with_them(tables)
                return
            except catalogue.UnavailableError as error:
                self._held, self.failure = {each: self.read(each) for each in KINDS}, error
        self._held[kind] |= values(self._held[kind]) if callable(values) else values

    def write_records(
        self,
        kind: str,
        marks: np.ndarray,
        records: np.ndarray,
        with_them: Callable[[Tables], None] = lambda tables: None,
    ) -> None:
        values = {mark: own.tobytes() for mark, own in zip(marks.tolist(), records, strict=True)}
        self.write(kind, values, with_them)
