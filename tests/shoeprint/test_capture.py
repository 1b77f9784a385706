import cv2
import numpy as np
import pytest

from vestigia import Gallery, InputError
from vestigia.synthetic.marks import PPI, draw_mark

CAPTURES = ["print", "lift", "sole", "cast"]


def as_captured(print_pixels, capture):
    return np.ascontiguousarray(print_pixels[:, :: 1 if capture == "print" else -1])


@pytest.fixture(scope="module")
def mark(soles):
    return draw_mark(soles[2], np.random.default_rng(0))


def pair_of_shoes(folder, sole, capture, method="dense"):
    gallery = Gallery(folder / "pair", method=method)
    for subject, pixels in (("left", sole), ("right", sole[:, ::-1])):
        gallery.enroll(as_captured(pixels, capture), subject=subject, ppi=PPI, capture=capture)
    return gallery


@pytest.mark.parametrize("known_as", ["print", "lift"])
def test_the_foot_is_told_whichever_way_each_side_was_captured(tmp_path, soles, mark, known_as):
    gallery = pair_of_shoes(tmp_path, soles[2], known_as)
    for capture in CAPTURES:
        asked = {"ppi": PPI, "capture": capture, "upright": True}
        (either,) = gallery.search(as_captured(mark, capture), **asked)
        assert {c.subject: c.foot for c in either.candidates} == {"left": "same", "right": "other"}
        (same,) = gallery.search(as_captured(mark, capture), mirror=False, **asked)
        assert [(c.subject, c.foot) for c in same.candidates] == [
            ("left", "same"),
            ("right", "same"),
        ]


def test_a_method_without_poses_tells_the_foot_too(tmp_path, soles):
    gallery, lift = pair_of_shoes(tmp_path, soles[2], "print", "sift"), soles[2][:300, ::-1]
    (either,) = gallery.search(lift, ppi=PPI, capture="lift")
    assert {c.subject: c.foot for c in either.candidates} == {"left": "same", "right": "other"}
    (same,) = gallery.search(lift, ppi=PPI, capture="lift", mirror=False)
    assert same.candidates[0].subject == "left"


def test_an_unstated_capture_is_taken_for_a_print_and_no_foot_is_claimed(enrolled, mark):
    (result,) = enrolled().search(mark[:, ::-1], ppi=PPI, capture="lift", mirror=False)
    found = result.candidates[0]
    assert (found.subject, found.foot, found.pose.mirrored) == ("2", None, True)
    assert "'mirrored' means the same foot" in result.notes[0]


def test_capture_is_a_column_that_is_listed_edited_and_exported(cli, tmp_path, soles, mark):
    gallery, sheet = tmp_path / "gallery", tmp_path / "sheet.csv"
    cv2.imwrite(str(tmp_path / "lift.png"), soles[2][:, ::-1])
    cv2.imwrite(str(tmp_path / "mark.png"), mark)
    sheet.write_text(f"path,subject,ppi,Capture\nlift.png,shoe,{PPI}, Print\n")
    cli("enroll", gallery, sheet)
    search = tmp_path / "mark.png", "--ppi", PPI, "--capture", "print", "--upright"
    assert "other foot" in cli("search", gallery, *search).out
    cli("edit", gallery, "shoe", "--set", "capture=lift")
    assert len(cli("list", gallery, "--where", "capture=lift", "--json").lines) == 1
    cli("export", gallery, tmp_path / "all.zip")
    cli("enroll", tmp_path / "copy", tmp_path / "all.zip")
    for each in (gallery, tmp_path / "copy"):
        assert cli("search", each, *search, "--json").lines[0]["candidates"][0]["foot"] == "same"
    assert "print, lift, sole or cast" in cli("edit", gallery, "shoe", "--set", "capture=gel").err


def test_a_capture_that_is_none_of_the_four_is_refused(enrolled, mark):
    with pytest.raises(InputError, match="print, lift, sole or cast, not 'photo'"):
        enrolled().search(mark, capture="photo")
