"""Remake the pictures of the workbench in the manual, from the demo's drawn soles."""

import io
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.common import IMAGES
from rigs import driver
from vestigia import Gallery
from vestigia.synthetic.marks import draw_case

SOLE = 58


def save(examiner, name):
    examiner.page.mouse.move(0, 0)
    examiner.wait_for_pictures()
    screen = Image.open(io.BytesIO(examiner.page.screenshot())).convert("RGB")
    screen.save(IMAGES / f"workbench-{name}.webp", quality=85)


def work(examiner, photograph):
    examiner.open_photograph(photograph)
    examiner.press("Confirm")
    examiner.tool("Crop")
    examiner.drag(*driver.MARK)
    examiner.tool("Paint out")
    examiner.drag(*driver.LABEL)
    examiner.tool("Crop")
    save(examiner, "photograph")
    examiner.search()
    save(examiner, "candidates")
    examiner.page.locator("a.card").first.click()
    examiner.page.locator(".pane:has(img)").first.wait_for()
    save(examiner, "compare")


def main():
    soles = draw_case(0).references
    with tempfile.TemporaryDirectory() as scratch:
        gallery, photograph = Gallery(Path(scratch, "References")), Path(scratch, "simulated.png")
        gallery.enroll(soles)
        Image.fromarray(driver.scene(soles[SOLE].picture.pixels)).save(photograph)
        with driver.serving([gallery.path], Path(scratch)) as server, driver.chromium() as browser:
            work(driver.Examiner(browser, server.address), photograph)


if __name__ == "__main__":
    main()
