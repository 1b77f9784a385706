"""A foot as a vector, in which one person's step-to-step variation counts for little.

Registered prints are whitened by the within-person covariance, averaged for each foot, and compared
by their cosine. Left feet are mirrored, so that one model serves both and each foot teaches it
about the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.numerics.covariance import unit_length, whitening
from vestigia.templates import Arrays
from vestigia.trail.alignment import UPRIGHT, Alignment, blurred

# A cell counts if the mean picture reaches this share of its peak there.
ACTIVE_SHARE = 0.04
# With one walk a person, repeated prints are too few to show every way in which a foot varies.
# These stand in for the rest, each as a share of the variation that was seen.
LEFT_RIGHT_SHARE, MISPLACEMENT_SHARE, RIDGE = 0.3, 0.25, 0.4
# So does a load that shifts between regions of this size, as it does with speed. Its share has
# halved once the gallery has this many repeated prints of its own.
LOAD_SHARE, LOAD_REGION_MM, LOAD_REPEATS = 0.2, 45, 10
# How much of a walker's other foot is added to each: the two are nearly mirror images.
OTHER_FOOT_SHARE = 0.3
# A small cohort is filled out with this many imagined trails, with cosines of 0 and this spread.
PRIOR_TRAILS, PRIOR_SPREAD = 10, 0.17


def _with_power(scatter: np.ndarray, power: float) -> np.ndarray:
    return scatter * (power / max(np.trace(scatter), 1e-9))


def _scatter(rows: Sequence[np.ndarray] | np.ndarray, cells: int) -> np.ndarray:
    stacked = np.array(rows, np.float32).reshape(-1, cells)
    return stacked.T @ stacked


@dataclass(frozen=True)
class View:
    """One way of looking at a print."""

    name: str
    alignment: Alignment
    cell_mm: int
    edges: bool = False  # The strength of edges in four directions, in place of the contact

    def _reduced(self, picture: np.ndarray) -> np.ndarray:
        size = [side * UPRIGHT.cell_mm // self.cell_mm for side in picture.shape[::-1]]
        return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)

    def _maps(self, picture: np.ndarray) -> list[np.ndarray]:
        if not self.edges:
            return [self._reduced(picture)]
        down, across = np.gradient(blurred(picture))
        strength = np.hypot(down, across) + 1e-6
        facing = (np.maximum(slope, 0) ** 2 / strength for slope in (across, down, -across, -down))
        return [np.sqrt(self._reduced(blurred(each, 3 * self.cell_mm / 8))) for each in facing]

    def pictures(self, registered: Sequence[np.ndarray]) -> np.ndarray:
        """(prints, maps, rows, columns), each print of unit length."""
        maps = np.array([self._maps(each) for each in registered])
        return unit_length(maps.reshape(len(maps), -1)).reshape(maps.shape)

    def fit(
        self, pictures: Sequence[np.ndarray], sides: Sequence[np.ndarray], subjects: Sequence[str]
    ) -> Arrays:
        """From each trail's `pictures`."""
        mean = np.mean([each.mean(axis=0) for each in pictures], axis=0)
        active = mean > ACTIVE_SHARE * mean.max() * (1 + 2 * self.edges)  # Edges have been rooted
        within = self._within_person(pictures, sides, subjects, active)
        model = {
            "active": active,
            # Short of the true mean, or a gallery of one would be centred to nothing.
            "centre": mean[active] * len(pictures) / (len(pictures) + 1),
            "whitening": whitening(within).astype(np.float32),
        }
        feet = np.array([feet_of(model, *each) for each in zip(pictures, sides, strict=True)])
        return model | {"cohort": feet}

    def _within_person(
        self,
        pictures: Sequence[np.ndarray],
        sides: Sequence[np.ndarray],
        subjects: Sequence[str],
        active: np.ndarray,
    ) -> np.ndarray:
        prints, side = np.concatenate(pictures)[:, active], np.concatenate(sides)
        owners = np.repeat(subjects, [len(each) for each in pictures])
        repeats: list[np.ndarray] = []
        asymmetries = []
        for owner in np.unique(owners):
            feet = [foot for n in (0, 1) if len(foot := prints[(owners == owner) & (side == n)])]
            repeats.extend(row for foot in feet if len(foot) > 1 for row in foot - foot.mean(0))
            if len(feet) == 2:
                asymmetries.append(feet[0].mean(axis=0) - feet[1].mean(axis=0))
        means = (each.mean(axis=0) for each in pictures)
        slopes = [slope[active] for mean in means for slope in np.gradient(mean, axis=(1, 2))]
        rows, columns = np.argwhere(active)[:, 1:].T.astype(np.float32)
        apart = (rows[:, None] - rows) ** 2 + (columns[:, None] - columns) ** 2
        nearness = np.exp(apart * (-0.5 * (self.cell_mm / LOAD_REGION_MM) ** 2))
        cells, load = prints.shape[1], LOAD_SHARE * LOAD_REPEATS / (LOAD_REPEATS + len(repeats))
        covariance = (
            _with_power(_scatter(repeats, cells), 1)
            + _with_power(_scatter(asymmetries, cells), LEFT_RIGHT_SHARE)
            + _with_power(_scatter(slopes, cells), MISPLACEMENT_SHARE)
            + _with_power(_scatter(prints, cells) * nearness, load)
        )
        return covariance + np.eye(cells) * RIDGE * np.trace(covariance) / cells


def feet_of(model: Arrays, pictures: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """(2, cells): the left foot and the right. One that left no print is all zeros."""
    # Each print has the same say, so a spoilt one cannot swamp the others.
    prints = unit_length((pictures[:, model["active"]] - model["centre"]) @ model["whitening"])
    shares = sides == np.arange(2)[:, None]
    feet = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1) @ prints
    return ((feet + OTHER_FOOT_SHARE * feet[::-1]) * shares.any(axis=1)[:, None]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Feet:
    """Many trails' vectors, ready to compare."""

    vectors: np.ndarray  # (trails, 2 × cells), each of unit length
    squares: np.ndarray  # (2, trails): each foot's share of that
    all_have_both: bool

    @classmethod
    def of(cls, stacked: np.ndarray) -> "Feet":
        vectors = unit_length(stacked.reshape(len(stacked), -1))
        squares = np.square(vectors).reshape(stacked.shape).sum(axis=2).T
        return cls(vectors, squares, bool(squares.all()))

    def cosines(self, probe: np.ndarray) -> np.ndarray:
        """Over the feet that both have. If they share none, one is compared with the other."""
        own = np.vecdot(probe, probe)
        if self.all_have_both and own.all():
            return self.vectors @ (probe.ravel() / np.sqrt(own.sum()))
        shared = own @ (self.squares > 0)
        cosines = self._cosines(probe, own)
        if not shared.all():
            cosines = np.where(shared > 0, cosines, self._cosines(probe[::-1], own[::-1]))
        return cosines

    def _cosines(self, probe: np.ndarray, own: np.ndarray) -> np.ndarray:
        lengths = np.sqrt((own @ (self.squares > 0)) * ((own > 0) @ self.squares))
        return self.vectors @ probe.ravel() / np.maximum(lengths, 1e-12)


def standardised(cosines: np.ndarray, cohort: np.ndarray, trimmed: int) -> np.ndarray:
    """In standard deviations of the same probe's cosines with the cohort, less the highest few.

    Those may be the probe's own walker, who would widen the spread as a stranger's never is.
    """
    cohort = np.sort(cohort)[: len(cohort) - trimmed]
    count = len(cohort) + PRIOR_TRAILS
    mean = cohort.sum() / count
    variance = (np.square(cohort - mean).sum() + PRIOR_TRAILS * PRIOR_SPREAD**2) / count
    return (cosines - mean) / np.sqrt(variance)
