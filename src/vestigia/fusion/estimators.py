"""The forms of CCA as scikit-learn estimators."""

from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from vestigia.fusion.canonical import fit_views, held_out_correlations, mean_correlations
from vestigia.fusion.checks import complete_views, is_view_list
from vestigia.fusion.conventions import ViewSizes, as_fitted, views_to_fit, views_to_transform
from vestigia.fusion.projection import Projection
from vestigia.fusion.solver import DEFAULT_C, Settings


class _Projecting(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The part of `transform` that gives one table, which `set_output` may make a data frame."""

    projections_: list[Projection]
    summed: bool

    def _scores(self, X: Any) -> list[np.ndarray | None]:
        views = views_to_transform(self, X)
        pairs = zip(self.projections_, views, strict=True)
        return [None if view is None else project(view) for project, view in pairs]

    def transform(self, X: Any) -> Any:
        scores = self._scores(X)
        present = [each for each in scores if each is not None]
        return np.mean(present, axis=0) * len(scores) if self.summed else np.hstack(present)

    @property
    def _n_features_out(self) -> int:
        return len(self.projections_[0].offset) * (1 if self.summed else len(self.projections_))


class _Canonical(_Projecting, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    _form: ClassVar[dict[str, Any]] = {}  # The solver's settings that are not parameters
    view_sizes: ViewSizes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = self.view_sizes is not None  # Else it takes a list of views
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """`X` is a list of (samples, columns) views, or one array split by `view_sizes`."""
        named = {f.name: getattr(self, f.name) for f in fields(Settings) if hasattr(self, f.name)}
        settings = Settings(**named, **self._form)
        fitted = fit_views(views_to_fit(self, X, self.view_sizes), settings)
        self.projections_ = fitted.projections
        self.training_correlations_ = self.correlations_ = fitted.correlations
        self.held_out_ = fitted.underdetermined
        if self.held_out_:
            self.correlations_ = held_out_correlations(fitted, settings)
        return self

    @property
    def weights_(self) -> list[np.ndarray]:
        """For each view, (columns, components) weights on its centred columns."""
        return [each.gains[:, None] * each.weights for each in self.projections_]

    def transform(self, X: Any, y: Any = None) -> Any:
        """A list for a list, in which a missing view is None; a stacked array for one.

        With `summed`, one (samples, components) array. A missing view then counts as the mean
        of the others, which is what the fit has made it resemble. `y` is ignored, as in `fit`.
        """
        return self._scores(X) if is_view_list(X) and not self.summed else super().transform(X)

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X).transform(X)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean correlation of the components on these samples."""
        views = complete_views(as_fitted(self, X), self.view_sizes_)
        pairs = zip(self.projections_, views, strict=True)
        return float(mean_correlations([project(view) for project, view in pairs]).mean())


class CCA(_Canonical):
    """Canonical correlation analysis of two or more views.

    Parameters
    ----------
    n_components : how many to find; None for as many as there can be.
    shrinkage : from 0 to 1, how far each view's eigenvalues move towards their mean. "auto" is 0,
        unless there are too few samples to determine the answer.
    scale : standardise each column first, for a view whose columns have different units.
    summed : make `transform` return the sum of the projected views.
    view_sizes : for a stacked array, the number of columns in each view, or the number of views
        if they are equally wide.

    Attributes
    ----------
    correlations_ : (components,), falling; the mean over pairs of views. They are cross-validated
        if `held_out_`, which is set when even noise would correlate at 1 on the fitted samples.
    training_correlations_ : (components,), always on the fitted samples.
    """

    def __init__(
        self,
        n_components: int | None = 2,
        *,
        shrinkage: float | str = "auto",
        scale: bool = False,
        summed: bool = False,
        view_sizes: ViewSizes = None,
    ) -> None:
        self.n_components, self.shrinkage, self.scale = n_components, shrinkage, scale
        self.summed, self.view_sizes = summed, view_sizes


class CauchyCCA(_Canonical):
    """CCA on covariances whose singular values s are replaced by log(1 + (s / c)²) (Su et al.).

    `c` is in units of each view's smallest eigenvalue, or in the data's own, as in the paper, if
    `relative` is False. The rest is as in `CCA`.
    """

    _form: ClassVar = {"cauchy": True}

    def __init__(
        self,
        n_components: int | None = 2,
        *,
        c: float = DEFAULT_C,
        relative: bool = True,
        scale: bool = False,
        summed: bool = False,
        view_sizes: ViewSizes = None,
    ) -> None:
        self.n_components, self.c, self.relative = n_components, c, relative
        self.scale, self.summed, self.view_sizes = scale, summed, view_sizes


class OrthogonalCCA(_Canonical):
    """CCA whose weights are at right angles within each view.

    `cauchy` switches on the correction of `CauchyCCA`. The rest is as there and in `CCA`.
    """

    _form: ClassVar = {"orthogonal": True}

    def __init__(
        self,
        n_components: int | None = 2,
        *,
        shrinkage: float | str = "auto",
        cauchy: bool = False,
        c: float = DEFAULT_C,
        relative: bool = True,
        scale: bool = False,
        summed: bool = False,
        view_sizes: ViewSizes = None,
    ) -> None:
        self.n_components, self.shrinkage, self.scale = n_components, shrinkage, scale
        self.cauchy, self.c, self.relative = cauchy, c, relative
        self.summed, self.view_sizes = summed, view_sizes

    @property
    def weights_(self) -> list[np.ndarray]:
        """For each view, orthonormal (columns, components) weights on its scaled columns."""
        return [each.weights for each in self.projections_]


class KernelCCA(_Canonical):
    """CCA with the kernel exp(−gamma × squared distance / the view's mean squared distance).

    `cauchy` switches on the correction of `CauchyCCA`. The rest is as there and in `CCA`, but
    "auto" always shrinks. It holds several samples × samples matrices in memory.
    """

    _form: ClassVar = {"kernel": True}

    def __init__(
        self,
        n_components: int | None = 2,
        *,
        gamma: float = 1.0,
        shrinkage: float | str = "auto",
        cauchy: bool = False,
        c: float = DEFAULT_C,
        relative: bool = True,
        scale: bool = False,
        summed: bool = False,
        view_sizes: ViewSizes = None,
    ) -> None:
        self.n_components, self.gamma, self.shrinkage = n_components, gamma, shrinkage
        self.cauchy, self.c, self.relative = cauchy, c, relative
        self.scale, self.summed, self.view_sizes = scale, summed, view_sizes

    @property
    def weights_(self) -> list[np.ndarray]:
        """For each view, (fitted samples, components) weights on the kernel."""
        return [each.weights for each in self.projections_]
