"""Every benchmark, and what it needs."""

import ast
import os
import sys
from dataclasses import dataclass

from benchmarks.common import ROOT

# Variables that name the Python of a peer's own environment, and what is installed there.
PEERS = {
    "BOB_BASE_PYTHON": "bob.bio.base",
    "BOB_VEIN_PYTHON": "bob.bio.vein",
    "CCA_ZOO_PYTHON": "cca-zoo and Vestigia",
    "LIR_PYTHON": "lir",
}


@dataclass(frozen=True)
class Benchmark:
    module: str  # Within this package
    arguments: str = ""  # A word in `PEERS` stands for its value
    quick: str | None = None  # The arguments of a short run, if it has one
    python: str | None = None  # The peer whose Python runs the module
    real_data: bool = True
    alias: str | None = None  # Its name, where one module holds several

    @property
    def file(self):
        return ROOT.joinpath("benchmarks", *self.module.split(".")).with_suffix(".py")

    def summary(self):
        return ast.get_docstring(ast.parse(self.file.read_text("utf-8"))).splitlines()[0]

    def missing(self):
        """The variables that it needs and that are not set."""
        needed = [word for word in (self.python, *self.arguments.split()) if word in PEERS]
        return [n for n in needed + ["VESTIGIA_DATA"] * self.real_data if not os.environ.get(n)]

    def words(self, quick):
        arguments = (quick and self.quick) or self.arguments
        python = os.environ[self.python] if self.python else sys.executable
        values = [os.environ[word] if word in PEERS else word for word in arguments.split()]
        return [python, "-m", f"benchmarks.{self.module}", *values]


_ALL = [
    Benchmark("casework.finding", real_data=False),
    Benchmark("casework.large_scans", quick="grey", real_data=False),
    Benchmark("evaluation.peers", "BOB_BASE_PYTHON LIR_PYTHON"),
    Benchmark("evaluation.refusals", quick="Hands"),
    Benchmark("evaluation.speed", quick="", real_data=False),
    Benchmark("evaluation.threshold", quick="Hands --splits 1"),
    Benchmark("fusion.accuracy"),
    Benchmark("fusion.covariance", real_data=False),
    Benchmark("fusion.paper"),
    Benchmark("fusion.speed", python="CCA_ZOO_PYTHON", real_data=False),
    Benchmark("gallery.cluster", quick="8"),
    Benchmark("gallery.collection", real_data=False),
    Benchmark("gallery.crashes", quick="random", real_data=False),
    Benchmark("gallery.fuzz", quick="recipe", real_data=False),
    Benchmark("gallery.scale", quick="open", real_data=False),
    Benchmark("interfaces", quick="--quick", real_data=False),
    Benchmark("samples.ruler", quick="speed"),
    Benchmark("shoeprint.accuracy", quick="published"),
    Benchmark("shoeprint.capture", quick="real"),
    Benchmark("shoeprint.custody"),
    Benchmark("shoeprint.enrolment", quick="--quick"),
    Benchmark("shoeprint.kernels", quick=""),
    Benchmark("shoeprint.leads"),
    Benchmark("shoeprint.linking"),
    Benchmark("shoeprint.lookup"),
    Benchmark("shoeprint.many_marks"),
    Benchmark("shoeprint.recall", quick="--quick"),
    Benchmark("shoeprint.scale", quick="--quick"),
    Benchmark("shoeprint.speed", quick="--quick"),
    Benchmark("shoeprint.wear", quick="speed"),
    Benchmark("trail.layouts"),
    Benchmark("trail.simulated", real_data=False),
    Benchmark("trail.speed", quick="", real_data=False),
    Benchmark("trail.walks", quick="--quick"),
    Benchmark("vein.accuracy", quick="default"),
    Benchmark("vein.speed", "peer BOB_VEIN_PYTHON", alias="vein.peer"),
    Benchmark("vein.speed", "scale", alias="vein.scale"),
    Benchmark("web.casework"),
    Benchmark("web.filtering", real_data=False),
    Benchmark("web.screenshots", real_data=False),
    Benchmark("web.speed"),
]
BENCHMARKS = {benchmark.alias or benchmark.module: benchmark for benchmark in _ALL}
