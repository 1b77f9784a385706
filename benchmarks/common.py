"""What every benchmark needs: the data's folder, a clock and a table."""

import os
import statistics
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
IMAGES = DOCS / "images"


def data_folder(name):
    if "VESTIGIA_DATA" not in os.environ:
        sys.exit("Set VESTIGIA_DATA to the folder of real data sets (see docs/development.md).")
    return Path(os.environ["VESTIGIA_DATA"], name)


def seconds(job, repeats=1, clock=time.perf_counter):
    """The median time of a call: wall time, unless another clock is given."""
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return statistics.median(times)


def print_table(header, rows):
    """A Markdown table, each row printed as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
