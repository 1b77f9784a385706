"""Remake the pictures in the README and the manual, from the demo's simulated soles."""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.common import IMAGES
from rigs import driver, first_case
from vestigia.synthetic.marks import draw_case

SOLE = 58
REPORT_WIDTH = 1400


def save(name, png):
    Image.open(io.BytesIO(png)).convert("RGB").save(IMAGES / f"{name}.webp", quality=85)


def save_screen(examiner, name):
    examiner.page.mouse.move(0, 0)
    examiner.wait_for_pictures()
    save(f"workbench-{name}", examiner.page.screenshot())


def prepare(examiner, photograph):
    Image.fromarray(driver.scene(draw_case(0).references[SOLE].picture.pixels)).save(photograph)
    examiner.open_photograph(photograph)
    examiner.press("Confirm")
    examiner.tool("Crop")
    examiner.drag(*driver.MARK)
    examiner.tool("Paint out")
    examiner.drag(*driver.LABEL)
    examiner.tool("Crop")


def save_report(browser, report):
    page = browser.new_page(viewport={"width": REPORT_WIDTH, "height": 900})
    page.goto(report.as_uri())
    card = page.locator(".card").nth(1).bounding_box()
    clip = {"x": 0, "y": 0, "width": REPORT_WIDTH, "height": card["y"] + card["height"] + 8}
    save("demo", page.screenshot(clip=clip))


def main(demo):
    subprocess.run([sys.executable, "-m", "vestigia", "demo", "--out", demo], check=True)
    with driver.serving([], demo / "practice") as server, driver.chromium() as browser:
        save_report(browser, demo / "report.html")
        examiner = driver.Examiner(browser, server.address)
        first_case.enrol(examiner, demo)
        first_case.search(examiner, demo)
        save_screen(examiner, "candidates")
        first_case.compare(examiner)
        save_screen(examiner, "compare")
        examiner = driver.Examiner(browser, server.address)
        prepare(examiner, demo / "simulated.png")
        save_screen(examiner, "photograph")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
