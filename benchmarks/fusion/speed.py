"""CCA beside cca-zoo (time, memory, agreement), and the time that the kind `fusion` takes.

cca-zoo is no dependency. Run this where both it and Vestigia are installed:

    python -m venv peer && peer/bin/pip install cca-zoo==4.0.1 -e .
    peer/bin/python -m benchmarks.fusion.speed
"""

import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from cca_zoo.linear import CCA as ZooCCA

from benchmarks.common import print_table, seconds
from vestigia import Gallery
from vestigia.fusion import CCA, CauchyCCA
from vestigia.synthetic.export import write_samples
from vestigia.synthetic.faces import face

COMPONENTS = 10
SHAPES = ((10_000, 500, 7), (400, 10_000, 5), (280, 100, 30))  # Samples, columns a view, rounds


def related_views(samples, columns):
    random = np.random.default_rng(0)
    shared = random.normal(size=(samples, COMPONENTS)) * np.linspace(1, 0.3, COMPONENTS)
    return [
        shared @ random.normal(size=(COMPONENTS, columns)) + random.normal(size=(samples, columns))
        for _ in range(2)
    ]


def peak_bytes(job):
    """What Python and NumPy allocate. LAPACK's workspace is not seen."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def fitting_rows():
    for samples, columns, rounds in SHAPES:
        views = related_views(samples, columns)
        ours, zoo, cauchy = models = CCA(COMPONENTS), ZooCCA(COMPONENTS), CauchyCCA(COMPONENTS)
        jobs = [partial(model.fit, views) for model in models]
        memory = [peak_bytes(job) / sum(view.nbytes for view in views) for job in jobs[:2]]
        # In turn and at their best, so that a busy spell favours none.
        times = np.min([[seconds(job) for job in jobs] for _ in range(rounds)], axis=0)
        a, b = (np.vstack(model.transform(views)) for model in (ours, zoo))
        difference = np.abs(a - b * np.sign((a * b).sum(axis=0))).max()
        yield (
            f"{samples:,} × {columns:,}",
            *(f"{1000 * each:.1f}" for each in times),
            f"{times[1] / times[0]:.1f}",
            *(f"{each:.1f}" for each in memory),
            "not determined" if cauchy.held_out_ else f"{difference:.0e}",
        )


def gallery_rows():
    for size in (100, 2000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            drawn = [face(0, n // 2, n % 2) for n in range(size)]
            references = write_samples(drawn, folder, "references")
            probes = write_samples([face(0, n, 2) for n in range(50)], folder, "probes")
            one = write_samples([face(0, 0, 2)], folder, "one")
            gallery = Gallery(folder / "gallery", "fusion")
            command = [sys.executable, "-m", "vestigia", "search", gallery.path, one]
            enrolling = seconds(partial(gallery.enroll, references))
            searching = seconds(partial(gallery.search, probes), 3) / 50
            cold = seconds(partial(subprocess.run, command, check=True, capture_output=True), 3)
            yield f"{size:,}", f"{enrolling:.1f}", f"{1000 * searching:.1f}", f"{cold:.2f}"


if __name__ == "__main__":
    times = "CCA ms", "cca-zoo ms", "CauchyCCA ms", "cca-zoo ÷ CCA"
    memory = "CCA memory ÷ data", "cca-zoo memory ÷ data"
    print_table(("Each of two views", *times, *memory, "Largest difference"), fitting_rows())
    print_table(("Samples of two views", "Enrol s", "Probe ms", "Cold command s"), gallery_rows())
