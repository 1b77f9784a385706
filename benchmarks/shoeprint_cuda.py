"""`dense` on onnxruntime's CUDA provider against the same machine's CPU, on simulated soles.

Each side is a new process. The CPU's has the GPU hidden from it.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import fid300
import numpy as np
from common import print_table, seconds

from vestigia import Gallery
from vestigia.numerics.threads import parallel_map
from vestigia.samples.sample import Picture, Sample
from vestigia.shoeprint import network
from vestigia.synthetic.marks import PPI, draw_mark, draw_reference

SOLES, MARKS = 300, 20


def measured(folder):
    drawings, random = list(parallel_map(draw_reference, range(SOLES))), np.random.default_rng(0)

    def sample(pixels, number):
        return Sample((Picture(pixels, PPI),), str(number), str(number))

    upright, turned = (
        [
            sample(draw_mark(drawings[n], random, random.uniform(-most, most)), n)
            for n in range(MARKS)
        ]
        for most in (10, 180)
    )
    gallery, found = Gallery(folder), {}
    found["First pass, ms"] = 1000 * seconds(lambda: network.network_cells(drawings[0]))
    soles = [*map(sample, drawings, range(SOLES))]
    found["Enrolment, ms a sole"] = 1000 * seconds(lambda: gallery.enroll(soles)) / SOLES
    narrow_s = fid300.seconds_a_search(gallery, upright, upright=True, mirror=False)
    found["`--upright --no-mirror` search, ms"] = 1000 * narrow_s
    found["Search at any pose, ms"] = 1000 * fid300.seconds_a_search(gallery, turned)
    best = [result.candidates[0] for result in gallery.search(turned)]
    assert (network.network_cells(drawings[0]) == network.network_cells(drawings[0])).all()
    cells = [gallery.searcher().references.array("cells", row) for row in range(SOLES)]
    np.save(f"{folder}.npy", np.concatenate(cells, axis=None))
    return network.on_gpu(), found, [[each.subject, each.score] for each in best]


def in_new_process(folder, **environment):
    words = [sys.executable, __file__, folder]
    run = subprocess.run(words, env=os.environ | environment, stdout=subprocess.PIPE, check=True)
    return *json.loads(run.stdout), np.load(f"{folder}.npy").astype(int)


def main():
    with tempfile.TemporaryDirectory() as folder:
        gpu = in_new_process(Path(folder, "gpu"))
        cpu = in_new_process(Path(folder, "cpu"), CUDA_VISIBLE_DEVICES="")
    used, times, best, cells = zip(cpu, gpu, strict=True)
    assert used == (False, True), "onnxruntime's CUDA provider found no GPU"
    rows = ([name, *(f"{side[name]:,.0f}" for side in times)] for name in times[0])
    print_table([f"{SOLES} simulated soles", "CPU", "GPU"], rows)
    pairs, apart = list(zip(*best, strict=True)), np.abs(np.subtract(*cells))
    agreement = [
        ["Marks with the same sole first", f"{sum(a[0] == b[0] for a, b in pairs)} of {MARKS}"],
        ["Largest difference in its score", f"{max(abs(a[1] / b[1] - 1) for a, b in pairs):.1%}"],
        ["Template bytes that differ", f"{np.mean(apart > 0):.3%}, by {apart.max()} at most"],
    ]
    print_table(["GPU against CPU", "Result"], agreement)


if __name__ == "__main__":
    print(json.dumps(measured(sys.argv[1]))) if sys.argv[1:] else main()
