"""A search through the page against the library's, and the page's delays under load.

    python -m benchmarks.web.speed [GALLERY of the FID-300 references]

Times in the page are taken by the browser, from the event to the frame that shows its result.
"""

import statistics
import tempfile
from pathlib import Path

from benchmarks.common import data_folder, print_table, seconds
from benchmarks.web.common import fid300_gallery, milliseconds
from rigs import driver, toy
from vestigia import Gallery, registry
from vestigia.samples.decode import encode_array
from vestigia.samples.source import ImageSource, SampleSource

MARKS = 8
ENTRIES = 40_000
ENROLLED_MEANWHILE = 300
REPEATS = 7
ALL_LOADED = "[...document.images].every((picture) => picture.complete)"


def searches(examiner, gallery):
    """Each mark in turn through both, so that they share whatever else the machine is doing."""
    times = []
    for mark in sorted((data_folder("fid300") / "marks").iterdir())[: MARKS + 1]:
        examiner.open_photograph(mark)
        examiner.fill("Or type ppi", 50.8)
        library = 1000 * seconds(lambda mark=mark: gallery.search(mark, ppi=50.8))
        ranked = milliseconds(examiner.page, "$('.searching button').click()", "$('a.card')")
        times.append((library, ranked, ranked + milliseconds(examiner.page, "", ALL_LOADED)))
    totals = [statistics.mean(column) for column in zip(*times[1:], strict=True)]  # Once warm
    names = "Library", "Page: ranking shown", "Page: all twenty pictures shown"
    return [(n, f"{t:.0f}", f"{t / totals[0]:.2f}") for n, t in zip(names, totals, strict=True)]


def large_gallery(folder):
    """Browsing costs the same whatever the method, so this has one that costs nothing."""
    registry.KINDS["toy"] = "rigs.toy:KIND"
    images = (ImageSource(encode_array(toy.pixels(n)), f"{n}.tif") for n in range(ENTRIES))
    gallery = Gallery(Path(folder, "Large"), "toy")
    gallery.enroll(
        SampleSource(image.name, f"s{n:05d}", (image,), {"brand": f"brand-{n % 200}"})
        for n, image in enumerate(images)
    )
    return gallery


def browsing(page, gallery):
    """The median and the worst delay of each action."""
    shown = "[...document.querySelectorAll('.sample b')].some((b) => b.textContent === '{}')"
    typed = "$('.filters input').value = '{}'; $('.filters input').oninput()"
    times = {"Open the gallery": [], "Scroll to a far place": [], "Filter as one types": []}
    opening, scrolling, filtering = times.values()
    for turn in range(1, REPEATS + 1):
        milliseconds(page, f"location.hash = '#/history/{gallery.id}'", "$('table')")
        visit = f"location.hash = '#/galleries/{gallery.id}'"
        opening.append(milliseconds(page, visit, "$('.sample')"))
        place = turn * ENTRIES // (REPEATS + 1)
        scroll = f"$('.grid').scrollTop = $('.grid').scrollHeight * {place / ENTRIES}"
        scrolling.append(milliseconds(page, scroll, shown.format(f"s{place:05d}")))
        name = f"s{place + 999:05d}"
        filtering.append(milliseconds(page, typed.format(name), shown.format(name)))
        milliseconds(page, typed.format(""), shown.format("s00000"))  # The filter is remembered
    return {name: f"{statistics.median(t):.0f} ({max(t):.0f})" for name, t in times.items()}


def start_enrolling(examiner):
    examiner.visit("Galleries")
    examiner.press("New gallery")
    examiner.fill("Name", "New")
    examiner.press("Create")
    examiner.page.get_by_text("Drop images or a folder here").wait_for()
    references = sorted((data_folder("fid300") / "references").iterdir())
    examiner.choose_files("Add images", references[:ENROLLED_MEANWHILE])
    examiner.press("Enrol")
    examiner.page.locator("#activity", has_text="Enrolling").wait_for()


def main():
    with tempfile.TemporaryDirectory() as scratch:
        galleries = fid300_gallery(scratch), large_gallery(scratch)
        paths = [gallery.path for gallery in galleries]
        with driver.serving(paths, Path(scratch)) as server, driver.chromium() as browser:
            examiner = driver.Examiner(browser, server.address)
            print_table(["One search", "ms", "Ratio"], searches(examiner, galleries[0]))
            idle = browsing(examiner.page, galleries[1])
            start_enrolling(examiner)
            busy = browsing(examiner.page, galleries[1])
            if not examiner.page.locator("#activity").inner_text():
                print("\nThe enrolment ended early; raise ENROLLED_MEANWHILE.")
            print_table(
                [f"{ENTRIES:,} entries: median (worst) ms", "Idle", "While enrolling"],
                ((name, idle[name], busy[name]) for name in idle),
            )


if __name__ == "__main__":
    main()
