"""FID-300 marks on one and on two one-thread Dask workers, against local runs.

python -m benchmarks.gallery.cluster [--quick] [MARKS]

The second table's largest simulated gallery takes 13 GB of disk; `--quick` skips it.
"""

import os
import sys
import tempfile
import time
from unittest.mock import patch

import numpy as np

from benchmarks.common import data_folder, print_table
from benchmarks.shoeprint import fid300, scale
from rigs import dask_rig
from vestigia import Gallery
from vestigia.gallery.cluster import workers
from vestigia.gallery.results import no_progress
from vestigia.method import SearchOptions
from vestigia.samples.inputs import collect

# Each timed run searches for about this long on one thread.
LOCAL_S = 8
WARMING_MARKS = 4
LONE_MARKS, LONE_ROUNDS = 4, 3
UPRIGHT = SearchOptions({"upright": True})
LONE_OPTIONS = {
    "`--upright --no-mirror`": SearchOptions({"upright": True, "mirror": False}),
    "any pose": SearchOptions(),
}


def searched(gallery, marks, options=UPRIGHT, progress=no_progress):
    """The seconds of a search, and for each mark its ten candidates and every reference's score."""
    start, searcher = time.perf_counter(), gallery.searcher()
    found = [
        (searcher.rank(scored, 10).candidates, scored.scores.values.tobytes())
        for scored in searcher.score_all(marks, options, progress)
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


def lone_rows(local, marks, rig):
    """Each mark's best time of a few, with splitting turned off and forced on in turn."""
    shared, size = Gallery(local.path, scheduler=rig.address), len(local.searcher().entries)
    ways = (local, sys.maxsize), (shared, sys.maxsize), (shared, 1)

    def alone(gallery, run_references, mark, options):
        with patch.object(workers, "RUN_REFERENCES", run_references):
            return searched(gallery, [mark], options)

    for name, options in LONE_OPTIONS.items():
        rounds = [
            [[alone(*way, mark, options) for mark in marks] for way in ways]
            for _ in range(LONE_ROUNDS)
        ]
        taken = [[[seconds for seconds, _ in way] for way in each] for each in rounds]
        here, whole, split = 1000 * np.min(taken, axis=0).mean(axis=1)
        expected, _, found = ([result for _, result in way] for way in rounds[-1])
        figures = f"{here:.0f}", f"{whole:.0f}", f"{split:.0f}", f"{whole / split:.2f}×"
        yield f"{size:,}, {name}", *figures, *agreeing(found, expected)


def main(count=None, *, quick):
    local, every_mark = fid300.gallery(), collect(data_folder("fid300") / "marks.csv")
    splice = scale.dense_splicer(local, every_mark)
    sizes = (40_000,) if quick else (40_000, 250_000)
    large = [scale.grown(local, splice, size) for size in sizes]
    os.environ["VESTIGIA_THREADS"] = "1"
    searched(local, every_mark[:1])
    seconds_each = searched(local, every_mark[:WARMING_MARKS])[0] / WARMING_MARKS
    marks = every_mark[: count or max(round(LOCAL_S / seconds_each), 2 * WARMING_MARKS)]
    lone_marks = every_mark[:: -(-len(every_mark) // LONE_MARKS)]
    with tempfile.TemporaryDirectory() as folder, dask_rig.running(folder) as rig:
        batches = list(batch_rows(local, marks, rig))
        rig.start_worker()
        lone = [row for gallery in large for row in lone_rows(gallery, lone_marks, rig)]
    same = "Marks with the local ranks and scores"
    header = [f"{len(marks)} marks", "Seconds", "Speed against one worker", same]
    print_table(header, [row[:-1] for row in batches])
    header = ["One mark at a time", "Local, ms", "One worker, ms", "Split over two, ms", "Gain"]
    print_table([*header, same], [row[:-1] for row in lone])
    return not all(row[-1] for row in batches + lone)


if __name__ == "__main__":
    sys.exit(main(*map(int, filter(str.isdecimal, sys.argv[1:])), quick="--quick" in sys.argv))
