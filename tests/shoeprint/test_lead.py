"""How far a search says that it can be trusted, and several marks as one probe."""

import numpy as np
import pytest
from PIL import Image

from vestigia import Gallery
from vestigia.gallery.cluster.compact import CompactScores
from vestigia.method import SearchOptions
from vestigia.numerics.geometry import moved
from vestigia.samples.sample import Picture, Sample
from vestigia.shoeprint.dense.lead import lead_of
from vestigia.synthetic.marks import PPI, draw_mark, draw_reference, turn


def lead(gallery, pixels, **options):
    (result,) = gallery.search(pixels, ppi=PPI, **options)
    assert result.to_json().get("lead") == result.lead
    return result.lead


def together(*pictures):
    return Sample(tuple(Picture(pixels, PPI) for pixels in pictures), "scene")


def test_a_lead_is_strong_for_a_clear_mark_whose_sole_is_there(enrolled, soles):
    mark = draw_mark(soles[3], np.random.default_rng(0), 40)
    assert lead(enrolled(), mark) == lead(enrolled(), mark, top=1) == "strong"
    assert lead(enrolled(), mark, where="subject!=3") == "weak"
    assert lead(enrolled(), mark, where="subject=3") == "weak"  # It has no rival to lead
    assert lead(enrolled("sift"), mark) is None


def test_a_clearer_mark_must_lead_by_more_unless_it_is_several():
    leads = [lead_of(detail, [3.2, 2.4], marks) for detail, marks in ((5, 1), (10, 1), (10, 4))]
    assert leads == ["strong", "weak", "strong"]
    assert lead_of(5, [1.7, 0.2], 1) == "weak"  # Any large collection has a rival that good


def test_a_fragment_gives_no_lead(enrolled, soles):
    assert lead(enrolled(), soles[3][150:200, 90:140]) == "none"


def test_copies_of_one_pattern_are_no_rivals_once_they_are_grouped(soles, tmp_path):
    gallery, mark = Gallery(tmp_path), draw_mark(soles[0], np.random.default_rng(0))
    prints = {"a": soles[0], "copy": soles[0][1:], "b": soles[1], "c": draw_reference(77)}
    gallery.enroll([Sample((Picture(p, PPI),), name, name) for name, p in prints.items()])
    assert lead(gallery, mark) == "weak"
    gallery.edit("copy", same_pattern_as="a")
    assert lead(gallery, mark) == "strong"


def test_each_of_several_marks_keeps_the_pose_and_score_that_it_has_alone(enrolled, soles):
    toe, heel = turn(soles[5][:260], 70, 250), soles[5][330:, ::-1].copy()
    (both,) = enrolled().search(together(toe, heel), top=3)
    assert both.candidates[0].subject == "5"
    for place, pixels in enumerate((toe, heel)):
        alone = {c.subject: c for c in enrolled().search(pixels, ppi=PPI, top=99)[0].candidates}
        for found in both.candidates:
            assert found.marks[place].pose == alone[found.subject].pose
            assert found.marks[place].score == pytest.approx(alone[found.subject].score)
    first = both.candidates[0]
    assert first.score == pytest.approx(np.mean([mark.score for mark in first.marks]))
    assert moved(np.zeros((1, 2)), np.array(first.marks[1].pose.matrix))[0, 1] > 300


def test_several_marks_cross_a_cluster_whole(enrolled, soles):
    scores = enrolled().searcher().score_sample(together(soles[1], soles[1][:300]), SearchOptions())
    restored = CompactScores(scores).restored()
    assert restored.detail == scores.detail
    assert np.array_equal(restored.each[1].matrices, scores.each[1].matrices)


def test_an_unusable_mark_among_several_is_named(enrolled, soles):
    (result,) = enrolled().search(together(soles[1], soles[1][200:220, 90:110]))
    assert "too small" in result.error
    assert "2" in result.error.partition("too small")[0]


def test_rows_of_one_sample_are_one_probe_that_is_recorded_and_reported(soles, tmp_path, cli):
    gallery = Gallery(tmp_path / "soles")
    gallery.enroll([Sample((Picture(soles[n], PPI),), f"s{n}", f"s{n}") for n in range(2)])
    Image.fromarray(soles[1][:280]).save(tmp_path / "toe.png")
    Image.fromarray(soles[1][300:]).save(tmp_path / "heel.png")
    sheet = tmp_path / "marks.csv"
    sheet.write_text(f"path,sample,ppi\ntoe.png,hall,{PPI}\nheel.png,hall,{PPI}\n")
    run = cli("search", gallery.path, sheet, "--top=1", "--report", tmp_path / "page.html")
    assert "Mark 2: heel.png" in run.out
    assert "Strong lead" in run.out
    assert "Mark 2, heel.png" in (tmp_path / "page.html").read_text("utf-8")
    record = gallery.reopen(gallery.history()[-1].search).record
    assert record.lead == "strong"
    assert [mark.image for mark in record.candidates[0].marks] == ["toe.png", "heel.png"]
