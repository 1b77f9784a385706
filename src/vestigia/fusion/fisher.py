"""The default: shading and edges of each view, whitened within subjects, compared by cosine."""

from collections.abc import Sequence

import numpy as np

from vestigia.fusion.descriptors import CELLS, DIRECTIONS, edge_directions, low_pass, pooled
from vestigia.fusion.discriminant import fit_discriminant
from vestigia.fusion.matching import ViewMethod, commonest_views, packed_names
from vestigia.fusion.thumbnails import JITTER, Move, posed
from vestigia.numerics.covariance import unit_length
from vestigia.numerics.threads import parallel_map
from vestigia.options import MIRROR
from vestigia.templates import Arrays

SHADING_WEIGHT = 0.25  # Beside edges at 1: shading follows the lighting more than they do.
SEARCHED_TURNS = tuple(Move(angle_deg=angle) for angle in (0, -10, 10, -20, 20))


def descriptors(thumbnails: np.ndarray) -> np.ndarray:
    """(poses, 768), the same at any exposure."""
    roots = np.sqrt(thumbnails[..., 0])
    shading = low_pass(roots).reshape(len(roots), -1)
    shading = unit_length(shading - shading.mean(axis=1, keepdims=True))
    edges = unit_length(edge_directions(roots).reshape(len(roots), -1))
    return np.hstack([SHADING_WEIGHT * shading, edges])


def _kept_shares(thumbnails: np.ndarray) -> np.ndarray:
    """For each value of `descriptors`, how much of its area was not painted out."""
    kept = thumbnails[..., 1]
    shading = (low_pass(kept) / 2).clip(0, 1).reshape(len(kept), -1)
    return np.hstack([shading, np.tile(pooled(kept).reshape(len(kept), -1), DIRECTIONS)])


def _fit_view(thumbnails: Sequence[np.ndarray], subjects: Sequence[str]) -> Arrays:
    # Moved and mirrored copies show how a subject varies, even if it has only one sample.
    copies = list(parallel_map(lambda t: descriptors(posed(t, JITTER, mirror=True)), thumbnails))
    labels = np.unique(subjects, return_inverse=True)[1]
    mean, weights = fit_discriminant(np.concatenate(copies), labels.repeat(len(copies[0])))
    # A featureless subject joins the mean, which would otherwise cancel a gallery of one.
    edges = mean[-DIRECTIONS * CELLS**2 :]
    featureless = np.r_[np.zeros(len(mean) - len(edges)), np.full(len(edges), edges.mean())]
    mean += (featureless - mean) / (labels.max() + 2)
    return {"mean": mean.astype(np.float32), "weights": weights.astype(np.float32)}


class Fisher(ViewMethod):
    mirror = MIRROR

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        views = commonest_views(features)
        fitted = []
        for view in views:
            rows = [row for row, sample in enumerate(features) if view in sample]
            fitted.append(_fit_view([features[r][view] for r in rows], [subjects[r] for r in rows]))
        stacked = {name: np.stack([each[name] for each in fitted]) for name in fitted[0]}
        return stacked | {"views": packed_names(views)}

    def poses(self, small: np.ndarray) -> np.ndarray:
        return posed(small, SEARCHED_TURNS, self.mirror)

    def project(self, thumbnails: np.ndarray, view: str) -> np.ndarray:
        # A view that is new to the model borrows the commonest one's weights.
        number = self.views.index(view) if view in self.views else 0
        centred = descriptors(thumbnails) - self.model["mean"][number]
        if thumbnails[..., 1].min() < 0.999:  # Moving a thumbnail rounds its shares a little.
            centred *= _kept_shares(thumbnails)
        return unit_length(centred @ self.model["weights"][number])

    def similarity(self, probe: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> np.ndarray:
        # Each view finds its own pose, since two cameras need not be aligned.
        cosines = [(a @ b.T).max(axis=0) for a, b in zip(probe, others, strict=True)]
        return np.mean(cosines, axis=0).clip(-1, 1)

    def stages(self, small: np.ndarray) -> dict[str, np.ndarray]:
        roots = np.sqrt(small[None, ..., 0])
        edges = edge_directions(roots)[0]
        # The directions lie as on a compass, around the strongest of them.
        compass = np.concatenate([edges, edges.max(axis=0, keepdims=True)])
        compass = np.pad(compass, ((0, 0), (1, 1), (1, 1)), constant_values=edges.max())
        tiles = [[compass[n] for n in row] for row in ((1, 2, 3), (0, 8, 4), (7, 6, 5))]
        return {"Shading": low_pass(roots)[0], "Edges by direction": np.block(tiles)}
