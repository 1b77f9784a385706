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
from vestigia.evaluation import ScoreTable, eer
from vestigia.gallery.search.comparing import drawn_method
from vestigia.method import SearchOptions
from vestigia.registry import choose
from vestigia.samples.inputs import collect
from vestigia.templates import References
from vestigia.trail.walk import SIDES

FOLDER = data_folder("walks")
DRAWN_PEOPLE, PLATE_PEOPLE, DRAWS = 26, 5, 10


def rates(method, references, probes):
    with tempfile.TemporaryDirectory() as folder:
        gallery = vestigia.Gallery(folder, "trail", method)
        assert not gallery.enroll(references).failures
        result = gallery.evaluate(probes)
    return 100 * result.found_by(1), 100 * result.eer


def manifests(method):
    for walks in (1, 5):
        found = rates(method, FOLDER / f"enroll-{walks}.csv", FOLDER / "probes.csv")
        yield f"`{method}`", walks, *map(format, found, (".1f", ".2f"))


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


def single_prints(method):
    """As on the other plate, but with the walkers who are reported on, five at a time."""
    walks = [walk.load() for walk in collect(FOLDER / "probes.csv")]
    people = sorted({walk.subject for walk in walks})[1::2]
    for draw in range(DRAWS):
        chosen = np.random.default_rng(draw).choice(people, PLATE_PEOPLE, replace=False)
        prints = [
            replace(walk, id=f"{walk.id}-{n}", pictures=(replace(picture, side=None),))
            for walk in walks
            for n, picture in enumerate(walk.pictures)
            if walk.subject in chosen and picture.side == SIDES[draw % 2]
        ]
        enrolled = {each.subject: each for each in prints}
        others = [each for each in prints if each is not enrolled[each.subject]]
        yield rates(method, list(enrolled.values()), others)


def without_a_gallery():
    """`compare`, on pairs of one person's samples and of two people's."""
    for name, manifest, step in (
        ("Walks", FOLDER / "probes.csv", 5),
        ("Other plate", data_folder("other-plate") / "prints.csv", 10),
    ):
        samples = [source.load() for source in collect(manifest)]
        method = drawn_method(choose("trail"))
        references = References([method.pack(list(map(method.extract, samples[::step])))])
        probes = [each for n, each in enumerate(samples) if n % step in (1, 2)]
        scores = [
            method.score(method.prepare(p, SearchOptions()), references).values for p in probes
        ]
        table = ScoreTable.from_matrix(
            scores, [p.subject for p in probes], [each.subject for each in samples[::step]]
        )
        both = table.impostor, table.genuine
        spreads = (f"{each.mean():z.1f} ± {each.std():.1f}" for each in both)
        yield name, *spreads, f"{100 * eer(*both[::-1]):.1f}"


def over_draws(method):
    for name, draws in (
        (f"{DRAWN_PEOPLE} walkers, one walk", drawn_people(method)),
        (f"{PLATE_PEOPLE} walkers, one print", single_prints(method)),
        ("Other plate, one print", other_plate(method)),
        ("The same, midfoot erased", other_plate(method, without_midfoot)),
    ):
        rank_1, eers = np.array(list(draws)).T
        figures = f"{rank_1.mean():.1f}", f"{rank_1.min():.1f}", f"{eers.mean():.2f}"
        yield f"`{method}`", name, *figures, f"{eers.max():.2f}"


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
        print_table(
            ["Bare feet", "Two people's score", "One person's", "EER %"], without_a_gallery()
        )
