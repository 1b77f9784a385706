import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.utils import estimator_checks

from vestigia import VestigiaError
from vestigia.fusion import (
    CCA,
    CauchyCCA,
    CauchyCovariance,
    FisherFusion,
    KernelCCA,
    OrthogonalCCA,
    WaveletViews,
)

TRANSFORMERS = [
    *(form(1, view_sizes=2) for form in (CCA, CauchyCCA, OrthogonalCCA, KernelCCA)),
    CauchyCCA(1, view_sizes=2, summed=True),
    FisherFusion(),
]
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 6)), range(5, 35), [*"abcdef"])


@pytest.mark.parametrize("estimator", [*TRANSFORMERS, CauchyCovariance()], ids=repr)
def test_scikit_learns_own_checks_pass(estimator):
    results = estimator_checks.check_estimator(estimator, on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 35
    estimator_checks.check_dataframe_column_names_consistency("", estimator)


@pytest.mark.parametrize("estimator", TRANSFORMERS, ids=repr)
def test_a_data_frame_comes_out_with_names_and_its_index(estimator):
    subjects = np.arange(30) % 5
    plain = clone(estimator).fit_transform(FRAME, subjects)
    framed = clone(estimator).set_output(transform="pandas").fit(FRAME, subjects)
    out = framed.transform(FRAME)
    assert list(out.columns) == list(framed.get_feature_names_out())
    assert out.index.equals(FRAME.index)
    assert out.to_numpy() == pytest.approx(plain)
    with pytest.raises(VestigiaError, match="same order"):
        framed.transform(FRAME[[*"fedcba"]])


def test_a_list_of_views_stays_a_list_unless_it_is_summed():
    views = [FRAME[[*"abc"]], FRAME[[*"def"]]]
    first, second = CCA().set_output(transform="pandas").fit_transform(views)
    assert np.hstack([first, second]) == pytest.approx(CCA(view_sizes=2).fit_transform(FRAME))
    summed = CCA(summed=True).set_output(transform="pandas").fit_transform(views)
    assert list(summed.columns) == ["cca0", "cca1"]


def test_wavelet_views_name_their_columns():
    images = np.random.default_rng(0).random((8, 16, 16))
    out = WaveletViews(3).set_output(transform="pandas").fit_transform(images)
    assert list(out.columns) == [f"waveletviews{n}" for n in range(6)]
