"""`fused`, the default: five whitened views of the feet, and likelihood ratios of load and gait.

Prints that agree as closely as one person's repeated walks decide the match. Prints that do not
may come from other shoes, so the score then rests on what the soles do not change.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice, product

import cv2
import numpy as np

from vestigia.method import SIMULATED, Scores, SearchOptions
from vestigia.numerics.covariance import unit_length
from vestigia.samples.sample import Sample
from vestigia.templates import Arrays, References
from vestigia.trail import bare_feet
from vestigia.trail.alignment import Alignment, upright_canvas, upright_print
from vestigia.trail.base import Probe, TrailMethod, screened_walks
from vestigia.trail.gait import Gait, caveats
from vestigia.trail.habits import fit_habits, habits_of, log_likelihood_ratios
from vestigia.trail.pressure import Field, field_log_ratios, fields
from vestigia.trail.views import Feet, View, feet_of, standardised
from vestigia.trail.walk import SIDES, Walk

RIGID = Alignment("rigid", cv2.MOTION_EUCLIDEAN)
VIEWS = (
    # The print as it is: its size, tread and wear.
    View("tread", RIGID, cell_mm=6),
    # Its contours, which change less with the load than its levels do.
    View("edges", RIGID, cell_mm=12, edges=True),
    # Stretched to a common size, so that heel, ball and toes each meet their like.
    View("shape", Alignment("stretched", cv2.MOTION_AFFINE), cell_mm=8),
    # The ball and toes, registered by themselves.
    View("forefoot", Alignment("forefoot", cv2.MOTION_EUCLIDEAN, forefoot_only=True), cell_mm=8),
    # With the grooves filled in: where the weight falls.
    View("load", Alignment("filled", cv2.MOTION_AFFINE, groove_mm=21), cell_mm=12),
)
ALIGNMENTS = tuple(dict.fromkeys(view.alignment for view in VIEWS))
FIELDS = (
    # How fully each region prints, for trails made in the same shoes.
    Field("contact", "contact", right_sign=1, components=40),
    # The load on the rubber alone, for trails made in different ones.
    Field("pressure", "pressure", right_sign=1, components=20, sole_share=0.35),
    # Both shoes of a pair have one tread, so it cancels from their difference.
    Field("asymmetry", "pressure", right_sign=-1, components=25, sole_share=0.15),
)
PARTS: tuple[View | Field, ...] = (*VIEWS, *FIELDS)
# Fixed, because a gallery with one pair of shoes each would learn to trust the tread alone.
# The views' weights add up to 1, so a score is roughly in standard deviations of the cohort.
WEIGHTS = {"tread": 0.22, "edges": 0.22, "shape": 0.22, "forefoot": 0.22, "load": 0.12}
WEIGHTS |= {"contact": 0.27, "pressure": 0.19, "asymmetry": 0.31, "gait": 0.44}
# The cosine between two of one person's walks. A few pairs flatter it, having taught the
# whitening, so the assumed value counts for this many.
ASSUMED_AGREEMENT, ASSUMED_PAIRS = 0.75, 8
# No more than this is expected, since a probe is seldom made on the day of enrolment.
HIGHEST_AGREEMENT = 0.95
# The soles are doubted once prints disagree this many times more than that, give or take.
DOUBT_RATIO, DOUBT_SOFTNESS = 1.7, 0.2
# Enough to rank by, where a small gallery has taught the other parts little.
DOUBTED_WEIGHT = 0.05
# The cohort's mean is not quite everyone's, and all who are outside it share that error. So their
# cosines with each other are higher, by this much over one more than the cohort's people.
NEWCOMER_LIKENESS = 0.6
# Only a trail that is itself in the cohort comes this near to one of them.
SAME_TRAIL_COSINE = 0.999
# Of a sample whose prints are in doubt, this many more readings are tried.
MOST_OTHER_READINGS = 7
IN_DOUBT = "The side or direction of a print is in doubt, so both were tried."


class Fused(TrailMethod):
    version = 4
    fit_limit = 300

    def describe_walks(self, walks: Sequence[Walk]) -> Arrays:
        falls = [fall for walk in walks for fall in walk.footfalls]
        canvases = np.array([upright_canvas(fall) for fall in falls])
        return {
            **fields(canvases),
            "prints": np.array([upright_print(canvas) for canvas in canvases], np.float16),
            "sides": np.array([SIDES.index(fall.side) for fall in falls]),
            "habits": habits_of(Gait.of(walks)),
        }

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        model = dict(fit_habits(np.array([each["habits"] for each in features]), subjects))
        trails, sides = ([each[name] for each in features] for name in ("prints", "sides"))
        model |= {f"target.{each.name}": each.target(trails) for each in ALIGNMENTS}
        pictures = [_pictures(model, prints) for prints in trails]
        parts = {field.name: dict(field.fit(features, subjects)) for field in FIELDS}
        for view in VIEWS:
            parts[view.name] = dict(
                view.fit([each[view.name] for each in pictures], sides, subjects)
            )
        model |= {f"{name}.{n}": a for name, part in parts.items() for n, a in part.items()}
        # As many as one walker may have in the cohort, but never most of it.
        trimmed = min(max(Counter(subjects).values()), len(subjects) // 2)
        agreement = _usual_agreement([parts[view.name]["cohort"] for view in VIEWS], subjects)
        likeness = NEWCOMER_LIKENESS / (len(set(subjects)) + 1)
        figures = {"agreement": agreement, "trimmed": trimmed, "newcomer likeness": likeness}
        return model | {name: np.array([value]) for name, value in figures.items()}

    @cached_property
    def _models(self) -> dict[str, Arrays]:
        return {
            part.name: {
                name.removeprefix(f"{part.name}."): array
                for name, array in self.model.items()
                if name.startswith(f"{part.name}.")
            }
            for part in PARTS
        }

    @cached_property
    def _cohorts(self) -> dict[str, Feet]:
        return {view.name: Feet.of(self._models[view.name]["cohort"]) for view in VIEWS}

    def _as_probe(self, features: Arrays) -> dict[str, np.ndarray]:
        models, pictures = self._models, _pictures(self.model, features["prints"])
        return {
            **{
                name: feet_of(models[name], own, features["sides"])
                for name, own in pictures.items()
            },
            **{field.name: field.encode(models[field.name], features) for field in FIELDS},
            "habits": features["habits"],
        }

    def encode(self, features: Arrays) -> Arrays:
        own = self._as_probe(features)
        is_newcomer = self._cohorts["tread"].cosines(own["tread"]).max() < SAME_TRAIL_COSINE
        return own | {"likeness": (is_newcomer * self.model["newcomer likeness"]).astype("f4")}

    def prepare(self, sample: Sample, options: SearchOptions) -> Probe:
        walks = screened_walks(sample)
        readings = product(*([walk, *walk.other_readings()] for walk in walks))
        features = list(map(self.describe_walks, islice(readings, 1 + MOST_OTHER_READINGS)))
        templates, excess = list(map(self._as_probe, features)), 0.0
        notes = caveats(walks) + (IN_DOUBT,) * (len(templates) > 1)
        if SIMULATED in self.model and bare_feet.is_bare(features[0]["prints"][0]):
            notes, excess = (*notes, bare_feet.NOTE), bare_feet.EXCESS
            for own, view in product(templates, VIEWS):
                cohort = self._models[view.name]["cohort"]
                own[view.name] = bare_feet.distinctive(own[view.name], cohort)
        return Probe(templates[0], notes, tuple(templates[1:]), excess)

    def have_gait(self, references: References) -> np.ndarray:
        return np.isfinite(references.stack("habits")).any(axis=1)

    def score(self, probe: Probe, references: References) -> Scores:
        parts, values = self._parts(probe.template, references)
        for template in probe.others:  # Each reference takes the reading that suits it best
            other, sums = self._parts(template, references)
            parts = {name: np.where(sums > values, other[name], own) for name, own in parts.items()}
            values = np.maximum(values, sums)
        notes = probe.notes + _what_was_used(probe.template, parts["gait"])
        if probe.excess:
            parts = {**parts, "bare feet": np.full(len(values), -probe.excess)}
        return Scores(values - probe.excess, parts=parts, notes=notes)

    def _parts(self, template: Arrays, references: References) -> tuple[Arrays, np.ndarray]:
        """Each weighted part, and their sum."""
        (trimmed,) = self.model["trimmed"]
        enrolled = references.cached("feet", lambda: _enrolled_feet(references))
        cosines = {name: feet.cosines(template[name]) for name, feet in enrolled.items()}
        habits = references.cached("habits by row", lambda: references.stack("habits").T.copy())
        loose, tight = log_likelihood_ratios(self.model, template["habits"], habits)
        # Without gait there is nothing to fall back on: the views decide, and count in full.
        no_gait = np.isnan(loose)
        same_soles = np.where(no_gait, 1, self._belief_in_same_soles(cosines))
        trust = DOUBTED_WEIGHT + (1 - DOUBTED_WEIGHT) * same_soles
        likeness = references.stack("likeness")[:, 0]
        evidence = {
            name: trust * standardised(own - likeness, cohort.cosines(template[name]), trimmed)
            for (name, cohort), own in zip(self._cohorts.items(), cosines.values(), strict=True)
        }
        for name, share in (
            ("contact", same_soles),
            ("pressure", 1 - same_soles),
            ("asymmetry", 1),
        ):
            ratios = field_log_ratios(self._models[name], template[name], references.stack(name))
            evidence[name] = np.where(no_gait, np.nan, share * ratios)
        evidence["gait"] = loose + same_soles * (tight - loose)
        parts = {name: WEIGHTS[name] * values for name, values in evidence.items()}
        return parts, np.nansum(list(parts.values()), axis=0)

    def _belief_in_same_soles(self, cosines: Mapping[str, np.ndarray]) -> np.ndarray:
        ratio = (1 - np.mean(list(cosines.values()), axis=0)) / (1 - self.model["agreement"])
        return (1 + np.tanh((DOUBT_RATIO - ratio) / (2 * DOUBT_SOFTNESS))) / 2


def _pictures(model: Arrays, prints: np.ndarray) -> dict[str, np.ndarray]:
    registered = {each: each.apply(prints, model[f"target.{each.name}"]) for each in ALIGNMENTS}
    return {view.name: view.pictures(registered[view.alignment]) for view in VIEWS}


def _usual_agreement(cohorts: Sequence[np.ndarray], subjects: Sequence[str]) -> float:
    """From each view's trails."""
    mates = np.triu(np.equal.outer(subjects, subjects), 1)
    if not mates.any():
        return ASSUMED_AGREEMENT
    vectors = [unit_length(each.reshape(len(each), -1)) for each in cohorts]
    cosines = np.mean([each @ each.T for each in vectors], axis=0)
    agreement = np.average(
        [np.median(cosines[mates]), ASSUMED_AGREEMENT], weights=[mates.sum(), ASSUMED_PAIRS]
    )
    return min(float(agreement), HIGHEST_AGREEMENT)


def _enrolled_feet(references: References) -> dict[str, Feet]:
    return {
        view.name: Feet.of(np.concatenate([block.stack(view.name) for block in references.blocks]))
        for view in VIEWS
    }


def _what_was_used(template: Arrays, gait: np.ndarray) -> tuple[str, ...]:
    sides = [side for side, foot in zip(SIDES, template["tread"], strict=True) if foot.any()]
    maps = "left and right tread maps" if len(sides) == 2 else f"{sides[0]} tread map"
    if np.isnan(template["habits"]).all():
        return (f"Only the maps that exist were used: the {maps}, and no gait.",)
    notes = [] if len(sides) == 2 else [f"Only the maps that exist were used: the {maps}."]
    if np.isnan(gait).any():
        notes.append("Some references have no gait, and are scored on their tread maps only.")
    return tuple(notes)
