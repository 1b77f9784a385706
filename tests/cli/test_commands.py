import subprocess
import sys

import pytest
from PIL import Image

from rigs import toy


@pytest.fixture
def gallery(cli, tmp_path):
    for n in range(4):
        toy.save(tmp_path / "known" / f"s{n}.png", n)
    assert cli("enroll", tmp_path / "g", tmp_path / "known", "--kind", "toy").status == 0
    return tmp_path / "g"


def test_search_prints_one_object_a_probe_in_order(cli, gallery, tmp_path):
    probes = [toy.save(tmp_path / f"p{n}.png", n, take=1) for n in (2, 0)]
    run = cli("search", gallery, *probes, "--json", "--top", 3)
    assert run.status == 0
    assert [line["probe"] for line in run.lines] == [str(probe) for probe in probes]
    assert [line["candidates"][0]["subject"] for line in run.lines] == ["s2", "s0"]
    assert [c["rank"] for c in run.lines[0]["candidates"]] == [1, 2, 3]


def test_bad_images_are_named_and_the_rest_are_done(cli, gallery, tmp_path):
    batch = tmp_path / "batch"
    whole = toy.save(batch / "good.jpg", 9).read_bytes()
    (batch / "cut.jpg").write_bytes(whole[:-150])
    (batch / "empty.png").touch()
    (batch / "text.png").write_text("hello")
    Image.new("L", (50, 50), 200).save(batch / "blank.png")
    for command in ("search", "enroll"):
        run = cli(command, gallery, batch)
        assert run.status == 3
        causes = {"cut": "cut short", "empty": "empty", "text": "not an image", "blank": "detail"}
        for name, cause in causes.items():
            assert any(f"{name}." in line and cause in line for line in run.err.splitlines())
    assert "good" in {line["subject"] for line in cli("list", gallery, "--json").lines}
    assert cli("search", gallery, batch / "empty.png").status == 2


def test_a_missing_or_empty_gallery_gets_one_line(cli, gallery, tmp_path):
    probe = toy.save(tmp_path / "p.png", 1)
    cli("remove", gallery, "s0", "s1", "s2", "s3")
    for folder, cause in ((tmp_path / "absent", "no gallery"), (gallery, "is empty")):
        run = cli("search", folder, probe)
        assert (run.status, run.out, len(run.err.splitlines())) == (2, "", 1)
        assert cause in run.err
    assert not (tmp_path / "absent").exists()


def test_users_text_stays_text(cli, gallery, tmp_path):
    probe, report = toy.save(tmp_path / "p.png", 7), tmp_path / "report.html"
    cli("enroll", gallery, probe, "--subject", "<b>x</b>[red]\x1b[2J")
    run = cli("search", gallery, probe, "--report", report)
    assert "<b>x</b>[red]\\x1b[2J" in run.out
    page = report.read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<b>x" not in page


def test_compare_and_inspect(cli, gallery, tmp_path):
    a, b = toy.save(tmp_path / "a.png", 1, 1), toy.save(tmp_path / "b.png", 1, 2)
    run = cli("compare", a, b, "--gallery", gallery, "--json", "--report", tmp_path / "c.html")
    assert run.lines[0]["score"] > 0.6
    assert (tmp_path / "c.html").read_text(encoding="utf-8").count("data:image/jpeg") == 2
    (line,) = cli("inspect", a, "--kind", "toy", "--out", tmp_path / "stages", "--json").lines
    assert Image.open(line["pictures"][0]).height == line["height"] == 32


def test_demo_can_be_repeated_but_never_overwrites_a_users_files(cli, tmp_path):
    for _ in range(2):
        run = cli("demo", "toy", "--out", tmp_path / "demo", "--json")
        assert run.lines[0]["candidates"][0]["subject"] == "s2"
    (tmp_path / "references.csv").write_text("mine")
    assert cli("demo", "toy", "--out", tmp_path).status == 2
    assert (tmp_path / "references.csv").read_text() == "mine"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "vestigia", "--help"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "cv2", "PIL", "scipy", "onnxruntime", "fastapi"}
