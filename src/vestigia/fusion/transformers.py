"""The scikit-learn estimators that go with CCA: a covariance, views of an image, and fusion."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pywt
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.covariance import EmpiricalCovariance
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from vestigia.fusion.cauchy import corrected_spectrum
from vestigia.fusion.checks import (
    FusionError,
    as_table,
    check_count,
    check_positive,
    complete_views,
)
from vestigia.fusion.conventions import ViewSizes, checked_table, views_to_fit, views_to_transform
from vestigia.fusion.descriptors import PAPER_COMPONENTS, WAVELETS, low_pass
from vestigia.fusion.discriminant import fit_discriminant
from vestigia.fusion.projection import Projection
from vestigia.fusion.subspace import Subspace, centre, principal_components
from vestigia.numerics.covariance import unit_length


class CauchyCovariance(EmpiricalCovariance):
    """The sample covariance with each eigenvalue s replaced by log(1 + (s / c)²) (Su et al.).

    Both s and the result are in units of the columns' mean variance, or in the data's own, as
    in the paper, if `relative` is False. It sets `location_`, `covariance_` and `precision_`.
    """

    assume_centered = False  # Read by the methods that are inherited

    def __init__(
        self, c: float = 1.0, *, relative: bool = True, store_precision: bool = True
    ) -> None:
        self.c, self.relative, self.store_precision = c, relative, store_precision

    def fit(self, X: Any, y: Any = None) -> Self:
        check_positive("c", self.c)
        table = checked_table(self, X, reset=True, ensure_min_samples=2)
        centred = centre(table, "none")
        space = Subspace.of(centred.values)
        axes = space.weights(np.eye(space.rank))
        unit = space.variances.sum() / table.shape[1] if self.relative else 1.0
        variances = corrected_spectrum(space.variances, self.c, unit)
        self.location_ = centred.mean
        self.covariance_ = axes * variances @ axes.T
        self.precision_ = axes / variances @ axes.T if self.store_precision else None
        return self


class WaveletViews(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """(samples, height, width) images to stacked views: a wavelet approximation, then PCA.

    Each view has `n_components` columns, the last being zero if the images span fewer.
    """

    def __init__(
        self, n_components: int = PAPER_COMPONENTS, wavelets: Sequence[str] = WAVELETS
    ) -> None:
        self.n_components, self.wavelets = n_components, wavelets

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        check_count("n_components", self.n_components)
        if not self.wavelets or set(self.wavelets) - set(pywt.wavelist(kind="discrete")):
            raise FusionError(f"wavelets must be names such as {WAVELETS}, not {self.wavelets!r}")
        views = complete_views(self._views(X), None)
        self.image_shape_ = np.shape(X[0])
        self.axes_ = [principal_components(view, self.n_components) for view in views]
        self._n_features_out = self.n_components * len(views)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        views = zip(self._views(X), self.axes_, strict=True)
        if np.shape(X[0]) != self.image_shape_:
            raise FusionError(f"images must be {self.image_shape_}, not {np.shape(X[0])}")
        return np.hstack([(view - mean) @ axes for view, (mean, axes) in views])

    def _views(self, X: Any) -> list[np.ndarray]:
        shapes = {np.shape(image) for image in X}
        if len(shapes) != 1 or len(shape := shapes.pop()) != 2:
            raise FusionError("give grey images of one size, as (samples, height, width)")
        images = as_table(np.reshape(X, (len(X), -1)), "the images").reshape(-1, *shape)
        return [low_pass(images, wavelet).reshape(len(images), -1) for wavelet in self.wavelets]


class FisherFusion(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Supervised fusion of any number of views into unit vectors, for a nearest neighbour.

    It standardises the columns, gives each view the same weight, and applies the discriminant
    of the kind's default method. In `transform`, a missing view (None) counts as its mean.
    One array with no `view_sizes` is a single view.
    """

    def __init__(self, *, view_sizes: ViewSizes = None) -> None:
        self.view_sizes = view_sizes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        views = views_to_fit(self, X, 1 if self.view_sizes is None else self.view_sizes)
        if (subjects := np.asarray(y)).shape != (len(views[0]),):
            raise FusionError(
                f"y should be a 1d array, with the subject of each of the {len(views[0])} samples"
            )
        centred = [centre(view, "column") for view in views]
        mean = np.concatenate([view.mean for view in centred])
        gains = np.concatenate([v.gains / np.sqrt(np.count_nonzero(v.gains) or 1) for v in centred])
        if not gains.any():
            raise FusionError("every sample is the same")
        space = Subspace.of((np.hstack(views) - mean) * gains)
        labels = np.unique(subjects, return_inverse=True)[1]
        middle, weights = fit_discriminant(space.coordinates(), labels)
        self.projection_ = Projection(mean, gains, space.weights(weights), middle @ weights)
        self._n_features_out = weights.shape[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        views = views_to_transform(self, X)
        samples = next(len(view) for view in views if view is not None)
        means = np.split(self.projection_.mean, np.cumsum(self.view_sizes_)[:-1])
        filled = [
            np.tile(mean, (samples, 1)) if view is None else view
            for view, mean in zip(views, means, strict=True)
        ]
        return unit_length(self.projection_(np.hstack(filled)))
