import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy  # noqa: F401 (it brings a BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from vestigia.numerics.threads import (
    JOBS_AHEAD,
    parallel_list,
    parallel_map,
    single_threaded_blas,
    spare_threads,
)


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("VESTIGIA_THREADS", "2")


def test_results_keep_their_order_and_input_is_read_lazily():
    source = count()
    assert list(islice(parallel_map(lambda n: n * n, source), 20)) == [n * n for n in range(20)]
    assert next(source) < 40


def test_items_run_side_by_side():
    meeting = threading.Barrier(2, timeout=20)
    assert sorted(parallel_map(lambda _: meeting.wait(), range(2))) == [0, 1]


def blas_threads(_=None):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_map_that_is_left_halfway_gives_the_caller_its_blas_back(monkeypatch, threads):
    monkeypatch.setenv("VESTIGIA_THREADS", threads)
    with threadpool_limits(2, "blas"):
        before, results = blas_threads(), parallel_map(blas_threads, range(3))
        assert list(islice(results, 3)) == [{1}] * 3
        assert blas_threads() == before == {2}


def test_blas_comes_back_when_the_first_thread_to_limit_it_is_not_the_last_to_finish():
    first, second = single_threaded_blas(), single_threaded_blas()
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        other.submit(second.__exit__, None, None, None).result()
        assert blas_threads() == {2}


def test_only_a_lone_item_keeps_the_other_threads():
    assert list(parallel_map(lambda _: spare_threads(), [0])) == [2]
    assert list(parallel_map(lambda _: spare_threads(), [0, 1])) == [1, 1]


@pytest.mark.parametrize("length", [0, 1, 2, 50])
def test_a_list_keeps_its_order(length):
    assert parallel_list(lambda n: n * n, range(length)) == [n * n for n in range(length)]


def test_the_caller_works_beside_a_helper_and_gets_its_threads_back():
    meeting = threading.Barrier(2, timeout=20)

    def meet(_):
        meeting.wait()
        return threading.get_ident(), spare_threads()

    threads, spare = zip(*parallel_list(meet, range(2)), strict=True)
    assert threading.get_ident() in threads
    assert spare == (1, 1)
    assert spare_threads() == 2


def test_a_list_raises_its_earliest_error_and_leaves_the_rest():
    started, later_failed = [], threading.Event()

    def fail(number):
        started.append(number)
        later_failed.set() if number else later_failed.wait(20)
        raise ValueError(number)

    with pytest.raises(ValueError, match=r"^0$"):
        parallel_list(fail, range(100))
    assert len(started) <= 2 * JOBS_AHEAD
    assert spare_threads() == 2


def test_a_list_does_not_wait_for_helpers_that_another_caller_holds():
    meeting = threading.Barrier(3, timeout=20)
    other = threading.Thread(
        target=parallel_list, args=(lambda _: (meeting.wait(), meeting.wait()), range(2))
    )
    other.start()
    meeting.wait()
    assert parallel_list(lambda _: threading.get_ident(), range(3)) == [threading.get_ident()] * 3
    meeting.wait()
    other.join()
