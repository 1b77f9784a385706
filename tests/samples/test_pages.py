"""PDFs, and TIFFs of several pages."""

import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from rigs import files, toy
from vestigia import Gallery, InputError
from vestigia.samples.decode import decode

GREY = files.picture()


def pdf(*pages, rotation=0, margin_pt=0, ppi=300):
    """Each page is pixels, which are stored without loss, or a JPEG, or None for no picture."""
    document, file = pdfium.PdfDocument.new(), io.BytesIO()
    height_pt, width_pt = (side * 72 / ppi for side in GREY.shape)
    for content in pages:
        page = document.new_page(width_pt + 2 * margin_pt, height_pt + 2 * margin_pt)
        if content is not None:
            picture = pdfium.PdfImage.new(document)
            if isinstance(content, bytes):
                picture.load_jpeg(io.BytesIO(content), inline=True)
            else:
                picture.set_bitmap(pdfium.PdfBitmap.from_pil(Image.fromarray(content)))
            placing = pdfium.PdfMatrix().scale(width_pt, height_pt)
            picture.set_matrix(placing.translate(margin_pt, margin_pt))
            page.insert_obj(picture)
        page.set_rotation(rotation)
        page.gen_content()
    document.save(file)
    return file.getvalue()


@pytest.mark.parametrize("ppi", [50.8, 300, 1000])
def test_a_pdf_gives_the_scans_own_pixels_and_scale(ppi):
    decoded = decode(pdf(GREY, ppi=ppi))
    assert (np.array_equal(decoded.pixels, GREY), decoded.tagged_ppi) == (True, ppi)


def test_a_pdfs_page_is_shown_as_a_viewer_shows_it():
    assert np.array_equal(decode(pdf(GREY, rotation=90)).pixels, np.rot90(GREY, -1))
    framed = decode(pdf(GREY, margin_pt=12))
    assert (framed.pixels.shape, framed.tagged_ppi) == ((196, 228), 300)
    assert np.abs(framed.pixels[50:-50, 50:-50].astype(int) - GREY).mean() < 2


def test_a_pdf_with_no_scan_or_half_of_one_says_so():
    jpeg = files.saved(GREY, "JPEG", quality=95)
    for content in (pdf(None), pdf(GREY, margin_pt=200)):
        with pytest.raises(InputError, match="no scanned picture"):
            decode(content)
    with pytest.raises(InputError, match="damaged"):
        decode(pdf(jpeg[: len(jpeg) // 2]))


@pytest.fixture(params=["TIFF", "PDF"])
def scans(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, *others = (Image.fromarray(toy.pixels(n)) for n in range(3))
    first.save("scans.x", request.param, save_all=True, append_images=others)
    return "scans.x"


def test_each_page_is_a_sample(scans, cli):
    gallery = Gallery("gallery", "toy")
    outcome = gallery.enroll(scans)
    assert [entry.sample for entry in outcome.added] == [f"scans.x page {n}" for n in (1, 2, 3)]
    assert "3 pages are taken as samples of one subject" in outcome.notices[0]
    gallery.rebuild()
    found = cli("search", "gallery", scans, "--json").lines
    assert [line["candidates"][0]["sample"] for line in found] == [line["probe"] for line in found]
    assert len(found) == 3


def test_a_sheet_can_give_each_page_its_subject(scans, tmp_path):
    toy.save(tmp_path / "a.png", 7)
    rows = ["path,subject,Page", "scans.x,x,3", "scans.x,y,1", "scans.x,z,4", "a.png,a,212"]
    (tmp_path / "list.csv").write_text("\n".join(rows))
    gallery = Gallery("gallery", "toy")
    outcome = gallery.enroll("list.csv")
    assert [entry.columns for entry in outcome.added] == [{}, {}, {"Page": "212"}]
    assert "row 4: page must be from 1 to 3" in outcome.failures[0].error
    assert gallery.search(toy.pixels(2, take=1))[0].candidates[0].subject == "x"
