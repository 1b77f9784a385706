"""What a search does to spare itself the whole gallery, against doing it in full."""

import pickle

import numpy as np
import pytest

from rigs import toy
from vestigia.gallery.cluster.compact import CompactScores
from vestigia.gallery.results import Entry
from vestigia.gallery.search.entries import Entries
from vestigia.gallery.search.searcher import Scored, Searcher
from vestigia.method import Scores
from vestigia.samples.source import ImageSource, SampleSource
from vestigia.templates import Block, References


def numbered(sizes):
    numbers = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    return References([Block.pack([{"n": np.full(2, n)} for n in own], {}) for own in numbers])


@pytest.mark.parametrize("seed", range(8))
def test_ranks_are_those_of_a_full_sort_ties_included(seed):
    random = np.random.default_rng(seed)
    owners = random.integers(25, size=60) // random.choice([1, 6])
    entries = [
        Entry(f"s{s}", f"{n}", random.bytes(32).hex(), ({},), {}) for n, s in enumerate(owners)
    ]
    searcher = Searcher(toy.KIND, toy.Plain(), Entries(entries), numbered([60]))
    values = random.integers(12, size=60).astype(float)
    best = {}
    for entry in sorted(entries, key=lambda e: (-values[int(e.sample)], e.key)):
        best.setdefault(entry.subject, entry)
    for top in 1, 3, 10, 100:
        result = searcher.rank(
            Scored(SampleSource("", None, (ImageSource(b"", ""),)), Scores(values)), top
        )
        assert [candidate.entry for candidate in result.candidates] == [*best.values()][:top]
    assert searcher.subject_count == len(best)
    rows = [int(best[subject].sample) for subject in sorted(best)]
    assert [searcher.best_row(n, values) for n in range(len(best))] == rows
    assert searcher.by_subject(values).tolist() == values[rows].tolist()


@pytest.mark.parametrize("sizes", [[1], [5, 1, 1, 9], [1, 1, 30], [4] * 6])
def test_rows_cover_the_blocks(sizes):
    references = numbered(sizes)
    for step in 1, 2, 7:
        rows = np.arange(len(references))[::step]
        assert references.take("n", rows).tolist() == [[row, row] for row in rows]


def test_scores_travel_small_and_arrive_whole():
    random, count = np.random.default_rng(0), 10_000
    values, matrices = np.full(count, -2.5), np.full((count, 2, 3), np.nan)
    values[::50], matrices[::100] = random.random(200), random.random((100, 2, 3))
    parts = {"none": np.full(count, np.nan, np.float32), "flag": values > 0}
    sent = pickle.dumps(CompactScores(Scores(values, matrices, parts, ("note",))))
    assert len(sent) < 0.05 * (values.nbytes + matrices.nbytes)
    back = pickle.loads(sent).restored()
    pairs = (back.values, values), (back.matrices, matrices)
    for found, expected in *pairs, *((back.parts[name], parts[name]) for name in parts):
        np.testing.assert_array_equal(found, expected, strict=True)
    assert back.notes == ("note",)
    assert CompactScores(Scores(values)).restored().matrices is None
