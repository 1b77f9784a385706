"""What scikit-learn expects of an estimator's input: its checks, feature counts and names."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from vestigia.fusion.checks import (
    FusionError,
    check_count,
    complete_views,
    is_view_list,
    split_views,
)

# The columns in each view of a stacked array, or how many views share them evenly.
ViewSizes = Sequence[int] | int | None


class FusionTypeError(FusionError, TypeError):
    """For what is no table of numbers at all."""


def checked_table(
    estimator: BaseEstimator, table: Any, *, reset: bool, **limits: int
) -> np.ndarray:
    """With `reset` the estimator notes the table's columns, and otherwise they must agree."""
    try:
        return validate_data(estimator, table, reset=reset, dtype=np.float64, **limits)
    except (TypeError, ValueError) as error:
        raise (FusionTypeError if isinstance(error, TypeError) else FusionError)(error) from error


def views_to_fit(estimator: BaseEstimator, data: Any, sizes: ViewSizes) -> list[np.ndarray]:
    """It sets the estimator's `view_sizes_`, `n_features_in_` and any `feature_names_in_`."""
    count = int(sizes) if isinstance(sizes, Integral) else None
    if count is not None:
        check_count("view_sizes", count)
    widths = None if isinstance(sizes, int | Integral) else sizes
    vars(estimator).pop("feature_names_in_", None)
    if not is_view_list(data):
        data = checked_table(estimator, data, reset=True, ensure_min_features=count or 1)
        if count:
            widths = list(map(len, np.array_split(data[0], count)))
    views = complete_views(data, widths)
    estimator.view_sizes_ = tuple(view.shape[1] for view in views)
    estimator.n_features_in_ = sum(estimator.view_sizes_)
    return views


def as_fitted(estimator: BaseEstimator, data: Any) -> Any:
    """A list of views as it is, or a stacked array with the columns that were fitted."""
    check_is_fitted(estimator)
    return data if is_view_list(data) else checked_table(estimator, data, reset=False)


def views_to_transform(estimator: BaseEstimator, data: Any) -> list[np.ndarray | None]:
    return split_views(as_fitted(estimator, data), estimator.view_sizes_)
