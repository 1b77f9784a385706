"""Recent results kept in memory. Pictures of evidence are never cached on disk."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import is_dataclass
from typing import Generic, TypeVar

Value = TypeVar("Value")


def _bytes_of(value: object) -> int:
    """Of the arrays in it."""
    if is_dataclass(value):
        value = tuple(vars(value).values())
    return sum(map(_bytes_of, value)) if isinstance(value, tuple) else getattr(value, "nbytes", 0)


class Recent(Generic[Value]):
    """Requests that arrive together for one key wait for a single computation."""

    def __init__(self, capacity: int, budget_bytes: float = math.inf) -> None:
        self.capacity, self.budget_bytes = capacity, budget_bytes
        self._values: OrderedDict[Hashable, Future[Value]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        mine: Future[Value] = Future()
        with self._lock:
            future = self._values.setdefault(key, mine)
            self._values.move_to_end(key)
            if len(self._values) > self.capacity:
                self._values.popitem(last=False)
        if future is mine:
            try:
                mine.set_result(make())
            except BaseException as error:
                with self._lock:
                    self._values.pop(key, None)
                mine.set_exception(error)
            if self.budget_bytes < math.inf:
                self._keep_to(self.budget_bytes, sparing=2)  # The pair on the bench
        return future.result()

    def make_room(self) -> None:
        """For a value that may be large, and takes several times its size to make."""
        self._keep_to(self.budget_bytes / 2, sparing=1)

    def _keep_to(self, budget_bytes: float, sparing: int) -> None:
        """So many of the latest large values stay, whatever they weigh."""
        with self._lock:
            made = [(k, f.result()) for k, f in self._values.items() if f.done()]
            weights = {key: _bytes_of(value) for key, value in made}
            spared = [key for key in weights if weights[key] > self.budget_bytes / 10][-sparing:]
            for key in [key for key in weights if key not in spared]:
                if sum(weights.values()) > budget_bytes and weights[key]:
                    del self._values[key], weights[key]

    def clear(self) -> None:
        with self._lock:
            self._values.clear()
