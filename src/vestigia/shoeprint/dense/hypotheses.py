"""Pose hypotheses: the turns, sizes, mirrorings and places at which a mark may lie on a sole.

They depend on the mark alone. Each has a prior, so that an unlikely one needs a better match.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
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
from vestigia.shoeprint.preprocess.mark import Mark
from vestigia.templates import Arrays


@dataclass(frozen=True, eq=False)
class Hypothesis:
    vectors: np.ndarray  # Whitened and weighted, as they would lie on an upright sole
    matrix: np.ndarray  # From the picture's pixels to (column, row) of `vectors`
    trust: float  # Its scores are multiplied by this: 1 for the likeliest

    # A wrong sole's score spreads in step with the length of the map, so each is divided by it.
    @cached_property
    def coarse(self) -> np.ndarray:
        coarse = halved(self.vectors[..., :COARSE_CHANNELS])
        return coarse * (self.trust / (float(np.linalg.norm(coarse)) + 1e-12))

    @cached_property
    def fine_scale(self) -> float:
        return self.trust / (float(np.linalg.norm(self.vectors)) + 1e-12)


def hypotheses(
    mark: Mark, tread: Tread, model: Arrays, options: Request, config: Config
) -> list[Hypothesis]:
    """The likeliest first."""
    plans = plan_renderings(mark, tread, options.upright, config)
    zooms = list({plan.zoom for plan in plans} - {tread.scale.zoom})
    evens = dict(zip(zooms, parallel_list(partial(evened, mark.image), zooms), strict=True))
    evens[tread.scale.zoom] = tread.rendering.even

    def of_plan(plan: Plan) -> list[Hypothesis]:
        rendering = render(evens[plan.zoom], plan.canvas) if plan.canvas else tread.rendering
        to_map, found = rendering.canvas.matrix @ np.linalg.inv(mark.image.matrix), []
        for place, corners in plan.places:
            part = _part(rendering, moved(corners, to_map), config)
            trust = math.exp(config.prior_weight * place.log_prior)
            found += [_posed(part, pose, model, trust) for pose in _poses(place, options, mark)]
        return found

    found = [each for made in parallel_list(of_plan, plans) for each in made]
    return sorted(found, key=lambda hypothesis: -hypothesis.trust)


def _poses(place: Place, options: Request, mark: Mark) -> Iterator[int]:
    quarters = int(place.turn_deg // 90)
    # References are kept as prints, so the same foot's lift is a mirror image.
    mirrorings = (0, 1) if options.mirror else (int(is_reversed(mark.picture.capture)),)
    for mirrored, half in product(mirrorings, range(2 - options.upright)):
        # A pose mirrors first, which reverses the quarter turns that make the place upright.
        yield 4 * mirrored + ((-quarters if mirrored else quarters) + 2 * half) % 4


@dataclass(frozen=True, eq=False)
class _Part:
    vectors: np.ndarray
    weights: np.ndarray
    matrix: np.ndarray  # From the picture's pixels to vectors, counted from the middle


def _part(rendering: Rendering, corners: np.ndarray, config: Config) -> _Part:
    """What lies between some points of a rendering's feature map."""
    features, last = rendering.features, np.array(rendering.canvas.shape[::-1]) - 1
    ends = np.clip([corners.min(axis=0), corners.max(axis=0)], 0, last).round().astype(int)
    part = np.s_[ends[0, 1] : ends[1, 1] + 1, ends[0, 0] : ends[1, 0] + 1]
    return _Part(
        features.vectors[part],
        features.importance(config)[part],
        shift(*-ends.mean(axis=0)) @ rendering.canvas.matrix,
    )


def _posed(part: _Part, pose: int, model: Arrays, trust: float) -> Hypothesis:
    # Permuting the model's few numbers gives what permuting every vector's channels would.
    order = posed_channels(len(model["mean"]), pose).argsort()
    vectors = whitened(part.vectors, {name: model[name][order] for name in ("mean", "whitening")})
    vectors = np.ascontiguousarray(posed(vectors * part.weights[..., None], pose))
    middle = shift((vectors.shape[1] - 1) / 2, (vectors.shape[0] - 1) / 2)
    return Hypothesis(vectors, middle @ pose_matrix(pose) @ part.matrix, trust)
