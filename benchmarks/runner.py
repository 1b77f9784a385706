"""Rerun the benchmarks, and write their tables and plots into the docs.

python -m benchmarks [NAME...] [--quick] [--list] [--from FILE]

A NAME may be a package, such as `trail`, or a pattern. docs/benchmarks.md describes the markers.
"""

import argparse
import os
import re
import subprocess
from fnmatch import filter as matching
from pathlib import Path

from benchmarks.common import DOCS, ROOT
from benchmarks.registry import BENCHMARKS, PEERS

TABLE = re.compile(r"^\|.*\|\n\|(?:---\|)+\n(?:\|.*\|\n)*", re.MULTILINE)
MARKED = re.compile(
    r"(?P<start><!-- benchmark: (?P<name>[\w.]+)(?P<numbers>(?: \d+)*) -->\n)"
    r"(?:(?!<!-- benchmark:).)*?(?P<end><!-- end -->)",
    re.DOTALL,
)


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
    pages = {path: path.read_text("utf-8") for path in sorted(DOCS.rglob("*.md"))}
    filled = {path: with_tables(page, name, printed) for path, page in pages.items()}
    changed = [path for path in pages if filled[path] != pages[path]]
    for path in changed:
        path.write_text(filled[path], "utf-8")
    return f"wrote {', '.join(path.name for path in changed)}" if changed else "changed no table"


def printed_by(words):
    """A script's output, shown as it comes."""
    lines, environment = [], os.environ | {"PYTHONUTF8": "1"}
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, encoding="utf-8", env=environment, cwd=ROOT
    ) as run:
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


def named(pattern):
    return matching(BENCHMARKS, pattern) or matching(BENCHMARKS, f"{pattern}.*")


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=["*"])
    parser.add_argument("--quick", action="store_true", help="short forms; no table is written")
    parser.add_argument("--list", action="store_true", help="show the names and run nothing")
    parser.add_argument("--from", dest="saved", type=Path, help="one benchmark's saved output")
    asked = parser.parse_args(arguments)
    if unknown := [pattern for pattern in asked.names if not named(pattern)]:
        parser.error(f"no benchmark is named {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    names = dict.fromkeys(name for each in asked.names for name in named(each))
    if asked.saved and len(names) != 1:
        parser.error("--from takes the output of one benchmark; name it")
    outcomes = {}
    for name in names:
        try:
            outcomes[name] = (
                BENCHMARKS[name].summary()
                if asked.list
                else outcome(name, asked.quick, asked.saved)
            )
        except (ValueError, OSError) as error:
            outcomes[name] = f"FAILED: {error}"
    print("", *(f"{name:24}{said}" for name, said in outcomes.items()), sep="\n")
    return int(any(said.startswith("FAILED") for said in outcomes.values()))
