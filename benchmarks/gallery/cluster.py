"""FID-300 marks on one and on two one-thread Dask workers, against local runs.

python -m benchmarks.gallery.cluster [MARKS]
"""

import os
import sys
import tempfile
import time
from unittest.mock import patch

from benchmarks.common import data_folder, print_table
from benchmarks.shoeprint import fid300
from rigs import dask_rig
from vestigia import Gallery
from vestigia.gallery.results import no_progress
from vestigia.method import SearchOptions
from vestigia.samples.inputs import collect

# Each timed run searches for about this long on one thread.
LOCAL_S = 8
WARMING_MARKS = 4
UPRIGHT = SearchOptions({"upright": True})


def searched(gallery, marks, progress=no_progress):
    """The seconds of a search, and for each mark its ten candidates and every reference's score."""
    start, searcher = time.perf_counter(), gallery.searcher()
    found = [
        (searcher.rank(scored, 10).candidates, scored.scores.values.tobytes())
        for scored in searcher.score_all(marks, UPRIGHT, progress)
    ]
    return time.perf_counter() - start, found


def agreeing(found, expected):
    same = sum(own == other for own, other in zip(found, expected, strict=True))
    return f"{same} of {len(expected)}", same == len(expected)


def batch_runs(local, marks, rig):
    shared = Gallery(local.path, scheduler=rig.address)
    yield "Local, one thread", searched(local, marks)
    with patch.dict(os.environ, VESTIGIA_THREADS="2"):
        yield "Local, two threads", searched(local, marks)
    for name in "One worker", "Two workers":
        worker = rig.start_worker()
        searched(shared, marks[:WARMING_MARKS])
        yield name, searched(shared, marks)

    def kill_midway(_stage, done, total):
        if done == total // 2:
            worker.kill()

    yield "Two, one killed midway", searched(shared, marks, progress=kill_midway)
    assert worker.poll() is not None


def batch_rows(local, marks, rig):
    measured = dict(batch_runs(local, marks, rig))
    expected, one_worker_s = measured["Local, one thread"][1], measured["One worker"][0]
    for name, (taken, found) in measured.items():
        yield name, f"{taken:.1f}", f"{one_worker_s / taken:.2f}×", *agreeing(found, expected)


def main(count=None):
    local, every_mark = fid300.gallery(), collect(data_folder("fid300") / "marks.csv")
    os.environ["VESTIGIA_THREADS"] = "1"
    searched(local, every_mark[:1])
    seconds_each = searched(local, every_mark[:WARMING_MARKS])[0] / WARMING_MARKS
    marks = every_mark[: count or max(round(LOCAL_S / seconds_each), 2 * WARMING_MARKS)]
    with tempfile.TemporaryDirectory() as folder, dask_rig.running(folder) as rig:
        batches = list(batch_rows(local, marks, rig))
    same = "Marks with the local ranks and scores"
    header = [f"{len(marks)} marks", "Seconds", "Speed against one worker", same]
    print_table(header, [row[:-1] for row in batches])
    return not all(row[-1] for row in batches)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
