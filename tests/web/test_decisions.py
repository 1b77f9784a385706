"""What the page says of a calibrated gallery's decisions."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from vestigia import Gallery
from vestigia.synthetic.faces import face


@pytest.fixture
def gallery(tmp_path):
    opened = Gallery(tmp_path / "shelf" / "faces", "fusion")
    opened.enroll([face(0, n, 0) for n in range(8)])
    opened.calibrate([face(0, n, take) for n in range(8) for take in (1, 2)], fmr=0.05)
    return opened


def test_a_refusal_stands_out_and_a_pass_states_its_fpir(examiner, tmp_path):
    page, probe = examiner.page, tmp_path / "probe.png"
    Image.fromarray(face(0, 3, 9, ("thermal",)).picture.pixels).save(probe)
    examiner.open_photograph(probe)
    assert examiner.search()[0] == "person-04"
    expect(page.locator(".banner.caution")).to_contain_text("the photograph's View field")
    expect(page.locator("a.card .flag")).to_have_count(0)

    examiner.visit("Photograph")
    examiner.tool("Sample")
    examiner.fill("View", "thermal")
    examiner.search()
    expect(page.locator("a.card").first).to_contain_text("Passes threshold")
    expect(page.locator(".banner")).to_contain_text("5% FPIR among 8 subjects: 1")
