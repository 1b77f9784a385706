"""Time and memory of the gallery itself, each figure from a fresh process.

python -m benchmarks.gallery.scale [enrol | open | verify | scans]

All but `scans` use the tests' toy kind, whose method costs nothing. Linux only.
"""

import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.common import print_table
from benchmarks.gallery.large import fill
from rigs import toy
from vestigia import Gallery, registry

# The child reports its own peak: the one that `wait4` gives starts at the parent's.
COMMAND = """import atexit, pathlib, re, sys
from vestigia import cli, registry
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]))
registry.KINDS["toy"] = "rigs.toy:KIND"
cli.main()"""
HEADER = ["Wall s", "CPU s", "Peak MB"]
A3_PIXELS = (11_693, 16_535)


def measured(*arguments, status=0, threads=None, cap_bytes=resource.RLIM_INFINITY):
    environment = os.environ | ({"VESTIGIA_THREADS": str(threads)} if threads else {})
    start, before = time.perf_counter(), sum(os.times()[2:4])
    run = subprocess.run(
        [sys.executable, "-c", COMMAND, *map(str, arguments)],
        env=environment,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap_bytes, cap_bytes)),
    )
    assert run.returncode == status, run.stderr
    wall_s, cpu_s = time.perf_counter() - start, sum(os.times()[2:4]) - before
    return f"{wall_s:.2f}", f"{cpu_s:.2f}", f"{int(run.stdout.split()[-1]) * 1024 / 1e6:,.0f}"


def cost(*arguments):
    """Without the wall time, which for so cheap a method is mostly the disk's."""
    return measured(*arguments)[1:]


def enrol(scratch):
    def rows():
        for count in (3000, 12_000):
            folder, gallery = scratch / f"{count}", scratch / f"gallery-{count}"
            for n in range(count):
                toy.save(folder / f"s{n}.png", n)
            yield (
                f"`enroll` {count:,} images",
                *cost("enroll", gallery, folder, "--kind", "toy"),
            )
        yield "The same again", *cost("enroll", gallery, folder)
        yield "`check` those", *cost("check", gallery)
        yield "`rebuild` those", *cost("rebuild", gallery)

    print_table(["Command", *HEADER[1:]], rows())


def filled(folder, samples, extra_bytes=0):
    gallery = Gallery(folder, "toy")
    gallery.enroll([toy.sample(n) for n in range(8)])
    extra = {"extra": np.ones(extra_bytes, np.uint8)} if extra_bytes else {}

    def templates(numbers):
        vectors = np.random.default_rng(numbers[0]).random((len(numbers), 64))
        return [{"vector": vector, **extra} for vector in vectors]

    return fill(gallery, samples + 8, templates, lambda _: {"brand": "Brand"})


def opening(scratch):
    probe = toy.save(scratch / "probe.png", 100)

    def rows():
        for samples in (0, 40_000, 250_000):
            path, size = filled(scratch / f"{samples}", samples).path, f"{samples + 8:,}"
            yield size, "`search`", *cost("search", path, probe)
            yield size, "`enroll` one", *cost("enroll", path, probe)
            yield size, "`remove` one", *cost("remove", path, "probe")

    print_table(["Samples", "Command", *HEADER[1:]], rows())


def verifying(scratch):
    path = filled(scratch / "gallery", 40_000, extra_bytes=50_000).path

    def row(name, use):
        store = Gallery(path).store
        references, seconds = store.references(store.segments()[1:]), []
        for _ in range(2):  # Verified the first time only
            start = np.array([time.perf_counter(), time.process_time()])
            use(references)
            seconds.append([time.perf_counter(), time.process_time()] - start)
        return name, *(f"{added:.2f}" for added in seconds[0] - seconds[1])

    def shortlist(references):
        return [references[row] for row in range(0, 40_000, 80)]

    def everything(references):
        return [block.stack("extra") for block in references.blocks]

    rows = row("500 templates", shortlist), row("every template", everything)
    print_table(["Added at first use, in a 2 GB gallery", *HEADER[:2]], rows)


def scans(scratch):
    sole = registry.draw(registry.find_kind("shoeprint"), 0).references[0].picture
    zoom, page = 1000 / sole.ppi, np.full(A3_PIXELS[::-1], 255, np.uint8)
    large = cv2.resize(sole.pixels, None, fx=zoom, fy=zoom)
    page[500 : 500 + len(large), 2000 : 2000 + large.shape[1]] = large
    forms = {"grey.png": "L", "grey.tif": "L", "colour.jpg": "RGB", "colour.tif": "RGB"}

    def enrolled(*inputs, threads=2):
        gallery = tempfile.mkdtemp(dir=scratch)
        return measured("enroll", gallery, *inputs, threads=threads)

    def rows():
        for name, mode in forms.items():
            Image.fromarray(page).convert(mode).save(scratch / name, dpi=(1000, 1000))
            yield f"A3 at 1,000 ppi, {name}", *enrolled(scratch / name)
        Image.fromarray(page.astype(np.uint16) * 257).save(scratch / "deep.tif", dpi=(1000, 1000))
        yield "A3 at 1,000 ppi, 16-bit grey.tif", *enrolled(scratch / "deep.tif")
        for threads in (2, 32):
            everything = (scratch / name for name in [*forms, "deep.tif"])
            yield f"All five, on {threads} threads", *enrolled(*everything, threads=threads)
        bomb = bytearray(cv2.imencode(".png", sole.pixels)[1])
        bomb[16:24] = struct.pack(">II", 30_000, 30_000)
        bomb[29:33] = struct.pack(">I", zlib.crc32(bomb[12:29]))
        (scratch / "bomb.png").write_bytes(bomb)
        refused = measured("enroll", scratch / "g", scratch / "bomb.png", status=2, cap_bytes=10**9)
        yield "900 megapixels, refused under a 1 GB cap", *refused

    print_table(["`enroll`, shoeprints", *HEADER], rows())


if __name__ == "__main__":
    registry.KINDS["toy"] = "rigs.toy:KIND"
    modes = {"enrol": enrol, "open": opening, "verify": verifying, "scans": scans}
    for mode in sys.argv[1:] or modes:
        with tempfile.TemporaryDirectory() as folder:
            modes[mode](Path(folder))
