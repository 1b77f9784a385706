"""The paper's pipeline: wavelet views, PCA, a form of CCA, summed projections, distance.

The model has up to two parts. `single` fuses the two wavelet views of one image. `joint` fuses
the named views, if enough samples have several. A vector has room for the components of both.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from vestigia.fusion.canonical import fit_views
from vestigia.fusion.descriptors import PAPER_COMPONENTS, WAVELETS, low_pass
from vestigia.fusion.matching import UNNAMED, ViewMethod, commonest_views, packed_names
from vestigia.fusion.projection import Projection, squared_distances
from vestigia.fusion.solver import Settings
from vestigia.fusion.subspace import principal_components
from vestigia.fusion.thumbnails import JITTER, posed
from vestigia.fusion.tuning import cross_validated_c
from vestigia.options import Option
from vestigia.templates import Arrays

# With fewer samples than this, moved copies make up the numbers.
MIN_SAMPLES = 20


def _approximations(thumbnails: np.ndarray, wavelet: str) -> np.ndarray:
    return low_pass(thumbnails, wavelet).reshape(len(thumbnails), -1).astype(np.float64)


def _training_images(thumbnails: Sequence[np.ndarray]) -> np.ndarray:
    if len(thumbnails) < MIN_SAMPLES:
        return np.concatenate([posed(small, JITTER, mirror=False) for small in thumbnails])[..., 0]
    return np.array(thumbnails)[..., 0]


class _Published(ViewMethod):
    crosses_views = True
    settings: ClassVar[Settings]

    def fit(self, features: Sequence[Arrays], subjects: Sequence[str]) -> Arrays:
        common = commonest_views(features)
        rows = [row for row, sample in enumerate(features) if common[0] in sample]
        images = _training_images([features[row][common[0]] for row in rows])
        wavelets = [_approximations(images, name) for name in WAVELETS]
        model = self._fit_part("single", wavelets, [subjects[row] for row in rows])
        views, complete = [], list(range(len(features)))
        for view in common:
            having = [row for row in complete if view in features[row]]
            if view != UNNAMED and len(having) >= min(MIN_SAMPLES, len(features) / 2):
                views.append(view)
                complete = having
        if len(views) < 2:
            return model | {"views": packed_names([])}
        stacks = (_training_images([features[row][view] for row in complete]) for view in views)
        named = [_approximations(each, WAVELETS[0]) for each in stacks]
        model |= self._fit_part("joint", named, [subjects[row] for row in complete])
        return model | {"views": packed_names(views)}

    def _settings(self, views: Sequence[np.ndarray], subjects: Sequence[str]) -> Settings:
        return self.settings

    def _fit_part(
        self, part: str, views: Sequence[np.ndarray], subjects: Sequence[str]
    ) -> dict[str, np.ndarray]:
        bases = [principal_components(view, PAPER_COMPONENTS) for view in views]
        reduced = [(view - mean) @ axes for view, (mean, axes) in zip(views, bases, strict=True)]
        settings = self._settings(reduced, subjects)
        projections = fit_views(reduced, settings, at_most=True).projections
        fused = np.mean([p(view) for p, view in zip(projections, reduced, strict=True)], axis=0)
        radius = np.sqrt(fused.var(axis=0).sum())  # So that distances mean the same in each part
        model = {f"{part}.c": np.array([settings.c])} if settings.cauchy else {}
        for number, (each, (mean, axes)) in enumerate(zip(projections, bases, strict=True)):
            scaled = replace(each, weights=each.weights / radius, offset=each.offset / radius)
            arrays = {"image_mean": mean, "axes": axes} | vars(scaled)
            model |= {f"{part}.{number}.{name}": a for name, a in arrays.items() if a is not None}
        return model

    @cached_property
    def _joint_size(self) -> int:
        return len(self.model.get("joint.0.offset", ()))

    def _components(self, thumbnails: np.ndarray, wavelet: str, prefix: str) -> np.ndarray:
        grey, kept = (_approximations(thumbnails[..., n], wavelet) for n in (0, 1))
        # The approximation of a flat image is twice its value.
        centred = (grey - self.model[f"{prefix}.image_mean"]) * (kept / 2).clip(0, 1)
        stored = (f.name for f in fields(Projection) if f"{prefix}.{f.name}" in self.model)
        project = Projection(**{name: self.model[f"{prefix}.{name}"] for name in stored})
        return project(centred @ self.model[f"{prefix}.axes"])

    def project(self, thumbnails: np.ndarray, view: str) -> np.ndarray:
        if view in self.views:
            joint = self._components(thumbnails, WAVELETS[0], f"joint.{self.views.index(view)}")
            return np.pad(joint, ((0, 0), (0, len(self.model["single.0.offset"]))))
        each = [self._components(thumbnails, w, f"single.{n}") for n, w in enumerate(WAVELETS)]
        return np.pad(np.mean(each, axis=0), ((0, 0), (self._joint_size, 0)))

    def similarity(self, probe: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> np.ndarray:
        fused = (np.array(views, np.float64).mean(axis=0) for views in (probe, others))
        return 1 / (1 + np.sqrt(squared_distances(*fused)[0]))

    def stages(self, small: np.ndarray) -> dict[str, np.ndarray]:
        return {f"Wavelet {name}": low_pass(small[..., 0], name) for name in WAVELETS}


class Cauchy(_Published):
    settings = Settings(cauchy=True)
    c = Option[float | str](
        "auto",
        "The Cauchy constant, in units of a view's smallest eigenvalue; 'auto' cross-validates it",
        above=0,
        words=("auto",),
        number=float,
    )

    def _settings(self, views: Sequence[np.ndarray], subjects: Sequence[str]) -> Settings:
        if not isinstance(self.c, str):
            return replace(self.settings, c=self.c)
        if len(subjects) < MIN_SAMPLES:  # The views are then of moved copies
            return self.settings
        return replace(self.settings, c=cross_validated_c(views, subjects, self.settings))


class Plain(_Published):
    settings = Settings()


class Orthogonal(_Published):
    settings = Settings(orthogonal=True)


class Kernel(_Published):
    settings = Settings(n_components=PAPER_COMPONENTS, kernel=True)
