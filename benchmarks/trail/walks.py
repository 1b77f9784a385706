"""Error rates on real barefoot prints, through the gallery with default settings.

    python -m benchmarks.trail.walks [--quick] [METHOD...]

Settings were chosen on the probes of every other walker, starting with the first, and on the five
people of the other plate. The draws report the probes of the other walkers only.
"""

import argparse
import tempfile
from dataclasses import replace

import numpy as np

import vestigia
from benchmarks.common import data_folder, print_table
from vestigia.samples.inputs import collect

FOLDER = data_folder("walks")
DRAWN_PEOPLE, DRAWS = 26, 10


def rates(method, references, probes):
    with tempfile.TemporaryDirectory() as folder:
        gallery = vestigia.Gallery(folder, "trail", method)
        assert not gallery.enroll(references).failures
        result = gallery.evaluate(probes)
    return 100 * result.found_by(1), 100 * result.eer


def manifests(method):
    for walks in (1, 5):
        rank_1, eer = rates(method, FOLDER / f"enroll-{walks}.csv", FOLDER / "probes.csv")
        yield f"`{method}`", walks, f"{rank_1:.1f}", f"{eer:.2f}"


def drawn_people(method):
    """Each draw enrols another of the ten walks, and searches the other nine."""
    walks = collect([FOLDER / "enroll-5.csv", FOLDER / "probes.csv"])
    people = sorted({walk.subject for walk in walks})
    for draw in range(DRAWS):
        chosen = set(np.random.default_rng(draw).choice(people, DRAWN_PEOPLE, replace=False))
        enrolled = [w for w in walks if w.subject in chosen and w.id.endswith(str(draw))]
        sought = chosen.intersection(people[1::2])
        yield rates(
            method, enrolled, [w for w in walks if w.subject in sought and w not in enrolled]
        )


def without_midfoot(sample):
    """Simulates a high arch."""
    pixels = sample.picture.pixels.copy()
    start, end = np.flatnonzero(pixels.any(axis=1))[[0, -1]]
    pixels[round(start + 0.3 * (end - start)) : round(start + 0.62 * (end - start))] = 0
    return replace(sample, pictures=(replace(sample.picture, pixels=pixels),))


def other_plate(method, change=lambda sample: sample):
    """Each of a person's ten prints is enrolled in turn. No side is given."""
    prints = [change(s.load()) for s in collect(data_folder("other-plate") / "prints.csv")]
    for turn in range(10):
        others = [each for n, each in enumerate(prints) if n % 10 != turn]
        yield rates(method, prints[turn::10], others)


def over_draws(method):
    for name, draws in (
        (f"{DRAWN_PEOPLE} walkers, one walk", drawn_people(method)),
        ("Other plate, one print", other_plate(method)),
        ("The same, midfoot erased", other_plate(method, without_midfoot)),
    ):
        rank_1, eer = np.array(list(draws)).T
        figures = f"{rank_1.mean():.1f}", f"{rank_1.min():.1f}", f"{eer.mean():.2f}"
        yield f"`{method}`", name, *figures, f"{eer.max():.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=["fused", "sems"])
    parser.add_argument("--quick", action="store_true")
    asked = parser.parse_args()
    header = ["Method", "Walks enrolled", "Rank-1 %", "EER %"]
    print_table(header, (row for method in asked.methods for row in manifests(method)))
    if not asked.quick:
        header = ["Method", "Enrolled", "Rank-1 %", "Worst draw", "EER %", "Worst draw"]
        print_table(header, (row for method in asked.methods for row in over_draws(method)))
