"""The time of a shoe's search and of a new mark's links among 10,000 marks, most of them simulated.

The gallery takes 5 GB of disk.
"""

import shutil
import time
from dataclasses import replace

import numpy as np

from benchmarks.common import print_table, seconds
from benchmarks.gallery.large import fill
from benchmarks.shoeprint import fid300, unsolved
from vestigia import Gallery
from vestigia.gallery.storage import catalogue
from vestigia.samples.sample import Picture, Sample
from vestigia.synthetic.marks import PPI, draw_mark

MARKS = 10_000
DRAWN = 150
TIMED = "new-"
EVERY = 10  # Of FID-300's marks, those that are timed


def drawn_marks():
    """From references that left no real mark, at any angle."""
    random = np.random.default_rng(0)
    for source in unsolved.references(true=False)[::7][:DRAWN]:
        pixels = draw_mark(source.load().picture.pixels, random, random.uniform(0, 360))
        name = f"drawn-{source.subject}"
        yield Sample((Picture(pixels, PPI),), name, name)


def crowded():
    """The drawn marks are enrolled and linked, and then copied with their profiles and links."""
    gallery = Gallery(fid300.work_folder() / f"marks-{MARKS}")
    if gallery.exists:
        return gallery
    shutil.copytree(unsolved.marks("whole").path, gallery.path)
    drawn = [entry.id for entry in gallery.enroll(list(drawn_marks())).added]
    gallery.link()
    searcher = gallery.searcher()
    ids, held = searcher.entries.ids.tolist(), len(searcher.entries)
    rows = [ids.index(id) for id in drawn]
    templates = [searcher.references[row] for row in rows]
    fill(gallery, MARKS, lambda numbers: [templates[n % len(rows)] for n in numbers])
    copies = sorted(entry.id for entry in gallery.list())[held:]
    with catalogue.transaction(gallery.path, write=True) as tables:
        values = {(row.kind, row.mark): row.value for row in tables.marks.derived()}
        for kind in ("profile", "links"):
            own = {id: values[kind, drawn[n % len(drawn)]] for n, id in enumerate(copies, held)}
            tables.marks.put_derived(kind, own)
    return gallery


def remove_timed(marks):
    if names := [entry.subject for entry in marks.list() if entry.subject.startswith(TIMED)]:
        marks.remove(*names)


def both_clocks(job):
    start = time.process_time()
    return seconds(job), time.process_time() - start


def rows(soles, marks):
    """Each round takes one real mark, and its sole. The first only warms the galleries."""
    shoes = {source.subject: source for source in unsolved.references(true=True)}
    rounds = []
    remove_timed(marks)  # Those of an interrupted run would not be added again
    for mark in unsolved.sources("marks.csv")[::EVERY]:
        new, shoe = replace(mark, subject=TIMED + mark.id), shoes[mark.subject]
        jobs = {
            "A mark against 1,175 soles": lambda mark=mark: soles.search(mark),
            f"A shoe against {MARKS:,} marks": lambda shoe=shoe: marks.search(shoe),
            "Adding a mark, and `link`": lambda new=new: (marks.enroll(new), marks.link()),
        }
        rounds.append(list(map(both_clocks, jobs.values())))
    remove_timed(marks)
    means = np.mean(rounds[1:], axis=0)
    for title, (wall, cpu), (ratio, cpu_ratio) in zip(jobs, means, means / means[0], strict=True):
        yield [title, f"{1000 * wall:.0f}", f"{ratio:.1f}", f"{1000 * cpu:.0f}", f"{cpu_ratio:.1f}"]


if __name__ == "__main__":
    header = ["Warm, mean of 20", "ms", "Ratio", "CPU ms", "Ratio of CPU time"]
    print_table(header, rows(fid300.gallery(), crowded()))
