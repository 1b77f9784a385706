"""`marks` as a `Method`: the gallery holds scene marks, and the probe is a shoe."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.method import Inspection, Method, Pose, Scores, SearchOptions
from vestigia.numerics.geometry import resizing, shift
from vestigia.options import MIRROR
from vestigia.samples.capture import is_reversed
from vestigia.samples.sample import Sample
from vestigia.shoeprint.dense.hypotheses import Part
from vestigia.shoeprint.dense.method import Dense
from vestigia.shoeprint.dense.template import fit_whitening, render_sole
from vestigia.shoeprint.marks.readings import every_reading
from vestigia.shoeprint.marks.search import Shoe, close_fits
from vestigia.shoeprint.marks.sweep import gist
from vestigia.shoeprint.marks.template import StoredMark, packed
from vestigia.shoeprint.preprocess.mark import read_marks
from vestigia.templates import Arrays, References

# The model is fitted on vectors with this share of their mark's highest weight.
LEAST_FITTED_WEIGHT = 0.3
WHITE = (255, 255, 255)
EVIDENCE_PX = 4096


class Marks(Method):
    """By itself it scores each pair alone. A gallery of marks adds what their profiles know."""

    version = Dense.version
    evidence_on_reference = True
    fit_limit = 64
    refit_growth = 4
    model_holds_samples = False  # A mean and a covariance of the network's channels
    mirror = MIRROR

    @classmethod
    def networks(cls) -> tuple[str, ...]:
        return Dense.networks()

    def describe(self, sample: Sample) -> Arrays:
        (mark,) = read_marks(Sample((sample.picture,)))
        return packed(every_reading(mark), is_reversed(sample.picture.capture))

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        parts = [StoredMark(each).part(0) for each in features]
        least = [LEAST_FITTED_WEIGHT * part.weights.max() for part in parts]
        return fit_whitening([p.vectors[p.weights >= w] for p, w in zip(parts, least, strict=True)])

    def encode(self, features: Arrays) -> Arrays:
        coarse = StoredMark(features).coarse_maps(self.model)
        return {**features, "coarse": coarse, "likeliest": coarse[0], "gist": gist(coarse[0])}

    def prepare(self, sample: Sample, options: SearchOptions) -> Shoe:
        if len(sample.pictures) > 1:
            raise InputError("a gallery of marks is searched with one picture of a shoe at a time")
        sole = render_sole(sample.picture)
        (rows, columns), usable = sole.canvas.shape, sole.usable().astype(np.float32)
        matrix = shift((1 - columns) / 2, (1 - rows) / 2) @ sole.canvas.matrix
        return Shoe(Part(sole.features.vectors, usable, matrix), self.mirror)

    def score(self, probe: Shoe, references: References) -> Scores:
        rows = np.arange(len(references))
        swept = probe.sweep(references, self.model).of_every_part(rows)
        fine = close_fits(probe, references, rows, swept, self.model)
        return Scores(fine.scores, fine.matrices[:, :2])

    def inspect(self, sample: Sample) -> Inspection:
        return Dense(self.model).inspect(sample)

    # `dense` lays a mark on a sole, and here the mark is the reference.
    def refine(self, probe: Sample, reference: Sample, pose: Pose) -> Pose:
        return Dense(self.model).refine(reference, probe, pose.inverse()).inverse()

    def measure(self, probe: Sample, reference: Sample, pose: Pose | None) -> Mapping[str, float]:
        figures = dict(Dense(self.model).measure(reference, probe, pose and pose.inverse()))
        if (larger := figures.get("size_difference_percent")) is not None:
            figures["size_difference_percent"] = -larger / (1 + larger / 100)
        return figures

    def interpret(self, figures: Mapping[str, float]) -> Sequence[str]:
        return Dense(self.model).interpret(figures)

    def evidence(self, probe: Sample, reference: Sample, pose: Pose | None) -> Arrays:
        if pose is None:
            return {}
        shown = Dense(self.model).evidence(reference, probe, pose.inverse())
        own, theirs = probe.picture.pixels.shape, reference.picture.pixels.shape
        zoom = min(1, EVIDENCE_PX / max(theirs))
        size = [max(1, round(zoom * side)) for side in theirs[::-1]]

        def on_reference(pixels: np.ndarray) -> np.ndarray:
            posed = np.array([*pose.matrix, (0, 0, 1)]) @ resizing(pixels.shape, own)
            matrix = resizing(theirs, size[::-1]) @ posed
            pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)  # Orange and blue change sides too
            return cv2.warpAffine(pixels, matrix[:2], size, borderValue=WHITE)

        return {caption: on_reference(pixels) for caption, pixels in shown.items()}
