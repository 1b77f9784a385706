"""Matching against OpenCV's `matchTemplate`, pair by pair on the same maps; time and memory."""

import resource
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.common import print_table, seconds
from vestigia.method import SearchOptions
from vestigia.numerics.threads import single_threaded_blas
from vestigia.samples.sample import MM_PER_INCH
from vestigia.synthetic.soles import draw_sole
from vestigia.synthetic.trails import draw_walks, lay_out
from vestigia.synthetic.walkers import Step
from vestigia.templates import References
from vestigia.trail.fused import Fused
from vestigia.trail.maps import MAPS
from vestigia.trail.sems import Sems, similarities

PEOPLE, COPIES = 50, 5  # 500 references, as copies cost as much as any others
LARGE_PPI = 100


def cpu_seconds(job, repeats):
    return np.median(timeit.repeat(job, timer=time.process_time, repeat=repeats, number=1))


def match_template(probe, references):
    return np.array(
        [
            [
                cv2.matchTemplate(each[name], probe[name], cv2.TM_CCOEFF_NORMED).max()
                for name in MAPS
            ]
            for each in references
        ]
    )


def scoring(method, samples):
    """A fitted method's prepared probe and references, with their caches warm."""
    features = [method().describe(sample) for sample in samples]
    fitted = method(method().fit(features[:20], [sample.subject for sample in samples[:20]]))
    references = References([fitted.pack([fitted.encode(each) for each in features] * COPIES)])
    probe = fitted.prepare(samples[0], SearchOptions())
    fitted.score(probe, references)
    return probe, references, cpu_seconds(lambda: fitted.score(probe, references), 15)


def matching():
    samples = [s for n in range(PEOPLE) for s in draw_walks("own shoes", 2, n, 2, 0)]
    probe, references, ours = scoring(Sems, samples)
    maps = {name: probe.template[name].astype(np.float32) for name in MAPS}
    padded = [
        {n: np.pad(each[n].astype(np.float32), [(c, c) for c in MAPS[n].slide]) for n in MAPS}
        for each in references
    ]
    difference = match_template(maps, padded[:20]) - similarities(probe.template, references)[:20]
    assert np.abs(difference).max() < 1e-3
    theirs = cpu_seconds(lambda: match_template(maps, padded), 3)
    times = {"`matchTemplate`": theirs, "`sems`": ours, "`fused`": scoring(Fused, samples)[2]}
    for name, taken in times.items():
        yield name, f"{1e6 * taken / len(references):.1f}", f"{theirs / taken:.0f}×"


def write_large_trail(path):
    px_per_mm = LARGE_PPI / MM_PER_INCH
    sole = draw_sole(1, 290, px_per_mm)
    steps = [Step(("left", "right")[n % 2], 790 * n, 60 - n % 2 * 120, 7, None) for n in range(8)]
    contact = lay_out(steps, [sole[:, ::-1], sole] * 4, px_per_mm)
    Image.fromarray(255 - contact).save(path, dpi=(LARGE_PPI,) * 2, compress_level=1)
    return contact.shape


def large_trail():
    with tempfile.TemporaryDirectory() as folder:
        path, gallery = Path(folder, "trail.png"), Path(folder, "gallery")
        height, width = write_large_trail(path)
        print(
            f"\nOne trail of {width:,} × {height:,} pixels at {LARGE_PPI} ppi, from a cold start:"
        )
        for words in (("enroll", gallery, path, "--kind", "trail"), ("search", gallery, path)):
            command = [sys.executable, "-m", "vestigia", *words]
            taken = seconds(lambda c=command: subprocess.run(c, check=True, capture_output=True))
            peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            yield f"`vestigia {words[0]}`", f"{taken:.2f}", f"{peak_mb:.0f}"


if __name__ == "__main__":
    # First, because a child process starts with its parent's peak memory as its own.
    print_table(["Command", "Seconds", "Peak MB so far"], list(large_trail()))
    cv2.setNumThreads(1)
    with single_threaded_blas():
        print_table(["Matcher", "CPU µs a pair", "Speed"], matching())
