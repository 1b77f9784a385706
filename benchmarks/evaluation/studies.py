"""Real references and probes of each kind, and their people in two halves."""

from dataclasses import dataclass

import cv2
import numpy as np

from benchmarks.common import data_folder
from benchmarks.fusion.data import load
from vestigia.samples.inputs import collect
from vestigia.samples.sample import Picture, Sample

VIEWS = "photo", "negative"
ENROLLED_SAMPLES = 2


@dataclass(frozen=True)
class Study:
    kind: str
    references: list
    probes: list

    def halves(self, seed):
        """Both of a person's hands go to the same half."""
        people = sorted({_person(each) for each in self.references})
        chosen = set(np.random.default_rng(seed).permutation(people)[: len(people) // 2])

        def half(is_first):
            parts = self.references, self.probes
            own = ([s for s in part if (_person(s) in chosen) == is_first] for part in parts)
            return Study(self.kind, *own)

        return half(True), half(False)

    @property
    def subjects(self):
        return sorted({each.subject for each in self.references})


def _person(sample):
    return sample.subject.rstrip("LR")


def _from_manifests(kind, folder, *names):
    return Study(kind, *(collect(data_folder(folder) / name) for name in names))


def hands():
    return _from_manifests("vein", "veins", "enroll.csv", "later-session.csv")


def walks():
    return _from_manifests("trail", "walks", "enroll-5.csv", "probes.csv")


def faces(name):
    """A sample is two photographs of a person. One, as a blurred negative, is the second view."""
    arrays, references, probes = load(name), [], []
    for label in np.unique(arrays["labels"]):
        own = arrays["images"][arrays["labels"] == label]
        for take, (photo, other) in enumerate(zip(own[::2], own[1::2], strict=False)):
            negative = 255 - cv2.GaussianBlur(other, (0, 0), len(other) / 32)
            pictures = Picture(photo, view=VIEWS[0]), Picture(negative, view=VIEWS[1])
            sample = Sample(pictures, f"{label}-{take}", str(label))
            (references if take < ENROLLED_SAMPLES else probes).append(sample)
    return Study("fusion", references, probes)


STUDIES = {
    "Hands": hands,
    "Walks": walks,
    "AT&T": lambda: faces("AT&T"),
    "Georgia Tech": lambda: faces("Georgia Tech"),
}
