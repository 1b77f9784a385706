"""Telling a shoe from its twin.

python -m benchmarks.shoeprint.wear [accuracy | speed]
"""

import functools
import itertools
import sys
from collections import defaultdict

import cv2
import numpy as np

import vestigia
from benchmarks.common import data_folder, print_table, seconds
from vestigia.samples.sample import Picture
from vestigia.shoeprint.wear import compare_wear
from vestigia.shoeprint.wear_ranking import wear_probe, wear_score, wear_template

SIDES, MODELS = {"L": "Left", "R": "Right"}, {"boots": "boots", "running": "running shoes"}
# The figures were chosen on the first of these.
TWINS = ("boots", "L"), ("boots", "R"), ("running", "L"), ("running", "R")
PRINTS = 5


def path_of(name):
    return data_folder("scans") / "images" / f"{name}.jpg"


@functools.cache
def picture(name):
    return Picture(cv2.imread(path_of(name), cv2.IMREAD_GRAYSCALE), 100)


@functools.cache
def dense(probe, reference):
    found = vestigia.compare(path_of(probe), path_of(reference), upright=True, mirror=False)
    return np.vstack([found.candidate.pose.matrix, (0, 0, 1)])


def pose(probe, reference, pivot):
    """By way of one print, which takes fewer searches and gives a rougher start than `compare`."""
    return (np.linalg.inv(dense(reference, pivot)) @ dense(probe, pivot))[:2]


@functools.cache
def template(name):
    return wear_template(picture(name))


def measured(probe, reference, matrix):
    compared = compare_wear(picture(probe), picture(reference), matrix)
    figures = compared.figures if compared else {}
    size = figures.get("size_difference_percent")
    return {
        "size": None if size is None else abs(size),
        "detail": figures.get("detail_agreement"),
        "texture": figures.get("texture_agreement"),
        "compact": wear_score(wear_probe(picture(probe)), template(reference), matrix),
    }


def spans(results):
    """The range of each figure, and how often it could not be measured."""
    for name in results[0]:
        values = [each[name] for each in results if each[name] is not None]
        missing = f" ({len(results) - len(values)} none)" if len(values) < len(results) else ""
        yield f"{min(values):z.2f} to {max(values):z.2f}{missing}" if values else "`None`"


def accuracy():
    right = probes = 0
    for model, side in TWINS:
        names = [f"{model}-{pair}-{side}_{n + 1}" for pair in "ab" for n in range(PRINTS)]
        results = defaultdict(list)
        for reference, probe in itertools.combinations(names, 2):
            matrix = pose(probe, reference, names[0])
            results[probe[:-2] == reference[:-2]].append(measured(probe, reference, matrix))
        for same, label in (True, "same shoe"), (False, "twin"):
            yield (
                f"{SIDES[side]} {MODELS[model]}, {label}",
                len(results[same]),
                *spans(results[same]),
            )
        for probe in set(names) - set(names[::PRINTS]):
            scores = {
                each: wear_score(wear_probe(picture(probe)), template(each), dense(probe, each))
                for each in names[::PRINTS]
            }
            right += max(scores, key=lambda each: scores[each] or 0)[:-2] == probe[:-2]
            probes += 1
    singles = sorted(path.stem for path in path_of("").parent.glob("[dp]*"))
    pairs = [(name, name[:-1] + "1") for name in singles if name[-1] != "1"]
    yield "Other models, same shoe", len(pairs), *spans([measured(*p, dense(*p)) for p in pairs])
    firsts = [name for name in singles if name.endswith("L_1")] + ["boots-a-L_1", "running-a-L_1"]
    pairs = list(itertools.combinations(firsts, 2))
    yield "Different models", len(pairs), *spans([measured(*p, dense(*p)) for p in pairs])
    print(f"\nThe compact score puts the right twin first for {right} of {probes} probes.")


def timings():
    names = "boots-a-L_5", "boots-a-L_1"
    probe, reference = map(picture, names)
    matrix, prepared, stored = dense(*names), wear_probe(probe), wear_template(reference)
    scan = cv2.imread(next(data_folder("scans").glob("as-scanned/*")), cv2.IMREAD_GRAYSCALE)
    scan = Picture(scan, 300)
    jobs = {
        "compare_wear, 100 ppi": lambda: compare_wear(probe, reference, matrix),
        "compare_wear, 300 ppi": lambda: compare_wear(scan, scan, np.eye(3)),
        "wear_template": lambda: wear_template(reference),
        "wear_score": lambda: wear_score(prepared, stored, matrix),
    }
    for name, job in jobs.items():
        yield name, f"{1000 * seconds(job, 5):.0f}"
    firsts = (template(path.stem) for path in path_of("").parent.glob("*_1.jpg"))
    sizes = [sum(array.nbytes for array in each.values()) for each in firsts]
    print(f"\nTemplates take {min(sizes)} to {max(sizes)} bytes.")


if __name__ == "__main__":
    modes = sys.argv[1:] or ["accuracy", "speed"]
    if "accuracy" in modes:
        header = "Prints", "Pairs", "Size difference, %", "Detail", "Texture", "Compact score"
        print_table(header, accuracy())
    if "speed" in modes:
        print_table(("Call", "Median ms"), timings())
