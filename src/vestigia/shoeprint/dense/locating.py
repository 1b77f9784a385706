"""Finding the tread in a picture, by the network's own map of where tread shows."""

import heapq
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vestigia.numerics.geometry import grid_points, moved, similarity
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.rendering import Canvas, Rendering, evened, render
from vestigia.shoeprint.dense.scale import Scale, first_scale, further_scales, zoom_priors
from vestigia.shoeprint.preprocess.grain import grain_of, less_its_grain
from vestigia.shoeprint.preprocess.mark import Mark

PALM = 7  # Vectors


@dataclass(frozen=True, eq=False)
class Tread:
    points: np.ndarray  # (n, 2) in the mark's image
    shares: np.ndarray  # Of all the tread, at each point
    log_priors: dict[float, float]  # For each zoom that may take the image to the working scale
    # The first pass, over the whole picture, with its scale and the turn that others count from.
    rendering: Rendering
    scale: Scale
    angle_deg: float
    grain_deg: float | None = None  # As `grain_of`, if a floor's grain has been taken out

    @property
    def filled(self) -> float:
        """The share of the picture that shows tread."""
        return len(self.points) / self.rendering.features.tread.size

    def trust_in(self, zoom: float, config: Config) -> float:
        """Apart from its prior. It is 1 at the likeliest zoom."""
        likeliest = max(self.log_priors, key=self.log_priors.__getitem__)
        return (zoom / likeliest) ** (config.fragment_power * self.scale.of_fragment)

    def clearness(self, config: Config) -> float:
        return _clearness(self.rendering, config)


def _clearness(rendering: Rendering, config: Config) -> float:
    """How plainly the best palm-sized part shows tread."""
    importance = rendering.features.importance(config)
    return float(cv2.blur(importance, (PALM, PALM), borderType=cv2.BORDER_REFLECT).max())


def _through_grain(rendering: Rendering, config: Config) -> tuple[Rendering, float | None]:
    """Without the floor's grain, if the tread is faint and shows more plainly so."""
    if (clearness := _clearness(rendering, config)) < config.faint:
        grain_deg, agreement = grain_of(rendering.even)
        if agreement > config.grained:
            rival = render(less_its_grain(rendering.even, grain_deg), rendering.canvas)
            if _clearness(rival, config) > config.clearer * clearness:
                return rival, grain_deg
    return rendering, None


def locate(mark: Mark, upright: bool, config: Config, scale: Scale | None = None) -> Tread:
    scale, angle_deg = scale or first_scale(mark), 0 if upright else mark.box.angle_deg
    canvas = Canvas.showing(mark.corners, similarity(angle_deg, scale.zoom), mark.image)
    rendering, grain_deg = _through_grain(render(evened(mark.image, scale.zoom), canvas), config)

    likelihood = cv2.blur(rendering.features.tread, (3, 3), borderType=cv2.BORDER_REFLECT)
    excess = likelihood.ravel() - config.least_tread * likelihood.max()
    shown = excess > 0
    points = moved(
        grid_points(canvas.shape)[shown], mark.image.matrix @ np.linalg.inv(canvas.matrix)
    )
    shares = excess[shown].astype(float) / excess[shown].sum()
    filled = float(shown.mean())
    if scale.is_guess and filled > config.fragment_filled:
        scale = replace(
            scale, of_fragment=_clearness(rendering, config) < config.fragment_clearness
        )
    log_priors = zoom_priors(scale, points, shares, filled, config)
    return Tread(points, shares, log_priors, rendering, scale, angle_deg, grain_deg)


def suits_its_scale(tread: Tread, config: Config) -> bool:
    """Whether its stated scale is among those that would be tried if it were unknown."""
    likely = zoom_priors(Scale(1, is_guess=True), tread.points, tread.shares, tread.filled, config)
    return 1 in likely


def further_treads(mark: Mark, first: Tread, upright: bool, config: Config) -> list[Tread]:
    """At sizes that the first guess passed over, where the network sees tread more clearly."""
    scales = further_scales(mark, first.scale, first.log_priors, config)
    least = max(config.faint, config.clearer * first.clearness(config))
    treads = (locate(mark, upright, config, scale) for scale in scales)
    clearer = (tread for tread in treads if tread.clearness(config) > least)
    return heapq.nlargest(config.most_further, clearer, key=lambda tread: tread.clearness(config))
