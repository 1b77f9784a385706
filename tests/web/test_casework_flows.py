"""Concluding, verifying and reporting in the page, in Chromium and in Firefox."""

import shutil

import cv2
import numpy as np
import pypdfium2
import pytest
from selenium.webdriver import Keys

from rigs import browsers
from vestigia import Gallery, Opinion
from vestigia.samples.sample import Picture, Sample
from vestigia.synthetic.marks import PPI, PX_PER_MM, draw_reference

FINER = 3  # The probe's resolution over the references'


@pytest.fixture(scope="module", params=browsers.PROGRAMS)
def session(request, tmp_path_factory):
    if not all(browsers.PROGRAMS[request.param]):
        pytest.skip(f"needs {request.param} and its WebDriver on PATH; .ci/run installs them")
    with browsers.launched(request.param, downloads := tmp_path_factory.mktemp("saved")) as running:
        yield running, downloads


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """Three soles, and the first one's mirrored print, searched in two cases."""
    folder, soles = tmp_path_factory.mktemp("flows"), [draw_reference(seed) for seed in range(3)]
    gallery = Gallery(folder / "soles", "shoeprint")
    gallery.enroll(Sample((Picture(p, PPI),), f"{n}.png", f"sole-{n}") for n, p in enumerate(soles))
    probe = np.pad(np.fliplr(soles[0]), 40, "edge")
    turn = cv2.getRotationMatrix2D((probe.shape[1] / 2, len(probe) / 2), 6, 1)
    probe = cv2.warpAffine(probe, turn, probe.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    cv2.imwrite(folder / "stairs.png", cv2.resize(probe, None, fx=FINER, fy=FINER))
    gallery.search(folder / "stairs.png", ppi=FINER * PPI, upright=True, case="27/1")
    only = ["subject!=sole-2"]
    gallery.search(folder / "stairs.png", ppi=FINER * PPI, upright=True, case="27/2", where=only)
    return gallery.path, [event.search for event in gallery.history()[-2:]]


@pytest.fixture
def gallery(searched, tmp_path):
    return Gallery(shutil.copytree(searched[0], tmp_path / "shelf" / "soles"))


@pytest.fixture
def search(searched):
    return searched[1][0]


@pytest.fixture
def user(session, server):
    running, downloads = session
    yield (user := browsers.User(running, server.address, downloads))
    faults = user.faults()
    running.get("about:blank")
    assert not faults


def conclude(user, finding, examiner="Examiner 1", button="Record conclusion"):
    user.choose("Finding", finding)
    user.fill("Verifier" if "verification" in button else "Examiner", examiner)
    user.press(button)


def statuses(gallery, search):
    return [(each.finding, each.status) for each in gallery.reopen(search).conclusions]


def test_what_the_form_shows_is_what_is_recorded(user, gallery, search):
    user.open("cases")
    first_tab = user.new_tab("compare", search)
    user.fill("Case", "27/9")
    user.choose("Finding", "Identification")
    user.run("arguments[0].focus()", user.named("Finding"))
    user.type("e")
    user.sees("By hand")
    user.type(Keys.ARROW_RIGHT)
    user.sees("2", ".panel .rank")
    assert (user.value("Finding"), user.value("Case")) == ("", "27/9")
    user.press("Previous candidate (←)")
    user.sees("sole-0", ".panel h1")
    user.fill("Notes", "Typed as the tab closed")
    user.close_tab(first_tab)

    user.until(lambda: "tab closed" in str(drafts(gallery, search)), "the draft")
    user.open("compare", search)
    assert user.value("Notes") == "Typed as the tab closed"
    user.fill("Examiner", " ")
    user.press("Record conclusion")
    user.fill("Examiner", "Examiner 1")
    user.double_click("Record conclusion")
    user.sees("Recorded: Identification")
    (recorded,) = gallery.reopen(search).conclusions
    assert (recorded.case, recorded.examiner) == ("27/9", "Examiner 1") and recorded.pose

    user.press("Move left (A)")
    user.fill("Notes", "Second thoughts")
    user.sees("Not recorded yet")
    assert not user.texts(".banner.good")
    user.press("Export report")
    user.sees("it would lack your changes on sole-0")
    user.press("Cancel")
    user.press("Record a revised conclusion")
    user.sees("Recorded: Identification")
    assert b"Second thoughts" in user.download("Export report", f"report-{search}.html")


def drafts(gallery, search):
    with gallery.journal.reading() as ledger:
        return ledger.drafts(search)


def test_no_conclusion_is_superseded_unasked(user, gallery, search):
    user.open("candidates", search)
    user.press("None of these…")
    conclude(user, "No candidate corresponds")
    user.sees("No candidate corresponds", ".flag")
    user.press("Compare")
    conclude(user, "Identification")
    user.sees("would supersede 'No candidate corresponds'")
    user.press("Supersede")
    user.sees("Recorded: Identification")

    first_tab = user.new_tab("compare", search)
    conclude(user, "Exclusion", "Examiner 2", "Record a revised conclusion")
    user.sees("Recorded: Exclusion")
    user.close_tab(first_tab)
    user.reload()
    user.sees("Recorded: Exclusion")

    user.choose("Finding", "Identification")
    gallery.examine(search).conclude(Opinion("Lacks sufficient detail", "Examiner 3", "sole-0"))
    user.press("Record a revised conclusion")
    user.sees("would supersede 'Lacks sufficient detail' on sole-0, by Examiner 3")
    user.press("Cancel")
    user.press("Withdraw…")
    user.fill("Reason", "Wrong shoe")
    user.press("Withdraw")
    user.button("Record conclusion")
    user.press("History")
    marks = ["Withdrawn", "Superseded", "Superseded", "Superseded"]
    user.until(lambda: user.texts("td.grow .flag") == marks, marks)
    assert not gallery.reopen(search).standing


def test_a_case_is_verified_blind_then_found_and_closed(user, gallery, search):
    user.open("compare", search)
    user.fill("Notes", "A nick at the heel")
    user.tick("Withhold for a blind verification")
    conclude(user, "Identification")
    user.sees("It is withheld until it is verified")
    assert user.value("Finding") == user.value("Notes") == user.value("Verifier") == ""
    conclude(user, "High degree of association", "Examiner 2", "Record verification")
    user.sees("Disputed: High degree of association")

    user.press("Cases")
    user.fill("Find a case", "examiner 2")
    user.until(lambda: user.texts("td a") == ["27/1"], "one case")
    user.press("27/1")
    user.sees("sole-0: Identification, by Examiner 1")
    pdf = pypdfium2.PdfDocument(user.download("Export PDF", "case-27_1.pdf"))
    text = "".join(page.get_textpage().get_text_range() for page in pdf)
    for fact in "A nick at the heel", "DISAGREES: High degree", "Blind:", "Natural size":
        assert fact in text
    user.press("Close case…")
    user.press("Close case")
    user.sees("Closed by Examiner 1")
    assert gallery.case("27/1").state == "closed"


def test_a_search_is_repeated_and_erased_in_its_own_case(user, gallery, searched):
    concluded, other = searched[1]
    gallery.examine(concluded).conclude(Opinion("Identification", "Examiner 1", "sole-0"))
    user.open("candidates", concluded)
    user.press("Edit and search again")
    assert user.value("Case reference") == "27/1"
    user.tick("Mirrored too")
    user.open("candidates", other)
    user.press("Edit and search again")
    user.press("Search")
    user.sees("Only references with")
    before, again = (gallery.reopen(each).record for each in (other, gallery.history()[-1].search))
    assert again.search != other and again.case == "27/2"
    assert again.conditions == before.conditions

    user.press("Erase")
    user.press("Erase")
    user.sees("it is also held for case 27/1", ".notice")
    user.sees("The image has been erased")
    assert gallery.reopen(concluded).source and not gallery.reopen(other).source

    gallery.search(gallery.source(gallery.list()[1]), upright=True, record=True)  # As a link does
    user.open("candidates", gallery.history()[-1].search)
    user.press("Erase")
    user.press("Erase")
    user.sees("nothing was erased")
    user.press("Cancel")

    user.open("compare", concluded, gallery.id, 2)
    user.choose("Finding", "Identification")
    gallery.remove(removed := gallery.reopen(concluded).listed(2).subject)
    user.fill("Examiner", "Examiner 1")
    user.press("Record conclusion")
    user.sees(f"{removed} has been removed", ".empty")
    assert statuses(gallery, concluded) == [("Identification", "standing")]


def likeness(first, second):
    height, width = np.minimum(first.shape, second.shape)
    both = (cv2.blur(each[:height, :width], (3, 3)).ravel() for each in (first, second))
    return np.corrcoef(*both)[0, 1]


def test_every_pane_zooms_together_and_markings_reach_the_report(user, gallery, search):
    user.open("compare", search)
    panes = user.panes(5)
    user.type("1")
    user.drag(panes["Overlay"], (0, 0), (20, 150))
    finest = "/tiles/probe/0/"
    user.until(lambda: any(finest in url and "ink=" in url for url in user.requests()), finest)
    reference = user.look_at(user.panes(5)["Reference"])
    for caption in "Probe", "Overlay", "Fine differences":
        pane = panes[caption]
        user.until(lambda pane=pane: likeness(user.look_at(pane), reference) > 0.9, caption)

    user.press("Measure")
    user.drag(panes["Probe"], (0, -120), (0, 120))
    user.sees("± ", ".marking")
    user.press("Feature")
    user.drag(panes["Reference"], (10, 20), (28, 20))
    user.choose("Call on feature 1", "Corresponding")
    places = user.run("return shown('circle:not(.halo)').map((each) => each.cy.baseVal.value)")
    assert places == pytest.approx([len(reference) / 2 + 20] * 5, abs=1.5)
    user.tick("Invert")
    conclude(user, "High degree of association")
    user.sees("Recorded:")
    frozen = gallery.reopen(search).standing["sole-0"].frozen
    assert frozen.lengths[0].mm == pytest.approx(240 / FINER / PX_PER_MM, rel=0.005)
    assert frozen.diameters_mm == pytest.approx([36 / FINER / PX_PER_MM], rel=0.02)
    report = user.download("Export report", f"report-{search}.html").decode()
    for fact in "It is inverted", "Markings on the probe", "corresponding", str(frozen.lengths[0]):
        assert fact in report
