"""Folds, thresholds from elsewhere, other tools' files and fused scores."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from rigs import toy
from vestigia import VestigiaError
from vestigia.evaluation import (
    ScoreTable,
    cross_validate,
    eer,
    fit_fusion_rule,
    fuse_scores,
    write_scores,
)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(seed, lead=2.0, subjects=30, each=4, prefix="p"):
    truths = np.repeat(np.arange(subjects), each)
    scores = np.random.default_rng(seed).normal(size=(len(truths), subjects))
    scores[np.arange(len(truths)), truths] += lead
    names = [f"{prefix}{n}" for n in range(len(truths))]
    return ScoreTable.from_matrix(scores, truths, range(subjects), names)


def test_no_fold_is_scored_by_a_model_that_saw_its_subjects(monkeypatch):
    fitted_on, fit = [], toy.Centred.fit

    def watched(method, features, subjects):
        fitted_on.append(set(subjects))
        return fit(method, features, subjects)

    monkeypatch.setattr(toy.Centred, "fit", watched)
    samples = [toy.sample(n, take, noise=90) for n in range(12) for take in range(3)]
    made = cross_validate(samples, 3, kind="toy")
    tried = [set(fold.table.subjects) for fold in made.folds]
    assert sorted(map(len, tried)) == [4] * 3 and len(set().union(*tried)) == 12
    assert all(seen and not seen & own for seen, own in zip(fitted_on, tried, strict=True))
    assert (made.pooled.probes, len(made.pooled.table.impostor)) == (24, 24 * 3)
    others = ScoreTable.joined([fold.table for fold in made.folds[1:]])
    assert made.folds[0].point.threshold in {*others.scores} - {*made.folds[0].table.scores}


def test_folds_from_one_folder(cli, tmp_path):
    for n in range(8):
        for take in range(3):
            toy.save(tmp_path / "all" / f"s{n}" / f"{take}.png", n, take)
    words = "evaluate", "all", "--kind", "toy", "--enrolled", 2, "--folds"
    lines = cli(*words, 2, "--json", "--scores", "s.csv", "--report", "r.html").lines
    assert [(line["name"], line["probes"], line["eer"]) for line in lines] == [
        ("all folds", 8, 0),
        ("fold 1", 4, 0),
        ("fold 2", 4, 0),
    ]
    assert cli("evaluate", "s.csv", "--json").lines[0]["probes"] == 8
    assert "5 folds need 10 subjects" in cli(*words, 5).err


def test_a_threshold_from_one_file_is_applied_to_another(cli):
    development, test = table(0), table(1)
    write_scores(development, "dev.csv")
    write_scores(test, "test.csv")
    (line,) = cli(
        "evaluate", "test.csv", "--threshold-from", "dev.csv", "--fmr", 0.05, "--json"
    ).lines
    assert np.mean(development.impostor >= line["threshold"]) == pytest.approx(0.05, abs=1e-3)
    assert line["fmr"] == np.mean(test.impostor >= line["threshold"])
    assert line["fnmr"] == np.mean(test.genuine < line["threshold"])
    (given,) = cli("evaluate", "test.csv", "--threshold", line["threshold"], "--json").lines
    assert given == line


def test_pyeers_lists_give_error_rates_but_no_ranks(cli, tmp_path):
    (tmp_path / "g.txt").write_bytes(b"\xef\xbb\xbfa a 0.4\r\nb b 0.6\r\n\r\nc c 0,7\r\n0.8\r\n")
    (tmp_path / "i.txt").write_text("score\n.1\n.2\n.3\n5e-1\n", encoding="utf-8")
    lists = "--genuine", "g.txt", "--impostor", "i.txt"
    (line,) = cli("evaluate", *lists, "--json", "--report", "r.html").lines
    assert (line["eer"], line["cmc"], line["fpir"], line["fnir"]) == (0.25, [], None, None)
    assert "4 and 4" in cli("evaluate", *lists).out
    (tmp_path / "i.txt").write_text(".1\nnone\n", encoding="utf-8")
    assert "i.txt line 2" in cli("evaluate", *lists).err


def test_distances_are_named_and_can_be_read(cli):
    scores = table(0)
    write_scores(scores, "scores.csv")
    write_scores(table(0, lead=-2), "distances.csv")
    run = cli("evaluate", "distances.csv")
    assert (run.status, run.out, "add --distances" in run.err) == (2, "", True)
    assert "leave out --distances" in cli("evaluate", "scores.csv", "--distances").err
    assert cli("evaluate", "distances.csv", "--distances", "--json").lines[0]["eer"] < 0.2


def test_the_fusion_rule_is_a_logistic_regression():
    random = np.random.default_rng(0)
    genuine, impostor = (random.normal(mean, (1, 40), (4000, 2)) for mean in ((2, 30), (0, 0)))
    scores = np.vstack([genuine, impostor])
    peer = LogisticRegression(C=1e6, tol=1e-8).fit(scores, np.arange(8000) < 4000)
    ours = fit_fusion_rule(genuine, impostor)(scores)
    assert ours == pytest.approx(peer.decision_function(scores) / np.log(10), abs=0.01)


def test_fused_scores_beat_each_system_and_survive_the_failure_of_one():
    first, second = table(0), table(1, prefix="other")
    second.scores[second.rows == 0] = np.nan
    fused = fuse_scores([first, second])
    rates = [eer(each.genuine, each.impostor) for each in (fused.table, first, second)]
    assert rates[0] < 0.7 * min(rates[1:])
    assert np.isfinite(fused.table.scores).all()
    assert "paired in their order" in fused.notices[0]


def test_a_fused_score_comes_from_a_rule_that_never_saw_its_subject():
    systems = [table(0), table(1)]
    before = fuse_scores(systems).table
    systems[1].scores[systems[1].rows == 1] += 50  # Probes 0 to 3 are of one subject
    after = fuse_scores(systems).table
    assert after.scores[after.rows == 0] == pytest.approx(before.scores[before.rows == 0])
    assert after.scores[after.rows == 4] != pytest.approx(before.scores[before.rows == 4])


def test_fusing_through_the_command(cli):
    write_scores(table(0), "vein.csv")
    write_scores(table(1), "face.csv")
    run = cli("evaluate", "vein.csv", "face.csv", "--fuse", "--json")
    *singles, fused = (line["eer"] for line in run.lines)
    assert fused < min(singles) and "log10 LR" in run.err
    with pytest.raises(VestigiaError, match="share no probe"):
        fuse_scores([table(0), ScoreTable.from_matrix([[1, 0]], "a", "ab")])
