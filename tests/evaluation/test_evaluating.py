import os

import pytest
from PIL import Image

from rigs import toy


def manifest(path, rows):
    path.write_text("path,subject\n" + "".join(f"{file},{subject}\n" for file, subject in rows))
    return path


@pytest.fixture(autouse=True)
def study(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n in range(12):
        toy.save(tmp_path / "known" / f"s{n}.png", n)
        for take in (1, 2, 3):
            toy.save(tmp_path / "probes" / f"s{n}" / f"{take}.png", n, take)
    assert cli("enroll", "g", "known", "--kind", "toy").status == 0


def test_failures_and_strangers_count_and_the_score_file_gives_the_same_figures(cli, tmp_path):
    (tmp_path / "probes/s0/empty.png").touch()
    toy.save(tmp_path / "probes/stranger/1.png", 99)
    run = cli("evaluate", "g", "probes", "--json", "--scores", "out/scores.csv")
    (ours,) = run.lines
    assert run.status == 3
    assert "empty.png" in run.err
    assert (ours["probes"], ours["failed_to_acquire"], ours["non_mated"]) == (38, 1, 1)
    assert ours["cmc"] == pytest.approx([36 / 37] * 12)
    assert (ours["eer"], ours["fpir"], ours["frr"]) == pytest.approx((0, 0, 1 / 37))
    for arguments in (["out/scores.csv"], ["--scores", "out/scores.csv"]):
        (read,) = cli("evaluate", *arguments, "--json").lines
        assert {name for name in ours if ours[name] != read[name]} == {"name", "failures"}


def test_an_enrolled_probe_is_no_success_even_in_another_format(cli, tmp_path):
    Image.open("known/s1.png").save("copy.tif")
    rows = [("known/s0.png", "s0"), ("copy.tif", "s1"), ("probes/s2/1.png", "s3")]
    run = cli("evaluate", "g", manifest(tmp_path / "m.csv", rows), "--json")
    assert run.lines[0]["already_enrolled"] == ["known/s0.png", "copy.tif"]
    assert run.lines[0]["cmc"][0] == 0
    assert "itself enrolled" in run.err
    for command in (["evaluate"], ["calibrate", "--fmr", 0.1]):
        run = cli(*command, "g", "known")
        assert run.status == 2
        assert "itself enrolled" in run.err


def test_a_file_name_is_a_label_only_among_names_of_enrolled_subjects(cli, tmp_path):
    toy.save(tmp_path / "IMG_1.png", 1, 5)
    run = cli("evaluate", "g", "probes", "IMG_1.png", "--json")
    assert (run.status, run.lines[0]["unlabelled"], run.lines[0]["eer"]) == (3, ["IMG_1.png"], 0)
    (line,) = cli("evaluate", "g", toy.save(tmp_path / "s1.png", 1, 5), "--json").lines
    assert line["cmc"][0] == 1
    strangers = manifest(tmp_path / "m.csv", [("IMG_1.png", "IMG_1")])
    (line,) = cli("evaluate", "g", strangers.name, "--json", "--report", "r.html").lines
    assert (line["non_mated"], line["cmc"], line["eer"]) == (1, [], None)


def test_several_methods_share_a_table_and_a_page(cli, tmp_path):
    cli("enroll", "h", "known", "--kind", "toy", "--method", "plain")
    wrong = manifest(tmp_path / "m.csv", [("probes/s1/1.png", "s2"), ("probes/s4/1.png", "<b>x")])
    odd = "_$a$&i" if os.name == "nt" else "_$a$<i>"
    cli("evaluate", "g", "probes", "--scores", f"{odd}.csv")
    run = cli("evaluate", "g", "h", f"{odd}.csv", wrong, "--report", "r.html", "--scores", "s.csv")
    assert run.out.split()[:3] == ["centred", "plain", odd]
    assert len(list(tmp_path.glob("s-*.csv"))) == 3
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.count("data:image/svg+xml") == 4
    assert page.count("data:image/jpeg") == 2 * (3 + 2)
    assert "&lt;b&gt;x" in page
    assert "<b>x" not in page
    assert "<i>" not in page


def test_a_gallery_of_one_has_ranks_but_no_eer(cli, tmp_path):
    cli("enroll", "one", "known/s1.png", "--kind", "toy")
    probe = toy.save(tmp_path / "s1.png", 1, 4)
    (line,) = cli("evaluate", "one", probe, "--json", "--report", "r.html").lines
    assert (line["cmc"], line["eer"]) == ([1], None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate"], "name a gallery"),
        (["evaluate", "g"], "name labelled probes"),
        (["evaluate", "absent", "probes"], "no gallery"),
        (["evaluate", "m.csv"], "not a score file"),
        (["evaluate", "g", "m.csv", "--scores", "m.csv"], "overwritten"),
        (["evaluate", "g", "probes/s1"], "'subject' column"),
        (["evaluate", "g", "probes", "--folds", "2"], "samples alone"),
        (["evaluate", "g", "probes", "--fmr", "0.1"], "--threshold-from"),
        (["calibrate", "g", "probes", "--fpir", "5"], "FPIR is a fraction"),
        (["calibrate", "g", "probes", "--fmr", "1"], "fraction"),
        (["calibrate", "g", "probes", "--fmr", "1e-320"], "impostor scores"),
        (["verify", "g", "s1", "probes/s1"], "vestigia calibrate g"),
    ],
)
def test_a_job_that_cannot_be_done_gets_one_line(cli, tmp_path, arguments, message):
    manifest(tmp_path / "m.csv", [("probes/s1/1.png", "s1")])
    run = cli(*arguments)
    assert (run.status, run.out, len(run.err.splitlines())) == (2, "", 1)
    assert message in run.err


def test_calibrate_then_verify_and_search(cli, tmp_path):
    (made,) = cli("calibrate", "g", "probes", "--json").lines
    assert "Cllr" in cli("calibrate", "g", "probes").out
    own, stranger = toy.save(tmp_path / "a.png", 1, 9), toy.save(tmp_path / "b.png", 98)
    yes, no = (cli("verify", "g", "s1", probe, "--json") for probe in (own, stranger))
    assert (yes.status, yes.lines[0]["match"], no.status, no.lines[0]["match"]) == (
        0,
        True,
        1,
        False,
    )
    assert yes.lines[0]["threshold"] == made["threshold"]
    assert no.lines[0]["likelihood_ratio"] < 1 < yes.lines[0]["likelihood_ratio"]
    assert "no match" in cli("verify", "g", "s1", stranger).out
    statuses = [
        cli("verify", "g", *rest).status
        for rest in (["s1", "absent.png"], ["s1", own, "absent.png"], ["nobody", own])
    ]
    assert statuses == [2, 3, 2]
    assert "No candidate passes" in cli("search", "g", stranger, "--report", "r.html").out
    assert "No candidate passes" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert cli("search", "g", own, "--json").lines[0]["candidates"][0]["passes"] is True


def test_a_subject_that_failed_to_enrol_is_a_miss_and_no_stranger(cli, tmp_path):
    for n in range(12, 16):
        (tmp_path / "known" / f"s{n}.png").write_bytes(b"no image")
        for take in (1, 2, 3):
            toy.save(tmp_path / "probes" / f"s{n}" / f"{take}.png", n, take)
    assert cli("enroll", "g", "known").status == 3
    assert "no sample could be enrolled of s12" in cli("history", "g").out
    (ours,) = cli("evaluate", "g", "probes", "--json", "--scores", "s.csv").lines
    for line in (ours, *cli("evaluate", "s.csv", "--json").lines):
        assert (line["subjects"], line["failed_to_enrol"], line["non_mated"]) == (12, 4, 0)
        assert (line["cmc"][0], line["fte"], line["frr"], line["fpir"]) == (0.75, 0.25, 0.25, None)
    cli("enroll", "g", toy.save(tmp_path / "known" / "s12.png", 12))
    assert cli("evaluate", "g", "probes", "--json").lines[0]["failed_to_enrol"] == 3


def test_strangers_that_all_failed_give_no_fpir(cli, tmp_path):
    (tmp_path / "probes/stranger").mkdir()
    (tmp_path / "probes/stranger/1.png").touch()
    (line,) = cli("evaluate", "g", "probes", "--json").lines
    assert (line["non_mated"], line["fpir"], "fpir" in line["intervals"]) == (1, None, False)
