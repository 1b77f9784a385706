"""Do thresholds that were set on half the people hold on the other half?

    python -m benchmarks.evaluation.threshold [STUDY...] [--splits N]

One half is enrolled and calibrated, for 1% FMR and 5% FPIR. The other half's probes are tried as
strangers, and then verified against each other, once enrolled under the frozen model. Faces are
tried with each set of views.
"""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.common import print_table
from benchmarks.evaluation.studies import STUDIES
from vestigia import Gallery
from vestigia.evaluation.evaluating import evaluate
from vestigia.evaluation.trials import Probes
from vestigia.gallery.results import no_progress
from vestigia.method import SearchOptions

FMR, FPIR = 0.01, 0.05
UNNAMED = ", unnamed view"
VIEW_SETS = {
    ", both views": lambda pictures: pictures,
    ", first view": lambda pictures: pictures[:1],
    ", second view": lambda pictures: pictures[1:],
    UNNAMED: lambda pictures: (replace(pictures[0], view=None),),
}


def view_sets(study):
    if study.kind != "fusion":
        return {"": study.probes}
    return {
        name: [replace(probe, pictures=chosen(probe.pictures)) for probe in study.probes]
        for name, chosen in VIEW_SETS.items()
    }


def one_split(known, unknown):
    """For each set of views: FMR and FPIR as strangers, then FMR and FRR once enrolled."""
    tried = view_sets(unknown)
    with tempfile.TemporaryDirectory() as folder:
        gallery = Gallery(folder, known.kind)
        gallery.enroll(known.references)
        # Smaller sets of named views are calibrated unasked, but an unnamed view is not.
        gallery.calibrate([*known.probes, *view_sets(known).get(UNNAMED, ())], fmr=FMR, fpir=FPIR)
        strangers = {name: gallery.evaluate(own).point for name, own in tried.items()}
        gallery.enroll(unknown.references)
        whole = gallery.snapshot()
        is_new = np.isin(list(whole.searcher.entries.subjects()), unknown.subjects)
        newcomers = replace(whole, searcher=whole.searcher.only(np.flatnonzero(is_new)))
        for name, own in tried.items():
            probes = Probes.collect(own, None)
            later = evaluate(newcomers, probes, SearchOptions(), no_progress).point
            yield name, (strangers[name].fmr, strangers[name].fpir, later.fmr, later.frr)


def rows(name, splits):
    study, found = STUDIES[name](), defaultdict(list)
    for seed in range(1, splits + 1):  # Settings were chosen on 0
        for views, rates in one_split(*study.halves(seed)):
            found[views].append(rates)
    for views, rates in found.items():
        columns = 100 * np.array(rates).T
        yield name + views, *(f"{c.mean():.2f} ({c.min():.1f} to {c.max():.1f})" for c in columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(STUDIES))
    parser.add_argument("--splits", type=int, default=4)
    asked = parser.parse_args()
    print_table(
        ["Probes", "Strangers' FMR %", "Strangers' FPIR %", "Once enrolled: FMR %", "FRR %"],
        (row for name in asked.studies for row in rows(name, asked.splits)),
    )
