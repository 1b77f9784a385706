"""Pose hypotheses: the turns, sizes, mirrorings and places at which a mark may lie on a sole.

They depend on the mark alone. Each has a prior, so that an unlikely one needs a better match.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from vestigia.numerics.geometry import moved, shift
from vestigia.numerics.threads import parallel_list
from vestigia.samples.capture import is_reversed
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.locating import Tread
from vestigia.shoeprint.dense.places import Place, Plan, plan_renderings
from vestigia.shoeprint.dense.poses import pose_matrix, posed, posed_channels
from vestigia.shoeprint.dense.rendering import Rendering, evened, render
from vestigia.shoeprint.dense.request import Request
from vestigia.shoeprint.dense.template import COARSE_CHANNELS, halved, whitened
from vestigia.shoeprint.preprocess.grain import less_its_grain
from vestigia.shoeprint.preprocess.image import NormalisedImage
from vestigia.shoeprint.preprocess.mark import Mark
from vestigia.templates import Arrays


@dataclass(frozen=True, eq=False)
class Hypothesis:
    vectors: np.ndarray  # Whitened and weighted, as they would lie on an upright sole
    matrix: np.ndarray  # From the picture's pixels to (column, row) of `vectors`
    trust: float  # Its scores are multiplied by this: 1 for the likeliest
    even: NormalisedImage | None = None  # What the network read, if it is still at hand

    # A wrong sole's score spreads in step with the length of the map, so each is divided by it.
    @cached_property
    def coarse(self) -> np.ndarray:
        coarse = halved(self.vectors[..., :COARSE_CHANNELS])
        return coarse * (self.trust / (float(np.linalg.norm(coarse)) + 1e-12))

    @cached_property
    def fine_scale(self) -> float:
        return self.trust / (float(np.linalg.norm(self.vectors)) + 1e-12)


@dataclass(frozen=True, eq=False)
class Part:
    """What the network made of one place in a mark. It depends on no gallery's model."""

    vectors: np.ndarray
    weights: np.ndarray
    matrix: np.ndarray  # From the picture's pixels to vectors, counted from the middle
    trust: float = 1
    quarters: int = 0  # The quarter turns that stand it upright
    even: NormalisedImage | None = None

    def pose(self, mirrored: int, half_turned: int) -> int:
        # A pose mirrors first, which reverses the quarter turns that make the place upright.
        quarters = -self.quarters if mirrored else self.quarters
        return 4 * mirrored + (quarters + 2 * half_turned) % 4

    def hypothesis(self, pose: int, model: Arrays) -> Hypothesis:
        # Permuting the model's few numbers gives what permuting every vector's channels would.
        order = posed_channels(len(model["mean"]), pose).argsort()
        permuted = {name: model[name][order] for name in ("mean", "whitening")}
        vectors = whitened(self.vectors, permuted) * self.weights[..., None]
        vectors = np.ascontiguousarray(posed(vectors, pose))
        middle = shift((vectors.shape[1] - 1) / 2, (vectors.shape[0] - 1) / 2)
        return Hypothesis(vectors, middle @ pose_matrix(pose) @ self.matrix, self.trust, self.even)


def hypotheses(
    mark: Mark, tread: Tread, model: Arrays, options: Request, config: Config
) -> list[Hypothesis]:
    """The likeliest first."""
    parts = mark_parts(mark, tread, options.upright, config)
    return posed_parts(parts, model, options, mark.picture.capture)


def mark_parts(mark: Mark, tread: Tread, upright: bool, config: Config) -> list[Part]:
    """The likeliest first."""
    plans = plan_renderings(mark, tread, upright, config)
    zooms = list({plan.zoom for plan in plans} - {tread.scale.zoom})

    def at_zoom(zoom: float) -> NormalisedImage:
        even = evened(mark.image, zoom)
        return even if tread.grain_deg is None else less_its_grain(even, tread.grain_deg)

    evens = dict(zip(zooms, parallel_list(at_zoom, zooms), strict=True))
    evens[tread.scale.zoom] = tread.rendering.even

    def of_plan(plan: Plan) -> list[Part]:
        rendering = render(evens[plan.zoom], plan.canvas) if plan.canvas else tread.rendering
        to_map = rendering.canvas.matrix @ np.linalg.inv(mark.image.matrix)
        trust = tread.trust_in(plan.zoom, config)
        return [_part(rendering, moved(at, to_map), p, trust, config) for p, at in plan.places]

    found = [each for made in parallel_list(of_plan, plans) for each in made]
    return sorted(found, key=lambda part: -part.trust)


def posed_parts(
    parts: Sequence[Part], model: Arrays, options: Request, capture: str | None = None
) -> list[Hypothesis]:
    """Each part at every pose that the options allow."""
    # References are kept as prints, so the same foot's lift is a mirror image.
    mirrorings = (0, 1) if options.mirror else (int(is_reversed(capture)),)
    ways = list(product(mirrorings, range(2 - options.upright)))

    def of_part(part: Part) -> list[Hypothesis]:
        return [part.hypothesis(part.pose(*way), model) for way in ways]

    return [each for made in parallel_list(of_part, parts) for each in made]


def _part(
    rendering: Rendering, corners: np.ndarray, place: Place, trust: float, config: Config
) -> Part:
    """What lies between some points of a rendering's feature map."""
    features, last = rendering.features, np.array(rendering.canvas.shape[::-1]) - 1
    ends = np.clip([corners.min(axis=0), corners.max(axis=0)], 0, last).round().astype(int)
    part = np.s_[ends[0, 1] : ends[1, 1] + 1, ends[0, 0] : ends[1, 0] + 1]
    return Part(
        features.vectors[part],
        features.importance(config)[part],
        shift(*-ends.mean(axis=0)) @ rendering.canvas.matrix,
        trust * math.exp(config.prior_weight * place.log_prior),
        int(place.turn_deg // 90),
        rendering.even,
    )
