"""Finding the tread in a picture, by the network's own map of where tread shows."""

from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.numerics.geometry import grid_points, moved, similarity
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.rendering import Canvas, Rendering, evened, render
from vestigia.shoeprint.dense.scale import Scale, first_scale, zoom_priors
from vestigia.shoeprint.preprocess.mark import Mark


@dataclass(frozen=True, eq=False)
class Tread:
    points: np.ndarray  # (n, 2) in the mark's image
    shares: np.ndarray  # Of all the tread, at each point
    log_priors: dict[float, float]  # For each zoom that may take the image to the working scale
    # The first pass, over the whole picture, with its scale and the turn that others count from.
    rendering: Rendering
    scale: Scale
    angle_deg: float


def locate(mark: Mark, upright: bool, config: Config) -> Tread:
    scale, angle_deg = first_scale(mark), 0 if upright else mark.box.angle_deg
    canvas = Canvas.showing(mark.corners, similarity(angle_deg, scale.zoom), mark.image)
    rendering = render(evened(mark.image, scale.zoom), canvas)

    likelihood = cv2.blur(rendering.features.tread, (3, 3), borderType=cv2.BORDER_REFLECT)
    excess = likelihood.ravel() - config.least_tread * likelihood.max()
    shown = excess > 0
    points = moved(
        grid_points(canvas.shape)[shown], mark.image.matrix @ np.linalg.inv(canvas.matrix)
    )
    shares = excess[shown].astype(float) / excess[shown].sum()
    log_priors = zoom_priors(scale, points, shares, float(shown.mean()), config)
    return Tread(points, shares, log_priors, rendering, scale, angle_deg)
