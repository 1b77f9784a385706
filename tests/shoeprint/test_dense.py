from dataclasses import replace

import cv2
import numpy as np
import pytest

import vestigia
from vestigia.method import SearchOptions
from vestigia.numerics.geometry import moved
from vestigia.samples.inputs import collect
from vestigia.samples.sample import Picture, Sample
from vestigia.shoeprint.dense.config import Depth
from vestigia.shoeprint.dense.method import Dense
from vestigia.shoeprint.dense.template import render_sole
from vestigia.synthetic.marks import PPI, draw_mark, turn

FEW = Depth(compared=3, reranked=2)
SHALLOW = replace(Dense.config, shortlisted=5, depth_shortlisted=FEW, depth_in_doubt=FEW)


def best(gallery, pixels, **options):
    (result,) = gallery.search(pixels, **{"ppi": PPI} | options)
    return result.candidates[0]


def degrees_apart(a, b):
    return abs((a - b + 180) % 360 - 180)


def scores(gallery, picture, **options):
    searcher = gallery.searcher()
    found = searcher.score_sample(Sample((picture,)), SearchOptions(options))
    return searcher.by_subject(found.values)


@pytest.mark.parametrize("seed", range(8))
def test_a_dirty_mark_is_found_at_any_pose_and_the_pose_is_given(enrolled, soles, seed):
    random = np.random.default_rng(seed)
    angle, mirrored, inverted = random.uniform(0, 360), seed % 2 == 1, seed % 4 > 1
    mark = draw_mark(soles[seed], random, angle)
    mark = mark[:, ::-1] if mirrored else mark
    found = best(enrolled(), 255 - mark if inverted else mark)
    assert (found.subject, found.pose.mirrored) == (str(seed), mirrored)
    assert degrees_apart(found.pose.angle_deg, -angle) < 11


def test_the_pose_lays_the_mark_on_its_place_and_refining_makes_it_exact(enrolled, soles):
    mark = cv2.resize(turn(soles[2][60:360], 130, 250), None, fx=2, fy=2)
    found = best(enrolled(), mark, ppi=2 * PPI)
    pair = Sample((Picture(mark, 2 * PPI),)), Sample((Picture(soles[2], PPI),))
    refined = enrolled().searcher().method.refine(*pair, found.pose)
    centre, place = (np.array([mark.shape[::-1]]) - 1) / 2, ((soles[2].shape[1] - 1) / 2, 209.5)
    assert np.abs(moved(centre, np.array(found.pose.matrix)) - place).max() < 16
    assert np.abs(moved(centre, np.array(refined.matrix)) - place).max() < 2
    assert degrees_apart(refined.angle_deg, -130) < 1


def test_upright_and_no_mirror_rule_poses_out(enrolled, soles):
    (result,) = enrolled().search(soles[1][::-1], ppi=PPI, upright=True, mirror=False)
    assert all(not c.pose.mirrored and abs(c.pose.angle_deg) < 23 for c in result.candidates)


@pytest.mark.parametrize("zoom", [0.6, 1.7])
def test_an_unknown_scale_is_searched_and_said(enrolled, soles, zoom):
    mark = cv2.resize(draw_mark(soles[5], np.random.default_rng(0)), None, fx=zoom, fy=zoom)
    (result,) = enrolled().search(mark, upright=True)
    assert result.candidates[0].subject == "5"
    assert result.ppi is None
    assert "scale is unknown" in result.notes[0]


def test_a_turned_reference_of_unknown_scale_is_sized_by_its_outline(tmp_path, soles):
    gallery = vestigia.Gallery(tmp_path / "gallery")
    gallery.enroll(cv2.resize(turn(soles[3], 70, 250), None, fx=1.8, fy=1.8), subject="turned")
    mark = draw_mark(soles[3], np.random.default_rng(0))
    assert degrees_apart(best(gallery, mark).pose.angle_deg, 70) < 11
    gallery.enroll(soles[4], subject="other", ppi=PPI)
    (result,) = gallery.search(mark, ppi=PPI)
    assert result.candidates[0].subject == "turned"
    assert "outline" in result.notes[0]


def test_masked_pixels_take_no_part(enrolled, soles):
    mark = draw_mark(soles[6], np.random.default_rng(0))
    mask = np.ones(mark.shape, bool)
    mask[100:220, 40:200] = False
    spoilt = np.where(mask, mark, soles[7][: len(mark), :1].repeat(mark.shape[1], 1)[::-1])
    first, second = (
        scores(enrolled(), Picture(p, PPI, mask=mask), upright=True) for p in (mark, spoilt)
    )
    np.testing.assert_array_equal(first, second)


def test_a_shared_ruler_does_not_lift_a_wrong_reference(enrolled, soles):
    def with_ruler(pixels):
        ruler = np.full((len(pixels), 44), 235, np.uint8)
        ruler[::4, :9] = ruler[::10, :14] = ruler[::20, :20] = ruler[:, [0, -1]] = 30
        for cm in range(len(pixels) // 20):
            cv2.putText(ruler, str(cm), (22, 20 * cm + 4), cv2.FONT_HERSHEY_SIMPLEX, 0.35, 30)
        return np.hstack([ruler, pixels])

    mark = with_ruler(draw_mark(soles[0], np.random.default_rng(0)))
    true, wrong, ruled = (
        enrolled().compare(mark, reference, ppi=PPI, upright=True).score
        for reference in (soles[0], soles[8], with_ruler(soles[8]))
    )
    assert ruled - wrong < 0.15 * (true - wrong)


def test_an_exhaustive_score_depends_on_its_pair_alone(enrolled, soles):
    searcher, options = enrolled().searcher(), SearchOptions({"upright": True}, exhaustive=True)
    (source,) = collect(draw_mark(soles[9], np.random.default_rng(0), 12), ppi=PPI)
    whole = searcher.score(source, options).scores.values
    few = searcher.only(np.array([2, 5])).score(source, options).scores.values
    np.testing.assert_allclose(few, whole[[2, 5]], rtol=1e-4)
    ordinary = searcher.score(source, SearchOptions({"upright": True})).scores.values
    np.testing.assert_allclose(ordinary, whole, rtol=1e-4)


def test_as_many_references_as_are_wanted_get_real_scores(enrolled, soles, monkeypatch):
    monkeypatch.setattr(Dense, "config", SHALLOW)
    (source,) = collect(draw_mark(soles[9], np.random.default_rng(0)), ppi=PPI)
    for wanted, close in (1, 2), (9, 9):
        found = (
            enrolled()
            .searcher()
            .score(source, SearchOptions({"upright": True}, wanted=wanted))
            .scores
        )
        assert found.close.sum() == close
        assert found.values[~found.close].max() < found.values[found.close].min()


@pytest.mark.parametrize("ppi", [PPI, None])
def test_a_mark_is_found_in_a_corner_of_a_photograph(enrolled, soles, ppi):
    random = np.random.default_rng(1)
    photograph = random.normal(175, 9, (800, 900)).clip(0, 255).astype(np.uint8)
    mark = draw_mark(soles[4], random, 65)
    photograph[-len(mark) :, : mark.shape[1]] = mark
    found = best(enrolled(), photograph, ppi=ppi)
    assert found.subject == "4"
    assert degrees_apart(found.pose.angle_deg, -65) < 11


def test_the_index_and_the_coarse_pass_keep_the_true_sole(enrolled, soles, monkeypatch):
    monkeypatch.setattr(Dense, "config", SHALLOW)
    for sole in (1, 10, 12):
        mark = Picture(draw_mark(soles[sole], np.random.default_rng(0), 90), PPI)
        values = scores(enrolled(), mark)
        assert np.isfinite(values).all()
        assert enrolled().searcher().subjects[values.argmax()] == str(sole)


@pytest.mark.parametrize(
    ("shape", "ppi", "cause"),
    [
        ((20, 300), PPI, "too small"),
        ((90, 90), 600, "check the scale"),
        ((400, 400), 5, "too large"),
    ],
)
def test_a_picture_of_an_impossible_size_is_named(enrolled, soles, shape, ppi, cause):
    pixels = cv2.resize(soles[0], shape[::-1])
    assert cause in enrolled().search(pixels, ppi=ppi)[0].error


@pytest.mark.parametrize("seed", range(12))
def test_any_picture_gives_finite_scores_or_a_cause(enrolled, tmp_path, seed):
    random = np.random.default_rng(seed)
    pixels = np.full(random.choice([32, 33, 60, 200, 700], 2), 255, np.uint8)
    for _ in range(random.integers(1, 4)):
        ends = (random.random((2, 2)) * pixels.shape[::-1]).astype(int).tolist()
        cv2.line(pixels, ends[0], ends[seed % 2], 0, int(random.choice([1, 3, 40])))
    ppi = PPI if seed % 3 else None
    (result,) = enrolled().search(pixels, ppi=ppi, upright=True)
    assert result.error or np.isfinite([c.score for c in result.candidates]).all()
    outcome = vestigia.Gallery(tmp_path / "gallery").enroll(pixels, ppi=ppi)
    assert len(outcome.added) + len(outcome.failures) == 1


def test_a_tiny_reference_does_not_have_its_whole_sheet_enlarged(soles):
    sheet = np.full((900, 900), 250, np.uint8)
    sheet[400:460, 400:424] = cv2.resize(soles[0], (24, 60), interpolation=cv2.INTER_AREA)
    assert max(render_sole(Picture(sheet)).even.pixels.shape) < 1000


def test_inspect_measures_the_sole(soles):
    inspection = vestigia.inspect(turn(soles[0], 40, 250), ppi=PPI)
    assert inspection.facts["length_mm"] == pytest.approx((len(soles[0]) - 8) / 2, abs=6)
    assert inspection.facts["angle_deg"] == pytest.approx(-40, abs=6)
    assert all(stage.std() > 10 for stage in inspection.stages.values())


def test_the_demo_finds_its_culprit(cli, tmp_path):
    run = cli("demo", "--out", tmp_path, "--json")
    assert f"subject {run.lines[0]['candidates'][0]['subject']}" in run.err
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("data:image") > 15


def test_real_marks_among_the_first_hundred_references(data, tmp_path):
    gallery = vestigia.Gallery(tmp_path / "gallery")
    references = collect(data / "fid300" / "references.csv")[:100]
    gallery.enroll(references)
    known = {reference.subject for reference in references}
    marks = [mark for mark in collect(data / "fid300" / "marks.csv") if mark.subject in known][:30]
    results = gallery.search(marks, top=3, upright=True)
    assert sum(r.source.subject in [c.subject for c in r.candidates] for r in results) >= 25


def test_real_scans_with_a_ruler_border_tell_twins_apart(data, tmp_path):
    gallery = vestigia.Gallery(tmp_path / "gallery")
    gallery.enroll(data / "scans" / "enroll.csv")
    probes = [
        p for p in collect(data / "scans" / "probes.csv") if p.subject.startswith("boots-b-L")
    ]
    results = gallery.search(probes, mirror=False)
    assert [result.candidates[0].subject for result in results] == ["boots-b-L"] * 4


def test_compare_measures_a_difference_in_size(soles):
    larger = cv2.resize(soles[0], None, fx=1.03, fy=1.03)
    parts = vestigia.compare(larger, soles[0], ppi=PPI, upright=True).candidate.parts
    assert parts["size_difference_percent"] == pytest.approx(3, abs=0.5)
