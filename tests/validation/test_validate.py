import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from rigs import toy
from vestigia import Gallery, VestigiaError
from vestigia.method import Scores

SUBJECTS = 8
ODD = "</script><b>"


@pytest.fixture
def gallery(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Gallery("g", "toy", "plain")
    made.enroll([toy.sample(n) for n in range(SUBJECTS)])
    for n in range(SUBJECTS):
        made.edit(f"s{n}", columns={"Brand": "Nike" if n < 2 else "Puma"})
    return made


@pytest.fixture
def probes(tmp_path):
    """Eight prints, all found. Of four lifts, one is found, two are of another and one is blank."""
    rows = [(f"s{n}", toy.pixels(n, 1), "print", "Tile" if n % 2 else "tile") for n in range(8)]
    lifts = toy.pixels(0, 2), toy.pixels(5, 2), toy.pixels(6, 2), np.full((32, 32), 9, np.uint8)
    rows += [(f"s{n}", pixels, "lift", ODD) for n, pixels in enumerate(lifts)]
    rows += [("stranger", toy.pixels(99), "", "")]
    with (tmp_path / "probes.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["path", "subject", "capture", "floor", "note"])
        for number, (subject, pixels, *columns) in enumerate(rows):
            Image.fromarray(pixels).save(tmp_path / f"{number}.png")
            sheet.writerow([f"{number}.png", subject, *columns, f"note {number}"])
    return "probes.csv"


def shares(groups):
    return {g.value: (g.probes, g.rank_1 and g.rank_1.value) for g in groups}


def test_rates_are_given_by_capture_and_by_any_column(gallery, probes):
    found = gallery.validate(probes, by="brand", top=SUBJECTS)
    assert {name: shares(groups) for name, groups in found.by_column.items()} == {
        "capture": {"(not given)": (1, None), "lift": (4, 0.25), "print": (8, 1)},
        "floor": {"(not given)": (1, None), ODD: (4, 0.25), "tile": (8, 1)},
        "Brand": {"(not given)": (1, None), "Nike": (4, 0.75), "Puma": (8, 0.75)},
    }
    _, lifts, prints = found.by_column["capture"]
    assert (lifts.failed_to_acquire, lifts.in_top.value) == (1, 0.75)
    assert prints.rank_1.low == pytest.approx(0.05 ** (1 / 8))  # No error seen in 8 subjects
    with pytest.raises(VestigiaError, match="column 'brnad', only capture, subject, Brand, floor"):
        gallery.validate(probes, by="brnad")


@pytest.mark.parametrize("calibrated", [False, True])
def test_the_figures_are_those_of_evaluate(gallery, probes, calibrated):
    if calibrated:
        gallery.calibrate([toy.sample(n, take) for n in range(8) for take in (5, 6)], fmr=0.1)
        gallery.enroll([toy.sample(3, take=7)])  # So that it is held to a stricter threshold
    run, overall = gallery.evaluate(probes), gallery.validate(probes).overall
    assert (overall.rank_1.value, overall.frr.value, overall.fmr.value) == pytest.approx(
        (run.found_by(1), run.point.frr, run.point.fmr)
    )
    assert (overall.rank_1.low, overall.rank_1.high) == run.intervals["rank_1"]


def test_a_method_that_depends_on_the_order_is_caught(gallery, probes, cli, monkeypatch):
    assert vars(gallery.validate(probes).repeatability) == {
        "probes": 13,
        "other_ranks": [],
        "largest_difference": 0,
    }
    score, random = toy.Plain.score, np.random.default_rng(0)
    monkeypatch.setattr(toy.Plain, "score", lambda *a: Scores(score(*a).values + random.random(8)))
    run = cli("validate", "g", probes, "--report", "new.html")
    assert run.status == 1 and "NOT repeatable" in run.out


def test_a_later_run_says_what_changed(gallery, probes, cli, tmp_path):
    first = cli("validate", "g", probes, "--json")
    assert first.status == 3  # For the blank probe
    (report,) = tmp_path.glob("validation-*.html")
    assert ODD not in report.read_text("utf-8")
    (tmp_path / "saved.json").write_text(first.out, "utf-16")  # As PowerShell saves it
    for earlier in report, "saved.json":
        same = gallery.validate(probes, since=earlier).changes
        assert (same.conditions, same.in_both, same.moved, same.largest_difference) == (
            {},
            13,
            [],
            0,
        )

    gallery.enroll(toy.pixels(4, take=1, noise=24), subject="double")
    shutil.move("7.png", "renamed.png")
    sheet = (tmp_path / probes).read_text().replace("7.png", "renamed.png").splitlines()
    (tmp_path / probes).write_text("\n".join(sheet[:-1]))
    run = cli("validate", "g", probes, "--since", report, "--report", "new.html", "--json")
    changes = run.lines[0]["changes"]
    assert set(changes["conditions"]) == {"References", "References SHA-256", "Probes SHA-256"}
    assert (changes["added"], changes["dropped"]) == ([], ["12.png"])
    assert changes["rank_1"] == [9 / 12, 8 / 12]
    moved = {
        "probe": "4.png",
        "subject": "s4",
        "before": "rank 1",
        "now": "rank 2",
        "is_worse": True,
    }
    assert moved in changes["moved"]
    page = (tmp_path / "new.html").read_text("utf-8")
    assert "rank 2 (worse)" in page and "What differs: References, " in page


def test_the_earlier_report_must_be_one_and_is_never_overwritten(gallery, probes, cli, tmp_path):
    cli("validate", "g", probes, "--report", "old.html")
    cli("evaluate", "g", probes, "--report", "other.html")
    (tmp_path / "list.json").write_text(json.dumps({"probes": 3}))
    for since, cause in [
        ("old.html", "would be overwritten"),
        ("other.html", "is not a report that"),
        ("list.json", "is not a report that"),
        ("0.png", "is not a report that"),
        ("absent.html", "cannot read"),
    ]:
        run = cli("validate", "g", probes, "--since", since, "--report", "old.html")
        assert run.status == 2 and cause in run.err


def test_a_gallery_that_changes_meanwhile_is_refused(gallery, probes):
    def meddle(stage, done, _total):
        if (stage, done) == ("Repeating", 1):
            gallery.enroll(toy.sample(50))

    with pytest.raises(VestigiaError, match="changed during the run"):
        gallery.validate(probes, progress=meddle)
