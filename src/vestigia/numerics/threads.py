"""One level of parallelism: our threads, with each library held to one of its own."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache, partial
from itertools import chain, islice
from typing import Generic, TypeVar

from threadpoolctl import OpenBLASController, ThreadpoolController

from vestigia.errors import VestigiaError

Item = TypeVar("Item")
Result = TypeVar("Result")

# For each thread: enough to keep it busy behind a slow item, or while the reader is away.
JOBS_AHEAD = 4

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


def _is_worker() -> bool:
    return getattr(_this_thread, "is_worker", False)


def spare_threads() -> int:
    """How many threads the caller may use: just its own, inside a `parallel_map`."""
    return 1 if _is_worker() else thread_count()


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


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    """They stand by, because starting threads would outlast work of milliseconds."""
    return ThreadPoolExecutor(count, initializer=mark_as_worker)


if hasattr(os, "register_at_fork"):  # A child has none of its parent's threads
    os.register_at_fork(after_in_child=_helpers.cache_clear)


class _Job(Generic[Result]):
    """Offered to the helpers, and done by the caller if it gets there first."""

    def __init__(self, work: Callable[[], Result], helpers: ThreadPoolExecutor) -> None:
        self._work, self.future = work, helpers.submit(work)

    def do_unless_begun(self) -> None:
        if self.future.cancel():
            self.future = Future()
            mark_as_worker()
            try:
                self.future.set_result(self._work())
            except Exception as error:
                self.future.set_exception(error)
            finally:
                _this_thread.is_worker = False


def _next_result(jobs: deque[_Job[Result]]) -> Result:
    """The caller works instead of waiting, so helpers that another map holds cannot stall it."""
    for job in jobs:
        job.do_unless_begun()
        if jobs[0].future.done():
            break
    result = jobs[0].future.result()
    jobs.popleft()
    return result


def _map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    remaining = iter(items)
    first = list(islice(remaining, 2))
    threads = spare_threads()
    if len(first) < 2 or threads == 1:
        yield from map(function, chain(first, remaining))
        return
    jobs: deque[_Job[Result]] = deque()
    try:
        for item in chain(first, remaining):
            jobs.append(_Job(partial(function, item), _helpers(threads - 1)))
            if len(jobs) >= JOBS_AHEAD * threads:
                yield _next_result(jobs)
        while jobs:
            yield _next_result(jobs)
    finally:
        begun = [job.future for job in jobs if not job.future.cancel()]
        if not _is_worker():  # A helper that collects an abandoned map must not wait for itself
            wait(begun)


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, in order, a bounded way ahead of its reader.

    A call made from inside another runs in place. A lone item also runs in place, which leaves
    the cores to whatever it maps in turn.
    """
    # Held for each item, not for the whole map: a reader may stop halfway and keep the iterator.
    return _map(single_threaded_blas()(function), items)


def parallel_list(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The whole of `parallel_map`, for items so quick that limiting BLAS for each would show."""
    with single_threaded_blas():
        return list(_map(function, items))
