"""Accuracy on real shoe marks and scans.

Name protocols to run only those:
published, upright, default, posed, unscaled, uncropped, scri, scans
"""

import sys

import numpy as np

from benchmarks.common import data_folder, print_table
from benchmarks.shoeprint import fid300
from vestigia import Gallery

# The ranks that are 1%, 5% and 10% of 1,175 references.
RANKS = {"Rank-1": 1, "Top-1%": 12, "Top-5%": 59, "Top-10%": 118}
RESAMPLES = 2000


def rate_with_interval(hits, subjects):
    """A percentage, and its 95% interval from resampling references."""
    _, groups = np.unique(subjects, return_inverse=True)
    totals = np.array([np.bincount(groups, hits), np.bincount(groups)])
    draws = np.random.default_rng(0).integers(totals.shape[1], size=(RESAMPLES, totals.shape[1]))
    found, tried = totals[:, draws].sum(axis=2)
    low, high = np.percentile(100 * found / tried, [2.5, 97.5])
    return f"{100 * hits.mean():.1f} ({low:.0f}–{high:.0f})"


def rows(title, probes, method="dense", **options):
    ranks = fid300.ranks(fid300.gallery(method), probes, **options)
    subjects, held_out = np.array([probe.subject for probe in probes]), fid300.is_held_out(probes)
    for name, part in (("tuning", ~held_out), ("held-out", held_out), ("all", slice(None))):
        rates = [rate_with_interval(ranks[part] <= rank, subjects[part]) for rank in RANKS.values()]
        yield [title, f"{len(ranks[part])} {name}", *rates]


def scri_on_thirds():
    thirds = fid300.turned_thirds(fid300.samples("references.csv"))
    ranks = fid300.ranks(fid300.gallery("scri"), thirds)
    yield [
        "`scri`, turned thirds of the references",
        len(ranks),
        "top 20",
        f"{np.mean(ranks <= 20):.1%}",
    ]


def scans():
    gallery = Gallery(fid300.work_folder() / "scans")
    gallery.enroll(data_folder("scans") / "enroll.csv")
    for title, mirror in ("`--no-mirror`", False), ("Default", True):
        results = gallery.search(data_folder("scans") / "probes.csv", mirror=mirror)
        right = [result.candidates[0].subject == result.source.subject for result in results]
        yield [f"{title}, scans", len(right), "right shoe first", f"{np.mean(right):.1%}"]


if __name__ == "__main__":
    marks = fid300.samples("marks.csv")
    protocols = {
        "published": lambda: rows("`--upright --no-mirror`", marks, upright=True, mirror=False),
        "upright": lambda: rows("`--upright`", marks, upright=True),
        "default": lambda: rows("Default", marks),
        "posed": lambda: rows("Turned, mirrored, inverted", fid300.at_random_poses(marks)),
        "unscaled": lambda: rows("Resized, scale withheld", fid300.without_scale(marks)),
        "uncropped": lambda: rows("Uncropped photographs", fid300.samples("uncropped.csv")),
        "scri": lambda: rows("`scri`", marks, "scri"),
    }
    asked = sys.argv[1:] or [*protocols, "scans"]
    table = (row for name in asked if name in protocols for row in protocols[name]())
    print_table(["Search", "Marks", *RANKS], table)
    runs = {"scri": scri_on_thirds, "scans": scans}
    others = (row for name, run in runs.items() if name in asked for row in run())
    print_table(["Search", "Probes", "Measure", "Result"], others)
