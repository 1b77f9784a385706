"""Real files that other software wrote oddly, through the command and through the page."""

import pytest
from playwright.sync_api import expect

from vestigia import Gallery

TRUE_SOLE = "00063"
AS_BASE = """planar16 planar12zip s16bezip f32bezip bigbe g16narrow g16hotpixel rgbi12 thumbfirst
    ga16"""
SAME = ["base.png", *(f"{stem}.tif" for stem in AS_BASE.split())]
READ = [*SAME, "nonsquare.tif", "noeoi.jpg", "noeoi_trailer.jpg"]
DAMAGED = ["cut_eoi.jpg", "zerotail.jpg"]
SCANNED = "everos-scanner.tiff"


@pytest.fixture
def gallery(data, tmp_path):
    opened, references = Gallery(tmp_path / "shelf" / "soles"), data / "fid300" / "references"
    opened.enroll(sorted(references.iterdir())[58:66], ppi=50.8)
    return opened


def test_by_the_command(gallery, data, cli):
    odd = data / "odd-files"
    run = cli("search", gallery.path, *(odd / n for n in READ + DAMAGED), "--upright", "--json")
    lines = dict(zip(READ + DAMAGED, run.lines, strict=True))
    assert {lines[name]["candidates"][0]["subject"] for name in READ} == {TRUE_SOLE}
    for name in SAME:
        assert lines[name]["scale"] == {"ppi": 50.8, "source": "tag"}
        best, expected = (lines[n]["candidates"][0]["score"] for n in (name, "base.png"))
        assert best == pytest.approx(expected, rel=0.05)
    assert all("damaged" in lines[name]["error"] for name in DAMAGED)
    assert cli("enroll", gallery.path, odd / SCANNED).out == "Enrolled 1 sample.\n"
    assert cli("search", gallery.path, odd / SCANNED, "--upright", "--json").lines[0]["scale"] == {
        "ppi": 300,
        "source": "tag",
    }


def test_by_the_page(examiner, data):
    page, odd = examiner.page, data / "odd-files"
    for name in READ:
        examiner.open_photograph(odd / name)
        page.get_by_label("Any rotation").uncheck()
        assert examiner.search()[0] == TRUE_SOLE, name
    examiner.visit("Photograph")
    examiner.choose_files("Add", [odd / name for name in DAMAGED])
    expect(page.get_by_role("alert")).to_contain_text(["damaged"] * 2)
    examiner.visit("Galleries")
    examiner.choose_files("Add images", odd / SCANNED)
    examiner.press("Enrol")
    expect(page.locator(".banner.good")).to_have_text("Enrolled 1 sample.")
