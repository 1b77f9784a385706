"""Does a threshold set for 1% FMR on half the subjects hold on the other half?

    python -m benchmarks.evaluation.threshold [vein] [trail] [--splits N]

The first table enrols and calibrates one half. The other half's probes are then tried as strangers,
and again against their own half, enrolled under the frozen model. The second table shows the luck
of the split: it scores one gallery of everyone, and divides those scores many times.
"""

import argparse
import tempfile

import numpy as np

from benchmarks.common import data_folder, print_table
from vestigia import Gallery
from vestigia.evaluation import cllr, threshold_at_fmr
from vestigia.samples.inputs import collect

FMR = 0.01
MANY_SPLITS = 200
SETS = {
    "vein": ("veins", "enroll.csv", "later-session.csv"),
    "trail": ("walks", "enroll-5.csv", "probes.csv"),
}


def person(subject):
    """Both of a person's hands go to the same half."""
    return subject.rstrip("LR")


def first_half(subjects, seed):
    people = np.random.default_rng(seed).permutation(sorted(set(map(person, subjects))))
    chosen = set(people[: len(people) // 2])
    return {subject for subject in subjects if person(subject) in chosen}


def enrolled_afterwards(kind, references, probes, seed):
    half = first_half({source.subject for source in references}, seed)
    with tempfile.TemporaryDirectory() as folder:
        gallery = Gallery(folder, kind)
        gallery.enroll([s for s in references if s.subject in half])
        made = gallery.calibrate([s for s in probes if s.subject in half], fmr=FMR).calibration
        others = [s for s in probes if s.subject not in half]
        strangers = gallery.evaluate(others, exhaustive=True)
        gallery.enroll(references)
        gallery.remove(*half)
        run = gallery.evaluate(others, exhaustive=True)
    found = cllr(*map(made.likelihood, (run.table.genuine, run.table.impostor)))
    rates = (f"{rate:.2%}" for rate in (strangers.point.fmr, run.point.fmr, run.point.fnmr))
    return kind, seed, *rates, f"{made.cllr:.3f}", f"{found:.3f}"


def many_splits(kind, references, probes):
    with tempfile.TemporaryDirectory() as folder:
        gallery = Gallery(folder, kind)
        gallery.enroll(references)
        table = gallery.evaluate(probes, exhaustive=True).table
    fmrs = []
    for seed in range(MANY_SPLITS):
        half = list(first_half(table.subjects, seed))
        probe_in = np.isin(table.probe_subjects, half)[table.rows]
        subject_in = np.isin(table.subjects, half)[table.columns]
        threshold = threshold_at_fmr(table.scores[table.is_impostor & probe_in & subject_in], FMR)
        fmrs.append(np.mean(table.scores[table.is_impostor & ~probe_in & ~subject_in] >= threshold))
    low, median, high = np.percentile(fmrs, [5, 50, 95])
    within = np.mean([FMR / 2 <= fmr <= FMR * 2 for fmr in fmrs])
    return kind, len(table.subjects), f"{median:.2%}", f"{low:.2%} to {high:.2%}", f"{within:.0%}"


def study(kind):
    name, *manifests = SETS[kind]
    return kind, *(collect(data_folder(name) / file) for file in manifests)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(SETS))
    parser.add_argument("--splits", type=int, default=3)
    asked = parser.parse_args()
    studies = [study(kind) for kind in asked.kinds]
    print_table(
        [
            "Kind",
            "Split",
            "FMR as strangers",
            "FMR once enrolled",
            "FNMR",
            "Cllr claimed",
            "Cllr found",
        ],
        (enrolled_afterwards(*each, seed) for each in studies for seed in range(asked.splits)),
    )
    print_table(
        ["Kind", "Subjects", "Median FMR", "Middle 90% of splits", "Splits within 0.5% to 2%"],
        (many_splits(*each) for each in studies),
    )
