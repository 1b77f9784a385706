"""The FID-300 galleries and the probes made from its marks, shared by the shoeprint benchmarks."""

import os
import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.common import data_folder, seconds
from vestigia import Gallery
from vestigia.method import SearchOptions
from vestigia.samples.inputs import collect
from vestigia.samples.sample import Picture, Sample
from vestigia.synthetic.marks import turn


@cache
def work_folder():
    """Set VESTIGIA_WORK to keep galleries between runs."""
    if "VESTIGIA_WORK" in os.environ:
        return Path(os.environ["VESTIGIA_WORK"])
    work_folder.keeper = tempfile.TemporaryDirectory()
    return Path(work_folder.keeper.name)


def gallery(method="dense"):
    opened = Gallery(work_folder() / f"fid300-{method}", "shoeprint", method)
    opened.enroll(data_folder("fid300") / "references.csv")
    return opened


def samples(manifest):
    return [source.load() for source in collect(data_folder("fid300") / manifest)]


def is_held_out(probes):
    """Settings were chosen on the marks of every second reference. These are the others."""
    held_out = sorted({probe.subject for probe in probes})[1::2]
    return np.isin([probe.subject for probe in probes], held_out)


def _changed(probes, change):
    random = np.random.default_rng(0)
    return [Sample((change(p.picture, random),), p.id, p.subject) for p in probes]


def at_random_poses(probes):
    """Turned by any angle on a black, white or grey ground; half mirrored; half inverted."""

    def change(picture, random):
        pixels = picture.pixels[:, :: random.choice([1, -1])].copy()
        ground = float(random.choice([0, 255, np.median(pixels)]))
        pixels = turn(pixels, random.uniform(0, 360), ground)
        return Picture(255 - pixels if random.random() < 0.5 else pixels, picture.ppi)

    return _changed(probes, change)


def without_scale(probes):
    def change(picture, random):
        zoom = random.uniform(0.6, 1.6)
        how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        return Picture(cv2.resize(picture.pixels, None, fx=zoom, fy=zoom, interpolation=how))

    return _changed(probes, change)


def turned_thirds(references):
    """A third of each sole's length, from anywhere along it, turned by any angle."""

    def change(picture, random):
        third = len(picture.pixels) // 3
        top = random.integers(2 * third + 1)
        part = picture.pixels[top : top + third]
        return Picture(turn(part, random.uniform(0, 360), 255), picture.ppi)

    return _changed(references, change)


def ranks(opened, probes, **options):
    """The true subject's rank for each probe. Ties and failures count against it."""
    searcher, found = opened.searcher(), []
    for scored in searcher.score_all(collect(probes), SearchOptions(options), lambda *_: None):
        if scored.error:
            found.append(len(searcher.subjects))
        else:
            values = searcher.by_subject(scored.scores.values)
            found.append(np.sum(values >= values[searcher.subjects.index(scored.source.subject)]))
    return np.array(found)


def seconds_a_search(opened, probes, **options):
    """The mean time of a warm search of one probe at a time, reading and extraction included."""
    sources = collect(probes)
    opened.search(sources[0], **options)
    return seconds(lambda: [opened.search(source, **options) for source in sources]) / len(sources)


def cold_search(opened, mark):
    """The seconds and peak megabytes of the command, in a new process (Linux only)."""
    image = mark.images[0]
    # A child's ru_maxrss starts from its parent's, so the child reads its own high-water mark.
    program = (
        "import atexit, sys, vestigia.cli;"
        "atexit.register(lambda: print(open('/proc/self/status').read()));"
        "vestigia.cli.main()"
    )
    command = [
        sys.executable,
        "-c",
        program,
        "search",
        opened.path,
        image.file,
        f"--ppi={image.ppi}",
        "--no-history",
    ]
    runs = []
    took = seconds(lambda: runs.append(subprocess.run(command, capture_output=True, check=True)), 3)
    return took, int(re.search(rb"VmHWM:\s*(\d+)", runs[-1].stdout)[1]) / 1024
