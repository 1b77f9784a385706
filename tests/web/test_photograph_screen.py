"""The Photograph screen in real Chromium, used out of order as a new user would."""

import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from rigs import driver, scenes, toy
from vestigia import Gallery
from vestigia.synthetic.marks import PPI

CORNERS = (90, 60), (320, 80), (350, 250), (50, 230)


@pytest.fixture
def photograph(tmp_path):
    def saved(name, subject=2):
        pixels = np.kron(toy.pixels(subject, 1), np.ones((10, 12), np.uint8))  # 384 × 320
        Image.fromarray(pixels).save(tmp_path / name)
        return tmp_path / name

    return saved


def steps(examiner, folder):
    return json.loads(examiner.download("Save recipe", folder / "saved.json").read_bytes())


def status(examiner, tool):
    return examiner.page.locator(".step > button", has_text=tool).locator("small")


def test_steps_survive_each_other_and_undo_takes_back_the_last(examiner, photograph, tmp_path):
    page = examiner.page
    examiner.open_photograph(photograph("a.png"))
    examiner.tool("Crop")
    examiner.drag((100, 130), (300, 190))
    examiner.drag((200, 160), (380, 160))
    assert steps(examiner, tmp_path)["crop"] == pytest.approx([184, 130, 384, 190], abs=1)
    examiner.tool("Turn")
    for angle in ("30", "60", "90"):
        page.get_by_label("Angle").fill(angle)
    left, top, right, bottom = steps(examiner, tmp_path)["crop"]
    assert (right - left, bottom - top) == pytest.approx((60, 200), abs=1)
    page.get_by_label("Angle").press("Control+z")
    expect(status(examiner, "Turn")).to_have_text("60° clockwise")

    examiner.tool("Perspective")
    examiner.click(*CORNERS[:3], (60, 100))
    page.keyboard.press("Control+z")
    expect(page.locator(".hint")).to_contain_text("corner 4 of 4")
    expect(status(examiner, "Turn")).to_have_text("60° clockwise")
    examiner.click(CORNERS[3])
    examiner.fill("Side A (mm)", 200)
    examiner.fill("Side B (mm)", 150)
    examiner.press("Correct")
    expect(status(examiner, "Perspective")).to_have_text("200 × 150 mm")
    examiner.tool("Scale")
    examiner.click(*CORNERS[:2])
    examiner.fill("Distance (mm)", 100)
    shown = float(status(examiner, "Scale").first.inner_text().split()[0])
    assert {"rectangle", "ruler"} <= steps(examiner, tmp_path).keys()
    examiner.search()
    expect(page.locator(".probe .facts")).to_contain_text(f"{shown:g} ppi (ruler)")
    assert examiner.errors == []


def test_a_recipe_goes_to_its_own_photograph_and_holds_the_poses(
    examiner, photograph, gallery, cli, tmp_path
):
    page, first, second = examiner.page, photograph("a.png"), photograph("b.png", 3)
    examiner.open_photograph(first)
    examiner.fill("Or type ppi", 300)
    page.get_by_label("Any rotation").uncheck()
    saved = examiner.download("Save recipe", tmp_path / "a.png.recipe.json")
    cli("search", gallery.path, first, "--recipe", saved)
    assert gallery.reopen(gallery.history()[-1].search).record.conditions.upright

    (recipe := tmp_path / "b.png.recipe.json").write_bytes(b'{"ppi": 150}')
    examiner.drop(recipe, second)
    expect(status(examiner, "Scale")).to_have_text("150 ppi, typed")
    expect(page.get_by_label("Any rotation")).to_be_checked()
    page.locator(".held").last.hover()
    examiner.press("Close b.png")
    examiner.press("Close it")
    expect(status(examiner, "Scale")).to_have_text("300 ppi, typed")
    examiner.drop(recipe)
    examiner.press("Cancel")
    assert steps(examiner, tmp_path) == json.loads(saved.read_bytes())
    examiner.search()
    expect(page.locator(".probe .facts")).to_contain_text("Near upright only")
    examiner.press("Edit and search again")
    expect(page.locator(".held")).to_have_count(1)
    assert examiner.errors == []


def test_images_dropped_together_share_a_scale_and_become_one_sample(examiner, photograph):
    examiner.visit("Photograph")
    examiner.button("Choose a photograph").wait_for()
    examiner.drop(*(photograph(f"{step}.png", step) for step in range(3)))
    examiner.fill("Or type ppi", 5)
    examiner.press("Give this scale to the 2 images that came with it")
    examiner.tool("Sample")
    examiner.press("Make one sample with the 2 images dropped with it")
    expect(status(examiner, "Sample")).to_have_text("3 images")
    with examiner.page.expect_request("**/searches") as sent:
        examiner.press("Search")
    assert [image["recipe"]["ppi"] for image in sent.value.post_data_json["images"]] == [5] * 3


def test_more_candidates_join_the_list_and_back_keeps_the_place(examiner, photograph, gallery):
    gallery.enroll([toy.sample(n) for n in range(5, 40)])
    page = examiner.page
    examiner.open_photograph(photograph("a.png"))
    first = examiner.search()
    examiner.press("Show 20 more")
    examiner.button("Show 10 more").wait_for()
    assert page.locator("a.card b").all_inner_texts()[:10] == first
    page.locator("a.card").nth(27).click()
    expect(page.locator(".panel .rank")).to_have_text("28")
    page.go_back()
    expect(page.locator("a.card").nth(27)).to_be_in_viewport()
    assert [event.action for event in gallery.history()[-2:]] == ["search", "more"]
    gallery.enroll(toy.sample(99))
    examiner.press("Show 10 more")
    expect(page.get_by_role("alert")).to_contain_text("has changed since this search")


def test_a_mark_and_its_colours_are_picked_and_a_tag_is_confirmed(browser, gallery, tmp_path):
    soles = Gallery(tmp_path / "shelf" / "soles")
    soles.enroll([scenes.shoe(n, capture="print") for n in (1, 2, 3)])
    grey = scenes.side_by_side(scenes.sole(1), scenes.sole(3))
    Image.fromarray(scenes.in_hue_alone(grey)).save(file := tmp_path / "two.png", dpi=(PPI, PPI))
    with driver.serving([soles.path, gallery.path], tmp_path / "shelf") as server:
        examiner = driver.Examiner(browser, server.address)
        page = examiner.page
        examiner.open_photograph(file)
        expect(status(examiner, "Marks")).to_have_text("2 found: pick one")
        examiner.tool("Colour")
        ink = np.argwhere(grey == grey.min())
        examiner.click((ink[len(ink) // 2, ::-1] + 0.5).tolist())
        expect(page.locator(".hint")).to_contain_text("bare ground")
        examiner.click((10, 10))
        expect(page.locator(".swatch")).to_have_count(2)
        examiner.tool("Marks")
        examiner.click((0.75 * grey.shape[1], 0.3 * len(grey)))
        examiner.tool("Sample")
        page.get_by_label("It shows").select_option("lift")
        assert examiner.search()[0] == "sole-3"
        expect(page.locator("a.card").first).to_contain_text("Other foot")
        expect(page.locator(".rankings")).to_contain_text("read in colour")

        examiner.visit("Photograph")
        examiner.press("Add to a gallery")
        choice = page.get_by_role("dialog").get_by_role("combobox").first
        expect(choice.locator("option")).to_have_text(["Choose…", "soles"])
        choice.select_option("soles")
        expect(page.get_by_role("dialog")).to_contain_text("the file's tag says 50.8 ppi")
        page.get_by_label("Is that right?").select_option("yes")
        examiner.press("Enrol")
        page.get_by_text("Enrolled 1 sample").wait_for()
        assert examiner.errors == []
        page.context.close()
    (added,) = soles.samples_of("two")
    assert (added.images[0]["recipe"]["ppi"], added.capture) == (PPI, "lift")
