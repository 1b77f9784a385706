"""The server's memory while two A3 scans at 1,000 ppi are compared in Chromium. Linux only.

python -m benchmarks.casework.large_scans [grey | colour]...

The scans are a drawn sole, enlarged and given a grain.
"""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.common import print_table
from rigs import driver
from vestigia import Gallery
from vestigia.synthetic.marks import PPI, draw_reference

SCAN_PPI, A3_PX = 1000, (11_693, 16_535)
PANS = 12


def scan(path, mode, angle_deg):
    sole, grain = (
        draw_reference(0),
        np.random.default_rng(angle_deg).integers(0, 12, A3_PX[::-1], "u1"),
    )
    middle = np.divide(sole.shape[::-1], 2)
    matrix = cv2.getRotationMatrix2D(middle, angle_deg, SCAN_PPI / PPI)
    matrix[:, 2] += np.divide(A3_PX, 2) - middle
    pixels = cv2.warpAffine(sole, matrix, A3_PX, borderMode=cv2.BORDER_REPLICATE)
    picture = Image.fromarray(cv2.subtract(pixels, grain, pixels))
    picture.convert({"grey": "L", "colour": "RGB"}[mode]).save(path, dpi=(SCAN_PPI, SCAN_PPI))
    return path


@contextmanager
def serving(gallery):
    """In a process of its own. Gives the address, and the peak in MB since that was last asked."""
    words = [sys.executable, "-m", "vestigia", "serve", gallery.path, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, encoding="utf-8") as server:
        process = Path("/proc", str(server.pid))

        def peak_mb():
            kib = int(re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text("utf-8"))[1])
            (process / "clear_refs").write_text("5", "utf-8")
            return kib * 1024 / 1e6

        try:
            yield server.stdout.readline().strip(), peak_mb
        finally:
            server.terminate()


def steps(examiner, probe):
    page = examiner.page
    examiner.open_photograph(probe)
    yield "Open the probe"
    examiner.search()
    examiner.wait_for_pictures()
    yield "Search, and show the candidates"
    page.locator("a.card").first.click()
    page.get_by_text("The software's figures").wait_for()
    examiner.wait_for_pictures()
    yield "Open the pair, with its evidence and figures"
    page.keyboard.press("1")
    for _ in range(PANS):
        page.mouse.move(650, 700)
        page.mouse.down()
        page.mouse.move(600, 200)
        page.mouse.up()
        examiner.wait_for_pictures()
    assert sum("/tiles/probe/0/" in url for url in examiner.requests) > PANS
    yield f"Pan {PANS} times at the scans' own pixels"
    page.get_by_label("Finding").select_option("Identification")
    examiner.fill("Examiner", "Examiner 1")
    examiner.press("Record conclusion")
    page.get_by_text("Recorded:").wait_for()
    yield "Record a conclusion"
    examiner.download("Export PDF", probe.with_suffix(".pdf"))
    assert not examiner.errors
    yield "Export the PDF"


def measured(mode):
    with tempfile.TemporaryDirectory() as scratch:
        gallery = Gallery(Path(scratch, "soles"), "shoeprint")
        gallery.enroll(scan(Path(scratch, "reference.tif"), mode, 0))
        probe = scan(Path(scratch, "probe.tif"), mode, 5)
        with serving(gallery) as (address, peak_mb), driver.chromium() as browser:
            examiner, start = driver.Examiner(browser, address), time.perf_counter()
            for step in steps(examiner, probe):
                print(f"{step}: {time.perf_counter() - start:.0f} s", file=sys.stderr)
                yield step, f"{peak_mb():,.0f}"


if __name__ == "__main__":
    peaks = {mode: dict(measured(mode)) for mode in sys.argv[1:] or ("grey", "colour")}
    first, *_ = peaks.values()
    print_table(
        ["The server's peak, MB", *(f"{mode.capitalize()} TIFFs" for mode in peaks)],
        ((step, *(each[step] for each in peaks.values())) for step in first),
    )
