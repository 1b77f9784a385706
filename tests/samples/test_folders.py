import os
import shutil
import unicodedata

import pytest

from rigs import toy
from vestigia import Gallery
from vestigia.samples import gathered
from vestigia.samples.inputs import collect

posix = pytest.mark.skipif(os.name != "posix", reason="links, pipes and undecodable names")


@pytest.fixture
def gallery(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Gallery("gallery", "toy")


def subjects(gallery):
    return sorted(entry.subject for entry in gallery.list())


def test_a_folder_keeps_names_intact_and_passes_over_clutter(tmp_path):
    toy.save(tmp_path / "Fälle" / "鞋印 é.PNG", 1)
    toy.save(tmp_path / "top.v2.jpeg", 2)
    for clutter in ("Thumbs.db", ".DS_Store", "._top.jpeg", "@eaDir/top.jpg", "~$list.xlsx"):
        (tmp_path / clutter).parent.mkdir(exist_ok=True)
        (tmp_path / clutter).write_text("clutter")
    sources = collect(tmp_path)
    assert [source.subject for source in sources] == ["Fälle", "top.v2"]
    assert sources[0].id.endswith("Fälle/鞋印 é.PNG")


@posix
def test_links_are_followed_and_what_is_no_file_is_named(tmp_path):
    toy.save(tmp_path / "elsewhere" / "a.png", 1)
    (inputs := tmp_path / "inputs").mkdir()
    (inputs / "linked").symlink_to(tmp_path / "elsewhere")
    (inputs / "loop").symlink_to(inputs)
    (inputs / "broken.png").symlink_to(tmp_path / "absent")
    os.mkfifo(inputs / "pipe.png")
    found = [(source.subject, bool(source.problem)) for source in collect(inputs)]
    assert found == [("broken", True), ("linked", False), ("pipe", True)]
    assert collect(inputs / "pipe.png")[0].problem
    assert collect("")[0].problem


@pytest.mark.parametrize("inputs", [["in"], ["in/A", "in/B"]])
def test_folders_of_one_name_under_different_parents_are_different_subjects(
    gallery, tmp_path, inputs
):
    for number, name in enumerate(["A/left/1.png", "A/left/2.png", "B/left/1.png"]):
        toy.save(tmp_path / "in" / name, number)
    gallery.enroll(inputs)
    assert subjects(gallery) == ["A/left", "A/left", "B/left"]


def test_files_of_one_name_in_different_folders_are_different_subjects(gallery, tmp_path):
    names = ["A/1.png", "A/1.bmp", "B/1.png", "B/2.png"]
    outcome = gallery.enroll([toy.save(tmp_path / name, n) for n, name in enumerate(names)])
    assert subjects(gallery) == ["2", "A/1", "A/1", "B/1"]
    assert "such as 'A/1' and 'B/1'" in outcome.notices[0]


def test_a_name_from_a_mac_folder_and_from_a_sheet_is_one_subject(gallery, tmp_path):
    toy.save(tmp_path / "mac" / unicodedata.normalize("NFD", "Müller") / "1.png", 1)
    toy.save(tmp_path / "2.png", 2)
    (tmp_path / "list.csv").write_text("path,subject\n2.png,Müller", "utf-8")
    gallery.enroll(["mac", "list.csv"])
    assert subjects(gallery) == ["Müller"] * 2


@posix
def test_a_name_that_is_not_utf_8_is_enrolled_searched_and_reported(gallery, tmp_path, cli):
    for number, name in enumerate([b"M\xfcller.png", b"M\xf6ller.png"]):
        toy.save(tmp_path / "in" / os.fsdecode(name), number)
    gallery.enroll("in")
    assert subjects(gallery) == ["M\ufffdF6ller", "M\ufffdFCller"]
    assert cli("search", "gallery", "in", "--report", "found.html").status == 0
    assert "M\ufffdFCller.png" in (tmp_path / "found.html").read_text("utf-8")


def test_whatever_is_not_enrolled_is_named(gallery, tmp_path, cli):
    folder = tmp_path / "in"
    toy.save(folder / "a.png", 1).rename(folder / "no suffix")
    shutil.copy(toy.save(folder / "s" / "b.png", 2), folder / "s" / "c.png")
    for name in ("BMW.docx", "list.csv", "finger.wsq", "Thumbs.db"):
        (folder / name).write_text("BMW and other words")
    outcome = gallery.enroll("in")
    assert subjects(gallery) == ["no suffix", "s"]
    assert [failure.sample for failure in outcome.failures] == ["in/finger.wsq"]
    assert outcome.notices == [
        "in/s/c.png: left out, because it is a copy of in/s/b.png",
        "in/BMW.docx: left out, because it is not an image",
        "in/list.csv: left out, because a sheet is read only when it is itself the input",
    ]
    assert "in/BMW.docx: left out" in cli("search", "gallery", "in").err


def test_images_that_a_sheet_does_not_list_are_named(gallery, tmp_path, monkeypatch):
    for number, name in enumerate(["beside.png", *(f"scans/{n}.png" for n in range(6))]):
        toy.save(tmp_path / name, number)
    (tmp_path / "list.csv").write_text("path,ppi\nscans/0.png,\nscans/1.png,high")
    monkeypatch.setattr(gathered, "NAMED_FOR_EACH_REASON", 2)
    notices = gallery.enroll(["list.csv", tmp_path / "scans" / "2.png"]).notices
    left_out = [line.split(":")[0] for line in notices if "the sheet does not list it" in line]
    assert left_out == ["beside.png", "scans/3.png", "2 more files"]
