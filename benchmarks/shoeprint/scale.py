"""Large galleries: FID-300 among simulated distractors, spliced from references that match no mark.

The `scri` comparison needs faiss-cpu. The largest gallery takes 18 GB of disk; `--quick` skips it.
"""

import shutil
import sys

import numpy as np
from scipy import sparse

from benchmarks.common import data_folder, print_table, seconds
from benchmarks.gallery.large import fill
from benchmarks.shoeprint import fid300, sift_baseline
from vestigia import Gallery
from vestigia.numerics.covariance import unit_length
from vestigia.numerics.inverted_index import sparse_key
from vestigia.samples.inputs import collect
from vestigia.shoeprint.baselines import scri
from vestigia.shoeprint.dense import shortlist
from vestigia.shoeprint.dense.edges import PX_PER_VECTOR, STEPS
from vestigia.shoeprint.dense.template import COARSE_SHAPE

PAPER_IMAGES = 16_343
BLANK_EDGES = STEPS << 4 | STEPS


def donors(gallery, marks):
    searcher, true = gallery.searcher(), {mark.subject for mark in marks}
    pairs = zip(searcher.entries, searcher.references, strict=True)
    return [template for entry, template in pairs if entry.subject not in true]


def graft(sole, donor, row):
    """Replace a sole's vectors and edges with a donor's, from a row counted from the middle."""
    shapes = [each["vectors"].shape[:2] for each in (sole, donor)]
    width = min(columns for _, columns in shapes)
    corners = [(rows // 2 + row, (columns - width) // 2) for rows, columns in shapes]
    for name, down, across in (("vectors", 1, 1), ("edges", PX_PER_VECTOR, PX_PER_VECTOR // 2)):
        # A vector lies in the middle of its pixels.
        (top, left), (their_top, start) = (
            (max(down * y - down // 2, 0), across * x) for y, x in corners
        )
        sole[name][top:] = 0 if name == "vectors" else BLANK_EDGES
        ours, theirs = sole[name][top:, left:], donor[name][their_top:, start:]
        height, span = np.minimum(ours.shape, theirs.shape)[:2]
        span = min(span, across * width)
        ours[:height, :span] = theirs[:height, :span]


def dense_splicer(gallery, marks):
    """Makes a sole from three bands of three others."""
    dictionary, templates = gallery.searcher().method.model["dictionary"], donors(gallery, marks)
    rows = COARSE_SHAPE[0]

    def words_by_row(template):
        coarse = template["coarse"].astype(np.float32)
        nearness = shortlist.nearness(coarse, dictionary, shortlist.WORDS_PER_VECTOR)
        starts = shortlist.shows_tread(coarse).sum(axis=1).cumsum()[:-1]
        return np.array([each.max(axis=0, initial=0) for each in np.split(nearness, starts)])

    templates = [{**each, "by_row": words_by_row(each)} for each in templates]

    def splice(random):
        parts = [templates[n] for n in random.integers(len(templates), size=3)]
        cuts = [0, random.integers(5, 10), random.integers(12, 16), rows]
        coarse, by_row = (
            np.concatenate([part[name][cuts[n] : cuts[n + 1]] for n, part in enumerate(parts)])
            for name in ("coarse", "by_row")
        )
        fine = {name: parts[0][name].copy() for name in ("vectors", "edges")}
        for cut, part in zip(cuts[1:3], parts[1:], strict=True):
            graft(fine, part, 2 * cut - rows)
        kept = {name: array for name, array in parts[0].items() if name != "by_row"}
        return kept | fine | {"coarse": coarse, **shortlist.pooled_key(by_row)}

    return splice


def scri_splicer(gallery, marks):
    """Makes an image's words from half the words of each of two others."""
    size, templates = len(gallery.searcher().method.model["dictionary"]), donors(gallery, marks)

    def splice(random):
        vector = np.zeros(size, np.float32)
        for number in random.integers(len(templates), size=2):
            words, weights = templates[number]["words"], templates[number]["weights"]
            half = random.random(len(words)) < 0.55
            vector[words[half]] = weights[half]
        return sparse_key(unit_length(vector))

    return splice


def grown(gallery, splice, size):
    """A copy of the gallery, filled up with templates that have no pictures."""
    folder = gallery.path.with_name(f"{gallery.path.name}-{size}")
    if not folder.exists():
        shutil.copytree(gallery.path, folder)

    def templates(numbers):
        random = np.random.default_rng(numbers[0])
        return [splice(random) for _ in numbers]

    return fill(Gallery(folder), size, templates)


def dense_rows(gallery, splice, sizes):
    marks = collect(data_folder("fid300") / "marks.csv")[::14]
    for size in (None, *sizes):
        opened = grown(gallery, splice, size) if size else gallery
        state = opened.store.state()
        kilobytes = (
            sum(s.layout["bytes"] for s in opened.store.segments()) / state.sample_count / 1000
        )
        narrow = fid300.seconds_a_search(opened, marks, upright=True, mirror=False)
        wide = fid300.seconds_a_search(opened, marks)
        cold_s, megabytes = fid300.cold_search(opened, marks[0])
        figures = f"{1000 * narrow:.0f}", f"{1000 * wide:.0f}", f"{cold_s:.1f}", f"{megabytes:,.0f}"
        yield [f"{state.sample_count:,}", *figures, f"{kilobytes:.0f}"]


def scri_rows(marks):
    import faiss

    gallery = fid300.gallery("scri")
    large = grown(gallery, scri_splicer(gallery, marks), PAPER_IMAGES)
    marks, searcher = marks[::14], large.searcher()
    sift_s = sift_baseline.seconds_a_pair(marks, fid300.samples("references.csv")) * PAPER_IMAGES
    search_s = fid300.seconds_a_search(large, marks, mirror=False)
    yield ["Exhaustive SIFT, matching only", f"{1000 * sift_s:,.0f}"]
    yield [
        f"A whole `scri --no-mirror` search ({sift_s / search_s:,.0f} times faster)",
        f"{1000 * search_s:.0f}",
    ]
    words, references = len(searcher.method.model["dictionary"]), searcher.references
    parts = [
        sparse.csr_array(
            (block.index["weights"], block.index["images"].astype(np.int32), block.index["starts"]),
            shape=(words, len(block)),
        )
        for block in references.blocks
    ]
    matrix = sparse.hstack(parts, format="csr")
    keys = [searcher.method.extract(mark) for mark in marks]
    vectors = np.zeros((len(keys), 1, words), np.float32)
    for vector, key in zip(vectors, keys, strict=True):
        vector[0, key["words"]] = key["weights"]
    exact = faiss.IndexFlatIP(words)
    exact.add(matrix.T.toarray(order="C"))
    np.testing.assert_allclose(scri.similarities(keys, references), vectors[:, 0] @ matrix, 1e-4)
    for title, lookup, queries in (
        ("Its index lookup", lambda key: scri.similarities([key], references), keys),
        ("SciPy's sparse product", lambda row: row @ matrix, list(map(sparse.csr_array, vectors))),
        ("Exact faiss search", lambda vector: exact.search(vector, 20), vectors),
    ):
        took = seconds(lambda lookup=lookup, queries=queries: list(map(lookup, queries)), 3)
        yield [title, f"{1000 * took / len(keys):.2f}"]


if __name__ == "__main__":
    small, marks = fid300.gallery(), fid300.samples("marks.csv")
    splice = dense_splicer(small, marks)
    sizes = (40_000,) if "--quick" in sys.argv else (40_000, 250_000)
    header = ["References", "`--upright --no-mirror`, ms", "Any pose, ms", "Cold command, s"]
    print_table(
        [*header, "Its peak memory, MB", "KB a reference"], dense_rows(small, splice, sizes)
    )
    print_table([f"At {PAPER_IMAGES:,} images", "ms a mark"], scri_rows(marks))
