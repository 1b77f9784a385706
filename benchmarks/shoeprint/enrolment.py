"""Enrolling 12,000 simulated copies of FID-300's references (Linux only).

python -m benchmarks.shoeprint.enrolment [--quick | --images N]
"""

import argparse
import re
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import data_folder, print_table
from vestigia import Gallery
from vestigia.numerics.threads import parallel_map, thread_count
from vestigia.samples.inputs import collect

IMAGES, QUICK_IMAGES = 12_000, 300


def write_copies(folder, count):
    """Each is a reference in turn, with another width, tone curve and (for half) handedness."""
    references = collect(data_folder("fid300") / "references.csv")

    def write(number):
        random = np.random.default_rng(number)
        pixels = references[number % len(references)].load().picture.pixels
        width = round(pixels.shape[1] * random.uniform(0.95, 1.05))
        columns = np.linspace(0, pixels.shape[1] - 1, width).round().astype(int)
        tones = np.rint(255 * np.linspace(0, 1, 256) ** random.uniform(0.7, 1.4)).astype(np.uint8)
        path = folder / f"{number:05}.png"
        Image.fromarray(tones[pixels[:, columns[:: random.choice([1, -1])]]]).save(path)

    folder.mkdir()
    list(parallel_map(write, range(count)))
    return references[0].images[0].ppi


def peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def enrol(gallery, images, ppi):
    """Wall and processor seconds, and the peak memory after a quarter, a half and all of them."""
    peaks = {}

    def progress(stage, done, total):
        if stage == "Enrolling" and done in (total // 4, total // 2):
            peaks[done] = peak_megabytes()

    wall_s, cpu_s = time.perf_counter(), time.process_time()
    outcome = Gallery(gallery).enroll(images, ppi=ppi, progress=progress)
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    if outcome.failures or outcome.already_enrolled:
        raise SystemExit(f"only {len(outcome.added)} images were enrolled")
    return wall_s, cpu_s, peaks | {len(outcome.added): peak_megabytes()}


def rows(folder, count):
    ppi = write_copies(folder / "images", count)
    wall_s, cpu_s, peaks = enrol(folder / "g", folder / "images", ppi)
    yield ["Images (simulated copies)", f"{count:,}"]
    yield ["Seconds, with loading the network and fitting the model", f"{wall_s:.0f}"]
    yield ["Images a second", f"{count / wall_s:.1f}"]
    yield ["Cores busy", f"{cpu_s / wall_s:.2f} of {thread_count()}"]
    for done, megabytes in peaks.items():
        yield [f"Peak resident memory after {done:,} images", f"{megabytes:.0f} MB"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=IMAGES)
    parser.add_argument("--quick", dest="images", action="store_const", const=QUICK_IMAGES)
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Enrolment", "Result"], rows(Path(scratch), parser.parse_args().images))
