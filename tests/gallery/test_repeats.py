"""Enrolling says when a pattern is there already."""

import cv2
import numpy as np
import pytest

from rigs import toy
from vestigia import Gallery
from vestigia.gallery.search import repeats
from vestigia.synthetic.marks import PPI, draw_reference


@pytest.fixture
def searches(monkeypatch):
    """Teaches the toy to tell, and counts its searches."""
    counted = []

    def same_pattern(method, scores):
        counted.append(len(scores.values))
        return scores.values > 0.65

    def resemblances(method, templates, references):
        return np.array([each["vector"] for each in templates]) @ references.stack("vector").T

    monkeypatch.setattr(toy.Plain, "same_pattern", same_pattern)
    monkeypatch.setattr(toy.Plain, "resemblances", resemblances)
    return counted


def test_a_large_enrolment_searches_only_for_its_likeliest_repeats(tmp_path, searches):
    gallery = Gallery(tmp_path / "g", "toy", "plain")
    samples = [toy.sample(n, take) for n in range(40) for take in range(2)]
    outcome = gallery.enroll([*samples, toy.save(tmp_path / "again.png", 17, take=5)])
    (repeat,) = outcome.same_pattern
    assert {repeat.subject, *repeat.others} == {"again", "s17"}
    assert len(searches) <= repeats.FEWEST_SEARCHES and len(outcome.notices) == 1


def test_repeats_that_were_not_searched_for_are_owned_up_to(tmp_path, searches):
    copies = [
        toy.save(tmp_path / f"{n}-{take}.png", n, take) for n in range(8) for take in range(2)
    ]
    outcome = Gallery(tmp_path / "g", "toy", "plain").enroll(copies)
    assert len(outcome.same_pattern) == len(searches) == repeats.FEWEST_SEARCHES
    assert "may repeat" in outcome.notices[-1]


def test_a_pattern_that_is_grouped_already_is_no_news(tmp_path, searches):
    gallery = Gallery(tmp_path / "g", "toy", "plain")
    gallery.enroll([toy.sample(1), toy.sample(2)])
    assert gallery.enroll(toy.pixels(1, take=1), subject="a").same_pattern[0].others == ("s1",)
    gallery.edit("a", same_pattern_as="s1")
    assert not gallery.enroll(toy.pixels(1, take=2), subject="a").same_pattern


def test_a_recompressed_sole_and_another_size_are_recognised(tmp_path):
    gallery, soles = Gallery(tmp_path / "g"), [draw_reference(seed) for seed in range(4)]
    for number, sole in enumerate(soles):
        assert not gallery.enroll(sole, subject=str(number), ppi=PPI).same_pattern
    copy = cv2.imdecode(cv2.imencode(".jpg", soles[1], (cv2.IMWRITE_JPEG_QUALITY, 40))[1], 0)
    larger = cv2.resize(soles[2], None, fx=1.06, fy=1.06)
    for number, pixels in enumerate([copy, larger], start=1):
        outcome = gallery.enroll(pixels, subject=f"new-{number}", ppi=PPI)
        assert [repeat.others for repeat in outcome.same_pattern] == [(str(number),)]
        assert "its pattern is already there" in outcome.notices[0]
