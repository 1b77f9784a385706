from dataclasses import replace

import numpy as np
import pytest

import vestigia
from vestigia.method import SearchOptions
from vestigia.samples.inputs import collect
from vestigia.synthetic.feet import draw_barefoot_walk
from vestigia.templates import References
from vestigia.trail import bare_feet, walk
from vestigia.trail.fused import IN_DOUBT

PEOPLE = range(8)


def lone_print(person, side=None):
    """A left foot."""
    sample = draw_barefoot_walk(0, person, walk=1)
    return replace(sample, pictures=(replace(sample.pictures[0], side=side),))


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    made = vestigia.Gallery(tmp_path_factory.mktemp("feet"), "trail")
    assert not made.enroll([draw_barefoot_walk(0, person) for person in PEOPLE]).failures
    return made


def test_a_misjudged_side_costs_nothing_since_both_are_tried(gallery, monkeypatch):
    monkeypatch.setattr(walk, "_likely_sides", lambda _: ("right", "left"))
    results = gallery.search([lone_print(2, side) for side in ("left", None, "right")])
    told, withheld, misled = (result.candidates[0].score for result in results)
    assert withheld == pytest.approx(told) and told > misled
    assert [IN_DOUBT in result.notes for result in results] == [False, True, False]


def test_the_likeness_of_walkers_whom_the_model_never_saw_is_allowed_for(gallery):
    method = gallery.searcher().method
    strangers = [method.prepare(draw_barefoot_walk(1, n), SearchOptions()) for n in range(8)]

    def mean_score(people, **changes):
        block = method.pack([method.extract(draw_barefoot_walk(0, n)) | changes for n in people])
        return np.mean([method.score(each, References([block])).values for each in strangers])

    later, unallowed = range(20, 28), {"likeness": np.zeros(1, "f4")}
    assert (fitted := mean_score(PEOPLE)) == mean_score(PEOPLE, **unallowed)
    assert abs(mean_score(later) - fitted) < mean_score(later, **unallowed) - fitted - 0.2


def test_a_threshold_for_both_feet_is_not_applied_to_one(gallery):
    gallery.calibrate([draw_barefoot_walk(0, person, 2) for person in PEOPLE], fmr=0.1)
    both, one = gallery.verify("barefoot-003", [draw_barefoot_walk(0, 2, 3), lone_print(2, "left")])
    assert both.match and not one.match
    assert "rests on the prints of one foot" in one.error


def test_one_print_of_another_plate_is_enough(data, tmp_path):
    prints = collect(data / "other-plate/prints.csv")
    gallery = vestigia.Gallery(tmp_path, "trail")
    gallery.enroll(prints[::10])
    assert gallery.evaluate([p for n, p in enumerate(prints) if n % 10]).found_by(1) >= 0.93


def test_with_no_gallery_two_peoples_bare_feet_are_unalike(data):
    prints = collect(data / "other-plate/prints.csv")
    own, other = (
        [
            vestigia.compare(prints[n + 1], prints[(n + gap) % 50], kind="trail")
            for n in range(0, 50, 10)
        ]
        for gap in (0, 10)
    )
    assert abs(np.mean([pair.score for pair in other])) < 1 < np.mean([pair.score for pair in own])
    assert bare_feet.NOTE in other[0].result.notes
