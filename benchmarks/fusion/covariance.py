"""Su et al.'s figures 1 to 3, on simulated Gaussian data. Writes their plot into docs/."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.covariance import EmpiricalCovariance, LedoitWolf

from benchmarks.common import IMAGES, print_table
from vestigia.fusion import CauchyCovariance

PLOT = IMAGES / "fusion-covariance.png"
ESTIMATORS = {
    "Sample": EmpiricalCovariance(store_precision=False),
    "Cauchy": CauchyCovariance(store_precision=False),
    "Ledoit-Wolf": LedoitWolf(store_precision=False),
}
SAMPLES = (20, 50, 100, 200, 500, 1000, 2000)
DIMENSIONS = (5, 10, 20, 50, 100, 200)
REPEATS = 10


def true_variances(dimensions):
    return np.linspace(1.8, 0.2, dimensions)


def estimates(samples, dimensions, seed):
    noise = np.random.default_rng(seed).normal(size=(samples, dimensions))
    data = noise * np.sqrt(true_variances(dimensions))
    return np.array([estimator.fit(data).covariance_ for estimator in ESTIMATORS.values()])


def deviations(samples, dimensions):
    """Each estimator's mean relative Frobenius error."""
    truth = np.diag(true_variances(dimensions))
    errors = [estimates(samples, dimensions, seed) - truth for seed in range(REPEATS)]
    return np.linalg.norm(errors, axis=(2, 3)).mean(axis=0) / np.linalg.norm(truth)


def draw_deviations(axes, sizes, errors, title, label):
    axes.loglog(sizes, errors, "o-", markersize=4)
    axes.set(title=title, xlabel=label, ylabel="Relative error", ylim=(0.15, 4))
    axes.set_xticks(sizes, map(str, sizes))
    axes.set_yticks(ticks := (0.2, 0.5, 1, 2), map(str, ticks))
    axes.minorticks_off()


def draw_spectra(axes, samples, dimensions):
    spectra = np.linalg.eigvalsh(estimates(samples, dimensions, 0))[:, ::-1]
    ranks = np.arange(1, dimensions + 1)
    axes.plot(ranks, spectra.T, label=list(ESTIMATORS))
    axes.plot(ranks, true_variances(dimensions), "k--", label="True")
    title = f"Figure 3: {samples:,} samples, {dimensions} dimensions"
    axes.set(title=title, xlabel="Rank", ylabel="Singular value")
    axes.legend()


if __name__ == "__main__":
    by_samples = [deviations(samples, 100) for samples in SAMPLES]
    by_dimensions = [deviations(50, dimensions) for dimensions in DIMENSIONS]
    figure = Figure(figsize=(9, 6.4), layout="constrained")
    first, second, third, fourth = figure.subplots(2, 2).flat
    draw_deviations(first, SAMPLES, by_samples, "Figure 1: 100 dimensions", "Samples")
    draw_deviations(second, DIMENSIONS, by_dimensions, "Figure 2: 50 samples", "Dimensions")
    first.legend(list(ESTIMATORS))
    draw_spectra(third, 50, 100)
    draw_spectra(fourth, 2000, 100)
    figure.savefig(PLOT, dpi=100)
    rows = zip(SAMPLES, by_samples, strict=True)
    print_table(("Samples", *ESTIMATORS), ((n, *(f"{e:.2f}" for e in each)) for n, each in rows))
