import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from vestigia import evaluation as ev
from vestigia.evaluation.likelihood import INVERSE_RIDGE, held_out_lrs, logistic_weights


def test_the_map_recovers_the_true_ratio_of_two_normals():
    random = np.random.default_rng(0)
    line = ev.fit_likelihood_map(random.normal(2, 1, 20_000), random.normal(0, 1, 200_000))
    scores = np.array([-1.0, 1, 3])
    assert line(scores) == pytest.approx(np.exp(2 * scores - 2), rel=0.08)


def test_ratios_stay_within_what_the_data_can_support():
    random = np.random.default_rng(0)
    line = ev.fit_likelihood_map(random.normal(50, 1, 20), random.normal(0, 1, 400))
    assert 1 / 21 <= line(-1e6) < 0.1
    assert 50 < line(1e6) <= 401


@pytest.mark.parametrize("genuine", [[1.0] * 9, [0.0] * 9])
def test_scores_that_say_nothing_or_point_backwards_give_a_ratio_of_one(genuine):
    assert ev.fit_likelihood_map(genuine, [1.0] * 50)([-5, 5]).tolist() == [1, 1]


def test_a_subject_takes_no_part_in_its_own_map():
    scores = np.random.default_rng(0).normal(size=(20, 20)) + 2 * np.eye(20)
    changed = scores.copy()
    changed[0, 1:] += 3
    changed[1:, 0] += 3
    before, after = (
        held_out_lrs(ev.ScoreTable.from_matrix(each, range(20), range(20)))[0]
        for each in (scores, changed)
    )
    assert before[0] == after[0]
    assert before[1] != after[1]


def test_two_subjects_cannot_be_cross_validated():
    assert ev.cross_validated_cllr(ev.ScoreTable.from_matrix(np.eye(2), "ab", "ab")) is None


@pytest.mark.parametrize("seed", range(24))
def test_the_line_is_the_one_that_scikit_learn_fits(seed):
    """From classes that coincide to classes far apart, of few scores or many, with wild ones."""
    random = np.random.default_rng(seed)
    count, apart = random.choice([1, 5, 1000]), random.choice([0, 2, 50])
    is_genuine = np.arange(2 * count) < count
    scores = random.standard_t(random.choice([1, 30]), 2 * count) + apart * is_genuine
    scores = (scores - scores.mean()) / scores.std()
    weights = np.full(2 * count, random.choice([1.0, 1000.0]))
    model = LogisticRegression(C=INVERSE_RIDGE, tol=1e-12, solver="newton-cholesky")
    model.fit(scores[:, None], is_genuine, weights)
    expected = [model.coef_[0, 0], model.intercept_[0]]
    assert logistic_weights(scores, is_genuine, weights) == pytest.approx(expected, 1e-4, 1e-5)
