"""Sparse coding and an inverted index (Li et al., Forensic Science and Technology 43(4), 2018)."""

from collections.abc import Sequence

import cv2
import numpy as np

from vestigia.method import Inspection, Method, Scores, SearchOptions
from vestigia.numerics.covariance import unit_length
from vestigia.numerics.inverted_index import invert, lookup, restricted, sparse_key
from vestigia.numerics.sparse_coding import learn_dictionary, matching_pursuit, max_pool
from vestigia.options import MIRROR
from vestigia.samples.sample import Sample
from vestigia.shoeprint.baselines import keypoints
from vestigia.shoeprint.preprocess.contrast import equalise
from vestigia.templates import Arrays, Block, References

WORDS = 6000
L1_WEIGHT = 0.15
# Only a bound: the weight ends nearly every pursuit sooner.
MAX_ATOMS = 5
# A word must stand for several descriptors, so a small gallery gets a smaller dictionary.
DESCRIPTORS_PER_WORD = 4


def _stages(sample: Sample) -> tuple[dict[str, np.ndarray], keypoints.Keypoints]:
    image = keypoints.at_working_size(sample.picture)
    enhanced = equalise(image.pixels)
    filtered = cv2.medianBlur(enhanced, 3)
    _, binary = cv2.threshold(filtered, 0, 255, cv2.THRESH_OTSU)
    stages = {"Resampled": image.pixels, "Enhanced": enhanced, "Median": filtered, "Binary": binary}
    return stages, keypoints.find_keypoints(binary, image.usable)


def similarities(keys: Sequence[Arrays], references: References) -> np.ndarray:
    """(keys, references)."""
    return lookup(keys, [block.index for block in references.blocks])


class Scri(Method):
    fit_limit = 128
    refit_growth = 2
    no_evidence_score = 0
    mirror = MIRROR

    def describe(self, sample: Sample) -> Arrays:
        return {"descriptors": _stages(sample)[1].descriptors}

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        descriptors = np.concatenate([each["descriptors"] for each in features])
        words = min(WORDS, 1 + len(descriptors) // DESCRIPTORS_PER_WORD)
        return {"dictionary": learn_dictionary(descriptors, words)}

    def encode(self, features: Arrays) -> Arrays:
        dictionary = self.model["dictionary"]
        signals = unit_length(features["descriptors"].astype(np.float32))
        codes = matching_pursuit(signals, dictionary, MAX_ATOMS, L1_WEIGHT)
        # At unit length, an image is not favoured merely for having more words.
        return sparse_key(unit_length(max_pool(codes, len(dictionary))))

    def index(self, templates: Sequence[Arrays]) -> Arrays:
        return invert(templates, len(self.model["dictionary"]))

    def index_of_rows(self, block: Block, rows: np.ndarray) -> Arrays:
        return restricted(block.index, rows)

    def prepare(self, sample: Sample, options: SearchOptions) -> list[Arrays]:
        variants = keypoints.variants(self.describe(sample)["descriptors"], self.mirror)
        return [self.encode({"descriptors": descriptors}) for descriptors in variants]

    def score(self, probe: list[Arrays], references: References) -> Scores:
        return keypoints.best_variant(similarities(probe, references))

    def inspect(self, sample: Sample) -> Inspection:
        stages, found = _stages(sample)
        words = self.encode({"descriptors": found.descriptors})["words"]
        stages["Keypoints"] = keypoints.drawn(stages["Binary"], found)
        return Inspection(stages, {"keypoints": len(found.points), "words": len(words)})
