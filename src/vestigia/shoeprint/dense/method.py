"""`dense` as a `Method`."""

from collections.abc import Mapping, Sequence

import numpy as np

from vestigia.method import Inspection, Lead, Method, Pose, Scores, SearchOptions
from vestigia.numerics.inverted_index import restricted
from vestigia.options import MIRROR, UPRIGHT
from vestigia.samples.sample import Picture, Sample
from vestigia.shoeprint.dense import lead, pictures, shortlist
from vestigia.shoeprint.dense.config import CONFIG
from vestigia.shoeprint.dense.edges import stored_edges
from vestigia.shoeprint.dense.network import NETWORK
from vestigia.shoeprint.dense.reference import OVERRULED, tested
from vestigia.shoeprint.dense.request import Request
from vestigia.shoeprint.dense.search import search
from vestigia.shoeprint.dense.template import (
    COARSE_CHANNELS,
    as_bytes,
    fit_whitening,
    halved,
    render_sole,
    whitened,
)
from vestigia.shoeprint.preprocess.mark import Mark, read_marks
from vestigia.shoeprint.screening import refuse_noise
from vestigia.shoeprint.wear import compare_wear
from vestigia.shoeprint.wear.registration import refined_pose
from vestigia.shoeprint.wear.statements import in_words
from vestigia.shoeprint.wear_ranking import wear_template
from vestigia.templates import Arrays, Block, References


def _maps(features: Arrays, model: Arrays) -> tuple[np.ndarray, np.ndarray]:
    fine = whitened(features["vectors"], model) * features["usable"][..., None]
    return fine, halved(fine[..., :COARSE_CHANNELS])


def _known(reference: Sample) -> Picture:
    """At the scale at which it was enrolled."""
    return tested(reference.picture)[0]


class Dense(Method):
    version = 3
    evidence_on_reference = True
    fit_limit = 256
    refit_growth = 2
    config = CONFIG
    upright = UPRIGHT
    mirror = MIRROR

    @classmethod
    def networks(cls) -> tuple[str, ...]:
        return (NETWORK.digest,)

    def describe(self, sample: Sample) -> Arrays:
        refuse_noise(sample.picture)
        picture, absurd_mm = tested(sample.picture)
        sole = render_sole(picture)
        return {
            "vectors": sole.features.vectors,
            "usable": sole.usable(),
            "edges": stored_edges(sole),
            "to_picture": np.linalg.inv(sole.canvas.matrix),
            "sized_by_outline": np.array(picture.ppi is None),
            "absurd_length_mm": np.array(absurd_mm or 0, np.float32),
            **wear_template(picture),
        }

    def remarks(self, sample: Sample, extracted: Arrays) -> tuple[str, ...]:
        length_mm = float(extracted["absurd_length_mm"])
        return (OVERRULED.format(sample.picture.ppi, length_mm),) if length_mm else ()

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        model = fit_whitening([each["vectors"][each["usable"]] for each in features])
        return model | {"dictionary": shortlist.learn_words([_maps(f, model)[1] for f in features])}

    def encode(self, features: Arrays) -> Arrays:
        fine, coarse = _maps(features, self.model)
        return {
            **{name: array for name, array in features.items() if name != "usable"},
            "vectors": as_bytes(fine),
            "coarse": as_bytes(coarse),
            **shortlist.key(coarse, self.model["dictionary"]),
        }

    def index(self, templates: Sequence[Arrays]) -> Arrays:
        return shortlist.index(templates, self.model["dictionary"])

    def index_of_rows(self, block: Block, rows: np.ndarray) -> Arrays:
        return restricted(block.index, rows)

    def prepare(self, sample: Sample, options: SearchOptions) -> tuple[list[Mark], Request]:
        request = Request(self.upright, self.mirror, options.exhaustive, options.wanted)
        return read_marks(sample), request

    def score(self, probe: tuple[list[Mark], Request], references: References) -> Scores:
        marks, options = probe
        return search(marks, references, self.model, options, self.config)

    def lead(self, scores: Scores, best: Sequence[float]) -> Lead:
        return lead.lead_of(scores.detail, best, len(scores.each) or 1)

    def same_pattern(self, scores: Scores) -> np.ndarray:
        return scores.values >= self.config.same_pattern_score

    def resemblances(self, templates: Sequence[Arrays], references: References) -> np.ndarray:
        return shortlist.resemblances(templates, references)

    def inspect(self, sample: Sample) -> Inspection:
        return pictures.stages(sample.picture, self.model, self.config)

    def refine(self, probe: Sample, reference: Sample, pose: Pose) -> Pose:
        return Pose.from_matrix(
            refined_pose(probe.pictures[0], _known(reference), np.array(pose.matrix))
        )

    def measure(self, probe: Sample, reference: Sample, pose: Pose | None) -> Mapping[str, float]:
        worn = pose and compare_wear(probe.pictures[0], _known(reference), np.array(pose.matrix))
        return worn.figures if worn else {}

    def interpret(self, figures: Mapping[str, float]) -> Sequence[str]:
        return in_words(figures)

    def evidence(self, probe: Sample, reference: Sample, pose: Pose | None) -> Arrays:
        if pose is None:
            return {}
        shown = {
            "Agreement (green)": pictures.agreement(
                probe.pictures[0], _known(reference), pose, self.model, self.config
            )
        }
        if worn := compare_wear(probe.pictures[0], _known(reference), np.array(pose.matrix)):
            shown["Fine differences"] = worn.picture
        return shown
