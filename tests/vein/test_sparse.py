import numpy as np
import pytest
from scipy.signal import fftconvolve

from vestigia.numerics.covariance import unit_length
from vestigia.vein import dictionary, gabor
from vestigia.vein.dictionary import PUBLISHED
from vestigia.vein.sparse import block_energy
from vestigia.vein.tikhonov import SPARSITIES, chosen_weights

HANDS = [f"hand {n // 3}" for n in range(41)]


def problem(seed):
    random = np.random.default_rng(seed)
    features = random.random((14, 24)).repeat(3, axis=0)[:41] + random.normal(0, 0.1, (41, 24))
    return unit_length(features), random.normal(size=(41, 6)), random.normal(size=(6, 24))


def naive_response(image, scale, angle):
    """The wavelet as the paper writes it."""
    k, sigma = np.pi / 2 / np.sqrt(2) ** scale, 2 * np.pi
    y, x = np.mgrid[-160:161, -160:161]
    wave = np.exp(1j * k * (x * np.cos(angle) + y * np.sin(angle))) - np.exp(-(sigma**2) / 2)
    wavelet = k**2 / sigma**2 * np.exp(-(k**2) * (x**2 + y**2) / (2 * sigma**2)) * wave
    return fftconvolve(image, wavelet, mode="same")


@pytest.mark.parametrize("scale", [0, 6])
def test_block_energy_agrees_with_the_papers_formulae(scale):
    image = np.random.default_rng(0).normal(size=(256, 256))
    response = naive_response(image, scale, 3 * np.pi / 8)
    fast = gabor.responses(image, scale, 8, stride=4)[3]
    assert np.abs(fast - response[2::4, 2::4]).max() < 1e-4 * np.abs(response).max()
    starts = range(0, 193, 48)
    blocks = [[np.mean(abs(response[r : r + 64, c : c + 64]) ** 2) for c in starts] for r in starts]
    assert block_energy(image, scale, 8)[3] == pytest.approx(np.array(blocks), rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_the_cost_is_the_sum_of_its_three_terms(seed):
    features, codes, atoms = problem(seed)
    groups = [codes[np.array(HANDS) == hand] for hand in set(HANDS)]
    within = sum(np.square(group - group.mean(0)).sum() for group in groups)
    between = sum(len(group) * np.square(group.mean(0) - codes.mean(0)).sum() for group in groups)
    expected = np.square(features - codes @ atoms).sum() + 0.05 * np.square(codes).sum()
    cost = dictionary.cost(features, codes, atoms, dictionary.scatter_matrix(HANDS))
    assert cost == pytest.approx(expected + 0.005 * (within - between), rel=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_each_solver_agrees_with_a_direct_solve(seed):
    features, codes, atoms = problem(seed)
    scatter, gram = (
        dictionary.scatter_matrix(HANDS),
        atoms @ atoms.T + PUBLISHED.sparsity * np.eye(6),
    )
    system = np.kron(np.eye(41), gram) + PUBLISHED.scatter * np.kron(scatter, np.eye(6))
    direct = np.linalg.solve(system, (features @ atoms.T).ravel()).reshape(41, 6)
    assert dictionary.best_codes(features, codes, atoms, scatter) == pytest.approx(direct, abs=1e-6)
    direct = np.linalg.lstsq(codes, features)[0]
    assert dictionary.best_atoms(features, codes, atoms) == pytest.approx(direct, abs=1e-6)
    direct = np.linalg.solve(gram, atoms @ features[0])
    assert dictionary.code(features[0], atoms) == pytest.approx(direct, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_cost_falls_at_every_step_as_the_dictionary_grows(seed):
    features = problem(seed)[0]
    training = dictionary.train(features, HANDS, size=14)
    assert training.atoms.shape == (14, 24)
    assert len(training.costs) == (14 - dictionary.FIRST_ATOMS + 1) * 2 * dictionary.ROUNDS_PER_SIZE
    assert (np.diff(training.costs) < 0).all()
    assert 0 < training.costs[-1] < 0.5 * training.costs[0]
    assert np.array_equal(dictionary.train(features, HANDS, size=14).atoms, training.atoms)


@pytest.mark.parametrize("seed", range(3))
def test_tikhonovs_weights_are_the_strongest_that_keep_the_fit_within_the_noise(seed):
    features, codes, _ = problem(seed)
    atoms, scatter = dictionary.train(features, HANDS, 6).atoms, dictionary.scatter_matrix(HANDS)
    fitted = features @ np.linalg.pinv(atoms) @ atoms
    frames = [fitted[np.array(HANDS) == hand] for hand in set(HANDS)]
    noise = sum(np.square(own - own.mean(0)).sum() for own in frames) * 41 / (41 - len(frames))

    def misfit(weights):
        best = dictionary.best_codes(features, codes, atoms, scatter, weights)
        return np.square(fitted - best @ atoms).sum()

    chosen = chosen_weights(features, HANDS, atoms)
    stronger = dictionary.Weights(chosen.sparsity * SPARSITIES[1] / SPARSITIES[0], 0)
    assert misfit(chosen) <= noise < misfit(stronger)
    assert chosen.scatter < chosen.sparsity
    assert chosen_weights(features[::3], HANDS[::3], atoms) is None
