from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from vestigia import compare
from vestigia.method import Pose
from vestigia.numerics.geometry import shift, similarity
from vestigia.samples.sample import Picture, Sample
from vestigia.shoeprint.marks.method import Marks
from vestigia.shoeprint.wear import compare_wear
from vestigia.shoeprint.wear.statements import WELL_ABOVE_TWINS, in_words
from vestigia.shoeprint.wear_ranking import wear_probe, wear_score, wear_template
from vestigia.synthetic.soles import draw_sole, noise

PX_PER_MM = 4
PPI = PX_PER_MM * 25.4
SIZE = 640, 1280
CENTRE = np.array(SIZE) / 2


def about_centre(angle_deg=0, zoom=1, mirrored=False):
    return shift(*CENTRE) @ similarity(angle_deg, zoom, mirrored) @ shift(*-CENTRE)


@cache
def shoe(pattern, individual):
    """A drawn sole with a grain and nicks of its own."""
    contact = draw_sole(pattern, 260, PX_PER_MM)
    random = np.random.default_rng(individual)
    contact = contact * (0.85 + 0.1 * noise(contact.shape, 2, random)).clip(0, 1)
    for x, y in random.uniform(0, contact.shape[::-1], (80, 2)).astype(int):
        cv2.line(contact, (x, y), (x + 9, y + 7), 0, 3)
    return cv2.warpAffine(contact, shift(*(CENTRE - np.array(contact.shape[::-1]) // 2))[:2], SIZE)


def printed(contact, angle_deg=0, zoom=1, mirrored=False, bend_mm=0):
    """A picture of it, and a pose back that knows nothing of the zoom and is 4 mm and 3° out."""
    y, x = np.indices(contact.shape, "f4")
    contact = cv2.remap(contact, x + bend_mm * PX_PER_MM * np.sin(y / 200), y, cv2.INTER_CUBIC)
    contact = cv2.warpAffine(contact, about_centre(angle_deg, zoom, mirrored)[:2], SIZE)
    rough = shift(11, -11) @ np.linalg.inv(about_centre(angle_deg + 3, 1, mirrored))
    return Picture((240 - 220 * contact).clip(0, 255).astype(np.uint8), PPI), rough[:2]


def reference(pattern=0):
    return printed(shoe(pattern, 0))[0]


def compared(probe, matrix, pattern=0):
    return compare_wear(probe, reference(pattern), matrix)


def scored(probe, matrix, pattern=0):
    return wear_score(wear_probe(probe), wear_template(reference(pattern)), matrix)


@pytest.mark.parametrize("pattern", range(4))
def test_tells_a_bent_print_of_the_shoe_from_its_twin(pattern):
    own, twins = printed(shoe(pattern, 0), 7, bend_mm=1), printed(shoe(pattern, 1), -4)
    same, twin = compared(*own, pattern), compared(*twins, pattern)
    assert same.residual_agreement > WELL_ABOVE_TWINS > twin.residual_agreement
    assert scored(*own, pattern) > scored(*twins, pattern)


@pytest.mark.parametrize("percent", [-5, 0, 1.5, 4])
def test_measures_size(percent):
    result = compared(*printed(shoe(0, 0), 5, 1 + percent / 100))
    assert result.size_difference_percent == pytest.approx(percent, abs=0.15)


def test_the_compact_score_counts_size():
    assert scored(*printed(shoe(0, 0), 5, 1.03)) < scored(*printed(shoe(0, 0), 5)) - 0.05


def test_mirror_polarity_and_resolution_do_not_pass_for_differences():
    probe, matrix = printed(shoe(0, 0), 185, mirrored=True)
    pixels = cv2.resize(255 - probe.pixels, None, fx=2.5, fy=2.5, interpolation=cv2.INTER_CUBIC)
    result = compared(Picture(pixels, 2.5 * PPI), matrix @ similarity(zoom=0.4))
    assert result.residual_agreement > WELL_ABOVE_TWINS
    assert abs(result.size_difference_percent) < 0.15


@pytest.mark.parametrize(("probe_ppi", "reference_ppi"), [(None, PPI), (PPI, None), (None, None)])
def test_size_needs_both_scales(probe_ppi, reference_ppi):
    probe, matrix = printed(shoe(0, 0), 5)
    pictures = replace(probe, ppi=probe_ppi), replace(reference(), ppi=reference_ppi)
    figures = compare_wear(*pictures, matrix).figures
    assert "size_difference_percent" not in figures
    assert figures["residual_agreement"] > WELL_ABOVE_TWINS


def test_what_did_not_print_is_left_out():
    forefoot = shoe(0, 0).copy()
    forefoot[600:] = 0
    whole, part = compared(*printed(shoe(0, 0), 5)), compared(*printed(forefoot, 5))
    assert part.residual_agreement > whole.residual_agreement - 0.05
    assert part.compared_area_cm2 < 0.7 * whole.compared_area_cm2


@pytest.mark.parametrize("masked", [0, 1])
def test_masked_pixels_take_no_part(masked):
    probe, matrix = printed(shoe(0, 0), 5)
    mask = np.ones(probe.pixels.shape, bool)
    mask[300:450] = False
    results = []
    for cover in 0, np.random.default_rng(0).integers(0, 256, mask.shape, np.uint8):
        pair = [probe, reference()]
        pair[masked] = Picture(np.where(mask, pair[masked].pixels, cover), PPI, mask=mask)
        results.append(compare_wear(*pair, matrix).figures)
    assert results[0] == results[1]
    assert results[0]["residual_agreement"] > WELL_ABOVE_TWINS


def test_the_picture_shows_a_cut_and_nothing_else():
    cut = shoe(0, 0).copy()
    _, _, _, deepest = cv2.minMaxLoc(cv2.blur(cut[:600], (17, 17)))
    cv2.circle(cut, deepest, 2 * PX_PER_MM, 0, -1)
    red, _, blue = cv2.split(compared(*printed(cut, 5)).picture.astype(np.int16))
    assert 6 < np.sum(blue - red > 130) / PX_PER_MM**2 < 14
    assert not np.any(red - blue > 130)
    assert np.argwhere(blue - red > 130).mean(axis=0) == pytest.approx(deepest[::-1], abs=1)


def test_among_marks_the_shoe_is_the_probe_in_figures_and_picture():
    cut = shoe(0, 0).copy()
    _, _, _, deepest = cv2.minMaxLoc(cv2.blur(cut[:600], (17, 17)))
    cv2.circle(cut, deepest, 2 * PX_PER_MM, 0, -1)
    probe, matrix = printed(cut, 5, 1.02)
    both = Sample((probe,), "shoe"), Sample((reference(),), "mark")
    method = compare(*both, upright=True, mirror=False).searcher.method
    marks = Marks(method.model)
    pose = marks.refine(*both, Pose.from_matrix(matrix))
    assert marks.measure(*both, pose)["size_difference_percent"] == pytest.approx(2, abs=0.15)
    red, _, blue = cv2.split(marks.evidence(*both, pose)["Fine differences"].astype(np.int16))
    assert np.argwhere(blue - red > 130).mean(axis=0) == pytest.approx(deepest[::-1], abs=6)


def test_says_nothing_without_an_alignment():
    probe, matrix = printed(shoe(0, 0))
    blank = Picture(np.full((400, 300), 200, np.uint8), PPI)
    tiny = Picture(probe.pixels[400:420, 300:320], PPI)
    for case in printed(shoe(1, 0)), (probe, shift(5000, 0)[:2]), (probe, np.full((2, 3), np.nan)):
        assert compared(*case) is None
        assert scored(*case) is None
    assert compared(blank, matrix) is None
    assert compared(tiny, matrix) is None


def test_a_template_of_speckle_stays_small():
    speckle = np.random.default_rng(0).integers(0, 256, (700, 400), np.uint8)
    assert sum(array.nbytes for array in wear_template(Picture(speckle, 50.8)).values()) <= 16_000


def test_real_twins(data):
    probe, own, twin = (
        Picture(cv2.imread(data / f"scans/images/boots-{name}.jpg", cv2.IMREAD_GRAYSCALE), 100)
        for name in ("a-L_2", "a-L_1", "b-L_1")
    )
    to_twin = np.array([[0.997, 0.088, -106.583], [-0.088, 0.997, 1.583]])
    same, other = compare_wear(probe, own, shift(8, 41)), compare_wear(probe, twin, to_twin)
    assert same.residual_agreement > WELL_ABOVE_TWINS > other.residual_agreement
    assert abs(same.size_difference_percent) < 1 < abs(other.size_difference_percent)


def test_real_twins_of_one_size_and_age_are_not_said_to_agree(data):
    def said(pair):
        paths = (data / f"wear/images/{pair}-2-{side}.jpg" for side in "qk")
        parts = compare(*paths, upright=True, mirror=False).candidate.parts
        assert parts.keys() == {
            "size_difference_percent",
            "residual_agreement",
            "compared_area_cm2",
        }
        return " ".join(in_words(parts))

    assert "well above the different shoes" in said("mated")
    assert "too little to tell one shoe from two" in said("nonmated")
