"""A gallery of marks: its collection, its profiles, and a shoe searched against it."""

import gc
import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest

from rigs import scenes
from rigs.scenes import KNOWN, OTHER, UNKNOWN, shoe
from vestigia import Gallery, VestigiaError
from vestigia.gallery.marks import profiling
from vestigia.gallery.storage import catalogue
from vestigia.numerics.geometry import moved
from vestigia.samples.sample import Picture, Sample
from vestigia.shoeprint.dense import cascade
from vestigia.shoeprint.dense.method import Dense
from vestigia.shoeprint.marks import linking, search
from vestigia.shoeprint.marks.config import CONFIG
from vestigia.synthetic.marks import PPI


def ranked(marks, number, **options):
    (result,) = marks.search(shoe(number), **options)
    return [candidate.subject for candidate in result.candidates]


def profiles(marks):
    """By scene and listed reference, its score."""
    searcher, soles = marks.searcher(), Gallery(marks.facts().references).searcher().entries
    rows, scores = searcher.profiles.rows, searcher.profiles.records["scores"]
    return {
        (entry.subject, soles[row].subject): score
        for entry, *own in zip(searcher.entries, rows.tolist(), scores.tolist(), strict=True)
        for row, score in zip(*own, strict=True)
        if row >= 0
    }


def forget_derived(marks):
    with sqlite3.connect(marks.path / "catalogue.sqlite") as connection:
        connection.execute("DELETE FROM derived")
    connection.close()


def test_a_shoe_finds_its_marks_whether_or_not_it_is_in_the_collection(unit):
    _, marks = unit
    assert set(ranked(marks, UNKNOWN)[:3]) == {"bank", "farm", "mill"}
    assert set(ranked(marks, KNOWN)[:2]) == {"depot", "shop"}
    assert [marks.search(shoe(n))[0].lead for n in (UNKNOWN, 500)] == ["strong", "weak"]


def test_a_marks_score_depends_on_no_other_mark(unit):
    _, marks = unit
    whole = {c.subject: c.score for c in marks.search(shoe(UNKNOWN))[0].candidates}
    (north,) = marks.search(shoe(UNKNOWN), where="area=north")
    assert {c.subject: c.score for c in north.candidates} == pytest.approx(
        {name: whole[name] for name in ("bank", "depot")}
    )


@pytest.mark.parametrize("capture", [None, "lift"])
def test_the_pose_leads_from_the_shoe_to_the_mark(unit, capture):
    _, marks = unit
    part = np.rot90(scenes.sole(7)[100:330])
    pixels = (part[:, ::-1] if capture else part).copy()
    marks.enroll(scenes.sample(pixels, "yard"), capture=capture)
    (result,) = marks.search(shoe(7), mirror=False, capture="print")
    first = result.candidates[0]
    assert (first.subject, first.pose.mirrored) == ("yard", bool(capture))
    middle = np.array([[scenes.sole(7).shape[1] / 2, 215]])
    assert moved(middle, np.array(first.pose.matrix))[0] == pytest.approx(
        np.divide(pixels.shape[::-1], 2), abs=16
    )


def test_a_profile_has_the_scores_of_an_ordinary_search(unit, monkeypatch):
    soles, marks = unit
    searcher, stored = soles.searcher(), profiles(marks)
    seen, closely = [], cascade.Cascade.closely
    monkeypatch.setattr(cascade.Cascade, "closely", lambda *a: seen.append(closely(*a)) or seen[-1])
    soles.search(Sample((Picture(scenes.mark_pixels(KNOWN, 1), PPI),)))
    plain = dict(zip(searcher.entries.subjects(), seen[0].scores, strict=True))
    assert {name: stored["depot", name] for name in plain} == pytest.approx(plain, abs=0.1)


def test_profiles_follow_the_collection_as_if_they_were_made_afresh(unit):
    soles, marks = unit
    soles.enroll([shoe(UNKNOWN), shoe(OTHER)])
    assert ("bank", f"sole-{UNKNOWN}") in profiles(marks)
    soles.edit(f"sole-{OTHER}", ppi=1.3 * PPI)
    soles.remove(f"sole-{UNKNOWN}")
    followed = profiles(marks)
    forget_derived(marks)
    assert followed == pytest.approx(profiles(marks), abs=1e-4)
    assert ("bank", f"sole-{UNKNOWN}") not in followed


def test_among_many_marks_a_new_shoe_is_tried_on_those_where_it_stands_out(unit, monkeypatch):
    soles, marks = unit
    monkeypatch.setattr(profiling, "MARKS_A_SWEEP", 1)
    assert soles.enroll(shoe(UNKNOWN)).hits == 3
    tried = {scene for scene, sole in profiles(marks) if sole == f"sole-{UNKNOWN}"}
    assert {"bank", "farm", "mill"} <= tried < set(scenes.SCENES)


def test_nothing_is_worked_out_twice_and_damage_is_worked_out_again(unit, monkeypatch):
    _, marks = unit
    before, made, profile_of = profiles(marks), [], profiling.profile_of
    monkeypatch.setattr(profiling, "profile_of", lambda *a: made.append(1) or profile_of(*a))
    marks.edit("bank", columns={"offence": "burglary"})
    assert profiles(Gallery(marks.path)) == before
    assert not made
    for damaged, count in (("profile' AND mark = '2", 1), ("ledger", 7)):
        with sqlite3.connect(marks.path / "catalogue.sqlite") as connection:
            connection.execute(f"UPDATE derived SET checksum = 0 WHERE kind = '{damaged}'")
        connection.close()
        assert profiles(Gallery(marks.path)) == before
        assert len(made) == count


def test_a_gallery_that_cannot_be_written_is_still_searched_and_linked(unit, monkeypatch):
    _, marks = unit
    forget_derived(marks)
    transaction = catalogue.transaction

    def read_only(folder, write=False, **more):
        if write:
            raise catalogue.UnavailableError("read-only")
        return transaction(folder, **more)

    monkeypatch.setattr(catalogue, "transaction", read_only)
    assert ranked(marks, OTHER)[0] == "hall"
    assert len(marks.link().groups) == 2
    with pytest.raises(VestigiaError, match="read-only"):  # A list that lacked some would mislead
        marks.hits()


def test_the_two_galleries_find_each_other_after_a_move(unit):
    soles, marks = unit
    soles.move(soles.path.with_name("renamed"))
    marks.move(marks.path.with_name("unsolved"))
    assert soles.enroll(shoe(OTHER)).hits == 1
    assert marks.facts().references == str(soles.path)
    shutil.copytree(soles.path, soles.path.with_name("backup"))
    assert not marks.facts().references.endswith("backup")


def test_a_collection_that_has_gone_is_named_and_loses_no_mark(tmp_path):
    soles, marks = Gallery(tmp_path / "a/soles"), Gallery(tmp_path / "a/marks")
    soles.enroll(shoe(KNOWN))
    marks.create(references=soles.path)
    soles.move(tmp_path / "soles")
    outcome = marks.enroll(scenes.mark("depot", KNOWN, 1))
    assert len(outcome.added) == 1
    assert "is no longer at" in outcome.notices[0]
    with pytest.raises(VestigiaError, match="is no longer at"):
        marks.search(shoe(KNOWN))
    assert "is no longer at" in marks.check().notices[0]
    marks.edit("depot", rename="yard")
    assert marks.export(tmp_path / "marks.zip").samples == 1
    assert marks.enroll([], references=soles.path).hits == 1
    assert not marks.check().notices
    marks.delete()
    assert not soles.enroll(shoe(1)).notices


def test_marks_on_a_drive_that_is_offline_are_missed_until_they_are_back(tmp_path):
    soles, drive = Gallery(tmp_path / "soles"), tmp_path / "drive"
    soles.enroll(shoe(1))
    Gallery(drive / "marks").enroll(scenes.mark("depot", KNOWN, 1), references=soles.path)
    gc.collect()  # Windows moves no folder whose files are mapped
    drive.rename(tmp_path / "away")
    assert "was not searched" in soles.enroll(shoe(KNOWN)).notices[-1]
    assert "was not searched" in soles.hits().notes[0]
    (tmp_path / "away").rename(drive)
    assert [hit.mark.subject for hit in soles.hits()] == ["depot"]
    gc.collect()
    shutil.rmtree(drive / "marks")
    (drive / "other work").touch()
    assert "was not searched" in soles.enroll(shoe(2)).notices[-1]
    assert not soles.enroll(shoe(4)).notices


def test_what_another_program_worked_out_is_read_and_a_backup_is_noticed(unit, monkeypatch):
    soles, marks = unit
    catalogue_file = marks.path / "catalogue.sqlite"
    backup = catalogue_file.read_bytes()
    marks.hits()
    soles.enroll(shoe(OTHER))
    with monkeypatch.context() as patch:
        patch.delattr(profiling, "extended")
        assert len(marks.hits()) == 3
    catalogue_file.write_bytes(backup)
    assert len(marks.hits()) == 3


def test_the_shortlists_of_a_large_gallery_keep_the_true_marks(unit, monkeypatch):
    _, marks = unit
    searched = replace(CONFIG, shortlisted=3, swept=3, compared=3, compared_by_profile=0)
    linked = {"link_shortlisted": 3, "link_swept": 2, "link_swept_by_profile": 0, "cohort_marks": 2}
    monkeypatch.setattr(search, "CONFIG", searched)
    monkeypatch.setattr(linking, "CONFIG", replace(CONFIG, **linked))
    assert set(ranked(marks, UNKNOWN, top=3)) == {"bank", "farm", "mill"}
    assert ["bank", "farm", "mill"] in [group.scenes for group in marks.link().groups]


def test_wrong_requests_change_nothing(unit, tmp_path):
    soles, marks = unit
    Gallery(other := tmp_path / "other").create()
    for gallery, references, cause in (
        (soles, other, "not a gallery of marks"),
        (marks, other, "another collection"),
        (Gallery(tmp_path / "new"), marks.path, "must be a gallery of soles"),
        (Gallery(tmp_path / "new"), tmp_path / "none", "no gallery at"),
        (Gallery(tmp_path / "new", method="sift"), other, "its own method"),
        (Gallery(tmp_path / "new", "vein"), other, "vein has no method"),
    ):
        with pytest.raises(VestigiaError, match=cause):
            gallery.enroll(shoe(9), references=references)
    with pytest.raises(VestigiaError, match="their own gallery"):
        soles.rebuild(references=soles.path)
    with pytest.raises(VestigiaError, match="cannot be calibrated"):
        marks.calibrate(shoe(9))
    assert not (tmp_path / "new").exists()
    assert (soles.facts().samples, marks.facts().samples) == (16, 6)


def test_a_gallery_of_scenes_becomes_one_of_marks_with_drawn_soles_or_a_collection(
    unit, tmp_path, cli
):
    old = Gallery(tmp_path / "scenes", method="sift")
    old.enroll(scenes.every_mark()[:3])
    assert cli("rebuild", old.path, "--marks").status == 0
    (result,) = Gallery(old.path).search(shoe(KNOWN))
    assert result.candidates[0].subject == "depot"
    assert "drawn soles" in result.notes[0]
    assert Gallery(old.path).link().groups[0].to_json()["scenes"] == ["bank", "farm"]
    assert "no standing search" in cli("hits", old.path).err
    assert "1 new hit" in cli("rebuild", old.path, "--references", unit[0].path).out


def test_marks_outlast_an_export_and_a_new_version_asks_for_a_rebuild(unit, tmp_path, monkeypatch):
    _, marks = unit
    marks.export(tmp_path / "north.zip", where="subject=bank")
    copy = Gallery(tmp_path / "copy")
    copy.enroll(tmp_path / "north.zip", references=unit[0].path)
    assert ranked(copy, UNKNOWN) == ["bank"]
    monkeypatch.setattr(Dense, "networks", classmethod(lambda cls: ("other",)))
    with pytest.raises(VestigiaError, match="rebuild"):
        Gallery(copy.path).search(shoe(UNKNOWN))
