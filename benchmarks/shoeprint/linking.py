"""How many of the pairs that `link` lists first truly share a sole, among FID-300 marks.

python -m benchmarks.shoeprint.linking [MARKS]
"""

import csv
import math
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.common import data_folder, print_table
from vestigia import Gallery

TOPS = (10, 20, 50)


def main(count=60):
    folder = data_folder("fid300")
    with (folder / "marks.csv").open() as file:
        rows = list(csv.DictReader(file))[:count]
    soles = {Path(row["path"]).stem: row["subject"] for row in rows}
    with tempfile.TemporaryDirectory() as scratch:
        scenes = Gallery(Path(scratch, "scenes"))
        scenes.enroll([folder / row["path"] for row in rows], ppi=50.8)
        pairs = scenes.link(top=max(TOPS)).pairs
    true = sum(math.comb(marks, 2) for marks in Counter(soles.values()).values())
    print(f"{len(rows)} marks: {true} of {math.comb(len(rows), 2):,} pairs share a sole.")
    shared = [soles[pair.a.subject] == soles[pair.b.subject] for pair in pairs]
    print_table(["Pairs listed", "Share a sole"], ((top, sum(shared[:top])) for top in TOPS))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
