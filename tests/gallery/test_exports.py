"""Handing a collection over, and joining two."""

import csv
import io
import shutil
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from rigs import toy
from vestigia import Gallery, VestigiaError
from vestigia.errors import SubjectClash

AWKWARD = ["=1+1", "../x", "CON", "a\nb", "鞋" * 200, "Case", "case", "'@x"]


@pytest.fixture
def gallery(tmp_path):
    """Grown and renamed, so its model is not the one that enrolling at once would fit."""
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(8)])
    gallery.enroll([toy.sample(n) for n in range(8, 14)])
    for take in 1, 2:
        gallery.enroll(toy.save(tmp_path / "photo.png", 0, take), subject="s0", ppi=1.125)
    pages = [Image.fromarray(toy.pixels(n)) for n in (20, 21)]
    pages[0].save(tmp_path / "book.tif", save_all=True, append_images=pages[1:])
    gallery.enroll(tmp_path / "book.tif")
    gallery.edit("s1", columns={"brand": "=cmd()", "size": "-1"}, same_pattern_as="s2")
    gallery.edit("s9", recipe={"angle_deg": 90})
    gallery.edit("s3", rename="three")
    return gallery


def ranks(gallery):
    results = gallery.search([toy.pixels(n, take=9) for n in (1, 9, 21)], top=100)
    return [[(c.subject, round(c.score, 9)) for c in result.candidates] for result in results]


def rewritten(archive, change):
    with zipfile.ZipFile(archive) as old:
        members = {name: old.read(name) for name in old.namelist()}
    change(members)
    with zipfile.ZipFile(archive, "w") as new:
        for name, content in members.items():
            new.writestr(name, content)


@pytest.mark.parametrize("through", ["export", "gallery"])
def test_a_collection_enrolled_elsewhere_is_the_same_and_ranks_the_same(
    cli, gallery, tmp_path, through
):
    gallery.rebuild()
    gallery.enroll([replace(toy.sample(30 + n), subject=name) for n, name in enumerate(AWKWARD)])
    gallery.search(toy.pixels(40), case="SECRET-CASE")
    assert cli("export", gallery.path, tmp_path / "x.zip").status == 0
    other, given = Gallery(tmp_path / "other"), tmp_path / ("x.zip" if through == "export" else "g")
    assert cli("enroll", other.path, given).status == 0
    assert sorted(other.list(), key=lambda e: e.key) == sorted(gallery.list(), key=lambda e: e.key)
    assert ranks(other) == ranks(gallery) and other.check() and other.id != gallery.id
    assert {event.action for event in other.history()} == {"enroll", "edit"}
    assert not other.enroll(given).added


def test_an_export_needs_no_vestigia_and_carries_no_casework(gallery, tmp_path):
    gallery.enroll([replace(toy.sample(30 + n), subject=name) for n, name in enumerate(AWKWARD)])
    gallery.search(toy.pixels(40), case="SECRET-CASE")
    gallery.export(tmp_path / "x.zip")
    shutil.unpack_archive(tmp_path / "x.zip", folder := tmp_path / "unzipped")
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert not any(b"SECRET" in path.read_bytes() for path in files)
    assert len({str(path).lower() for path in files}) == len(files)
    rows = list(csv.DictReader(io.StringIO((folder / "manifest.csv").read_text("utf-8-sig"))))
    assert len(rows) == gallery.facts().samples
    assert {folder / row["path"] for row in rows} == {p for p in files if "images" in p.parts}
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())
    assert (folder / "images/s0/photo.png").read_bytes() in {
        gallery.source(entry).images[0].read() for entry in gallery.samples_of("s0")
    }
    assert (folder / "images/_CON/s32-0.tiff").exists()
    assert not gallery.edit_sheet(folder / "manifest.csv").changes
    by_hand = Gallery(tmp_path / "by-hand", "toy")
    assert not by_hand.enroll(folder / "manifest.csv").failures
    assert {e.content for e in by_hand.list()} == {e.content for e in gallery.list()}
    assert by_hand.samples_of("s2")[0].same_pattern_as == ("s1",)


def test_an_export_owns_up_to_pages_that_were_not_asked_for(gallery, tmp_path):
    assert gallery.export(tmp_path / "x.zip").notes == ()
    (first, _) = (entry for entry in gallery.list() if entry.images[0]["page"])
    (note,) = gallery.export(tmp_path / "x.zip", where=[("sample", "=", first.sample)]).notes
    assert "book.tif" in note


def test_an_export_replaces_only_an_export(gallery, tmp_path):
    for where in None, "brand!=":
        exported = gallery.export(tmp_path / "x.zip", where=where)
    assert exported.samples == 1 and b'"s2"' not in zipfile.ZipFile(tmp_path / "x.zip").read(
        "vestigia.json"
    )
    zipfile.ZipFile(tmp_path / "mine.zip", "w").close()
    with pytest.raises(VestigiaError, match="not a Vestigia export"):
        gallery.export(tmp_path / "mine.zip")
    before = (tmp_path / "x.zip").read_bytes()
    gallery.file(gallery.list()[-1].images[0]["sha256"]).write_bytes(b"rot")
    with pytest.raises(VestigiaError, match="is damaged"):
        gallery.export(tmp_path / "x.zip")
    assert (tmp_path / "x.zip").read_bytes() == before


@pytest.mark.parametrize(("choice", "names"), [("apart", ["s4", "s4 (theirs)"]), ("merge", ["s4"])])
def test_nothing_is_joined_until_a_clash_is_settled(cli, gallery, tmp_path, choice, names):
    theirs = Gallery(tmp_path / "theirs", "toy")
    theirs.enroll([toy.sample(5), toy.sample(5, take=1), toy.sample(50)])
    theirs.enroll(toy.pixels(60), subject="s4")
    theirs.edit("s50", same_pattern_as="s4")
    before = gallery.list()
    with pytest.raises(SubjectClash) as clash:
        gallery.enroll([toy.sample(70), theirs.path])
    assert clash.value.subjects == ["s4"] and gallery.list() == before
    assert "--on-clash" in cli("enroll", gallery.path, theirs.path).err
    for added in 3, 0:
        run = cli("enroll", gallery.path, theirs.path, "--on-clash", choice, "--json")
        assert run.lines[0]["added"] == added
    assert sorted({e.subject for e in gallery.list() if "s4" in e.subject}) == names
    assert gallery.samples_of("s50")[0].same_pattern_as == (names[-1],)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m.update({"manifest.csv": b"path\n"}), "has been edited"),
        (lambda m: m.pop("manifest.csv"), "is damaged"),
        (lambda m: m.pop("vestigia.json"), "unzip it"),
        (lambda m: m.update({"vestigia.json": b"[]"}), "damaged, or from a newer"),
        (
            lambda m: m.update({"vestigia.json": m["vestigia.json"].replace(b"toy", b"vein")}),
            "kind",
        ),
    ],
)
def test_a_wrong_export_is_refused_whole(gallery, tmp_path, change, cause):
    gallery.export(archive := tmp_path / "x.zip")
    rewritten(archive, change)
    with pytest.raises(VestigiaError, match=cause):
        Gallery(tmp_path / "new", "toy").enroll(archive)
    assert not (tmp_path / "new").exists()


def test_a_damaged_image_in_an_export_is_named_and_the_rest_are_enrolled(gallery, tmp_path):
    gallery.export(archive := tmp_path / "x.zip")
    rewritten(archive, lambda m: m.update({"images/s4/s4-0.tiff": m.pop("images/s5/s5-0.tiff")}))
    outcome = (new := Gallery(tmp_path / "new")).enroll(archive)
    assert [failure.sample for failure in outcome.failures] == ["s4-0", "s5-0"]
    assert len(outcome.added) == len(gallery.list()) - 2 and new.check()
