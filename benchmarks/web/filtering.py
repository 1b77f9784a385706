"""Filters and edits through the workbench, in a small gallery and a large one of the toy kind.

    python -m benchmarks.web.filtering

The two sizes take turns. The API's times are the CPU's, in server and client together. The
page's run from the event to the frame that shows its cards, without their pictures.
"""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.common import print_table
from benchmarks.gallery.collection import BRANDS, SIZES, made
from benchmarks.web.common import milliseconds
from rigs import driver
from vestigia import registry

REPEATS = 15
CARDS_OF = "$('.sample small')?.textContent.startsWith('{}')"


def cpu_ms(job):
    start = time.process_time()
    job()
    return 1000 * (time.process_time() - start)


def measures(api, examiner, gallery):
    """Each takes the number of its turn, so that no repeat asks for the same thing."""

    def page_of(**wanted):
        asked = wanted | {"limit": 200}
        return cpu_ms(lambda: api.post(f"/galleries/{gallery}/samples", json=asked).json()["total"])

    def edit(turn):
        edits = {"edits": [{"subject": "s1", "columns": {"brand": f"edited {turn}"}}]}
        return cpu_ms(lambda: api.finished(api.post(f"/galleries/{gallery}/edits", json=edits)))

    def choose(turn):
        brand = f"Brand {turn % BRANDS}"
        action = f"const list = $('[aria-label=brand]'); list.value = '{brand}';"
        action += "list.dispatchEvent(new Event('change'))"
        return milliseconds(examiner.page, action, CARDS_OF.format(brand))

    return {
        "Page: choose a brand": choose,
        "API: 200 samples, one test": lambda turn: page_of(where=[f"brand=brand {turn % BRANDS}"]),
        "API: 200 samples, ranges": lambda turn: page_of(
            where=[f"size>={turn % 4 + 5}", "seized>=2018-01-01"]
        ),
        "API: 200 samples, typed text": lambda turn: page_of(words=f"ted-{turn % 2 + 1}"),
        "API: an edit": edit,
        "API: an edit, then 200 samples": lambda turn: (
            edit(-turn) + page_of(where=["brand=brand 1"])
        ),
    }


def rows(small, large):
    for name in small:
        turns = [(small[name](turn), large[name](turn)) for turn in range(1, REPEATS + 1)]
        times = [statistics.median(column) for column in zip(*turns, strict=True)]
        yield name, *(f"{each:,.0f}" for each in times), f"{times[1] / times[0]:.1f}"


def main(scratch):
    galleries = [made(scratch / str(size), size) for size in SIZES]
    with (
        driver.serving([each.path for each in galleries], scratch) as server,
        driver.Api.of(server) as api,
        driver.chromium() as browser,
    ):
        both, openings = [], []
        for gallery in galleries:
            examiner = driver.Examiner(browser, f"{server.address}#/history/{gallery.id}")
            examiner.page.locator("table").wait_for()
            visit = f"location.hash = '#/galleries/{gallery.id}'"
            openings.append(milliseconds(examiner.page, visit, "$('.sample')"))
            both.append(measures(api, examiner, gallery.id))
        first = "Page: first opening", *(f"{ms:,.0f}" for ms in openings)
        header = ["Median ms", *(f"{size:,} samples" for size in SIZES), "Ratio"]
        print_table(header, [*rows(*both), (*first, f"{openings[1] / openings[0]:.1f}")])


if __name__ == "__main__":
    registry.KINDS["toy"] = "rigs.toy:KIND"
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
