"""A decoded observation, as methods see it."""

from dataclasses import dataclass, replace

import numpy as np

from vestigia.errors import InputError

MM_PER_INCH = 25.4
# Sources of a scale that no person has vouched for, and that other evidence may overrule.
TAG, RESIZED_TAG = "tag", "tag, corrected for resizing"
RULER_FOUND, CHEQUERS_FOUND = "ruler, unconfirmed", "chequered scale, unconfirmed"
TAGS = (TAG, RESIZED_TAG)
DOUBTED = (*TAGS, CHEQUERS_FOUND)
UNCONFIRMED = (*DOUBTED, RULER_FOUND)
# The source of a scale that a search put in place of the picture's own. It is only approximate.
BEST_FIT = "best fit"


Weights = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class OtherMix:
    """A mix of a picture's channels that may show its trace as well as the chosen one."""

    grey: np.ndarray
    weights: Weights | None  # None for the grey itself


@dataclass(frozen=True, eq=False)
class Picture:
    """One upright 8-bit grey image and what is known about it."""

    pixels: np.ndarray
    ppi: float | None = None
    scale_source: str = "unknown"
    side: str | None = None  # "left" or "right"
    view: str | None = None
    mask: np.ndarray | None = None  # False where pixels must take no part in a score
    capture: str | None = None  # As `Capture`
    colour: np.ndarray | None = None  # RGB of the same view, perhaps reduced; None if it is grey
    notes: tuple[str, ...] = ()  # On how it was read
    mix: Weights | None = None  # Of red, green and blue in `pixels`, if they are not plain grey
    other_mix: OtherMix | None = None
    framed: np.ndarray | None = None  # The corners (x, y) of what an L-shaped scale lies round
    placement: np.ndarray | None = None  # From the photograph to these pixels, after a recipe

    @property
    def px_per_mm(self) -> float | None:
        return None if self.ppi is None else self.ppi / MM_PER_INCH


@dataclass(frozen=True, eq=False)
class Sample:
    """One observation of a subject: one or more pictures."""

    pictures: tuple[Picture, ...]
    id: str = ""
    subject: str | None = None

    def only(self, place: int) -> "Sample":
        """With just one of its pictures, counted from 0."""
        return replace(self, pictures=(self.pictures[place],))

    @property
    def picture(self) -> Picture:
        """The only picture, for methods that take one."""
        if len(self.pictures) > 1:
            raise InputError(
                f"has {len(self.pictures)} images, but this kind takes one for each sample; "
                "give each row its own value in the 'sample' column"
            )
        return self.pictures[0]
