"""Correcting what a gallery holds."""

import json

import pytest

from rigs import toy
from vestigia import Gallery, InputError, VestigiaError
from vestigia.api import Edit
from vestigia.report.case import case_page


@pytest.fixture
def gallery(tmp_path):
    rows = ["path,subject,brand"]
    for n, take in (0, 0), (1, 0), (1, 1), (2, 0), (3, 0):
        rows.append(f"{toy.save(tmp_path / f'{n}-{take}.png', n, take).name},s{n},Nkie")
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll(tmp_path / "manifest.csv")
    return gallery


@pytest.fixture
def extracted(monkeypatch):
    """The scale of each sample that is extracted from now on."""
    scales, describe = [], toy.Plain.describe

    def counting(method, sample):
        scales.append(sample.picture.ppi)
        return describe(method, sample)

    monkeypatch.setattr(toy.Plain, "describe", counting)
    return scales


def ranking(gallery, subject=1, **options):
    (result,) = gallery.search(toy.pixels(subject, take=9), **options)
    return [(c.subject, c.score) for c in result.candidates]


def test_names_and_columns_change_no_template_and_are_in_the_history(cli, gallery, extracted):
    files = gallery.store.arrays.names()
    run = cli(
        "edit", gallery.path, "s1", "--rename", "one", "--set", "BRAND=Nike", "--set", "size=9"
    )
    assert "s1: brand from 'Nkie' to 'Nike'" in run.out and "Edited 2 samples." in run.out
    assert (extracted, gallery.store.arrays.names()) == ([], files)
    assert [e.columns for e in gallery.samples_of("one")] == [{"brand": "Nike", "size": "9"}] * 2
    changes = cli("history", gallery.path, "--json").lines[-1]["changes"]
    assert {(c["field"], c["old"], c["new"]) for c in changes} == {
        ("subject", "s1", "one"),
        ("brand", "Nkie", "Nike"),
        ("size", None, "9"),
    }
    assert "Nothing" in cli("edit", gallery.path, "one", "--set", "size=9").out
    cli("edit", gallery.path, "one", "--set", "size=")
    assert list(gallery.columns()) == ["brand"] and ranking(gallery)[0][0] == "one"


def test_a_scale_or_recipe_extracts_just_that_sample(gallery, extracted):
    assert gallery.edit("s1", sample="1-1.png", ppi=300).extracted == 1
    assert extracted == [300]
    ruler = {"points": [[0, 0], [20, 0]], "length_mm": 25.4}
    gallery.edit("s2", recipe={"ruler": ruler, "crop": [0, 0, 16, 32]})
    (cropped,) = gallery.samples_of("s2")
    assert cropped.scale == (20, "ruler")
    (change, _) = gallery.edit("s2", ppi=50).changes
    assert (change.field, change.old, change.new, extracted[-1]) == ("ppi", 20, 50, 50)
    (best,) = gallery.search(toy.pixels(2)[:, :16], top=1)[0].candidates
    assert (best.subject, best.score) == ("s2", pytest.approx(1)) and gallery.check()


def test_an_edit_that_cannot_be_extracted_changes_nothing(gallery, monkeypatch):
    def refuse(method, sample):
        raise InputError("too small at that scale")

    before = gallery.list()
    monkeypatch.setattr(toy.Plain, "describe", refuse)
    with pytest.raises(VestigiaError, match="too small at that scale; nothing was changed"):
        gallery.edit_many([Edit("s0", rename="new"), Edit("s1", ppi=9000)])
    assert gallery.list() == before and gallery.check()


def test_a_merge_keeps_each_picture_once_and_a_later_removal_still_refits(gallery):
    gallery.enroll(toy.pixels(7), subject="twin")
    gallery.edit("s0", columns={"size": "9"})
    gallery.enroll(gallery.source(gallery.samples_of("s0")[0]), subject="twin")
    gallery.edit("twin", columns={"size": ""})
    edited = gallery.edit("s0", rename="twin")
    assert "now holds samples of 's0' and 'twin'" in edited.notices[0]
    assert sorted(e.columns.get("size", "") for e in gallery.samples_of("twin")) == ["", "9"]
    assert gallery.check() and gallery.remove("twin").refitted


def test_a_calibration_and_a_recorded_search_follow_a_rename(gallery):
    gallery.calibrate([toy.sample(n, take) for n in range(4) for take in range(2, 12)], fmr=0.2)
    (before,) = gallery.verify("s1", toy.sample(1, take=20))
    gallery.search(toy.pixels(1, take=20), record=True)
    search = gallery.history()[-1].search
    gallery.edit("s1", rename="one")
    (after,) = gallery.verify("one", toy.sample(1, take=20))
    assert (after.threshold, after.score) == (before.threshold, before.score)
    gallery.edit("one", recipe={"crop": [0, 0, 16, 16]})
    past = gallery.reopen(search)
    assert past.reference(past.listed(1)).picture.pixels.shape == (32, 32)
    assert "now called one" in case_page([past])


def test_one_sample_is_removed_by_its_name_or_else_by_a_longer_one(cli, gallery, tmp_path):
    assert (
        cli("remove", gallery.path, "s1", "--sample", "1-0.png", "--json").lines[0]["removed"] == 1
    )
    assert [entry.sample for entry in gallery.samples_of("s1")] == ["1-1.png"]
    for take in 1, 2:
        gallery.enroll(toy.save(tmp_path / "same.png", 9, take))
    first, second = gallery.samples_of("same")
    run = cli("remove", gallery.path, "same", "--sample", first.sample)
    longer = f"{first.sample}#{first.content[:8]}"
    assert run.status == 2 and repr(longer) in run.err
    with pytest.raises(VestigiaError, match="would erase 2 samples, not 1"):
        gallery.remove("same", expected=1)
    assert gallery.remove("same", sample=longer) == [first]
    assert gallery.samples_of("same") == [second]


def test_a_sheet_is_applied_whole_by_the_names_that_subjects_had(cli, gallery, tmp_path):
    (tmp_path / "turn.json").write_text(json.dumps({"angle_deg": 90}))
    sheet = tmp_path / "edits.csv"
    rows = "Subject ID;Sample;Rename;DPI;Brand;recipe\n"
    rows += "s0;;s2;;Nike\ns2;;s0;;;turn.json\ns1;1-1.png;;50,5"
    sheet.write_text(rows + "\nnobody;;;;Puma", encoding="utf-8-sig")
    before, run = gallery.list(), cli("edit", gallery.path, "--sheet", sheet)
    assert run.status == 2 and "row 5" in run.err and gallery.list() == before
    sheet.write_text(rows, encoding="utf-8-sig")
    (line,) = cli("edit", gallery.path, "--sheet", sheet, "--json").lines
    assert (line["samples"], line["extracted"]) == (3, 2)
    assert [(e.subject, e.sample, e.columns["brand"], e.scale[0]) for e in gallery.list()[:4]] == [
        ("s0", "2-0.png", "Nkie", None),
        ("s1", "1-0.png", "Nkie", None),
        ("s1", "1-1.png", "Nkie", 50.5),
        ("s2", "0-0.png", "Nike", None),
    ]


def test_the_manifest_that_was_enrolled_can_be_corrected(gallery, tmp_path):
    manifest = tmp_path / "manifest.csv"
    manifest.write_text(manifest.read_text().replace("1-1.png,s1,Nkie", "1-1.png,s1,Nike"))
    (change,) = gallery.edit_sheet(manifest).changes
    assert (change.sample, change.new) == ("1-1.png", "Nike")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["s1"], "what to change"),
        (["s1", "--set", "brand"], "COLUMN=VALUE"),
        (["s1", "--set", "=x"], "needs a name"),
        (["s1", "--set", "PPI=300"], "meaning of its own"),
        (["s1", "--set", "brand=a", "--set", "Brand=b"], "two values"),
        (["s1", "--rename", " "], "blank"),
        (["s1", "--ppi", "0"], "positive"),
        (["s1", "--sample", "x", "--ppi", "9"], "it has '1-0.png', '1-1.png'"),
        (["s9", "--rename", "x"], "not enrolled"),
        (["00S1", "--rename", "x"], "but it has 's1'"),
        (["", "--rename", "x"], "not enrolled"),
        (["s1", "--same-pattern-as", "s9"], "not enrolled"),
        (["--sheet", "absent.csv"], "cannot read"),
    ],
)
def test_a_wrong_edit_is_refused_with_its_cause(cli, gallery, arguments, cause):
    before, run = gallery.history(), cli("edit", gallery.path, *arguments)
    assert run.status == 2 and cause in run.err and gallery.history() == before


def test_a_pattern_takes_one_place_through_renames_and_removals(cli, gallery):
    before = ranking(gallery)
    first, second, third, fourth = (subject for subject, _ in before)
    cli("edit", gallery.path, second, "--same-pattern-as", first)
    gallery.edit(third, same_pattern_as=second, rename="renamed")
    assert ranking(gallery, top=2) == [before[0], before[3]]
    (line,) = cli("search", gallery.path, gallery.path.with_name("1-0.png"), "--json").lines
    assert line["candidates"][0]["same_pattern_as"] == sorted([second, "renamed"])
    assert ranking(gallery, where=f"subject!={first}")[0] == before[1]
    assert [{pair.a.subject, pair.b.subject} > {fourth} for pair in gallery.link().pairs] == [True]
    cli("edit", gallery.path, first, "--own-pattern")
    assert ranking(gallery) == [before[0], before[1], before[3]]
    gallery.remove(second)
    assert not any(entry.same_pattern_as for entry in gallery.list())
