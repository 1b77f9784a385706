"""Whole searches of 250,000 references with the compiled index lookup, and with SciPy's instead.

The gallery is simulated in memory: FID-300's first segment many times over, each with its own copy
of the index. The ways take turns on one thread, and must find the same best score.
"""

import os
import time
from functools import cache, partial
from unittest.mock import patch

import numpy as np
from scipy import sparse

from benchmarks.common import data_folder, print_table, seconds
from benchmarks.shoeprint import fid300
from vestigia.method import SearchOptions
from vestigia.numerics.inverted_index import lookup
from vestigia.samples.inputs import collect
from vestigia.shoeprint.dense import shortlist
from vestigia.templates import Block, References

REFERENCES = 250_000
OPTIONS = {"Any pose": {}, "`--upright --no-mirror`": {"upright": True, "mirror": False}}
cpu_seconds = partial(seconds, clock=time.process_time)


def enlarged(searcher):
    arrays = dict(searcher.references.blocks[0].arrays)
    copies = -(-REFERENCES // len(searcher.references.blocks[0]))
    index = [name for name in arrays if name.startswith("index/")]
    return References([Block(arrays | {n: arrays[n].copy() for n in index}) for _ in range(copies)])


def scipy_lookups(references):
    """At their best: the index is first joined into one matrix in memory, which is not timed."""
    parts = [block.index for block in references.blocks]
    lists = [(part["weights"], part["images"].astype(np.int32), part["starts"]) for part in parts]
    shape = len(parts[0]["starts"]) - 1, int(parts[0]["count"])
    matrix = sparse.hstack([sparse.csr_array(each, shape) for each in lists], format="csr")
    by_image = cache(lambda: matrix.T.tocsr())

    def list_by_list(keys, _parts):
        return np.array([key["weights"].astype("f4") @ matrix[key["words"]] for key in keys])

    def all_keys_at_once(keys, _parts):
        asked = np.zeros((shape[0], len(keys)), np.float32)
        for column, key in zip(asked.T, keys, strict=True):
            column[key["words"]] = key["weights"]
        return np.ascontiguousarray((by_image() @ asked).T)

    return list_by_list, all_keys_at_once


def rows(searcher, marks):
    references = enlarged(searcher)
    ways = lookup, *scipy_lookups(references)

    def search(way, method, options, mark):
        with patch.object(shortlist, "lookup", way):
            return method.score(method.prepare(mark.load(), options), references).values.max()

    for title, chosen in OPTIONS.items():
        options = SearchOptions(chosen)
        method = searcher.method.for_search(options)
        searches = [partial(search, way, method, options) for way in ways]
        assert len({warming(marks[0]) for warming in searches}) == 1
        times = [[cpu_seconds(partial(each, mark)) for each in searches] for mark in marks]
        compiled, *others = 1000 * np.mean(times, axis=0)
        yield (
            title,
            *(f"{ms:.0f}" for ms in (compiled, *others)),
            f"{1 - compiled / min(others):.0%}",
        )


if __name__ == "__main__":
    os.environ["VESTIGIA_THREADS"] = "1"
    header = ["A whole search, CPU ms", "Numba", "SciPy, list by list", "SciPy, all poses at once"]
    marks = collect(data_folder("fid300") / "marks.csv")[::21]
    print_table([*header, "Time saved"], rows(fid300.gallery().searcher(), marks))
