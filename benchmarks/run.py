"""Rerun the benchmarks, and write their tables and plots into the docs.

python benchmarks/run.py [NAME...] [--quick] [--list] [--from FILE]

A NAME may be a pattern, such as 'trail_*'. docs/benchmarks.md describes the markers.
"""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from fnmatch import filter as matching
from pathlib import Path

HERE = Path(__file__).parent
DOCS = HERE.parent / "docs"
TABLE = re.compile(r"^\|.*\|\n\|(?:---\|)+\n(?:\|.*\|\n)*", re.MULTILINE)
MARKED = re.compile(
    r"(?P<start><!-- benchmark: (?P<name>\w+)(?P<numbers>(?: \d+)*) -->\n)"
    r"(?:(?!<!-- benchmark:).)*?(?P<end><!-- end -->)",
    re.DOTALL,
)
# Variables that name the Python of a peer's own environment, and what is installed there.
PEERS = {
    "BOB_BASE_PYTHON": "bob.bio.base",
    "BOB_VEIN_PYTHON": "bob.bio.vein",
    "CCA_ZOO_PYTHON": "cca-zoo and Vestigia",
    "LIR_PYTHON": "lir",
}


@dataclass(frozen=True)
class Benchmark:
    command: str  # The script and its arguments; a word in `PEERS` stands for its value
    quick: str | None = None  # The arguments of a short run, if it has one
    python: str | None = None  # The peer whose Python runs the script
    real_data: bool = True

    @property
    def script(self):
        return self.command.split()[0]

    def missing(self):
        """The variables that it needs and that are not set."""
        needed = [word for word in (self.python, *self.command.split()) if word in PEERS]
        return [n for n in needed + ["VESTIGIA_DATA"] * self.real_data if not os.environ.get(n)]

    def words(self, quick):
        arguments = self.quick.split() if quick else self.command.split()[1:]
        arguments = [os.environ[word] if word in PEERS else word for word in arguments]
        python = os.environ[self.python] if self.python else sys.executable
        return [python, str(HERE / self.script), *arguments]


BENCHMARKS = {
    "cluster": Benchmark("cluster.py", quick="--quick"),
    "collection": Benchmark("collection.py", real_data=False),
    "evaluation_peers": Benchmark("evaluation_peers.py BOB_BASE_PYTHON LIR_PYTHON"),
    "evaluation_speed": Benchmark("evaluation_speed.py", quick="", real_data=False),
    "evaluation_threshold": Benchmark("evaluation_threshold.py", quick="trail --splits 1"),
    "fusion": Benchmark("fusion.py"),
    "fusion_covariance": Benchmark("fusion_covariance.py", real_data=False),
    "fusion_paper": Benchmark("fusion_paper.py"),
    "fusion_speed": Benchmark("fusion_speed.py", python="CCA_ZOO_PYTHON", real_data=False),
    "interfaces": Benchmark("interfaces.py", quick="--quick", real_data=False),
    "page_casework": Benchmark("page_casework.py"),
    "page_filtering": Benchmark("page_filtering.py", real_data=False),
    "page_linking": Benchmark("page_linking.py"),
    "page_screenshots": Benchmark("page_screenshots.py", real_data=False),
    "page_speed": Benchmark("page_speed.py"),
    "reliability": Benchmark("reliability.py", quick="random", real_data=False),
    "reliability_fuzz": Benchmark("reliability_fuzz.py", quick="recipe", real_data=False),
    "reliability_scale": Benchmark("reliability_scale.py", quick="open", real_data=False),
    "ruler": Benchmark("ruler.py", quick="speed"),
    "shoeprint": Benchmark("shoeprint.py", quick="published"),
    "shoeprint_enrolment": Benchmark("shoeprint_enrolment.py", quick="--quick"),
    "shoeprint_kernels": Benchmark("shoeprint_kernels.py", quick=""),
    "shoeprint_scale": Benchmark("shoeprint_scale.py", quick="--quick"),
    "shoeprint_speed": Benchmark("shoeprint_speed.py", quick="--quick"),
    "trail_layouts": Benchmark("trail_layouts.py"),
    "trail_simulated": Benchmark("trail_simulated.py", real_data=False),
    "trail_speed": Benchmark("trail_speed.py", quick="", real_data=False),
    "trail_walks": Benchmark("trail_walks.py", quick=""),
    "veins": Benchmark("veins.py", quick="default"),
    "veins_peer": Benchmark("veins_speed.py peer BOB_VEIN_PYTHON"),
    "veins_scale": Benchmark("veins_speed.py scale"),
    "wear": Benchmark("wear.py", quick="speed"),
}
# Imported or started by the scripts above.
HELPERS = {
    "common.py",
    "large_gallery.py",
    "fid300.py",
    "fusion_data.py",
    "page_common.py",
    "run.py",
    "sift_baseline.py",
    "veins_peer.py",
}


def with_tables(page, name, printed):
    """The page, with the tables that a benchmark printed between its markers."""
    tables = TABLE.findall(printed)

    def filled(marked):
        if marked["name"] != name:
            return marked[0]
        numbers = [*map(int, marked["numbers"].split())] or range(1, max(len(tables), 1) + 1)
        if not all(1 <= number <= len(tables) for number in numbers):
            raise ValueError(f"it printed {len(tables)} tables, too few for {marked['start']!r}")
        body = "\n".join(tables[number - 1] for number in numbers)
        return f"{marked['start']}\n{body}\n{marked['end']}"

    return MARKED.sub(filled, page)


def write_docs(name, printed):
    """Nothing is written unless every marker can be filled."""
    pages = {path: path.read_text("utf-8") for path in sorted(DOCS.glob("*.md"))}
    filled = {path: with_tables(page, name, printed) for path, page in pages.items()}
    changed = [path for path in pages if filled[path] != pages[path]]
    for path in changed:
        path.write_text(filled[path], "utf-8")
    return f"wrote {', '.join(path.name for path in changed)}" if changed else "changed no table"


def printed_by(words):
    """A script's output, shown as it comes."""
    lines, environment = [], os.environ | {"PYTHONUTF8": "1"}
    with subprocess.Popen(words, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as run:
        for line in run.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    if run.returncode:
        raise ValueError(f"exit status {run.returncode}")
    return "".join(lines)


def outcome(name, quick, saved):
    benchmark = BENCHMARKS[name]
    if saved:
        return write_docs(name, saved.read_text("utf-8"))
    if quick and benchmark.quick is None:
        return "skipped: it has no quick form"
    if missing := benchmark.missing():
        what = (f"a Python with {PEERS[n]}" if n in PEERS else "the real data" for n in missing)
        return "skipped: " + "; ".join(map("set {} to {}".format, missing, what))
    print(f"\n## {name}", flush=True)
    printed = printed_by(benchmark.words(quick))
    return "ran; a quick run writes no table" if quick else write_docs(name, printed)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=["*"])
    parser.add_argument("--quick", action="store_true", help="short forms; no table is written")
    parser.add_argument("--list", action="store_true", help="show the names and run nothing")
    parser.add_argument("--from", dest="saved", type=Path, help="one benchmark's saved output")
    asked = parser.parse_args(arguments)
    if unknown := [pattern for pattern in asked.names if not matching(BENCHMARKS, pattern)]:
        parser.error(f"no benchmark is named {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    names = dict.fromkeys(name for each in asked.names for name in matching(BENCHMARKS, each))
    if asked.saved and len(names) != 1:
        parser.error("--from takes the output of one benchmark; name it")
    outcomes = {}
    for name in names:
        try:
            command = BENCHMARKS[name].command
            outcomes[name] = command if asked.list else outcome(name, asked.quick, asked.saved)
        except (ValueError, OSError) as error:
            outcomes[name] = f"FAILED: {error}"
    print("", *(f"{name:22}{said}" for name, said in outcomes.items()), sep="\n")
    return int(any(said.startswith("FAILED") for said in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main())
