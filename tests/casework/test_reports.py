import re
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest

from vestigia import Feature, Gallery, Measurement, Opinion, VestigiaError
from vestigia.casework.freezing import thaw
from vestigia.casework.plates import Plate
from vestigia.registry import draw, find_kind
from vestigia.report.case import case_page, case_pdf
from vestigia.report.document import Document, Facts, NaturalSize
from vestigia.report.pdf import as_pdf
from vestigia.shoeprint.sizes import size_ranges
from vestigia.synthetic.marks import PX_PER_MM

RENDERED_PX_PER_MM = 8
MARKED = Opinion(
    "Identification",
    "Examiner",
    "sole-0",
    inverted=True,
    features=(Feature("reference", (90, 200), 8, "cut", "corresponding", "a <b>nick"),),
    measurements=(Measurement("reference", ((50, 10), (50, 10 + 280 * PX_PER_MM)), "", True),),
)


def report(gallery, search):
    """Up to the chain's head, which moves on."""
    return case_page([gallery.reopen(search)]).split("<h2>The record")[0]


def pictures(page):
    return re.findall(r'<figure.*?src="([^"]+)"', page)


def test_what_was_concluded_on_is_reported_the_same_or_said_to_be_gone(soles):
    gallery, search = soles
    gallery.edit("sole-0", columns={"brand": "Puma"})
    frozen = (examination := gallery.examine(search)).conclude(MARKED).frozen
    first = report(gallery, search)
    assert frozen.size_percent == pytest.approx(102, abs=0.3)
    said = f"resized to {frozen.size_percent:.1f}%", "probe inverted", "brand: Puma", "a &lt;b&gt;"
    for fact in (*said, "280.0 ± 5.7 mm", "roughly EU 37–44.5", "8.0 mm", "SWGTREAD"):
        assert fact in first
    probe = thaw(examination.past, frozen)["pair"].plates[0]
    height, width = examination.past.probe.picture.pixels.shape
    natural = np.subtract(probe.box[2:], probe.box[:2]) / probe.ppi
    assert natural == pytest.approx(np.divide([width, height], examination.past.record.ppi), 0.01)

    gallery.edit("sole-0", columns={"brand": "Nike"}, ppi=60)
    gallery.rebuild("sift")
    assert report(gallery, search) == first

    gallery.file(gallery.samples_of("sole-1")[0].images[0]["sha256"]).unlink()
    assert pictures(again := report(gallery, search)) == pictures(first)
    assert "Its file is missing or damaged" in again
    gallery.erase_probe(search)
    assert "gone: the probe&#39;s images have been erased" in (again := report(gallery, search))
    assert len(pictures(again)) == 1 and pictures(again)[0] in pictures(first)
    assert search in gallery.remove("sole-0").notices[0]
    assert "gone: sole-0 has been removed" in (again := report(gallery, search))
    assert said[0] in again and not gallery.store.plates.names()


def test_an_unconcluded_search_is_not_redrawn_by_another_model(soles):
    gallery, search = soles
    assert "Agreement" in report(gallery, search)
    gallery.rebuild("sift")
    assert "Agreement" not in (again := report(gallery, search))
    assert "the model has changed" in again and "Overlay" in again


def test_damaged_plates_are_named_and_not_shown(gallery, searched):
    search = searched()
    bundles = gallery.examine(search).conclude(Opinion("Inconclusive", "E", "s1")).frozen.bundles
    (file,) = (bundle.file for bundle in bundles if bundle.shows == "pair")
    gallery.store.plates.path(file).write_bytes(b"other")
    assert "missing or damaged" in report(gallery, search)
    assert case_pdf([gallery.reopen(search)]).startswith(b"%PDF")
    assert [problem.fault for problem in gallery.check().problems] == ["damaged"]


def test_a_report_on_veins_speaks_of_no_mirroring(tmp_path):
    drawn, gallery = draw(find_kind("vein"), 0), Gallery(tmp_path / "g", "vein")
    gallery.enroll(drawn.references[:1])
    gallery.search(drawn.probes[0], record=True)
    assert not re.search("mirroring (allowed|ruled)", report(gallery, gallery.history()[-1].search))
    with pytest.raises(VestigiaError, match="no scale 'ENFSI'"):
        gallery.examine(gallery.history()[-1].search).conclude(replace(MARKED, scale="ENFSI"))


def longest_run_mm(dark):
    """Along any row."""
    edges = np.diff(np.pad(dark, ((0, 0), (1, 1))).astype(np.int8))
    return (np.nonzero(edges < 0)[1] - np.nonzero(edges > 0)[1]).max() / RENDERED_PX_PER_MM


def pages_of(document):
    for page in pypdfium2.PdfDocument(as_pdf(document)):
        rendered = page.render(RENDERED_PX_PER_MM * 25.4 / 72, rev_byteorder=True).to_numpy()
        yield page.get_textpage().get_text_range(), rendered


@pytest.mark.parametrize(
    ("ppi", "size_mm", "sheets"), [(300, 150, 1), (47.3, 240, 1), (90, 420, 4)]
)
def test_a_plate_and_its_bars_measure_true(ppi, size_mm, sheets):
    side, square = round(size_mm * ppi / 25.4), round(80 * ppi / 25.4)
    pixels = np.full((side, side, 3), 255, np.uint8)
    pixels[9 : 9 + square, 9 : 9 + square] = 255, 0, 0
    plate = Plate.of("Reference", pixels, ppi=ppi)
    _, *printed = pages_of(Document("Report", "Case 1", [NaturalSize("Pair", [plate])]))
    assert len(printed) == sheets
    red, green, _ = np.moveaxis(printed[0][1][..., :3] > 127, -1, 0)
    for turn in np.asarray, np.transpose:
        assert longest_run_mm(turn(~red)) == pytest.approx(100, rel=0.003)
        assert longest_run_mm(turn(red & ~green)) == pytest.approx(square / ppi * 25.4, rel=0.003)


def test_users_text_stays_text_in_a_pdf_however_long():
    name = "<b>x</b> & Müller Иванов 鞋印 \u0e01"
    document = Document(name, name, [Facts.of(("Notes", name + "\nword" * 200 + " end"))])
    text = "".join(
        p.get_textpage().get_text_range() for p in pypdfium2.PdfDocument(as_pdf(document))
    )
    assert "<b>x</b> & Müller Иванов 鞋印 [U+0E01]" in text
    assert text.count("word") == 200 and "end" in text


def test_sizes_are_offered_only_for_a_whole_print():
    assert size_ranges(120, 1) is None
    assert size_ranges(300, 0) == "EU 41–46.5, UK 7.5–12, US men's 8.5–13, US women's 9.5–14"
