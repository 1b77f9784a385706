"""In a search, passing means a stated FPIR among the subjects searched."""

import numpy as np
import pytest

from rigs import toy
from vestigia import Gallery
from vestigia.evaluation.thresholds import Tail

STRANGERS = [toy.sample(n) for n in range(1000, 1400)]


@pytest.fixture
def gallery(tmp_path):
    made = Gallery(tmp_path / "g", "toy", "plain")
    made.enroll([toy.sample(n) for n in range(40)])
    return made


def calibrate(gallery, probes=150, **rates):
    return gallery.calibrate([toy.sample(n, take=1) for n in range(probes)], **rates)


def share_passing(results):
    return np.mean([any(each.passes for each in result.candidates) for result in results])


def test_strangers_pass_at_the_stated_fpir_as_the_gallery_grows(gallery):
    made = calibrate(gallery, 800, fmr=0.01, fpir=0.1)
    assert 0.05 < (before := share_passing(gallery.search(STRANGERS, top=1))) < 0.15
    assert gallery.evaluate(STRANGERS).point.fpir == before
    gallery.enroll([toy.sample(n) for n in range(40, 200)])
    results = gallery.search(STRANGERS, top=1)
    assert np.mean([r.candidates[0].score >= made.search_threshold for r in results]) > 0.25
    assert 0.02 < share_passing(results) < 0.15
    (own,) = gallery.search(toy.sample(7, take=2))
    assert [each.passes for each in own.candidates[:2]] == [True, False]
    assert "10% FPIR among 200 subjects" in own.notes[-1]


def test_the_fpir_is_the_fmr_unless_it_is_given(gallery):
    made = calibrate(gallery, fmr=0.05)
    assert made.to_json()["fpir"] == 0.05
    assert made.search_threshold > made.threshold


def test_what_passes_a_search_verifies_too(gallery):
    made = calibrate(gallery, fmr=0.001, fpir=0.5)
    assert made.search_threshold == made.threshold


def test_a_search_too_large_for_the_calibration_decides_nothing(gallery):
    made = gallery.calibrate([toy.sample(n, take=1) for n in range(10)], fpir=0.0001)
    assert any("too few" in notice for notice in made.trials.notices)
    (result,) = gallery.search(toy.sample(1, take=2))
    assert {each.passes for each in result.candidates} == {None}
    assert "too few scores for a search of 40 subjects" in result.notes[0]
    assert gallery.evaluate(STRANGERS[:9]).point.fpir is None
    assert gallery.verify("s1", toy.sample(1, take=2))


@pytest.mark.parametrize("seed", range(5))
def test_the_tail_is_exact_for_exponential_scores_and_cautious_for_normal_ones(seed):
    random = np.random.default_rng(seed)
    exponential, normal = (
        np.sort(draw(size=50_000)) for draw in (random.exponential, random.normal)
    )
    assert np.exp(-Tail.of(exponential).threshold(1e-5)) == pytest.approx(1e-5, rel=1)
    assert 4.26 < Tail.of(normal).threshold(1e-5) < 5  # The true one is 4.26
