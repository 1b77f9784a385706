"""Our figures beside bob.bio's and lir's, on a score file: by default, that of the real veins.

    python -m benchmarks.evaluation.peers BOB_PYTHON LIR_PYTHON [SCORES]

Each peer has an environment of its own:
    pip install bob.bio.base==8.1.1 'setuptools<81' 'scikit-learn<1.6'
    pip install lir==1.3.1
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import data_folder, print_table
from vestigia import Gallery, evaluation
from vestigia.evaluation.likelihood import empirical_bounds, held_out_lrs

# What `bob bio metrics` and `bob bio cmc` call, without their rounding.
BOB = """
import json, math, sys
from bob import measure
from bob.bio.base.score import load
from bob.measure.utils import get_fta
(impostor, genuine), _ = get_fta(load.split(sys.argv[1]))
eer = sum(measure.farfrr(impostor, genuine, measure.eer_threshold(impostor, genuine))) / 2
mated = [probe for probe in load.cmc(sys.argv[1]) if probe[1] is not None]
# bob ranks a failed probe first, because no score is above NaN. Here it is a miss.
scored = [probe for probe in mated if not math.isnan(probe[1][0])]
print(json.dumps([eer, measure.cmc(scored)[0] * len(scored) / len(mated)]))
"""
LIR = """
import json, sys, numpy as np
from lir.algorithms.bayeserror import elub
from lir.data.models import LLRData
from lir.metrics import cllr
held_out, unbounded, labels = map(np.array, json.load(sys.stdin))
cost = cllr(LLRData(features=held_out.reshape(-1, 1), labels=labels))
print(json.dumps([cost, *map(float, elub(unbounded, labels))]))
"""


def ask(python, program, *arguments, given=None):
    command = [python, "-W", "ignore", "-c", program, *arguments]
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def vein_scores(folder):
    gallery, path = Gallery(folder / "gallery", "vein"), folder / "scores.csv"
    gallery.enroll(data_folder("veins") / "enroll.csv")
    run = gallery.evaluate(data_folder("veins") / "later-session.csv")
    evaluation.write_scores(run.table, path)
    return path


def compare(bob_python, lir_python, path):
    table = evaluation.read_scores(path)
    run, lrs = evaluation.evaluate_scores(table), held_out_lrs(table)
    line = evaluation.fit_likelihood_map(table.genuine, table.impostor)
    unbounded = [line.slope * scores + line.intercept for scores in (table.genuine, table.impostor)]
    labels = np.repeat([1, 0], [len(part) for part in lrs])
    given = [a.tolist() for a in (np.log10(np.concatenate(lrs)), np.concatenate(unbounded), labels)]
    ours = [run.eer, run.cmc[0], evaluation.cllr(*lrs), *empirical_bounds(*unbounded)]
    theirs = ask(bob_python, BOB, path) + ask(lir_python, LIR, given=json.dumps(given))
    names = ["EER", "Rank-1", "Cllr", "Lowest log10 LR", "Highest log10 LR"]
    peers = ["bob.bio"] * 2 + ["lir"] * 3
    figures = ([f"{value:.9f}" for value in values] for values in (ours, theirs))
    print_table(
        ["Figure", "Peer", "Vestigia's", "Peer's"], zip(names, peers, *figures, strict=True)
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(*sys.argv[1:3], sys.argv[3] if sys.argv[3:] else vein_scores(Path(scratch)))
