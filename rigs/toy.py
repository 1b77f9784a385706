"""A kind that costs nothing, for testing everything that is not a method."""

import cv2
import numpy as np
from PIL import Image

from vestigia.method import DrawnSet, Inspection, Kind, Method, Scores
from vestigia.numerics.covariance import unit_length
from vestigia.options import UPRIGHT
from vestigia.samples.sample import Picture, Sample

KIND = Kind("toy", {"centred": "rigs.toy:Centred", "plain": "rigs.toy:Plain"}, draw="rigs.toy:draw")


class Plain(Method):
    upright = UPRIGHT

    def describe(self, sample):
        small = cv2.resize(sample.picture.pixels, (8, 8), interpolation=cv2.INTER_AREA)
        return {"vector": unit_length(small.ravel() - small.mean())}

    def score(self, probe, references):
        return Scores(references.stack("vector") @ probe["vector"])

    def inspect(self, sample):
        return Inspection(
            {"Original": sample.picture.pixels}, {"height": len(sample.picture.pixels)}
        )


class Centred(Plain):
    fit_limit = 8

    def fit(self, features, subjects):
        return {"mean": np.sum([f["vector"] for f in features], axis=0) / (len(features) + 4)}

    def encode(self, features):
        return {"vector": unit_length(features["vector"] - self.model["mean"])}


def pixels(subject, take=0, noise=25):
    """Subject number `subject`, as seen on occasion `take`."""
    pattern = np.random.default_rng(subject).uniform(40, 215, (8, 8))
    pattern += np.random.default_rng([subject, take]).normal(0, noise, (8, 8))
    return np.kron(pattern.clip(0, 255), np.ones((4, 4))).astype(np.uint8)


def sample(subject, take=0, noise=25):
    return Sample((Picture(pixels(subject, take, noise)),), f"s{subject}-{take}", f"s{subject}")


def save(path, subject, take=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels(subject, take)).save(path)
    return path


def draw(seed):
    return DrawnSet([sample(seed + n) for n in range(6)], [sample(seed + 2, take=1)])
