"""Su et al.'s tables 1 and 2, under their protocol and with nothing chosen on test images."""

import numpy as np

from benchmarks.common import print_table
from benchmarks.fusion.data import FACES, SEEDS, load, split
from vestigia.fusion import CCA, CauchyCCA, KernelCCA, OrthogonalCCA, WaveletViews
from vestigia.fusion.descriptors import PAPER_COMPONENTS
from vestigia.fusion.thumbnails import thumbnail
from vestigia.samples.sample import Picture

PER_PERSON = (4, 5, 6, 7)
PUBLISHED = {
    "Georgia Tech": {
        "Cauchy CCA": (67.80, 71.90, 73.60, 77.00),
        "Orthogonal CCA": (65.91, 69.16, 70.84, 73.88),
        "Kernel CCA": (66.22, 70.88, 72.53, 74.93),
        "CCA": (52.80, 59.08, 61.78, 66.22),
    },
    "AT&T": {
        "Cauchy CCA": (93.67, 95.65, 97.75, 97.75),
        "Orthogonal CCA": (93.62, 96.30, 97.44, 97.50),
        "Kernel CCA": (78.38, 90.35, 93.19, 93.83),
        "CCA": (92.29, 94.75, 96.50, 97.17),
    },
}
C_GRID = (*(tenths / 10 for tenths in range(1, 11)), *range(2, 11))
SHARED = {"summed": True, "view_sizes": (PAPER_COMPONENTS, PAPER_COMPONENTS)}
# Each method's candidates, among which cross-validation chooses.
CANDIDATES = {
    "Cauchy CCA": [CauchyCCA(None, c=c, relative=False, **SHARED) for c in C_GRID],
    "Orthogonal CCA": [OrthogonalCCA(None, shrinkage=0, **SHARED)],
    "Kernel CCA": [KernelCCA(PAPER_COMPONENTS, **SHARED)],
    "CCA": [CCA(None, shrinkage=0, **SHARED)],
}
FOLDS = 4


def accuracy_by_dimension(model, views, labels, train, test):
    """The nearest neighbour's accuracy on the first 1, 2, ... components."""
    fused = model.fit(views[train]).transform(views).astype(np.float32)
    distances, accuracies = np.zeros((len(test), len(train)), np.float32), []
    for known, sought in zip(fused[train].T, fused[test].T, strict=True):
        distances += np.square(sought[:, None] - known)
        accuracies.append(np.mean(labels[train][distances.argmin(axis=1)] == labels[test]))
    return np.pad(accuracies, (0, PAPER_COMPONENTS - len(accuracies)), mode="edge")


def one_split(images, labels, each, seed):
    """For each method: the best over all dimensions, and that of the cross-validated one."""
    train, test = split(labels, each, seed)
    fold = np.arange(len(train)) % each % FOLDS
    folds = [(train[fold != number], train[fold == number]) for number in range(FOLDS)]
    *inner, outer = (
        (WaveletViews().fit(images[known]).transform(images), labels, known, sought)
        for known, sought in (*folds, (train, test))
    )
    for models in CANDIDATES.values():
        validated = np.array([sum(accuracy_by_dimension(m, *f) for f in inner) for m in models])
        best, dimension = np.unravel_index(validated.argmax(), validated.shape)
        tested = accuracy_by_dimension(models[best], *outer)
        yield tested.max(), tested[dimension]


def rows(name):
    faces = load(name)
    images = np.array([thumbnail(Picture(pixels))[..., 0] for pixels in faces["images"]])
    runs = [[list(one_split(images, faces["labels"], u, s)) for s in SEEDS] for u in PER_PERSON]
    means = 100 * np.mean(runs, axis=1).transpose(1, 0, 2)
    for method, measured in zip(CANDIDATES, means, strict=True):
        cells = zip(PUBLISHED[name][method], measured, strict=True)
        yield method, *(f"{paper:.1f} / {own[0]:.1f} / {own[1]:.1f}" for paper, own in cells)


if __name__ == "__main__":
    print("Accuracy %: published / the paper's protocol / nothing chosen on test images")
    for name in FACES:
        print_table((name, *(f"u = {each}" for each in PER_PERSON)), rows(name))
