"""The paper's baseline: count the descriptors whose nearest neighbour passes a ratio test."""

import numpy as np

from vestigia.method import Inspection, Method, Scores, SearchOptions
from vestigia.numerics.threads import parallel_map
from vestigia.options import MIRROR
from vestigia.samples.sample import Sample
from vestigia.shoeprint.baselines import keypoints
from vestigia.templates import Arrays, References

RATIO = 0.5


def count_matches(probe: np.ndarray, reference: np.ndarray) -> int:
    """Bytes multiply exactly in 32-bit floats, so this equals a brute-force matcher's count."""
    probe, reference = probe.astype(np.float32), reference.astype(np.float32)
    squared = probe @ (-2 * reference.T)
    squared += np.square(reference).sum(axis=1)
    best = np.arange(len(probe)), squared.argmin(axis=1)
    nearest, own = squared[best], np.square(probe).sum(axis=1)
    squared[best] = np.inf
    return int(np.sum(nearest + own < RATIO**2 * (squared.min(axis=1) + own)))


class Sift(Method):
    no_evidence_score = 0
    mirror = MIRROR

    def describe(self, sample: Sample) -> Arrays:
        image = keypoints.at_working_size(sample.picture)
        return {"descriptors": keypoints.find_keypoints(image.pixels, image.usable).descriptors}

    def prepare(self, sample: Sample, options: SearchOptions) -> list[np.ndarray]:
        return keypoints.variants(self.describe(sample)["descriptors"], self.mirror)

    def score(self, probe: list[np.ndarray], references: References) -> Scores:
        def count(reference: Arrays) -> list[int]:
            return [count_matches(variant, reference["descriptors"]) for variant in probe]

        return keypoints.best_variant(np.array(list(parallel_map(count, references)), float).T)

    def inspect(self, sample: Sample) -> Inspection:
        image = keypoints.at_working_size(sample.picture)
        found = keypoints.find_keypoints(image.pixels, image.usable)
        stages = {"Resampled": image.pixels, "Keypoints": keypoints.drawn(image.pixels, found)}
        return Inspection(stages, {"keypoints": len(found.points)})
