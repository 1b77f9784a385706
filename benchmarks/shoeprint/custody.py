"""A shoe searched against FID-300's marks, and the hits that the standing search lists."""

import numpy as np

from benchmarks.common import print_table
from benchmarks.shoeprint import unsolved
from benchmarks.shoeprint.unsolved import BACKGROUNDS, halves, share, sole_of

FIRST_FEW = 5
LISTED = 20  # A sole's own marks never crowd the first few others out of so many


def places(result):
    """Of each of the shoe's own marks, with its other marks left out."""
    sole, passed, found = result.source.subject, 0, {}
    for candidate in result.candidates:
        passed += sole_of()[candidate.subject] != sole
        found[candidate.subject] = passed + 1
    return [found.get(scene, np.inf) for scene, own in sole_of().items() if own == sole]


def place_rows(title, results):
    each = [places(result) for result in results]
    best, every = np.array([min(own) for own in each]), np.concatenate(each)
    for name, part in halves([result.source.subject for result in results]).items():
        own = every[part.repeat([len(own) for own in each])]
        figures = own == 1, own <= FIRST_FEW, best[part] == 1
        yield [title, f"{len(own)} {name}", *map(share, figures)]


def lead_row(title, results, strangers):
    strong = [min(places(result)) == 1 for result in results if result.lead == "strong"]
    in_vain = sum(result.lead == "strong" for result in strangers)
    counts = (len(strong), len(results)), (sum(strong), len(strong)), (in_vain, len(strangers))
    return [title, *(f"{some} of {whole}" for some, whole in counts)]


def hit_rows(title, marks):
    found = {scene: set() for scene in sole_of()}
    for hit in marks.hits():
        found[hit.mark.subject].add(hit.shoe.subject)
    right = np.array([sole in found[scene] for scene, sole in sole_of().items()])
    wrong = np.array([len(found[scene] - {sole}) for scene, sole in sole_of().items()])
    for name, part in halves(list(sole_of().values())).items():
        figures = share(right[part]), share(wrong[part] > 0), wrong[part].sum()
        yield [title, f"{part.sum()} {name}", *figures]


def main():
    galleries = {title: unsolved.marks(name) for name, title in BACKGROUNDS.items()}
    shoes, strangers = unsolved.references(true=True), unsolved.references(true=False)[::20]
    found = {title: marks.search(shoes, top=LISTED) for title, marks in galleries.items()}
    print_table(
        ["Judged against", "Marks", "First", "Within five", "Soles with an own mark first"],
        (row for each in found.items() for row in place_rows(*each)),
    )
    print_table(
        ["Judged against", "Strong", "Of those, right", "Strong for a sole that left no mark"],
        (lead_row(t, found[t], marks.search(strangers)) for t, marks in galleries.items()),
    )
    standing = [each for each in galleries.items() if each[1].facts().references]
    print_table(
        ["Collection", "Marks", "Hit by their sole", "Hit by another", "Wrong hits"],
        (row for each in standing for row in hit_rows(*each)),
    )


if __name__ == "__main__":
    main()
