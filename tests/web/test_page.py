"""The page in real Chromium, used as an examiner would."""

import hashlib
import json
import re

import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from rigs import driver, toy
from vestigia import Gallery
from vestigia.casework.pairs import Pair
from vestigia.registry import draw, find_kind
from vestigia.samples.inputs import collect_one
from vestigia.synthetic.export import write_samples
from vestigia.synthetic.marks import PPI, draw_reference


def saved_recipe(examiner, folder):
    return examiner.download("Save recipe", folder / "recipe.json")


def test_a_whole_case(examiner, server, cli, tmp_path):
    page, soles = examiner.page, [draw_reference(seed) for seed in range(4)]
    collection = tmp_path / "collection"
    collection.mkdir()
    for number, sole in enumerate(soles):
        Image.fromarray(sole).save(collection / f"{number}.png")
    rows = [f"{n}.png,sole-{n},{PPI},{brand}" for n, brand in enumerate("AABC")]
    (collection / "list.csv").write_text("\n".join(["path,subject,ppi,brand", *rows]))
    (collection / "Thumbs.db").write_text("clutter")

    examiner.visit("Galleries")
    examiner.press("New gallery")
    examiner.fill("Name", "References")
    examiner.press("Create")
    page.get_by_text("Drop images or a folder here").wait_for()
    examiner.drop(collection)
    examiner.press("Enrol")
    expect(page.locator(".banner.good")).to_have_text("Enrolled 4 samples.")
    page.get_by_label("brand").select_option("A")
    expect(page.locator(".sample b")).to_have_text(["sole-0", "sole-1"])
    page.get_by_label("Select sole-0").check()
    examiner.press("Remove 1 subject")
    examiner.press("Remove")
    expect(page.locator(".sample b")).to_have_text(["sole-1"])

    photograph = tmp_path / "scene.png"
    Image.fromarray(driver.scene(np.fliplr(soles[2]))).save(photograph)
    examiner.open_photograph(photograph)
    examiner.press("Drop the filter brand is A")
    examiner.press("Confirm")
    expect(page.locator(".step").first).to_contain_text("ppi, ruler")
    examiner.click(*driver.RULER)
    examiner.fill("Distance (mm)", 200)
    examiner.tool("Crop")
    examiner.drag(*driver.MARK)
    examiner.tool("Paint out")
    examiner.drag(*driver.LABEL)
    examiner.tool("Turn")
    examiner.press("Quarter turn clockwise")
    examiner.tool("Tone")
    examiner.press("Automatic")
    recipe = saved_recipe(examiner, tmp_path)
    assert examiner.search()[0] == "sole-2"
    expect(page.locator("a.card").first).to_contain_text("Mirrored")

    page.locator("a.card").first.click()
    expect(page.locator(".pane h3")).to_contain_text(["Mirrored", "Reference", "Overlay", "Agree"])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".panel .rank")).to_have_text("2")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".panel h1")).to_have_text("sole-2")
    page.get_by_label("Opacity").fill("0.4")
    expect(page.locator(".over")).to_have_css("opacity", "0.4")
    page.get_by_label("Flicker").check()
    expect(page.locator(".over")).to_have_css("animation-name", "flicker")
    examiner.press("Turn anticlockwise (Q)")
    page.get_by_text("By hand").wait_for()

    page.get_by_label("Finding").select_option("Association of class characteristics")
    examiner.fill("Notes", "Same tread in the forepart.")
    examiner.fill("Examiner", "Examiner 1")
    examiner.press("Record conclusion")
    page.get_by_text("Recorded:").wait_for()
    report = examiner.download("Export report", tmp_path / "report.html").read_text("utf-8")
    examiner.visit("History")
    actions = ["Conclusion", "Search", "Removal", "Enrolment", "Creation"]
    expect(page.locator("td .flag")).to_have_text(actions)
    page.get_by_text("Reopen").first.click()
    expect(page.locator("a.card").first).to_contain_text("Association of class")
    assert examiner.errors == []
    assert all(f"//127.0.0.1:{server.port}/" in url for url in examiner.requests)

    references = Gallery(tmp_path / "shelf" / "References")
    past = references.reopen(references.history()[-1].search)
    first, (conclusion,) = past.record.candidates[0], past.conclusions
    assert past.record.ppi == pytest.approx(PPI, rel=0.01)
    shown = Pair(past, first).methods_pose
    assert (conclusion.pose.angle_deg - shown.angle_deg) % 360 == pytest.approx(0.5, abs=0.11)
    assert 0.01 < 1 - past.probe.picture.mask.mean() < 0.1
    digest = hashlib.sha256(photograph.read_bytes()).hexdigest()
    for fact in (digest, first.files[0], "source: ruler", "Same tread", "MIRRORED", "radius_px"):
        assert fact in report
    assert set(re.findall(r'(?:src|href)="(.{5})', report)) == {"data:"}
    (replayed,) = cli("search", references.path, photograph, "--recipe", recipe, "--json").lines
    assert [c["score"] for c in replayed["candidates"]] == [c.score for c in past.record.candidates]


def test_clicks_mean_the_librarys_pixels_under_exif_perspective_and_turn(examiner, tmp_path):
    ground = np.full((300, 400), 220, np.uint8)
    ground[110:150, 220:260] = 0
    corners = [(90, 60), (320, 80), (350, 250), (50, 230)]
    card = np.float32([(100, 75), (300, 75), (300, 225), (100, 225)])
    slant = cv2.getPerspectiveTransform(card, np.float32(corners))
    upright = cv2.warpPerspective(ground, slant, (400, 300), borderValue=220)
    exif, photograph = Image.Exif(), tmp_path / "slanted.jpg"
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(photograph, exif=exif, quality=98)

    examiner.open_photograph(photograph)
    examiner.tool("Perspective")
    examiner.click(*corners)
    examiner.fill("Side A (mm)", 200)
    examiner.fill("Side B (mm)", 150)
    examiner.press("Correct")
    examiner.page.get_by_text("200 × 150 mm").wait_for()
    examiner.tool("Crop")
    examiner.drag(
        *cv2.perspectiveTransform(np.float32([[(200, 100), (280, 160)]]), slant)[0].tolist()
    )
    examiner.tool("Turn")
    examiner.press("Quarter turn anticlockwise")
    examiner.press("Quarter turn anticlockwise")
    examiner.press("Undo (Ctrl+Z)")
    examiner.page.reload()

    picture = collect_one(photograph, recipe=saved_recipe(examiner, tmp_path)).load().picture
    rows, columns = np.nonzero(picture.pixels < 110)
    extent = np.array([rows.min(), rows.max() + 1, columns.min(), columns.max() + 1])
    assert extent / picture.px_per_mm == pytest.approx([20, 60, 10, 50], abs=1.5)
    assert examiner.errors == []


def test_a_bad_upload_shows_its_cause_and_loses_no_work(browser, server, monkeypatch, tmp_path):
    monkeypatch.setenv("VESTIGIA_MAX_UPLOAD_MB", "0.01")
    examiner = driver.Examiner(browser, server.address)
    examiner.open_photograph(toy.save(tmp_path / "good.png", 2, take=1))
    examiner.fill("Or type ppi", 300)
    bad = {"text.png": b"hello", "big.png": bytes(20_000), "good.png.recipe.json": b'{"a":1}'}
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    examiner.drop(tmp_path / "text.png", tmp_path / "big.png")
    examiner.page.get_by_role("alert").nth(1).wait_for()
    examiner.drop(tmp_path / "good.png.recipe.json")
    causes = ["text.png: not an image", "VESTIGIA_MAX_UPLOAD_MB", "recipe.json: a: Extra"]
    expect(examiner.page.get_by_role("alert")).to_contain_text(causes)
    assert json.loads(saved_recipe(examiner, tmp_path).read_text())["ppi"] == 300
    assert examiner.search()[0] == "s2"
    examiner.page.close()


def test_names_stay_text_and_scenes_are_linked(examiner, tmp_path):
    page, names = examiner.page, ["<img src=x onerror=alert(1)>", "=1+1 [red] <b>x"]
    examiner.visit("Galleries")
    (tmp_path / "empty.png").touch()
    page.locator(".sample").first.wait_for()
    examiner.drop(toy.save(tmp_path / f"{names[0]}.png", 8), tmp_path / "empty.png")
    examiner.press("Enrol")
    expect(page.locator(".banner.caution")).to_contain_text("empty.png: the file is empty")
    expect(page.locator(".sample b").first).to_have_text(names[0])

    examiner.open_photograph(toy.save(tmp_path / "b.png", 8, take=1))
    assert examiner.search()[0] == names[0]
    examiner.press("Edit and search again")
    examiner.press("Add to a gallery")
    expect(page.locator(".held")).to_have_count(1)
    page.get_by_role("dialog").get_by_role("combobox").select_option("known")
    examiner.fill("Subject", names[1])
    examiner.press("Enrol")
    page.get_by_text("Enrolled 1 sample").wait_for()

    examiner.visit("Link scenes")
    examiner.press("Find links")
    page.locator(".pair").first.wait_for()
    assert sorted(page.locator(".pair").first.locator("b").all_inner_texts()) == names
    page.locator(".pair").first.click()
    expect(page.locator(".pane h3")).to_have_text(["Probe", "Reference"])
    examiner.visit("History")
    expect(page.locator("table")).to_contain_text(names[0])
    assert examiner.errors == []


def test_a_long_gallery_holds_only_the_rows_in_view(examiner, gallery):
    gallery.enroll([toy.sample(n) for n in range(1000, 1300)])
    examiner.visit("Galleries")
    expect(examiner.page.locator(".sample b").first).to_have_text("s0")
    examiner.page.locator(".grid").evaluate("(grid) => (grid.scrollTop = grid.scrollHeight)")
    examiner.page.get_by_text("s1299", exact=True).wait_for()
    assert examiner.page.locator(".sample").count() < 60


@pytest.mark.parametrize("kind", ["vein", "trail", "fusion"])
def test_other_kinds_use_the_same_page(examiner, kind, tmp_path):
    page, drawn = examiner.page, draw(find_kind(kind), 0)
    probe = drawn.probes[0]
    others = sorted({sample.subject for sample in drawn.references} - {probe.subject})
    known = [s for s in drawn.references if s.subject in (probe.subject, others[0])]
    manifest = write_samples(known, tmp_path / "known", "references")
    examiner.visit("Galleries")
    examiner.press("New gallery")
    examiner.fill("Name", kind)
    page.get_by_role("dialog").get_by_role("combobox").select_option(kind)
    examiner.press("Create")
    page.get_by_text("Drop images or a folder here").wait_for()
    examiner.choose_files("Add a folder", manifest.parent)
    examiner.press("Enrol")
    expect(page.locator(".banner.caution")).to_contain_text(f"Enrolled {len(known)} samples.")
    expect(page.locator(".banner li")).to_contain_text(["SIMULATED.txt: left out"])

    for number, picture in enumerate(probe.pictures):
        Image.fromarray(picture.pixels).save(path := tmp_path / f"probe-{number}.png")
        if number:
            examiner.choose_files("Add another image to this sample", path)
            page.locator(".surface").get_by_alt_text(path.name).wait_for()
        else:
            examiner.open_photograph(path)
        if picture.ppi:
            examiner.fill("Or type ppi", picture.ppi)
        examiner.tool("Sample")
        examiner.fill("View", picture.view or "")
        page.get_by_label("Side", exact=False).last.select_option(picture.side or "")
    assert examiner.search()[0] == probe.subject
    page.locator("a.card").first.click()
    with_evidence = {"vein": 4, "trail": 3, "fusion": 2}[kind]
    page.locator(".pane:has(img, canvas)").nth(with_evidence - 1).wait_for()
    examiner.wait_for_pictures()
    assert examiner.errors == []
