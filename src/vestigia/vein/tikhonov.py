"""The dictionary's two weights by Tikhonov's rule, which the paper cites but does not spell out.

Here it is the discrepancy principle: regularise as strongly as leaves the fit within the noise. The
noise is what differs between frames of one hand, on top of what the atoms cannot fit at all.
"""

from collections.abc import Sequence

import numpy as np

from vestigia.vein.dictionary import Weights, scatter_matrix

SPARSITIES = np.geomspace(1e-5, 10, 61)
# As shares of λ₁, which λ₂ must stay below for the cost to have a minimum.
SCATTER_SHARES = np.linspace(0, 0.9, 19)


def chosen_weights(features: np.ndarray, hands: Sequence[str], atoms: np.ndarray) -> Weights | None:
    """The highest λ₁ within the noise, then the highest λ₂. None if no hand has two frames."""
    if (repeats := len(hands) - len(set(hands))) == 0:
        return None
    _, singular, axes = np.linalg.svd(atoms, full_matrices=False)
    # In these two bases the best codes are found one by one. The scatter term is +1 along the ways
    # in which one hand's frames differ, −1 along those in which hands do, and 0 along the mean.
    signs, samples = np.linalg.eigh(scatter_matrix(hands))
    squares = np.square(samples.T @ features @ axes.T)
    noise = squares[signs > 0.5].sum() * len(hands) / repeats

    def is_within_noise(weights: Weights) -> bool:
        penalties = weights.sparsity + weights.scatter * signs[:, None]
        return bool(np.vdot(squares, np.square(penalties / (singular**2 + penalties))) <= noise)

    sparsity = max((w for w in SPARSITIES if is_within_noise(Weights(w, 0))), default=SPARSITIES[0])
    pairs = [Weights(float(sparsity), float(share * sparsity)) for share in SCATTER_SHARES]
    return next(filter(is_within_noise, pairs[::-1]), pairs[0])
