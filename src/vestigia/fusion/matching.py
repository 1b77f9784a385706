"""What every fusion method shares: naming a sample's views, and pairing them with a reference's."""

import json
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar

import numpy as np

from vestigia.errors import InputError
from vestigia.fusion.screening import circumstances, screen
from vestigia.fusion.thumbnails import shown, thumbnail
from vestigia.method import (
    NO_VIEW,
    ONLY_BASIS,
    Circumstances,
    Inspection,
    Method,
    Scores,
    SearchOptions,
)
from vestigia.samples.sample import Sample
from vestigia.templates import Arrays, References

UNNAMED = ""
NOT_COMPARED = -1.0  # No real score is lower.
# Bounds the model's size if the column holds something else, such as a name for each image.
MAX_FITTED_VIEWS = 8

Pairing = Sequence[tuple[str, str]]  # (the probe's view, the reference's view)


def packed_names(names: Iterable[str]) -> np.ndarray:
    return np.frombuffer(json.dumps(list(names)).encode(), np.uint8)


def unpacked_names(array: np.ndarray) -> list[str]:
    return json.loads(array.tobytes())


def commonest_views(features: Sequence[Arrays]) -> list[str]:
    counts = Counter(name for sample in features for name in sample)
    return sorted(counts, key=lambda name: (-counts[name], name))[:MAX_FITTED_VIEWS]


def pairings(probe: Sequence[str], reference: Sequence[str]) -> list[Pairing]:
    """The ways to compare two samples: by the views they share, or an unnamed one with any."""
    if shared := [(name, name) for name in reference if name in probe]:
        return [shared]
    return [[(a, b)] for a in probe for b in reference if UNNAMED in (a, b)]


@dataclass(frozen=True, eq=False)
class _Group:
    """The references that have the same views."""

    rows: np.ndarray
    vectors: Mapping[str, np.ndarray]  # View to (rows, size)


def _grouped(references: References) -> list[_Group]:
    rows = defaultdict(list)
    for row in range(len(references)):
        rows[references.array("views", row).tobytes()].append(row)
    groups = []
    for own in rows.values():
        names = unpacked_names(references.array("views", own[0]))
        vectors = np.stack([references.array("vectors", row) for row in own], axis=1)
        groups.append(_Group(np.array(own), dict(zip(names, vectors, strict=True))))
    return groups


class ViewMethod(Method):
    """A template is one vector for each view. Features are thumbnails, by the view's name."""

    fit_limit = 1000
    fuses_views = True
    # Whether a probe's view can be compared with another view of the reference.
    crosses_views: ClassVar[bool] = False

    @abstractmethod
    def project(self, thumbnails: np.ndarray, view: str) -> np.ndarray:
        """(poses, side, side, 2) to (poses, size), taking them to be of `view`."""

    @abstractmethod
    def similarity(self, probe: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> np.ndarray:
        """(poses, size) and (references, size) for each paired view, to (references,)."""

    @abstractmethod
    def stages(self, small: np.ndarray) -> dict[str, np.ndarray]:
        """The maps that are made of one thumbnail, by name."""

    def poses(self, small: np.ndarray) -> np.ndarray:
        return small[None]

    @cached_property
    def views(self) -> list[str]:
        """Those that the model was fitted on, the commonest first."""
        return unpacked_names(self.model["views"])

    def describe(self, sample: Sample) -> Arrays:
        names = [(picture.view or UNNAMED).strip().casefold() for picture in sample.pictures]
        if len(set(names)) < len(names):
            raise InputError(
                f"has {len(names)} images, but not as many views; give each row of a sample its "
                "own value in the 'view' column, or make them separate samples"
            )
        thumbnails = list(map(thumbnail, sample.pictures))
        for picture, small in zip(sample.pictures, thumbnails, strict=True):
            screen(picture, small)
        return dict(sorted(zip(names, thumbnails, strict=True)))

    def encode(self, features: Arrays) -> Arrays:
        vectors = [self.project(small[None], name)[0] for name, small in features.items()]
        return {"views": packed_names(features), "vectors": np.array(vectors, np.float32)}

    def prepare(self, sample: Sample, options: SearchOptions) -> Arrays:
        return {name: self.poses(small) for name, small in self.describe(sample).items()}

    def score(self, probe: Arrays, references: References) -> Scores:
        @cache
        def projected(own: str, other: str) -> np.ndarray:
            return self.project(probe[own], own if own and other else other).astype(np.float32)

        values = np.full(len(references), NOT_COMPARED)
        compared, notes = np.zeros(len(references), bool), set()
        groups = references.cached("groups", lambda: _grouped(references))
        for group in groups:
            ways = self._ways(list(probe), list(group.vectors))
            compared[group.rows] = bool(ways)
            for way in ways:
                found = self.similarity(
                    [projected(*pair) for pair in way], [group.vectors[b] for _, b in way]
                )
                values[group.rows] = np.maximum(values[group.rows], found)
                notes |= _notes(way, len(ways), list(group.vectors))
        if not compared.any():
            enrolled = sorted({name for group in groups for name in group.vectors})
            raise InputError(
                f"its views ({_listed(probe)}) are not among those of the references "
                f"({_listed(enrolled[:MAX_FITTED_VIEWS])}); check the 'view' column"
            )
        if not compared.all():
            notes.add(
                f"References that share no view with the probe ({np.sum(~compared)}) "
                "were not compared, and come last."
            )
        return Scores(values, notes=tuple(sorted(notes)), close=compared)

    def circumstances(self, sample: Sample, references: References) -> Circumstances:
        thumbnails, bases = dict(self.describe(sample)), np.full(len(references), None, object)
        groups = references.cached("groups", lambda: _grouped(references))
        for group in groups:
            bases[group.rows] = _basis(self._ways(list(thumbnails), list(group.vectors)))
        # Against references of one view, an image with no name is taken for that view.
        enrolled = {name for group in groups for name in group.vectors}
        if len(enrolled) == len(thumbnails) == 1 and UNNAMED in enrolled | set(thumbnails):
            thumbnails = dict(zip(enrolled, thumbnails.values(), strict=True))
        return circumstances(thumbnails, bases)

    def _ways(self, probe: list[str], reference: list[str]) -> list[Pairing]:
        ways = pairings(probe, reference)
        if ways or not self.crosses_views:
            return ways
        return [[(a, b)] for a in probe for b in reference if {a, b} <= set(self.views)]

    def inspect(self, sample: Sample) -> Inspection:
        features = self.describe(sample)
        stages: dict[str, np.ndarray] = {}
        for number, small in enumerate(features.values(), start=1):
            maps = {"Reduced": small[..., 0] * small[..., 1]} | self.stages(small)
            suffix = f" of view {number}" if len(features) > 1 else ""
            stages |= {name + suffix: shown(values) for name, values in maps.items()}
        return Inspection(stages, {"views": [name or None for name in features]})


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))


def _basis(ways: Sequence[Pairing]) -> str | None:
    """The views that a score rests on, in words."""
    if not ways:
        return None
    if len(ways) > 1:
        own, other = (sorted({way[0][side] for way in ways}) for side in (0, 1))
        texts = (_listed(names) if any(names) else NO_VIEW for names in (own, other))
        return "the best match of {} with {}".format(*texts)
    names = [repr(b) if a in (b, UNNAMED) else f"{a!r} against {b!r}" for a, b in ways[0] if b]
    return f"the view{'s' * (len(names) > 1)} {' and '.join(names)}" if names else ONLY_BASIS


def _notes(way: Pairing, alternatives: int, reference: Sequence[str]) -> set[str]:
    if alternatives > 1:
        return {"No view has the same name on both sides, so the best matching pair counts."}
    if lacking := [name for name in reference if name not in {b for _, b in way}]:
        return {f"The probe lacks {_listed(lacking)}, so its scores rest on fewer views."}
    return set()
