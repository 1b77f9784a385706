"""No output destroys anything, and no failure looks like an answer."""

import errno
import os
import subprocess
import sys

import pytest

from rigs import toy
from vestigia.cache import cached_file


@pytest.fixture
def case(cli, tmp_path, monkeypatch):
    """A gallery `g`, labelled probes in `probes`, and a user's own files."""
    monkeypatch.chdir(tmp_path)
    for n in range(4):
        toy.save(tmp_path / "known" / f"s{n}.png", n)
        toy.save(tmp_path / "probes" / f"s{n}" / "1.jpg", n, take=1)
    assert cli("enroll", "g", "known", "--kind", "toy").status == 0
    (tmp_path / "mine.html").write_text("<!doctype html><title>Notes on Vestigia</title>")
    (tmp_path / "mine.csv").write_text("path,probe_subject_id\n")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


PROBE = "probes/s0/1.jpg"
WRITERS = {
    "search": ("search", "g", PROBE, "--report"),
    "compare": ("compare", PROBE, "known/s0.png", "--gallery", "g", "--report"),
    "evaluate": ("evaluate", "g", "probes", "--report"),
    "scores": ("evaluate", "g", "probes", "--scores"),
    "history": ("history", "g", "--search", "any", "--report"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_nothing_but_an_output_of_the_same_sort_is_replaced(cli, case, writer):
    (case / "link.html").hardlink_to(case / PROBE)
    before = contents(case)
    gallery_files = "g/catalogue.sqlite", "g/catalogue.sqlite-journal", "g/originals/new.html"
    for path in (PROBE, "probes/s1/1.jpg", "link.html", "mine.html", "mine.csv", *gallery_files):
        run = cli(*WRITERS[writer], path)
        assert (run.status, run.out) == (2, "") and path in run.err.replace("\\", "/")
    assert contents(case) == before


def test_reports_replace_reports_and_score_files_score_files(cli, case):
    for writer in ("search", "compare", "evaluate"):
        assert cli(*WRITERS[writer], "g/out.html").status == 0
    assert "Evaluation of" in (case / "g/out.html").read_text("utf-8")
    for _ in range(2):
        assert cli(*WRITERS["scores"], "out.csv").status == 0
    assert "not a score file" in cli(*WRITERS["scores"], "g/out.html").err
    assert "not a Vestigia report" in cli(*WRITERS["search"], "out.csv").err
    assert "is an input" in cli("evaluate", "g", "out.csv", "probes", "--report", "out.csv").err
    assert "both name" in cli(*WRITERS["scores"], "new", "--report", "new").err


@pytest.mark.parametrize("writer", ["compare", "scores"])
def test_a_full_disk_leaves_the_earlier_output_whole(cli, case, monkeypatch, writer):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    cli(*WRITERS[writer], "out")
    (case / "out").write_bytes((case / "out").read_bytes() + b"\n")
    before = contents(case)
    monkeypatch.setattr(os, "fsync", full)
    run = cli(*WRITERS[writer], "out")
    assert run.status == 2 and "cannot write out: No space" in run.err
    assert contents(case) == before


def test_inspect_replaces_its_own_pictures_only(cli, case):
    inspect = "inspect", "--kind", "toy", "--out"
    for _ in range(2):
        assert cli(*inspect, "stages", PROBE).status == 0
    assert "is an input" in cli(*inspect, "stages", "stages/1-original.png").err
    mine = toy.save(case / "photos" / "1-original.png", 9).read_bytes()
    assert cli(*inspect, "photos", PROBE).status == 2
    assert (case / "photos" / "1-original.png").read_bytes() == mine


@pytest.mark.parametrize(
    ("error", "words"), [(MemoryError(), "not enough memory"), (KeyError("x"), "unexpectedly")]
)
def test_no_failure_exits_as_no_match_does(cli, case, monkeypatch, error, words):
    def fail(*_):
        raise error

    monkeypatch.setattr(toy.Plain, "score", fail)
    run = cli("search", "g", PROBE)
    assert run.status == 2 and words in run.err
    assert ("Traceback" in run.err) == isinstance(error, KeyError)


def test_a_closed_pipe_does_not_exit_as_no_match_does():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([sys.executable, "-m", "vestigia", "--help"], stdout=writer)
    os.close(writer)
    assert run.returncode != 1


@pytest.mark.skipif(os.name != "posix", reason="needs the C library's __cxa_atexit")
@pytest.mark.parametrize(
    ("body", "status"),
    [("ctypes.CDLL(None).exit(1)", 2), ("1 / 0", 2), ("raise cli.SaidNo", 1), ("sys.exit()", 0)],
)
def test_only_a_no_ends_the_process_with_status_1(body, status):
    program = f"import ctypes, sys\nfrom vestigia import cli\ndef app(*a, **k): {body}\n"
    program += "cli.app = app\ncli.run_as_process()"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == status


def test_a_damaged_cache_is_remade(cli, case, monkeypatch):
    monkeypatch.setenv("VESTIGIA_CACHE", str(case / "cache"))
    compare = "compare", PROBE, "known/s0.png", "--kind", "toy", "--json"
    first = cli(*compare)
    (model,) = (case / "cache").glob("*.npz")
    whole = model.read_bytes()
    for damaged in (b"", whole[:100], whole[:300] + bytes(8) + whole[308:]):
        model.write_bytes(damaged)
        assert cli(*compare) == first
    assert cached_file(model.name, lambda: pytest.fail("an intact file was made again")) == model
