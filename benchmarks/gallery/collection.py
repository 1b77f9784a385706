"""Edits and filters in a small gallery and a large one, of the tests' toy kind.

python -m benchmarks.gallery.collection

A column is read when it is first tested, and again after it has changed. Only the figures that say
"first" or "then" pay for that.
"""

import tempfile
import time
from datetime import date, timedelta
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks import common
from benchmarks.common import print_table
from benchmarks.gallery.large import fill
from rigs import toy
from vestigia import Gallery, registry

SIZES = 2500, 250_000
REAL_SAMPLES = 512  # One segment's worth have originals, so that their scale can be edited.
REPEATS = 15
BRANDS = 10
# CPU time leaves out the waits for the disk, which both sizes share.
seconds = partial(common.seconds, clock=time.process_time)


def columns(number):
    day = date(2015, 1, 1) + timedelta(number * 7919 % 3650)
    size = f"{5 + number % 17 / 2:g}"
    return {"brand": f"Brand {number % BRANDS}", "size": size, "seized": day.isoformat()}


def made(folder, size):
    gallery, random = Gallery(folder, "toy"), np.random.default_rng(0)
    gallery.enroll([toy.sample(n) for n in range(REAL_SAMPLES)])
    return fill(gallery, size, lambda n: [{"vector": random.random(64)} for _ in n], columns)


def jobs(gallery):
    """Each repeat makes a new edit, or asks for a new filter."""
    turns = count(1)

    def brand():
        return f"brand=brand {next(turns) % BRANDS}"

    def three_tests():
        return [brand().replace("=", "!="), f"size>={next(turns) % 4 + 5}", "seized>=2018-01-01"]

    def edit():
        gallery.edit("s1", columns={"brand": str(next(turns))})

    def rename():
        gallery.edit(f"simulated-{REAL_SAMPLES + next(turns)}", rename=f"new-{next(turns)}")

    return {
        "Edit a column": edit,
        "Rename a subject": rename,
        "Edit a scale": lambda: gallery.edit("s1", ppi=next(turns)),
        "A page of 100, one test": lambda: gallery.page(where=brand()),
        "A page, three tests with ranges": lambda: gallery.page(where=three_tests()),
        "A page, typed words": lambda: gallery.page(words=f"ted-{next(turns) % 2 + 1}"),
        "Edit a column, then a page that tests it": lambda: (edit(), gallery.page(where=brand())),
        "The first page, one test": lambda: Gallery(gallery.path).page(where=brand()),
    }


def row(name, *times):
    return name, *(f"{1000 * each:,.1f}" for each in times), f"{times[1] / times[0]:.1f}"


def edits_and_pages(galleries):
    small, large = map(jobs, galleries)
    rows = (row(name, *(seconds(each[name], REPEATS) for each in (small, large))) for name in small)
    print_table(["CPU ms", *(f"{size:,} samples" for size in SIZES), "Ratio"], rows)


def searches(gallery):
    probe = toy.pixels(1, take=1)

    def timed(where):
        first = seconds(lambda: Gallery(gallery.path).search(probe, where=where), 5)
        again = seconds(lambda: gallery.search(probe, where=where), REPEATS)
        return f"{1000 * first:,.0f}", f"{1000 * again:,.1f}"

    filters = {
        "None": None,
        "1 in 170": ["brand=brand 3", "size=9"],
        "1 in 10": "brand=brand 3",
        "9 in 10": "brand!=brand 3",
    }
    rows = ((name, *timed(where)) for name, where in filters.items())
    print_table([f"Filter, at {SIZES[1]:,} samples", "First search, ms", "Later ones, ms"], rows)


if __name__ == "__main__":
    registry.KINDS["toy"] = "rigs.toy:KIND"
    with tempfile.TemporaryDirectory() as scratch:
        both = [made(Path(scratch, str(size)), size) for size in SIZES]
        edits_and_pages(both)
        searches(both[1])
