"""Accuracy of the kind `fusion` through a gallery of image files, and of fusion on the digits."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.common import print_table
from benchmarks.fusion.data import DESIGN_IMAGES, DESIGN_SEED, FACES, SEEDS, load, split
from vestigia import Gallery
from vestigia.fusion import CCA, KIND, CauchyCCA, FisherFusion

DEFAULT, *PUBLISHED = KIND.methods


def through_gallery(files, labels, method, each, seed, designed_on):
    """Rank-1, the EER, and rank-1 on the probes that played no part in the design."""
    train, test = split(labels, each, seed)
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in (("train", train), ("test", test)):
            lines = "".join(f"{files[row]},{labels[row]}\n" for row in rows)
            Path(folder, f"{name}.csv").write_text(f"path,subject\n{lines}")
        gallery = Gallery(Path(folder, "gallery"), "fusion", method)
        gallery.enroll(Path(folder, "train.csv"))
        run = gallery.evaluate(Path(folder, "test.csv"))
    best = run.table.scores.reshape(len(test), -1).argmax(axis=1)
    right = np.array(run.table.subjects)[best] == labels[test].astype(str)
    return run.cmc[0], run.eer, right[~np.isin(test, designed_on)].mean()


def face_rows(name):
    faces = load(name)
    labels = faces["labels"]
    designed_on, _ = split(labels, DESIGN_IMAGES[name], DESIGN_SEED)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{row}.png") for row in range(len(labels))]
        for file, pixels in zip(files, faces["images"], strict=True):
            Image.fromarray(pixels).save(file)
        cases = [(DEFAULT, each) for each in (1, 4, 5, 6, 7)] + [(m, 4) for m in PUBLISHED]
        for method, each in cases:
            runs = [through_gallery(files, labels, method, each, s, designed_on) for s in SEEDS]
            rank_1, eer, unseen = 100 * np.array(runs).T
            yield f"`{method}`", each, *(f"{rates.mean():.1f}" for rates in (rank_1, unseen, eer))


def digit_accuracy(transformer, table, labels, each):
    model = make_pipeline(transformer, KNeighborsClassifier(1))
    splits = (split(labels, each, seed) for seed in SEEDS)
    return 100 * np.mean(
        [model.fit(table[a], labels[a]).score(table[b], labels[b]) for a, b in splits]
    )


def digit_rows():
    views = load("digits")
    labels = views.pop("labels")
    stacked, sizes = np.hstack(list(views.values())), [v.shape[1] for v in views.values()]
    options = {"scale": True, "summed": True, "view_sizes": sizes}
    fusions = (
        FisherFusion(view_sizes=sizes),
        CauchyCCA(None, **options),
        CCA(None, **options),
    )
    for each in (4, 7, 100):
        # The rival is picked on the test data, which flatters it.
        best, name = max(
            (digit_accuracy(transformer, view, labels, each), name)
            for name, view in views.items()
            for transformer in (None, StandardScaler(), FisherFusion(view_sizes=view.shape[1:]))
        )
        fused = (f"{digit_accuracy(fusion, stacked, labels, each):.1f}" for fusion in fusions)
        yield each, f"{best:.1f} ({name})", *fused


if __name__ == "__main__":
    sets = sorted(FACES)
    columns = (c for name in sets for c in (f"{name} rank-1 %", "Outside the design set", "EER %"))
    side_by_side = zip(*map(face_rows, sets), strict=True)
    print_table(("Method", "u", *columns), (left + right[2:] for left, right in side_by_side))
    print_table(("u", "Best single view", "`FisherFusion`", "`CauchyCCA`", "`CCA`"), digit_rows())
