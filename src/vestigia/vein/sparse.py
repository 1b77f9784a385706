"""`sparse`: block Gabor energy coded against a learned dictionary (Jia et al., 2015).

The nearest code is the answer. The paper's rejection threshold is the gallery's calibration.
"""

from collections.abc import Sequence
from dataclasses import astuple
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vestigia.numerics.covariance import unit_length
from vestigia.options import Option
from vestigia.samples.sample import Sample
from vestigia.templates import Arrays
from vestigia.vein import dictionary, gabor, pictures
from vestigia.vein.base import VectorMethod
from vestigia.vein.region import Region, find_region, relief
from vestigia.vein.tikhonov import chosen_weights

# As published: 5 × 5 blocks.
SIZE_PX = 256
BLOCK_PX = 64
OVERLAP_PX = 16
# Tighter than the standard region, so that no block is all background.
SPAN_RADII = 2.6


def block_energy(image: np.ndarray, scale: float, orientations: int) -> np.ndarray:
    """(orientations, 5, 5): the mean squared Gabor response in each block."""
    # Energy varies over a wavelength or more, so sampling it twice in each loses nothing.
    stride = max(s for s in (2, 4, 8) if s <= gabor.wavelength_px(scale) / 2)
    energy = np.abs(gabor.responses(image, scale, orientations, stride)) ** 2
    side, step = BLOCK_PX // stride, (BLOCK_PX - OVERLAP_PX) // stride
    blocks = sliding_window_view(energy, (side, side), axis=(1, 2))[:, ::step, ::step]
    return blocks.mean(axis=(3, 4))


class Sparse(VectorMethod):
    """The paper's method with settings that suit these veins."""

    fit_limit = 256
    # A wavelength of 32 px: a vein and the skin beside it.
    scales: ClassVar[tuple[float, ...]] = (6,)
    # A root stops one strong vein from outweighing the rest.
    energy_power: ClassVar[float] = 0.5
    orientations = Option(8, "How many directions the Gabor wavelets have", above=0)
    atoms = Option(60, "The size of the dictionary", above=0)
    weights = Option(
        "published",
        "The cost's two weights: the paper's 0.05 and 0.005, or those of Tikhonov's rule",
        words=("published", "tikhonov"),
    )

    def region(self, sample: Sample) -> Region:
        super().region(sample)  # Refuses a poor frame
        return find_region(sample.picture, SIZE_PX, SPAN_RADII)

    def _energies(self, region: Region) -> np.ndarray:
        image = relief(region)
        energies = [block_energy(image, scale, self.orientations) for scale in self.scales]
        return np.concatenate(energies) ** self.energy_power

    def features(self, region: Region) -> Arrays:
        return {"energy": unit_length(self._energies(region).ravel())}

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        energies = np.stack([each["energy"] for each in features])
        atoms = dictionary.train(energies, subjects, self.atoms).atoms
        if self.weights == "tikhonov" and (chosen := chosen_weights(energies, subjects, atoms)):
            atoms = dictionary.train(energies, subjects, self.atoms, chosen).atoms
            return {"atoms": atoms, "weights": np.array(astuple(chosen))}
        return {"atoms": atoms}

    def encode(self, features: Arrays) -> Arrays:
        weights = dictionary.Weights(*self.model.get("weights", ()))
        code = dictionary.code(features["energy"], self.model["atoms"], weights)
        return {"vector": unit_length(code).astype(np.float32)}

    def stages(self, region: Region) -> Arrays:
        code = self.encode(self.features(region))["vector"]
        return {
            "Block energy by orientation": pictures.mosaic(self._energies(region)),
            "Code": pictures.bars(code),
        }


class PublishedSparse(Sparse):
    """The paper's Table 1. Its 4 px wavelength is far finer than a vein."""

    scales = (0,)
    energy_power = 1
    atoms = Option(30, "The size of the dictionary", above=0)
