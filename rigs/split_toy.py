"""The toy kind scored by runs of blocks. It tells which process did each, and can end one."""

import os
import signal
from functools import partial
from pathlib import Path

import numpy as np

from rigs import toy
from vestigia.method import Kind, Scores

KIND = Kind("split", {"runs": "rigs.split_toy:Runs"}, draw="rigs.toy:draw")


def _run(probe, host, blocks):
    if folder := os.environ.get("DASK_TEMPORARY_DIRECTORY"):  # The rig's
        doom = Path(folder, "kill-host" if os.getpid() == host else "kill-helper")
        if doom.exists():
            doom.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
    values = np.concatenate([(block.stack("vector") * probe).sum(axis=1) for block in blocks])
    return values, np.full(len(values), os.getpid())


class Runs(toy.Plain):
    def score(self, probe, references):
        runs = references.map_runs(partial(_run, probe["vector"], os.getpid()))
        values, processes = np.hstack(runs)
        return Scores(values, parts={"process": processes})
