"""Finding a case among 1,000 searches and among 100,000, of the tests' toy kind.

python -m benchmarks.casework.finding

The searches are copies of one real record with ten candidates, five to a case, each under a
number and a file name of its own.
"""

import tempfile
import time
from pathlib import Path

from benchmarks.common import print_table, seconds
from rigs import driver, toy
from vestigia import Cases, Gallery, Opinion, registry

SIZES = 1000, 100_000
BATCH, REPEATS = 1000, 15
SEARCHES_IN_A_CASE = 5


def made(folder, size):
    gallery = Gallery(folder, "toy")
    gallery.enroll([toy.sample(n) for n in range(10)])
    gallery.search(toy.save(folder.with_name("stairs.png"), 1, take=1), case="27/141")
    first = gallery.history()[-1]
    gallery.examine(first.search).conclude(Opinion("Inconclusive", "Examiner 1", "s1"))

    def copy(n):
        name, case = f"IMG_{n:06}.jpg", f"26/{n // SEARCHES_IN_A_CASE:05}"
        images = [first.detail["images"][0] | {"name": name}]
        return dict(first.detail, search=f"{n:012x}", case=case, probe=name, images=images)

    for start in range(0, size, BATCH):
        gallery.journal.add("search", map(copy, range(max(start, 1), start + BATCH)))
    return gallery


def jobs(gallery, api):
    texts = {
        "By number": "26/00141",
        "By file name": "IMG_000705",
        "By examiner": "examiner 1",
        "By a subject that every search lists": "s1",
        "By search number": f"{705:012x}",
        "By a start that nearly all share": "26/",
        "The latest cases": "",
    }

    def find(text):
        assert Cases([Gallery(gallery.path)]).find(text)

    return {name: lambda text=text: find(text) for name, text in texts.items()} | {
        "Open a case": lambda: gallery.case("26/00141").to_json(),
        "By number, over HTTP": lambda: api.get("/cases?text=26/00141").raise_for_status(),
    }


def timed(gallery):
    with (
        driver.serving([gallery.path], gallery.path.parent) as server,
        driver.Api.of(server) as api,
    ):
        return {
            name: 1000 * seconds(job, REPEATS, time.process_time)
            for name, job in jobs(gallery, api).items()
        }


if __name__ == "__main__":
    registry.KINDS["toy"] = "rigs.toy:KIND"
    with tempfile.TemporaryDirectory() as scratch:
        few, many = map(timed, [made(Path(scratch, str(size)), size) for size in SIZES])
    print_table(
        ["Median CPU ms", *(f"{size:,} searches" for size in SIZES), "Ratio"],
        ((n, f"{few[n]:.1f}", f"{many[n]:.1f}", f"{many[n] / few[n]:.2f}") for n in few),
    )
