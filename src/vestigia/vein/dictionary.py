"""The dictionary of Jia et al. (2015): its cost, training and coding.

Features X are (samples, d), codes A are (samples, k) and atoms D are (k, d). The cost is

    ‖X − AD‖² + λ₁‖A‖² + λ₂(within-hand scatter of A − between-hand scatter of A).

The paper's own form of the last term is lost. In this one the between-hand scatter is at most
‖A‖², so with λ₂ < λ₁ the cost is never negative and each half-step has one minimum.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.numerics.covariance import unit_length

# The paper gives neither of these two. Each new atom brings more rounds, so a few suffice.
FIRST_ATOMS = 10
ROUNDS_PER_SIZE = 2
# The paper stops once the gradient is small; this is its size relative to the right-hand side.
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Weights:
    """λ₁ and λ₂. The defaults are the paper's Table 1."""

    sparsity: float = 0.05
    scatter: float = 0.005


PUBLISHED = Weights()


@dataclass(frozen=True, eq=False)
class Training:
    atoms: np.ndarray
    costs: list[float]  # After every half-step, through all sizes of the dictionary


def conjugate_directions(
    apply: Callable[[np.ndarray], np.ndarray], target: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Solve `apply(x) = target` for a symmetric, positive semi-definite linear `apply`."""
    solution = start.astype(np.float64)
    direction = residual = target - apply(solution)
    error, enough = np.vdot(residual, residual), TOLERANCE**2 * np.vdot(target, target)
    # Exact arithmetic would need no more steps than there are unknowns.
    for _ in range(2 * start.size):
        if error <= enough:
            break
        change = apply(direction)
        step = error / np.vdot(direction, change)
        solution += step * direction
        residual = residual - step * change
        previous, error = error, np.vdot(residual, residual)
        direction = residual + error / previous * direction
    return solution


def scatter_matrix(hands: Sequence[str]) -> np.ndarray:
    """S (samples, samples) such that the sum of A * SA is within- less between-hand scatter."""
    same = np.equal.outer(*[np.unique(hands, return_inverse=True)[1]] * 2)
    hand_means = same / same.sum(axis=1)
    return (np.eye(len(hands)) - hand_means) - (hand_means - 1 / len(hands))


def cost(
    features: np.ndarray,
    codes: np.ndarray,
    atoms: np.ndarray,
    scatter: np.ndarray,
    weights: Weights = PUBLISHED,
) -> float:
    return float(
        np.square(features - codes @ atoms).sum()
        + weights.sparsity * np.square(codes).sum()
        + weights.scatter * np.vdot(codes, scatter @ codes)
    )


def _gram(atoms: np.ndarray, weights: Weights) -> np.ndarray:
    return atoms @ atoms.T + weights.sparsity * np.eye(len(atoms))


def best_codes(
    features: np.ndarray,
    codes: np.ndarray,
    atoms: np.ndarray,
    scatter: np.ndarray,
    weights: Weights = PUBLISHED,
) -> np.ndarray:
    gram, weighted = _gram(atoms, weights), weights.scatter * scatter
    return conjugate_directions(lambda a: a @ gram + weighted @ a, features @ atoms.T, codes)


def best_atoms(features: np.ndarray, codes: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    gram = codes.T @ codes
    return conjugate_directions(lambda d: gram @ d, codes.T @ features, atoms)


def code(feature: np.ndarray, atoms: np.ndarray, weights: Weights = PUBLISHED) -> np.ndarray:
    """The code of a sample whose hand is unknown, and so has no scatter term."""
    gram = _gram(atoms, weights)
    return conjugate_directions(lambda a: gram @ a, atoms @ feature, np.zeros(len(atoms)))


def train(
    features: np.ndarray, hands: Sequence[str], size: int, weights: Weights = PUBLISHED
) -> Training:
    """Start from samples of distinct hands, and add one more after each bout of training."""
    random = np.random.default_rng(0)
    order = random.permutation(len(features))
    _, firsts = np.unique(np.asarray(hands)[order], return_index=True)
    seeds = features[order[np.sort(firsts)]][:size].astype(np.float64)
    scatter, costs = scatter_matrix(hands), []
    atoms, codes = seeds[:0], np.zeros((len(features), 0))
    for count in range(min(FIRST_ATOMS, len(seeds)), len(seeds) + 1):
        codes = np.pad(codes, ((0, 0), (0, count - len(atoms))))
        atoms = np.vstack([atoms, seeds[len(atoms) : count]])
        for _ in range(ROUNDS_PER_SIZE):
            codes = best_codes(features, codes, atoms, scatter, weights)
            costs.append(cost(features, codes, atoms, scatter, weights))
            atoms = best_atoms(features, codes, atoms)
            costs.append(cost(features, codes, atoms, scatter, weights))
    # With a hand or two, every code would point the same way. Random atoms span what is missing.
    spare = unit_length(random.normal(size=(size - len(atoms), features.shape[1])))
    return Training(np.vstack([atoms, spare]), costs)
