import shutil

import numpy as np
import pytest

from rigs import toy
from vestigia import Gallery, VestigiaError, compare
from vestigia.gallery.enrolment import extraction


@pytest.fixture
def gallery(tmp_path):
    gallery = Gallery(tmp_path / "gallery", "toy")
    gallery.enroll([toy.sample(n) for n in range(12)])
    return gallery


def ranking(gallery, subject=3):
    (result,) = gallery.search(toy.pixels(subject, take=9), top=100)
    return [(c.subject, round(c.score, 9)) for c in result.candidates]


def test_a_gallery_of_one_works(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll(toy.pixels(3), subject="007")
    assert [subject for subject, _ in ranking(gallery)] == ["007"]


def test_each_subject_is_a_candidate_once_with_its_best_sample(gallery):
    gallery.enroll(toy.sample(3, take=9))
    (result,) = gallery.search(toy.pixels(3, take=9), top=100)
    assert len(result.candidates) == 12
    assert (result.candidates[0].subject, result.candidates[0].sample) == ("s3", "s3-9")
    assert [c.rank for c in result.candidates] == list(range(1, 13))


def test_the_order_of_enrolment_does_not_matter(gallery, tmp_path):
    other = Gallery(tmp_path / "other", "toy")
    other.enroll([toy.sample(n) for n in reversed(range(12))])
    assert ranking(other) == ranking(gallery)


def test_a_gallery_grown_one_at_a_time_refits(tmp_path):
    grown, at_once = Gallery(tmp_path / "grown", "toy"), Gallery(tmp_path / "once", "toy")
    for n in range(8):
        grown.enroll(toy.sample(n))
    at_once.enroll([toy.sample(n) for n in range(8)])
    assert ranking(grown) == ranking(at_once)


def test_enrolling_again_changes_nothing(gallery):
    before = gallery.store.state().settings
    outcome = gallery.enroll([toy.sample(n) for n in range(12)])
    assert (len(outcome.added), len(outcome.already_enrolled)) == (0, 12)
    assert gallery.store.state().settings == before


def test_the_same_content_under_a_second_subject_is_reported(gallery):
    outcome = gallery.enroll(toy.sample(3), subject="twin")
    assert len(outcome.added) == 1
    assert "'s3'" in outcome.notices[0]


def test_two_files_with_one_name_are_two_samples(gallery, tmp_path):
    for take in (1, 2):
        gallery.enroll(toy.save(tmp_path / "new.png", 50, take))
    assert sum(entry.subject == "new" for entry in gallery.list()) == 2


def test_adding_or_removing_one_sample_rewrites_one_segment(tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "SEGMENT_SAMPLES", 4)
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(14)])
    for change in (lambda: gallery.enroll(toy.sample(20)), lambda: gallery.remove("s1")):
        before = {segment.file for segment in gallery.store.segments()}
        change()
        after = {segment.file for segment in gallery.store.segments()}
        assert len(before - after) == len(after - before) == 1
    assert ranking(gallery, 20)[0][0] == "s20"


def test_remove_erases_a_subject_and_keeps_the_rest(gallery):
    before = ranking(gallery)
    (removed,) = gallery.remove("s1")
    assert ranking(gallery) == [each for each in before if each[0] != "s1"]
    assert not gallery.store.originals.path(removed.images[0]["sha256"]).exists()


def test_removing_an_unknown_subject_removes_nothing(gallery):
    with pytest.raises(VestigiaError, match="'nobody'"):
        gallery.remove("s3", "nobody")
    assert len(gallery.list()) == 12


def test_a_copied_folder_is_the_same_gallery(gallery, tmp_path):
    shutil.copytree(gallery.path, tmp_path / "copy é")
    assert ranking(Gallery(tmp_path / "copy é")) == ranking(gallery)


def test_an_empty_gallery_lasts_and_keeps_its_id_until_it_is_deleted(tmp_path):
    Gallery(tmp_path / "g", "toy", "plain").create()
    gallery = Gallery(tmp_path / "g")
    made = gallery.facts()
    assert (made.kind, made.method, made.samples, gallery.list()) == ("toy", "plain", 0, [])
    gallery.enroll(toy.sample(1))
    gallery.move(tmp_path / "moved")
    gallery.rebuild()
    assert gallery.id == made.id and gallery.check()
    (gallery.path / "notes.txt").touch()
    gallery.delete()
    assert [path.name for path in gallery.path.iterdir()] == ["notes.txt"] and not gallery.exists
    (other := Gallery(tmp_path / "g", "toy")).create()
    assert other.id != made.id


def test_a_folder_that_joins_a_subject_from_another_place_is_named(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    for n, suspect in enumerate("ABB"):
        toy.save(tmp_path / suspect / "left" / f"{n}.png", n)
        assert any("joins" in line for line in gallery.enroll(tmp_path / suspect).notices) == (
            n == 1
        )


def test_an_open_gallery_sees_another_writer(gallery):
    ranking(gallery)
    Gallery(gallery.path).enroll(toy.sample(40))
    assert ranking(gallery, 40)[0][0] == "s40"


def test_stale_templates_are_never_searched(gallery, monkeypatch):
    monkeypatch.setattr(toy.Centred, "version", 2)
    with pytest.raises(VestigiaError, match="another version"):
        ranking(Gallery(gallery.path))


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    toy.save(tmp_path / "originals" / "mine.png", 1)
    with pytest.raises(VestigiaError, match="not a gallery"):
        Gallery(tmp_path, "toy").enroll(toy.sample(1))
    assert (tmp_path / "originals" / "mine.png").exists()


def test_the_method_asked_for_must_be_the_gallerys(gallery):
    with pytest.raises(VestigiaError, match="'centred', not 'plain'"):
        Gallery(gallery.path, method="plain").enroll(toy.sample(30))


def test_bad_probes_are_named_in_order(gallery, tmp_path):
    inputs = [np.zeros((9, 9)), toy.pixels(1), tmp_path / "absent.png"]
    errors = [result.error for result in gallery.search(inputs)]
    assert "no usable detail" in errors[0]
    assert errors[1] is None
    assert "no such file" in errors[2]


def test_compare_needs_no_gallery():
    same = compare(toy.pixels(1, 1), toy.pixels(1), kind="toy")
    other = compare(toy.pixels(2, 1), toy.pixels(1), kind="toy")
    assert same.score > 0.6 > other.score
