"""One level of parallelism: our threads, with each library held to one of its own."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from itertools import chain, islice
from typing import TypeVar

from threadpoolctl import OpenBLASController, ThreadpoolController

from vestigia.errors import VestigiaError

Item = TypeVar("Item")
Result = TypeVar("Result")

_this_thread = threading.local()
_limit_lock = threading.Lock()
_limit = ExitStack()
_limit_holders = 0


def thread_count() -> int:
    """`VESTIGIA_THREADS`, or the cores that this process may use."""
    if asked := os.environ.get("VESTIGIA_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise VestigiaError(f"VESTIGIA_THREADS must be 1 or more, not {asked!r}")
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spare_threads() -> int:
    """How many threads the caller may use: just its own, inside a `parallel_map`."""
    return 1 if getattr(_this_thread, "is_worker", False) else thread_count()


@lru_cache(maxsize=1)
def _libraries(_modules_loaded: int) -> tuple[ThreadpoolController, ThreadpoolController]:
    """The BLAS libraries whose limit belongs to a thread, and those whose limit is shared."""
    # Finding the libraries takes milliseconds, and only an import can add one.
    blas = ThreadpoolController().select(user_api="blas")
    files: dict[bool, list[str]] = {True: [], False: []}
    for library in blas.info():
        is_own = library["internal_api"] == "mkl" or library.get("threading_layer") == "openmp"
        files[is_own].append(library["filepath"])
    return blas.select(filepath=files[True]), blas.select(filepath=files[False])


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """A shared limit is set by the first of several holders, and lifted by the last."""
    global _limit_holders
    own, shared = _libraries(len(sys.modules))
    with _limit_lock:
        if _limit_holders == 0:
            with _in_control():
                _limit.callback(shared.limit(limits=1).restore_original_limits)
        _limit_holders += 1
    try:
        with own.limit(limits=1):
            yield
    finally:
        with _limit_lock:
            _limit_holders -= 1
            if _limit_holders == 0:
                with _in_control():
                    _limit.close()


@contextmanager
def _in_control() -> Iterator[None]:
    """threadpoolctl silently ignores every thread but the one that last set OpenBLAS's limit."""
    OpenBLASController.clear_controlling_thread(force=True)
    yield
    OpenBLASController.clear_controlling_thread()


def mark_as_worker() -> None:
    """This thread is one of a pool, so whatever it maps must run in place."""
    _this_thread.is_worker = True


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, in order, a bounded way ahead of its reader.

    A call made from inside another runs in place. A lone item also runs in place, which leaves
    the cores to whatever it maps in turn.
    """
    remaining = iter(items)
    first = list(islice(remaining, 2))
    threads = spare_threads()
    # Held for each item, not for the whole map: a reader may stop halfway and keep the iterator.
    limited = single_threaded_blas()(function)
    if len(first) < 2 or threads == 1:
        yield from map(limited, chain(first, remaining))
        return
    pool = ThreadPoolExecutor(threads, initializer=mark_as_worker)
    running: deque[Future[Result]] = deque()
    try:
        for item in chain(first, remaining):
            running.append(pool.submit(limited, item))
            if len(running) >= 4 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, initializer=mark_as_worker)


def parallel_list(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`list(parallel_map(...))` for work of milliseconds, which starting threads would outlast.

    The caller works through the items, and standing helpers join in if they are free.
    """
    helpers = min(spare_threads(), len(items)) - 1
    if helpers < 1:
        return list(parallel_map(function, items))
    waiting = deque(enumerate(items))
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}

    def work() -> None:
        while not errors:
            try:
                number, item = waiting.popleft()
            except IndexError:
                return
            try:
                results[number] = function(item)
            except Exception as error:
                errors[number] = error

    with single_threaded_blas():
        asked = [_helpers(thread_count() - 1).submit(work) for _ in range(helpers)]
        mark_as_worker()
        try:
            work()
        finally:
            _this_thread.is_worker = False
            waiting.clear()
            for helper in asked:
                if not helper.cancel():
                    helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[number] for number in range(len(items))]
