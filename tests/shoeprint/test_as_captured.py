"""Evidence that nobody has prepared: false scales, colour, grain, shoes and several marks."""

import cv2
import numpy as np
import pytest
from PIL import Image

from rigs import driver, scenes
from vestigia import Gallery
from vestigia.samples.sample import Picture
from vestigia.shoeprint.dense.rendering import evened
from vestigia.shoeprint.dense.separating import find_marks
from vestigia.shoeprint.dense.shoe import shoe_outline
from vestigia.shoeprint.preprocess.grain import grain_of, less_its_grain
from vestigia.shoeprint.preprocess.image import resampled
from vestigia.synthetic.marks import PPI, draw_mark, turn


@pytest.fixture(scope="module")
def mark(soles):
    return draw_mark(soles[2], np.random.default_rng(0))


@pytest.fixture
def search(enrolled, tmp_path):
    def found(pixels, tag=None, **asked):
        Image.fromarray(pixels).save(file := tmp_path / "probe.png", dpi=tag and (tag, tag))
        (result,) = enrolled().search(file, upright=True, **asked)
        return result.candidates[0].subject, result

    return found


def enlarged(pixels, zoom):
    return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)


def test_a_true_tag_stands_and_a_false_scale_loses_to_the_one_that_fits(search, mark):
    large = enlarged(mark, 2)
    first, result = search(large, tag=2 * PPI)
    assert (first, result.scale_source, result.notes) == ("2", "tag", ())
    for claim, said in (("tag says 200", {"tag": 200}), ("given is 1016", {"ppi": 20 * PPI})):
        first, result = search(large, **said)
        assert (first, result.scale_source) == ("2", "best fit")
        assert result.ppi == pytest.approx(2 * PPI, rel=0.1)
        assert claim in result.notes[0]


def test_a_ruler_overrules_a_tag(enrolled, soles, tmp_path):
    Image.fromarray(driver.scene(soles[2])).save(file := tmp_path / "scene.png", dpi=(144, 144))
    (result,) = enrolled().search(file)
    assert (result.candidates[0].subject, result.ppi) == ("2", pytest.approx(PPI, rel=0.01))
    assert "tag says 144 ppi, but a ruler" in result.notes[0]


def test_a_references_false_tag_is_overruled_by_its_outline(soles, mark, tmp_path):
    Image.fromarray(soles[2]).save(file := tmp_path / "sole.png", dpi=(100, 100))
    gallery = Gallery(tmp_path / "gallery")
    assert "sized by its outline" in gallery.enroll(file).notices[0]
    (result,) = gallery.search(mark, ppi=PPI, upright=True)
    assert np.linalg.det(np.array(result.candidates[0].pose.matrix)[:, :2]) == pytest.approx(
        1, abs=0.25
    )


def test_a_mark_in_hue_alone_is_found_and_a_grey_one_stays_grey(search, mark):
    first, result = search(scenes.in_hue_alone(mark), ppi=PPI)
    assert first == "2"
    assert "read in colour" in result.notes[0]
    tinted = (mark[..., None] * [1, 0.9, 0.7]).astype(np.uint8)
    assert search(tinted, ppi=PPI)[1].notes == ()


@pytest.mark.parametrize("angle_deg", [0, 35, -70])
def test_grain_is_taken_out_at_any_angle_and_spots_are_left(angle_deg):
    random = np.random.default_rng(0)
    streaks = cv2.GaussianBlur(random.normal(size=(1, 400)), (0, 0), 2).repeat(400, axis=0)
    grain = turn(streaks.astype("f4"), angle_deg, 0)
    grain = cv2.getRectSubPix(grain, (240, 240), [side / 2 for side in grain.shape])
    spots = cv2.dilate((random.random(grain.shape) < 0.002).astype("f4"), np.ones((8, 8)))
    even = evened(resampled(Picture((128 + 60 * grain - 15 * spots).astype(np.uint8)), 1))
    found_deg, agreement = grain_of(even)
    assert (found_deg, agreement > 0.3) == (pytest.approx(-angle_deg, abs=3), True)
    before, after = (
        np.corrcoef(image.pixels.ravel(), -spots.ravel())[0, 1]
        for image in (even, less_its_grain(even, found_deg))
    )
    assert after > before + 0.2


def photographed(sole):
    """A dark shoe on cardboard, beside a label; and where the shoe is."""
    ink = np.pad(sole[:, ::-1] < 128, 90)
    shoe = cv2.fillConvexPoly(
        np.zeros(ink.shape, "u1"), cv2.convexHull(cv2.findNonZero(+ink.view("u1"))), 1
    )
    colour = np.where(shoe[..., None], 40 + 50 * ink[..., None], [190, 150, 90])
    colour[20:70, 10:80] = 245
    return (colour + np.random.default_rng(0).normal(0, 3, colour.shape)).astype(np.uint8), shoe


def test_a_photographed_shoe_is_found_and_matches_its_print_both_ways(
    search, soles, mark, tmp_path
):
    colour, shoe = photographed(soles[2])
    outline = shoe_outline(Picture(cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), colour=colour))
    found = cv2.fillPoly(np.zeros_like(shoe), [outline.round().astype(np.int32)], 1)
    assert (found & shoe).sum() > 0.9 * (found | shoe).sum()
    assert search(colour, capture="sole", mirror=False)[0] == "2"
    gallery = Gallery(tmp_path / "shoes")
    for number in (1, 2, 3):
        Image.fromarray(photographed(soles[number])[0]).save(file := tmp_path / f"{number}.png")
        gallery.enroll(file, capture="sole")
    first = gallery.search(mark, ppi=PPI, capture="print")[0].candidates[0]
    assert (first.subject, first.foot) == ("2", "same")


def test_each_mark_is_searched_on_request_and_mentioned_otherwise(enrolled, soles, mark):
    pair, asked = scenes.side_by_side(soles[1], soles[5]), {"ppi": PPI, "upright": True}
    (whole,) = enrolled().search(pair, **asked)
    assert "several marks" in whole.notes[0]
    results = enrolled().search(pair, each_mark=True, **asked)
    from_left = sorted(results, key=lambda result: min(result.mark.outline))
    assert [result.candidates[0].subject for result in from_left] == ["1", "5"]
    (alone,) = enrolled().search(mark, each_mark=True, **asked)
    assert (alone.mark, alone.notes) == (None, ())


@pytest.mark.parametrize("scale", [(PPI, "given"), (150, "tag"), (None, "unknown")])
def test_a_heel_and_its_forefoot_are_one_mark_whatever_is_known_of_the_scale(soles, scale):
    assert len(find_marks(Picture(soles[1], *scale))) == 1
    assert len(find_marks(Picture(scenes.side_by_side(soles[1], soles[3]), *scale))) == 2
