"""How many of the pairs and groups that `link` lists first truly share a sole, on FID-300."""

import math
from collections import Counter

from benchmarks.common import print_table
from benchmarks.shoeprint import unsolved
from benchmarks.shoeprint.unsolved import BACKGROUNDS, halves, sole_of

TOPS = (10, 25, 50, 100)
# Enough that each half has its own first 100.
LISTED = 600


def pair_rows(title, links):
    """A half's pairs are those of two of its marks, in the order of the whole list."""
    soles = list(sole_of().values())
    pairs = [(sole_of()[pair.a.subject], sole_of()[pair.b.subject]) for pair in links.pairs]
    for name, part in halves(soles).items():
        counts = Counter(sole for sole, is_in in zip(soles, part, strict=True) if is_in)
        shared = [a == b for a, b in pairs if a in counts and b in counts]
        assert len(shared) >= max(TOPS)
        true = sum(math.comb(marks, 2) for marks in counts.values())
        yield [title, f"{counts.total()} {name}", true, *(sum(shared[:top]) for top in TOPS)]


def group_row(title, links):
    above = [sole_of()[p.a.subject] == sole_of()[p.b.subject] for p in links.pairs if p.score > 0]
    members = [Counter(sole_of()[scene] for scene in group.scenes) for group in links.groups]
    commonest = [each.most_common(1)[0] for each in members]
    named = {"strong": [], "weak": []}
    for group, (sole, _) in zip(links.groups, commonest, strict=True):
        if group.pattern:
            named[group.pattern.lead].append(group.pattern.entry.subject == sole)
    scenes, of_commonest = sum(each.total() for each in members), sum(n for _, n in commonest)
    pure = sum(len(each) == 1 for each in members)
    return [
        title,
        f"{sum(above)} of {len(above)}",
        f"{pure} of {len(members)}",
        f"{of_commonest} of {scenes}",
        *(f"{sum(own)} of {len(own)}" if own else "–" for own in named.values()),
    ]


if __name__ == "__main__":
    found = {title: unsolved.marks(name).link(top=LISTED) for name, title in BACKGROUNDS.items()}
    print_table(
        ["Judged against", "Marks", "True pairs", *(f"In the first {top}" for top in TOPS)],
        (row for each in found.items() for row in pair_rows(*each)),
    )
    header = ["True pairs above 0", "Groups of one sole", "Scenes of their group's main sole"]
    print_table(
        ["Judged against", *header, "That sole named: strong", "weak"],
        (group_row(*e) for e in found.items()),
    )
