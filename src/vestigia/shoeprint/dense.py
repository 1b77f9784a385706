"""The default method: learned cells, shortlisted, then correlated coarsely and finely."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.method import Inspection, Method, Pose, Scores, SearchOptions
from vestigia.numerics.covariance import whitening
from vestigia.numerics.inverted_index import restricted
from vestigia.samples.sample import Picture, Sample
from vestigia.shoeprint import close_look, pictures, shortlist, survey
from vestigia.shoeprint.close_look import whitened
from vestigia.shoeprint.flexing import refined_pose
from vestigia.shoeprint.looks import Look, plan_looks
from vestigia.shoeprint.mark import Mark, read_mark
from vestigia.shoeprint.narrowing import narrow
from vestigia.shoeprint.outline import TYPICAL_LENGTH_MM
from vestigia.shoeprint.patches import sole_patch
from vestigia.shoeprint.stretch import stretch_gains
from vestigia.shoeprint.wear import compare_wear
from vestigia.shoeprint.wear_ranking import wear_scores, wear_template
from vestigia.templates import Arrays, Block, References

# Cells are stored as bytes; no component of a unit vector in 64 dimensions comes near 127 / 200.
BYTES_PER_UNIT = 200
RIDGE = 0.3
# A small gallery's statistics lean on neutral ones, as if it had this many more soles.
PRIOR_SOLES = 4
# How many of the best may stretch to fit the mark, and how many have their wear compared.
STRETCHED = 32
WORN = 6
# Only a print this clear shows wear. The weight lets wear order two shoes of one model.
CLEAR = 11
WEAR_WEIGHT = 10
# A recompressed or resized copy of a sole scores 23 or more, and a similar sole up to about 15.
SAME_PATTERN = 20
SIZED_BY_OUTLINE = (
    f"The best reference has no known scale: its outline was taken as {TYPICAL_LENGTH_MM} mm long."
)


@dataclass(frozen=True, eq=False)
class Probe:
    picture: Picture
    mark: Mark
    looks: Sequence[Look]


def _as_bytes(cells: np.ndarray) -> np.ndarray:
    return np.rint(cells * BYTES_PER_UNIT).clip(-127, 127).astype(np.int8)


class Dense(Method):
    fit_limit = 256
    refit_growth = 2

    def describe(self, sample: Sample) -> Arrays:
        patch = sole_patch(sample.picture, close_look.REFERENCE_SHAPE)
        return {
            "vectors": patch.cells.vectors,
            "counts": patch.cover > 0.1,
            "to_picture": np.linalg.inv(patch.matrix),
            "sized_by_outline": np.array(sample.picture.ppi is None),
            **wear_template(sample.picture),
        }

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        cells = np.concatenate([each["vectors"][each["counts"][..., 0]] for each in features])
        trust, channels = len(features) / (len(features) + PRIOR_SOLES), cells.shape[1]
        covariance = trust * np.cov(cells.T) + (1 - trust) * np.eye(channels) / channels
        model = {
            "mean": trust * cells.mean(axis=0),
            "whitening": whitening(covariance, ridge=RIDGE).astype(np.float32),
        }
        coarse = [
            survey.coarse(whitened(each["vectors"], model) * each["counts"]) for each in features
        ]
        return model | {"dictionary": shortlist.learn_words(coarse)}

    def encode(self, features: Arrays) -> Arrays:
        cells = whitened(features["vectors"], self.model) * features["counts"]
        coarse = survey.coarse(cells)
        return {
            "cells": _as_bytes(cells),
            "coarse": _as_bytes(coarse),
            **{
                name: array for name, array in features.items() if name not in ("vectors", "counts")
            },
            **shortlist.key(coarse, self.model["dictionary"]),
        }

    def index(self, templates: Sequence[Arrays]) -> Arrays:
        return shortlist.index(templates, self.model["dictionary"])

    def index_of_rows(self, block: Block, rows: np.ndarray) -> Arrays:
        return restricted(block.index, rows)

    def prepare(self, sample: Sample, options: SearchOptions) -> Probe:
        mark = read_mark(sample.picture, options)
        return Probe(sample.picture, mark, plan_looks(mark))

    def score(self, probe: Probe, references: References) -> Scores:
        narrowed = narrow(probe.mark, probe.looks, self.model, references)
        rows, exhaustive = narrowed.rows, probe.mark.options.exhaustive
        cells = [references.array("cells", row) for row in rows.tolist()]
        matches = close_look.best_matches(probe.mark, narrowed.looks, self.model, cells)
        best = np.argsort(-matches.scores, kind="stable")[: None if exhaustive else STRETCHED]
        fine = matches.scores + stretch_gains(cells, matches, best)

        # The rest keep their order, below every reference that was looked at closely.
        values = narrowed.values + fine.min() - narrowed.values[rows].min() - 1
        values[rows] = fine
        values /= BYTES_PER_UNIT
        matrices = np.full((len(values), 2, 3), np.nan)
        matrices[rows] = (references.take("to_picture", rows) @ matches.matrices)[:, :2]

        wear = np.full(len(values), np.nan)
        clear = [row for row in rows[best][: None if exhaustive else WORN] if values[row] > CLEAR]
        wear[clear] = wear_scores(
            probe.picture, [references[row] for row in clear], matrices[clear]
        )
        values += WEAR_WEIGHT * np.fmax(wear, 0)
        notes = probe.mark.notes
        if references.array("sized_by_outline", int(values.argmax())):
            notes += (SIZED_BY_OUTLINE,)
        close = np.zeros(len(values), bool)
        close[rows] = True
        return Scores(values, matrices, {"wear": wear}, notes, close)

    def same_pattern(self, scores: Scores) -> np.ndarray:
        return scores.values >= SAME_PATTERN

    def resemblances(self, templates: Sequence[Arrays], references: References) -> np.ndarray:
        return shortlist.resemblances(templates, references)

    def inspect(self, sample: Sample) -> Inspection:
        return pictures.stages(sample.picture, self.model)

    def refine(self, probe: Sample, reference: Sample, pose: Pose) -> Pose:
        return Pose.from_matrix(
            refined_pose(probe.picture, reference.picture, np.array(pose.matrix))
        )

    def measure(self, probe: Sample, reference: Sample, pose: Pose | None) -> Mapping[str, float]:
        worn = pose and compare_wear(probe.picture, reference.picture, np.array(pose.matrix))
        return worn.figures if worn else {}

    def evidence(self, probe: Sample, reference: Sample, pose: Pose | None) -> Arrays:
        if pose is None:
            return {}
        shown = {
            "Agreement (green)": pictures.agreement(
                probe.picture, reference.picture, pose, self.model
            )
        }
        if worn := compare_wear(probe.picture, reference.picture, np.array(pose.matrix)):
            shown["Fine differences"] = worn.picture
        return shown
