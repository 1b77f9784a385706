"""Telling a shoe from its twin.

python -m benchmarks.shoeprint.wear [accuracy | speed]
"""

import csv
import functools
import itertools
import sys
from collections import defaultdict

import numpy as np

import vestigia
from benchmarks.common import data_folder, print_table, seconds
from vestigia.samples.inputs import collect_one
from vestigia.shoeprint.wear import compare_wear
from vestigia.shoeprint.wear.statements import RESIDUAL, SIZE_PERCENT
from vestigia.shoeprint.wear_ranking import wear_probe, wear_score, wear_template

PRINTS = 5
FIGURES = "Size difference, %", "Residual agreement", "Ranking score"
SAME_DAY, MONTHS, TWINS = "One shoe, one day", "One shoe, 1 to 5 months apart", "Twins"


def scan(name):
    return data_folder("scans") / "images" / f"{name}.jpg"


@functools.lru_cache(16)
def picture(path):
    return collect_one(path).load().picture


@functools.cache
def dense(probe, reference):
    found = vestigia.compare(probe, reference, upright=True, mirror=False)
    return np.vstack([found.candidate.pose.matrix, (0, 0, 1)])


def pose(probe, reference, pivot):
    """By way of one print, which takes fewer searches and gives a rougher start than `compare`."""
    back = np.eye(3) if reference == pivot else np.linalg.inv(dense(reference, pivot))
    return (back @ dense(probe, pivot))[:2]


@functools.cache
def template(path):
    return wear_template(picture(path))


def pairs():
    """Each as its relation, its set, both prints, and the print by which they are posed."""
    for model, side in itertools.product(("boots", "running"), "LR"):
        paths = [scan(f"{model}-{pair}-{side}_{n + 1}") for pair in "ab" for n in range(PRINTS)]
        for reference, probe in itertools.combinations(paths, 2):
            relation = SAME_DAY if probe.stem[:-2] == reference.stem[:-2] else TWINS
            yield relation, f"scans, {model}", probe, reference, paths[0]
    for probe in sorted(scan("").parent.glob("[dp]*_[2-9].jpg")):
        first = scan(probe.stem[:-1] + "1")
        yield SAME_DAY, "scans, other models", probe, first, first
    with (data_folder("wear") / "pairs.csv").open(encoding="utf-8") as sheet:
        for row in csv.DictReader(sheet):
            probe, reference = (data_folder("wear") / row[column] for column in "ab")
            relation = SAME_DAY if probe.stem[:-1] == reference.stem[:-1] else MONTHS
            if row["same_shoe"] == "yes":
                yield relation, "wear", probe, reference, reference
            else:
                sizes = "of one size" if "nonmated" in probe.stem else "of two sizes"
                yield TWINS, f"wear, {sizes}", probe, reference, reference


def measured(probe, reference, matrix):
    compared = compare_wear(picture(probe), picture(reference), matrix)
    ranking = wear_score(wear_probe(picture(probe)), template(reference), matrix)
    figures = compared and (abs(compared.size_difference_percent), compared.residual_agreement)
    return np.array([*(figures or (None, None)), ranking], float)


def span(values):
    known = values[np.isfinite(values)]
    missing = f" ({len(values) - len(known)} none)" if len(known) < len(values) else ""
    return " to ".join(dict.fromkeys(f"{v:z.2f}" for v in (known.min(), known.max()))) + missing


def accuracy():
    groups, own, twins = defaultdict(list), defaultdict(list), defaultdict(list)
    for relation, source, probe, reference, pivot in pairs():
        figures = measured(probe, reference, pose(probe, reference, pivot))
        groups[relation, source].append(figures)
        for path in probe, reference:
            (twins if relation == TWINS else own)[path].append(figures * (-1, 1, 1))
    rows = [(*key, len(v), *map(span, np.transpose(v))) for key, v in sorted(groups.items())]
    print_table(("Prints", "Set", "Pairs", *FIGURES), rows)
    apart = [np.min(own[path], 0) > np.max(twins[path], 0) for path in own.keys() & twins.keys()]
    counts = (f"{count} of {len(apart)}" for count in np.sum(apart, 0))
    print_table(("", *FIGURES), [("Prints nearer to all their own than to any twin", *counts)])
    stated = {
        SAME_DAY: (SIZE_PERCENT["one shoe"], RESIDUAL["one day"]),
        MONTHS: (SIZE_PERCENT["one shoe"], RESIDUAL["months apart"]),
        TWINS: (SIZE_PERCENT["twins"], RESIDUAL["twins"]),
    }
    for (relation, source), figures in groups.items():
        for (low, high), values in zip(stated[relation], np.transpose(figures), strict=False):
            if np.nanmin(values).round(2) < low or np.nanmax(values).round(2) > high:
                print(f"\nwear/statements.py is outdated by: {relation}; {source}.")


def timings():
    paths = scan("boots-a-L_5"), scan("boots-a-L_1")
    probe, reference = map(picture, paths)
    matrix, prepared, stored = dense(*paths), wear_probe(probe), wear_template(reference)
    fine = picture(next(data_folder("scans").glob("as-scanned/*")))
    jobs = {
        "Figures, 100 ppi": lambda: compare_wear(probe, reference, matrix).figures,
        "Figures, 300 ppi": lambda: compare_wear(fine, fine, np.eye(3)).figures,
        "wear_template": lambda: wear_template(reference),
        "wear_score": lambda: wear_score(prepared, stored, matrix),
    }
    for name, job in jobs.items():
        yield name, f"{1000 * seconds(job, 5):.0f}"
    firsts = map(template, scan("").parent.glob("*_1.jpg"))
    sizes = [sum(array.nbytes for array in each.values()) for each in firsts]
    print(f"\nTemplates take {min(sizes)} to {max(sizes)} bytes.")


if __name__ == "__main__":
    modes = sys.argv[1:] or ["accuracy", "speed"]
    if "accuracy" in modes:
        accuracy()
    if "speed" in modes:
        print_table(("Call", "Median ms"), timings())
