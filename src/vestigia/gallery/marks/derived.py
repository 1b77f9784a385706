"""Reading and writing what is worked out from marks. A read-only gallery keeps it in memory."""

from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from vestigia.gallery.storage import catalogue
from vestigia.gallery.storage.mark_tables import DerivedRow
from vestigia.gallery.storage.store import Store
from vestigia.gallery.storage.tables import Tables


class Derived:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._values: dict[str, dict[int, bytes]] = defaultdict(dict)
        self._last: DerivedRow | None = None  # The newest that has been read
        self.failure: catalogue.UnavailableError | None = None  # Since then, all stays in memory

    def try_again(self) -> None:
        if self.failure:
            self._last = self.failure = None

    def _follow(self, tables: Tables) -> None:
        """Read what anyone has written since. If the last row has gone, so may others have."""
        rows = tables.marks.derived(self._last.written) if self._last else []
        if rows[:1] != [self._last]:
            rows = tables.marks.derived()
            self._values.clear()
        for row in rows:
            self._values[row.kind][row.mark] = row.value
        self._last = rows[-1] if rows else None

    def read(self, kind: str) -> Mapping[int, bytes]:
        if not self.failure:
            with self.store.reading() as tables:
                self._follow(tables)
        return self._values[kind]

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

        def new() -> Mapping[int, bytes]:
            return values(self._values[kind]) if callable(values) else values

        if not self.failure:
            try:
                with catalogue.transaction(self.store.folder, write=True) as tables:
                    self._follow(tables)
                    tables.marks.put_derived(kind, new())
                    with_them(tables)
                return
            except catalogue.UnavailableError as error:
                self.failure = error
        self._values[kind] |= new()

    def write_records(
        self,
        kind: str,
        marks: np.ndarray,
        records: np.ndarray,
        with_them: Callable[[Tables], None] = lambda tables: None,
    ) -> None:
        values = {mark: own.tobytes() for mark, own in zip(marks.tolist(), records, strict=True)}
        self.write(kind, values, with_them)
