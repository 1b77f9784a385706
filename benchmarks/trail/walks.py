"""Error rates on real barefoot walks (CASIA Gait D), through the gallery with default settings.

`--development` uses only the five walks that may be enrolled, each enrolled in turn and the other
four searched. Whole walks are almost never missed there, so each print is also searched alone.
Settings are chosen on that, never on the reported probes.
"""

import sys
import tempfile
from dataclasses import replace

import numpy as np

import vestigia
from benchmarks.common import data_folder, print_table
from vestigia.samples.inputs import collect

FOLDER = data_folder("walks")


def rates(method, references, probes):
    with tempfile.TemporaryDirectory() as folder:
        gallery = vestigia.Gallery(folder, "trail", method)
        assert not gallery.enroll(references).failures
        result = gallery.evaluate(probes)
    return 100 * result.found_by(1), 100 * result.eer


def reported(method):
    for walks in (1, 5):
        rank_1, eer = rates(method, FOLDER / f"enroll-{walks}.csv", FOLDER / "probes.csv")
        yield method, walks, f"{rank_1:.1f}", f"{eer:.2f}"


def single_prints(walks):
    return [
        replace(walk, pictures=(picture,), id=f"{walk.id}-{n}")
        for walk in walks
        for n, picture in enumerate(walk.pictures)
    ]


def development(method):
    walks = [source.load() for source in collect(FOLDER / "enroll-5.csv")]
    for name, probes_from in (("1", list), ("1, one print searched", single_prints)):
        folds = []
        for number in "01234":
            enrolled = [walk for walk in walks if walk.id.endswith(number)]
            others = [walk for walk in walks if not walk.id.endswith(number)]
            folds.append(rates(method, enrolled, probes_from(others)))
        rank_1, eer = np.mean(folds, axis=0)
        yield method, name, f"{rank_1:.1f}", f"{eer:.2f}"


if __name__ == "__main__":
    protocol = development if "--development" in sys.argv else reported
    rows = ((f"`{name}`", *row) for m in ("fused", "sems") for name, *row in protocol(m))
    print_table(["Method", "Walks enrolled", "Rank-1 %", "EER %"], rows)
