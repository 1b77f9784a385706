"""Simulated trails at the paper's sizes: every method, each kind of map alone, and equal weights.

    python -m benchmarks.trail.simulated [gait] [sems] [fused] [--seed N]

The figures describe this simulator, and cannot be compared with the paper's.
"""

import argparse
import tempfile

import numpy as np

import vestigia
from benchmarks.common import print_table
from vestigia.evaluation.summary import evaluate_scores
from vestigia.evaluation.table import ScoreTable
from vestigia.numerics.threads import parallel_map
from vestigia.synthetic.trails import CONDITIONS, draw_walks
from vestigia.trail.maps import FRAMES, MAPS
from vestigia.trail.sems import EQUAL_WEIGHTS, contributions, similarities

SEED = 2021  # Settings were chosen on seeds 7 and 8
PEOPLE = dict(zip(CONDITIONS, (125, 85, 100, 100), strict=True))
ENROLLED, PROBES = 2, 5


def cell(evaluation):
    return f"{100 * evaluation.found_by(1):.1f} / {100 * evaluation.eer:.2f}"


def weightings(gallery, probes):
    """`sems` under other weights, from one set of correlations."""
    searcher = gallery.searcher()
    method, subjects = searcher.method, [probe.subject for probe in probes]
    found = list(
        parallel_map(lambda p: similarities(method.extract(p), searcher.references), probes)
    )
    choices = {
        f"{kind} maps alone": np.array([name.endswith(kind) for name in MAPS]) / 2
        for kind in FRAMES
    }
    choices |= {"`sems`, equal weights": EQUAL_WEIGHTS, "`sems`": method.model["weights"]}
    for name, weights in choices.items():
        scores = [searcher.by_subject(np.nansum(contributions(f, weights), axis=1)) for f in found]
        yield (
            name,
            cell(evaluate_scores(ScoreTable.from_matrix(scores, subjects, searcher.subjects))),
        )


def column(condition, methods, seed):
    people = [
        list(draw_walks(condition, seed, n, ENROLLED, PROBES)) for n in range(PEOPLE[condition])
    ]
    references = [sample for walks in people for sample in walks[:ENROLLED]]
    probes = [sample for walks in people for sample in walks[ENROLLED:]]
    cells = {}
    for method in methods:
        with tempfile.TemporaryDirectory() as folder:
            gallery = vestigia.Gallery(folder, "trail", method)
            assert not gallery.enroll(references).failures
            if method == "sems":
                cells |= weightings(gallery, probes)
            else:
                cells[f"`{method}`"] = cell(gallery.evaluate(probes))
    return cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=["gait", "sems", "fused"])
    parser.add_argument("--seed", type=int, default=SEED)
    asked = parser.parse_args()
    columns = [column(condition, asked.methods, asked.seed) for condition in CONDITIONS]
    header = ["Rank-1 / EER %", *(f"{name} ({count})" for name, count in PEOPLE.items())]
    print_table(header, ([name, *(cells[name] for cells in columns)] for name in columns[0]))
