"""Only real scores are shown as scores."""

import numpy as np
import pytest

from rigs import toy
from vestigia import Gallery, VestigiaError
from vestigia.method import Scores

TAKES = 3


@pytest.fixture
def gallery(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy", "plain")
    gallery.enroll([toy.sample(n, take) for n in range(12) for take in range(TAKES)])
    return gallery


def shortlist(monkeypatch, count):
    """Make the toy compare closely only the best `count(options)` references."""
    exact = toy.Plain.score

    def score(self, probe, references):
        values = exact(self, probe[0], references).values
        close = values >= np.sort(values)[::-1][: count(probe[1])][-1]
        return Scores(np.where(close, values, values - 5), close=close)

    monkeypatch.setattr(toy.Plain, "prepare", lambda self, s, options: (self.extract(s), options))
    monkeypatch.setattr(toy.Plain, "score", score)


def test_as_many_subjects_as_are_asked_for_get_real_scores(gallery, monkeypatch):
    (exact,) = gallery.search(toy.sample(3, take=9), top=8)
    shortlist(monkeypatch, lambda options: max(options.wanted, 2))
    (result,) = gallery.search(toy.sample(3, take=9), top=8)
    assert result.candidates == exact.candidates
    assert all(candidate.compared_closely for candidate in result.candidates)


def test_the_rest_keep_their_order_and_are_marked(cli, gallery, monkeypatch, tmp_path):
    probe, report = toy.save(tmp_path / "s3.png", 3, take=9), tmp_path / "report.html"
    (exact,) = gallery.search(probe, top=4)
    shortlist(monkeypatch, lambda options: TAKES)
    (line,) = cli("search", gallery.path, probe, "--top", 4, "--json", "--report", report).lines
    assert [c["subject"] for c in line["candidates"]] == [c.subject for c in exact.candidates]
    assert [c["compared_closely"] for c in line["candidates"]] == [True, False, False, False]
    assert report.read_text("utf-8").count("Not compared closely") == 3
    run = cli("history", gallery.path, "--search", gallery.history()[-1].search, "--report", report)
    for shown in (run.out, report.read_text("utf-8")):
        assert shown.count("not compared closely") == 3
        assert f"{line['candidates'][1]['score']:.3f}" not in shown
    assert "11 pairs were not compared closely" in " ".join(gallery.evaluate(probe).notices)
    assert all(pair.score > -1 for pair in gallery.link().pairs)


@pytest.mark.parametrize(
    "faulty",
    [
        lambda count: Scores(np.zeros(count - 1)),
        lambda count: Scores(np.zeros((count, 1))),
        lambda count: Scores(np.r_[np.nan, np.ones(count - 1)]),
        lambda count: Scores(np.zeros(count), parts={"part": np.zeros(count + 1)}),
    ],
)
def test_faulty_scores_are_an_error_that_names_the_method(gallery, monkeypatch, faulty):
    monkeypatch.setattr(toy.Plain, "score", lambda self, probe, known: faulty(len(known)))
    probe = toy.sample(1, take=9)
    for verb in (gallery.search, gallery.evaluate):
        with pytest.raises(VestigiaError, match="the method 'plain' gave"):
            verb(probe)


def test_candidates_with_no_evidence_are_not_passed_off_as_a_ranking(gallery, monkeypatch):
    exact = toy.Plain.score

    def score(self, probe, references):
        values = exact(self, probe, references).values
        return Scores(np.where(values > 0.6, values, 0))

    monkeypatch.setattr(toy.Plain, "score", score)
    monkeypatch.setattr(toy.Plain, "no_evidence_score", 0)
    known, stranger = gallery.search([toy.sample(3, take=9), toy.sample(99)])
    assert known.candidates[0].subject == "s3" and "From rank 2 on" in known.notes[0]
    assert not stranger.candidates and stranger.error.startswith("no evidence")
    compared = gallery.compare(toy.sample(99), toy.sample(3))
    assert compared.score == 0 and "no evidence" in compared.result.notes[0]
    assert not gallery.link().pairs
