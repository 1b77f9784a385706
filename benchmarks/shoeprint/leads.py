"""What a search's lead means, from 10 references to 40,000, and what a second mark adds."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from benchmarks.common import data_folder, print_table
from benchmarks.shoeprint import fid300, scale, unsolved
from benchmarks.shoeprint.unsolved import halves, share
from vestigia import Gallery
from vestigia.method import SearchOptions
from vestigia.samples.inputs import collect
from vestigia.samples.sample import Picture, Sample

PPI = 50.8
FIRST_SCREEN = 12
FRAGMENT_PX = 80  # 40 mm
LEADS = "strong", "weak", "none"


@dataclass(frozen=True)
class Outcome:
    sole: str
    lead: str
    rank: float  # Infinite beyond the first screen


def searched(searcher, probes):
    """A probe that is refused counts as one with no lead."""
    outcomes = []
    for scored in searcher.score_each(probes, SearchOptions(wanted=FIRST_SCREEN)):
        result, sole = searcher.rank(scored, FIRST_SCREEN), scored.source.subject
        rank = next((c.rank for c in result.candidates if c.subject == sole), np.inf)
        outcomes.append(Outcome(sole, result.lead or "none", rank))
    return outcomes


def in_small_galleries(size, marks):
    """Each mark in a gallery with its sole, and in the next. Each gallery fits its own model."""
    true, others = unsolved.references(true=True), unsolved.references(true=False)
    count = max(-(-len(true) // size), 2)
    present, absent = [], []
    for number in range(count):
        own, before = true[number::count], true[(number - 1) % count :: count]
        gallery = Gallery(fid300.work_folder() / f"leads-{size}-{number}")
        gallery.enroll((own + others[number::count])[:size])
        for outcomes, soles in ((present, own), (absent, before)):
            names = {sole.subject for sole in soles}
            outcomes += searched(gallery.searcher(), [m for m in marks if m.subject in names])
    return present, absent


def with_and_without(gallery, marks):
    searcher, true = gallery.searcher(), {mark.subject for mark in marks}
    others = np.flatnonzero([sole not in true for sole in searcher.entries.subjects()])
    return searched(searcher, marks), searched(searcher.only(others), marks)


def columns(outcomes):
    leads, ranks = np.array([o.lead for o in outcomes]), np.array([o.rank for o in outcomes])
    return leads, ranks, halves([o.sole for o in outcomes])


def strong_rows(references, present, absent):
    (leads, ranks, parts), (absent_leads, _, absent_parts) = columns(present), columns(absent)
    for name, part in parts.items():
        is_strong, in_vain = leads[part] == "strong", absent_leads[absent_parts[name]] == "strong"
        figures = map(share, (is_strong, ranks[part][is_strong] == 1, in_vain))
        yield [f"{references:,}", f"{part.sum()} {name}", *figures]


def meaning_rows(title, outcomes):
    leads, ranks, _ = columns(outcomes)
    for lead in LEADS:
        own = ranks[leads == lead]
        yield [title, f"`{lead}`", len(own), share(own == 1), share(own <= FIRST_SCREEN)]


def fragments():
    """The middle of each mark."""
    pieces = []
    for mark in fid300.samples("marks.csv"):
        top, left = np.maximum(np.subtract(mark.picture.pixels.shape, FRAGMENT_PX) // 2, 0)
        pixels = mark.picture.pixels[top : top + FRAGMENT_PX, left : left + FRAGMENT_PX]
        pieces.append(Sample((Picture(pixels.copy(), PPI),), f"middle-{mark.id}", mark.subject))
    return collect(pieces)


def floor_rows(searchers):
    files = sorted(data_folder("floors").glob("*.jpg"))
    for searcher, ppi in searchers:
        leads = [outcome.lead for outcome in searched(searcher, collect(files, ppi=ppi))]
        said = f"{ppi} ppi" if ppi else "Unknown"
        yield [f"{len(searcher.references):,}", said, *map(leads.count, LEADS)]


def together_rows(searcher, marks, singly):
    """Every two marks of one sole."""
    pairs = [(a, b) for a, b in combinations(marks, 2) if a.subject == b.subject]
    probes = [replace(a, id=f"{a.id}+{b.id}", images=a.images + b.images) for a, b in pairs]
    alone = dict(zip((mark.id for mark in marks), singly, strict=True))
    for title, outcomes in (
        ("Each alone", [alone[mark.id] for pair in pairs for mark in pair]),
        ("Together", searched(searcher, probes)),
    ):
        (leads, ranks, parts), soles = columns(outcomes), np.array([o.sole for o in outcomes])
        for name, part in parts.items():
            own, is_strong = ranks[part], leads[part] == "strong"
            by_sole = [np.mean(ranks[soles == sole] == 1) for sole in set(soles[part])]
            figures = own == 1, by_sole, own <= FIRST_SCREEN, is_strong, own[is_strong] == 1
            yield [title, f"{part.sum()} {name}", *map(share, figures)]


def main():
    gallery, marks = fid300.gallery(), unsolved.sources("marks.csv")
    large = scale.grown(gallery, scale.dense_splicer(gallery, marks), 40_000)
    searcher = gallery.searcher()
    by_size = {size: in_small_galleries(size, marks) for size in (10, 100)}
    by_size |= {each.facts().samples: with_and_without(each, marks) for each in (gallery, large)}
    print_table(
        ["References", "Marks", "Strong", "Of those, right", "Strong with the sole absent"],
        (row for size, found in by_size.items() for row in strong_rows(size, *found)),
    )
    whole = by_size[len(searcher.references)][0]
    probes = {"Marks": whole, "40 mm fragments": searched(searcher, fragments())}
    print_table(
        ["Probes", "Lead", "Count", "Rank-1", "Top 12"],
        (row for each in probes.items() for row in meaning_rows(*each)),
    )
    smallest = Gallery(fid300.work_folder() / "leads-10-0").searcher()
    print_table(
        ["References", "Floors' scale", *(f"`{lead}`" for lead in LEADS)],
        floor_rows([(smallest, PPI), (searcher, PPI), (searcher, None)]),
    )
    print_table(
        ["Two marks", "Probes", "Rank-1", "By sole", "Top 12", "Strong", "Of those, right"],
        together_rows(searcher, marks, whole),
    )


if __name__ == "__main__":
    main()
