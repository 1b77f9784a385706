"""Values from bob.bio.base 8.1.1 and lir 1.3.1, as benchmarks/evaluation/peers.py prints them."""

import numpy as np
import pytest

from vestigia import evaluation as ev
from vestigia.evaluation.likelihood import held_out_lrs


def simulated_scores():
    """With ties, strangers, two failures, and IDs that a reader could confuse."""
    random = np.random.RandomState(0)  # Its stream is fixed across NumPy's versions
    subjects = ["007", "7", "NA", "=1+1", "a,b", *map(str, range(100, 135))]
    truth = subjects * 5 + ["stranger"] * 10
    scores = random.normal(size=(len(truth), len(subjects)))
    scores = (scores + 2.5 * (np.array(truth)[:, None] == subjects)).round(2)
    scores[[9, 205]] = np.nan
    return ev.ScoreTable.from_matrix(scores, truth, subjects)


@pytest.fixture
def table(tmp_path):
    ev.write_scores(simulated_scores(), tmp_path / "scores.csv")
    return ev.read_scores(tmp_path / "scores.csv")


def test_rates_agree_with_bob(table):
    run = ev.evaluate_scores(table)
    assert (run.point.fmr, run.point.fnmr) == (758 / 8121, 18 / 199)
    assert run.eer == pytest.approx(0.091895260, abs=1e-9)
    # bob finds 127, because it ranks the one failed probe first.
    assert run.cmc[0] == 126 / 200


def test_cllr_and_bounds_agree_with_lir(table):
    assert ev.cllr(*held_out_lrs(table)) == pytest.approx(0.333791574, abs=1e-6)
    line = ev.fit_likelihood_map(table.genuine, table.impostor)
    assert (line.lowest, line.highest) == pytest.approx((-1.52, 2.66))
