"""Mutated manifests, recipes, score files and images, and long random sequences of commands.

python -m benchmarks.gallery.fuzz [csv_manifest | xlsx_manifest | recipe | score_file | image]
"""

import faulthandler
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

from benchmarks.common import print_table
from rigs import sequences
from rigs.mutations import Targets
from vestigia import registry

MUTATIONS = 2500
SEQUENCES, STEPS = 100, 30
HANG_S = 120


def row(targets, name):
    endings, slowest_s = Counter(), 0
    for seed in range(MUTATIONS):
        faulthandler.dump_traceback_later(HANG_S, exit=True)
        start = time.process_time()
        try:
            endings[targets.attempt(name, seed)] += 1
        except Exception:
            endings["traceback"] += 1
            print(f"{name}, seed {seed}: {traceback.format_exc(-2)}", file=sys.stderr)
        slowest_s = max(slowest_s, time.process_time() - start)
    faulthandler.cancel_dump_traceback_later()
    counts = (f"{endings[ending]:,}" for ending in (True, False, "traceback"))
    return f"`{name}`", *counts, f"{slowest_s:.2f}"


if __name__ == "__main__":
    registry.KINDS["toy"] = "rigs.toy:KIND"
    warnings.filterwarnings("error", category=RuntimeWarning, append=True)  # An overflow, say
    with tempfile.TemporaryDirectory() as folder:
        targets = Targets(Path(folder))
        rows = (row(targets, name) for name in sys.argv[1:] or Targets.NAMES)
        header = "Used", "Refused in words", "Tracebacks or hangs", "Slowest, CPU s"
        print_table([f"{MUTATIONS:,} of each", *header], rows)
    if not sys.argv[1:]:
        sequences.run(SEQUENCES, STEPS)
        print(f"\n{SEQUENCES} sequences of up to {STEPS} commands agreed with the model.")
