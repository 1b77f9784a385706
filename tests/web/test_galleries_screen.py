"""The Galleries screen in real Chromium, used as a hurried newcomer would."""

import threading
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from rigs import driver, toy
from vestigia import Gallery


@pytest.fixture
def gallery(tmp_path):
    opened = Gallery(tmp_path / "shelf" / "known", "toy")
    opened.enroll([toy.sample(n) for n in range(5)])
    for n in range(5):
        opened.edit(f"s{n}", columns={"brand": "AB"[n % 2], "size": str(8 + n)})
    return opened


@pytest.fixture
def user(examiner):
    examiner.visit("Galleries")
    examiner.page.locator(".sample").first.wait_for()
    return examiner


def cards(user):
    return user.page.locator(".sample b")


def banner(user):
    return user.page.locator(".lines .banner").first


def dialog(user):
    return user.page.get_by_role("dialog")


def tick(user, *subjects):
    for subject in subjects:
        user.page.get_by_label(f"Select {subject}", exact=True).first.check()


def test_the_preview_says_what_will_result_and_the_failures_survive_a_reload(user, tmp_path):
    folder = tmp_path / "drop"
    for number, name in enumerate(["A/left/1.png", "B/left/1.png", "s1/2.png"]):
        toy.save(folder / name, 20 + number)
    (folder / "README.txt").write_text("Soles from two suspects")
    (folder / "A" / "empty.png").touch()
    user.drop(folder)
    subjects = ["A · 1 sample", "A/left", "B/left", "s1 · 1 sample has 1 here already"]
    expect(dialog(user).locator(".subjects li")).to_contain_text(subjects)
    expect(dialog(user).locator(".caution")).to_contain_text("README.txt")
    dialog(user).get_by_label("Value").fill("Acme")
    user.press("Enrol")
    expect(dialog(user).get_by_role("alert")).to_contain_text("“Acme” needs a column's name")
    dialog(user).get_by_label("Column", exact=True).first.fill("maker")
    expect(dialog(user).locator(".facts")).to_contain_text("maker")
    user.press("Enrol")
    for _ in range(2):
        expect(banner(user)).to_contain_text("Enrolled 3 samples. 1 file could not be used.")
        expect(banner(user).locator("li")).to_contain_text(["A/empty.png", "README.txt"])
        user.page.reload()
    user.press("Dismiss")
    expect(banner(user)).to_have_count(0)
    user.page.reload()
    expect(cards(user)).to_have_count(8)
    expect(banner(user)).to_have_count(0)
    assert user.errors == []


def test_cancelling_the_preview_leaves_no_upload(user, server, tmp_path):
    toy.save(tmp_path / "scans" / "1.png", 20)
    (tmp_path / "list.csv").write_text("File,Subject ID\n1.png,Smith\n2.png,Jones")
    user.drop(tmp_path / "scans", tmp_path / "list.csv")
    expect(dialog(user).locator(".subjects li")).to_contain_text(["Smith"])
    expect(dialog(user).locator(".caution")).to_contain_text("row 3: there is no file 2.png")
    with user.page.expect_response(lambda answer: answer.request.method == "DELETE"):
        user.press("Cancel")
    assert not list(server.workspace.uploads.folder.iterdir())


def test_stop_keeps_what_it_says_it_keeps(user, gallery, monkeypatch, tmp_path):
    described, waiting, go_on = [], threading.Event(), threading.Event()
    describe = toy.Plain.describe

    def slowly(self, sample):
        described.append(sample.id.startswith("new"))
        if sum(described) > 4:
            waiting.set()
            go_on.wait(60)
        return describe(self, sample)

    monkeypatch.setattr(toy.Plain, "describe", slowly)
    user.choose_files("Add images", [toy.save(tmp_path / f"new{n}.png", 30 + n) for n in range(55)])
    user.press("Enrol")
    expect(banner(user)).to_contain_text("Enrolling")
    assert waiting.wait(60)
    with user.page.expect_response(lambda answer: answer.request.method == "DELETE"):
        user.press("Stop")
    go_on.set()
    expect(banner(user)).to_contain_text("Stopped after enrolling")
    kept = len(gallery.list()) - 5
    assert 0 < kept < 55
    expect(banner(user)).to_contain_text(f"enrolling {kept} sample")


def test_remove_erases_as_many_as_it_said_or_nothing(user, gallery):
    tick(user, "s1")
    gallery.enroll([toy.sample(1, take) for take in (1, 2)])
    user.press("Remove 1 subject")
    expect(dialog(user)).to_contain_text("This erases 3 samples")
    gallery.enroll(toy.sample(1, take=3))
    user.press("Remove")
    expect(banner(user)).to_contain_text("nothing was removed")
    user.page.locator(".sample button", has_text="s1-3").click()
    user.press("Remove sample")
    user.press("Remove")
    expect(banner(user)).to_contain_text("Removed 1 sample.")
    assert [entry.sample for entry in gallery.samples_of("s1")] == ["s1-0", "s1-1", "s1-2"]


def test_a_filter_goes_with_the_search_the_links_and_the_export(user, gallery, tmp_path):
    page = user.page
    page.get_by_label("brand").select_option("A")
    user.press("Add a filter")
    dialog(user).get_by_role("combobox").first.select_option("size")
    page.get_by_label("Comparison").select_option(">=")
    user.fill("Value", "large")
    user.press("Add filter")
    expect(dialog(user).get_by_role("alert")).to_contain_text("needs a number or a date")
    user.fill("Value", "9,5")
    user.press("Add filter")
    expect(cards(user)).to_have_text(["s2", "s4"])
    page.reload()
    expect(cards(user)).to_have_text(["s2", "s4"])

    user.press("Manage")
    user.press("Export…")
    with zipfile.ZipFile(user.download("Export", tmp_path / "out.zip")) as export:
        assert len([name for name in export.namelist() if name.startswith("images/")]) == 2
    user.visit("Link scenes")
    user.press("Find links")
    expect(page.locator(".pair")).to_have_count(1)

    user.open_photograph(toy.save(tmp_path / "probe.png", 1, take=1))
    assert sorted(user.search()) == ["s2", "s4"]
    expect(page.locator(".banner.caution")).to_contain_text("brand=A and size>=9,5")
    assert gallery.reopen(gallery.history()[-1].search).record.conditions.where == (
        "brand=A",
        "size>=9,5",
    )
    user.visit("Photograph")
    user.press("Drop the filter brand is A")
    assert sorted(user.search()) == ["s2", "s3", "s4"]


def test_editing_merging_and_grouping(user, gallery, tmp_path):
    page = user.page
    page.locator(".sample button").first.click()
    user.press("Edit")
    dialog(user).get_by_label("brand").fill("Acme")
    dialog(user).get_by_label("size").fill("")
    user.fill("New scale (ppi)", 200)
    user.fill("Subject", "s1")
    user.press("Save")
    page.get_by_label("Merge with s1").check()
    user.press("Save")
    expect(cards(user)).to_have_text(["s1", "s1", "s2", "s3", "s4"])
    edited = gallery.samples_of("s1")[0]
    assert (edited.columns, edited.scale[0]) == ({"brand": "Acme"}, 200)

    tick(user, "s2", "s3")
    user.press("Edit 2 subjects")
    page.get_by_label("Group them").check()
    user.press("Save")
    expect(page.locator(".sample .flag")).to_have_text(["Group of 2"] * 2)
    user.open_photograph(toy.save(tmp_path / "probe.png", 3, take=1))
    assert sorted(user.search()) == ["s1", "s3", "s4"]
    expect(page.locator("a.card").first).to_contain_text("Same pattern: s2")
    gallery.edit("s3", rename="renamed", ppi=77)
    page.reload()
    expect(page.locator("a.card").first).to_contain_text("Now called renamed")
    user.wait_for_pictures()
    assert user.errors == []


def test_one_samples_recipe_and_pattern_are_set_and_cleared(user, gallery, tmp_path):
    (recipe := tmp_path / "crop.json").write_text('{"crop": [0, 0, 24, 24]}')
    user.page.locator(".sample button").first.click()
    user.press("Edit")
    user.page.get_by_label("New recipe").set_input_files(recipe)
    user.fill("Same pattern as", "s4")
    user.press("Save")
    expect(user.page.locator(".sample .flag")).to_have_count(2)
    assert gallery.samples_of("s0")[0].images[0]["recipe"] == {"crop": [0, 0, 24, 24]}
    user.page.locator(".sample button").first.click()
    user.press("Edit")
    user.page.get_by_label("Drop its recipe").check()
    user.page.get_by_label("No longer the same pattern").check()
    user.press("Save")
    expect(user.page.locator(".sample .flag")).to_have_count(0)
    assert gallery.samples_of("s0")[0].images[0]["recipe"] is None


def test_a_sheet_corrects_all_of_its_rows_or_none_and_opens_no_path(user, gallery, tmp_path):
    (recipe := tmp_path / "scale.json").write_text('{"ppi": 120}')
    (sheet := tmp_path / "mend.csv").write_text(f"subject,Brand,recipe\ns0,C,\ns1,C,{recipe}")
    user.press("Manage")
    user.choose_files("Correct from a sheet…", sheet)
    user.press("Apply")
    expect(dialog(user).get_by_role("alert")).to_contain_text("row 3: there is no file")
    assert not gallery.list(where="brand=C")
    user.press("Cancel")
    user.press("Manage")
    user.choose_files("Correct from a sheet…", [sheet, recipe])
    user.press("Apply")
    expect(banner(user)).to_contain_text("Changed 2 samples.")
    user.page.locator(".sample button", has_text="s1").click()
    expect(dialog(user).locator(".facts")).to_contain_text("120 ppi")


@pytest.mark.parametrize(
    ("answer", "subjects"), [("Keep them apart", ["s4", "s4 (North)"]), ("Merge them", ["s4"] * 2)]
)
def test_an_export_whose_ids_clash_waits_for_an_answer(user, gallery, tmp_path, answer, subjects):
    other = Gallery(tmp_path / "other", "toy")
    other.enroll(toy.pixels(44), subject="s4")
    other.export(tmp_path / "North.zip")
    user.drop(tmp_path / "North.zip")
    expect(dialog(user).locator(".subjects")).to_contain_text("s4 · 1 sample has 1 here already")
    user.press("Enrol")
    expect(banner(user)).to_contain_text("Are they the same subjects?")
    user.page.reload()
    assert len(gallery.list()) == 5
    user.press(answer)
    expect(cards(user)).to_have_text(["s0", "s1", "s2", "s3", *subjects])


def test_a_repeated_pattern_is_pointed_out_and_grouped_at_a_click(user, monkeypatch, tmp_path):
    monkeypatch.setattr(toy.Plain, "same_pattern", lambda _, scores: scores.values > 0.98, False)
    Image.fromarray(toy.pixels(2)).save(tmp_path / "copy.jpg", quality=95)
    user.drop(tmp_path / "copy.jpg")
    user.press("Enrol")
    expect(banner(user)).to_contain_text("its pattern is already there, as 's2'")
    user.press("Group copy with s2")
    expect(user.page.locator(".sample .flag")).to_have_count(2)


def test_whole_galleries_are_joined_renamed_and_deleted(user, browser, gallery):
    page = user.page
    user.press("New gallery")
    user.fill("Name", "Copy")
    dialog(user).get_by_role("combobox").select_option("toy")
    user.press("Create")
    page.get_by_text("Drop images or a folder here").wait_for()
    user.press("Manage")
    user.press("Add another gallery…")
    user.press("Next")
    user.press("Enrol")
    expect(cards(user)).to_have_count(5)
    user.press("Manage")
    user.press("Rename…")
    user.fill("Name", "Spare")
    user.press("Rename")
    expect(page.locator("h1")).to_have_text("Spare")
    second = driver.Examiner(browser, page.url)
    expect(second.page.locator("h1")).to_have_text("Spare")

    user.press("Manage")
    user.press("Delete…")
    user.fill("Type its name to confirm", "known")
    user.press("Delete")
    expect(dialog(user).get_by_role("alert")).to_have_text("That is not its name")
    user.fill("Type its name to confirm", "Spare")
    user.press("Delete")
    expect(page.locator("h1")).to_have_text("known")
    assert not gallery.path.with_name("Spare").exists()
    second.page.reload()
    expect(second.page.locator(".empty")).to_contain_text("is not open")
    second.page.close()


def test_long_names_can_be_told_apart(examiner, gallery):
    name = "2027-CR-004512 Northern Division exhibit {} left training shoe from the hallway"
    for number in (17, 18, 19):
        gallery.enroll(toy.pixels(number), subject=name.format(number))
    examiner.visit("Galleries")
    expect(cards(examiner)).to_contain_text([" 17 ", " 18 ", " 19 "])
    clipped = "(all) => all.some((b) => b.scrollWidth > b.clientWidth)"
    assert not cards(examiner).evaluate_all(clipped)


def test_each_page_of_a_file_goes_on_the_bench(examiner, server, tmp_path):
    first, second = (Image.fromarray(toy.pixels(n, take=1)) for n in (1, 3))
    first.save(tmp_path / "scans.tif", save_all=True, append_images=[second])
    examiner.open_photograph(tmp_path / "scans.tif")
    examiner.press("Close scans.tif page 1")
    expect(examiner.page.locator(".held")).to_have_text(["Page 2"])
    assert examiner.search()[0] == "s3"
    assert examiner.errors == []
