"""Hits, links, leads and several marks, as the page shows them."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from rigs import driver, scenes
from rigs.scenes import KNOWN, UNKNOWN
from vestigia.synthetic.marks import PPI


@pytest.fixture
def server(unit):
    with driver.serving([each.path for each in unit], unit[0].path.parent) as running:
        yield running


def saved(pixels, path):
    Image.fromarray(pixels).save(path, dpi=(PPI, PPI))
    return path


def test_a_hit_is_compared_and_decided_and_a_pair_opens_as_listed(examiner, unit):
    page, (soles, marks) = examiner.page, unit
    soles.enroll(scenes.shoe(UNKNOWN, "<b>custody"))
    examiner.visit("Hits")
    expect(page.locator(".hit")).to_have_count(5)
    bank = page.locator(".hit", has_text="bank")
    expect(bank.locator("b")).to_have_text(["bank", "<b>custody"])
    bank.get_by_role("button", name="Dismiss").click()
    examiner.fill("Examiner", "Ann")
    page.get_by_role("dialog").get_by_role("button", name="Dismiss").click()
    expect(page.locator(".hit")).to_have_count(4)
    assert [hit.examiner for hit in marks.hits(decided=True) if hit.status != "waiting"] == ["Ann"]
    page.locator(".hit", has_text="farm").get_by_role("button", name="Compare").click()
    expect(page.locator(".pane h3").first).to_be_visible()

    examiner.visit("Link scenes")
    examiner.press("Find links")
    expect(page.locator(".series")).to_have_count(2)
    pair = page.locator(".pair").first
    listed = [*pair.locator("b").all_inner_texts(), pair.locator(".score").inner_text()]
    pair.click()
    expect(page.locator(".pane h3").first).to_be_visible()
    for text in listed:
        expect(page.locator("main")).to_contain_text(text)
    assert examiner.errors == []


def test_ticked_marks_give_one_ranking_with_a_lead(examiner, tmp_path):
    page = examiner.page
    for take in (1, 2):
        examiner.open_photograph(saved(scenes.mark_pixels(KNOWN, take), tmp_path / f"{take}.png"))
    for name in ("1.png", "2.png"):
        page.get_by_label(f"Search {name} together with others").check()
    examiner.press("Search 2 together")
    first = page.locator("a.card").first
    expect(first.locator("b")).to_have_text(f"sole-{KNOWN}")
    expect(first.locator(".fit")).to_have_count(2)
    expect(first.get_by_alt_text("Overlay of mark 2")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator(".lead")).to_contain_text("Strong lead")
    assert examiner.errors == []


def test_a_pair_keeps_its_conclusion_in_the_list(api):
    job = api.finished(api.post("/galleries/1/links", json={"top": 3}))
    path, first = f"/galleries/1/links/{job['id']}", job["result"]["pairs"][0]
    opening = f"{path}/pairs/{first['a']['id']}/{first['b']['id']}"
    search = api.post(opening).json()["search"]
    said = {"subject": first["b"]["subject"], "finding": "Same pattern", "examiner": "Ann"}
    api.post(f"/searches/{search}/galleries/1/conclusions", json=said).raise_for_status()
    assert api.get(path).json()["pairs"][0] == first | {"search": search, "finding": "Same pattern"}
    assert api.post(opening).json()["search"] == search
    assert api.post(f"{path}/pairs/1/1").status_code == 404


def test_a_gallery_of_marks_is_made_with_its_collection(api, unit, tmp_path):
    new = {"name": "new", "kind": "shoeprint", "marks": True, "references": unit[0].id}
    made = api.post("/galleries", json=new).json()
    assert (made["method"], made["references"]) == ("marks", str(unit[0].path))
    mark = api.upload(saved(scenes.mark_pixels(KNOWN, 1), tmp_path / "yard.png"))
    assert api.enroll([mark], made["id"])["hits"] == 1
    (hit,) = api.post(f"/galleries/{made['id']}/hits", json={}).json()["hits"]
    assert api.get(f"/galleries/0/hits/{hit['id']}/shoe").headers["content-type"] == "image/jpeg"
    assert api.post("/galleries/0/hits", json={}).json()["total"] == 3
