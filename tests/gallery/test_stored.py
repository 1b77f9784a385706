"""Galleries written by earlier releases; see make_stored.py."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from rigs import crashes, toy
from vestigia import Cases, Gallery, VestigiaError
from vestigia.method import Circumstances
from vestigia.report.case import case_page

STORED = Path(__file__).parent / "stored"
COMPOSED, DECOMPOSED = "M\u00fcller", "Mu\u0308ller"


def format_of(folder):
    with closing(sqlite3.connect(folder / "catalogue.sqlite")) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("kind", ["shoeprint", "trail", "vein", "fusion"])
@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_gallery_still_opens(tmp_path, version, kind):
    shutil.unpack_archive(STORED / f"format-{version}-{kind}.zip", tmp_path)
    assert format_of(tmp_path) == version
    gallery = Gallery(tmp_path, kind)
    entries, events = gallery.list(where="set=demo"), gallery.history()
    assert [entry.columns for entry in entries] == [{"set": "demo"}] * 2
    assert events[0].action == "enroll"
    if version > 1:
        assert events[-2].summary.endswith("to 'renamed'")
        past = gallery.reopen(events[-1].search)
        assert past.record.case == "1" and len(past.entries()) == 2
        assert "Case report" in case_page([past])
    probes = [gallery.source(entry) for entry in entries]
    if gallery.facts().needs_rebuild:
        assert {problem.fault for problem in gallery.check().problems} == {"outdated"}
        with pytest.raises(VestigiaError, match="vestigia rebuild"):
            gallery.search(probes)
        gallery.rebuild()
    assert gallery.check()
    results = gallery.search(probes, upright=True, mirror=False)
    assert [result.candidates[0].subject for result in results] == [e.subject for e in entries]
    assert len(gallery.enroll(probes).already_enrolled) == 2


@pytest.fixture
def casework(public_folder):
    """Format 1, of the toy kind, with a calibration, a search and a conclusion.

    It has both spellings of Müller and of `brand`, Latin-1 names, and a model that was fitted on
    a subject since removed. The figures below are those that release 0.2.0 gave.
    """
    crashes.format_1(gallery := Gallery(public_folder / "g"))
    yield gallery
    gallery.close()


def assert_whole(gallery):
    assert (gallery.facts().samples, gallery.facts().subjects) == (11, 9)
    assert len(gallery.samples_of(DECOMPOSED)) == 2
    assert [name.lower() for name in gallery.columns()] == ["brand", "brand (2)"]
    assert [e.subject for e in gallery.list(where="BRAND=puma")] == ["s0", "s3", "s6"]
    events = gallery.history()
    assert [e.action for e in events[-4:]] == ["remove", "calibrate", "search", "conclusion"]
    past = gallery.reopen(events[-1].search)
    assert past.standing[COMPOSED].finding == "Identification"
    assert [found.case for found in Cases([gallery]).find("examiner")] == ["27/1"]
    assert gallery.case("27/1").conclusions == [past.standing[COMPOSED]]
    assert "sc\ufffdE8ne.tif" in case_page([past]).encode().decode()
    (again,) = gallery.search(past.source, top=2)
    assert [(c.subject, round(c.score, 6)) for c in again.candidates] == [
        (COMPOSED, 0.723771),
        ("s1", 0.223067),
    ]
    (verdict,) = gallery.verify("s2", toy.sample(2, take=7))
    assert verdict.threshold == 0.12044890028930172
    assert verdict.likelihood_ratio == pytest.approx(30.942173)
    assert gallery.check()


def test_format_1_migrates_whole_and_changes_no_other_file(casework):
    files = {path: path.read_bytes() for path in casework.path.glob("*/*")}
    assert_whole(casework)
    assert format_of(casework.path) == 2
    assert {path: path.read_bytes() for path in casework.path.glob("*/*")} == files


def test_checking_format_1_or_enrolling_it_elsewhere_leaves_it_as_it_is(casework, tmp_path):
    assert (
        casework.check().samples == len(Gallery(tmp_path / "new").enroll(casework.path).added) == 11
    )
    assert format_of(casework.path) == 1


def test_what_an_earlier_removal_left_in_the_model_is_named_and_goes_with_the_next(casework):
    assert "an earlier release removed" in casework.check().notices[0]
    assert casework.remove("s0").refitted
    assert casework.check().notices == ()
    assert len(casework.remove(DECOMPOSED)) == 2


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_a_read_only_gallery_in_format_1_opens_as_it_will_when_migrated(casework):
    copy = Gallery(shutil.copytree(casework.path, casework.path.with_name("copy")))
    assert_whole(copy)  # What is imported late is imported now.
    lasting_id = copy.id

    def as_a_reader(_):
        assert_whole(opened := Gallery(casework.path))
        assert opened.id == lasting_id
        with pytest.raises(VestigiaError, match="cannot write"):
            opened.edit("s1", rename="new")

    assert crashes.run_read_only(casework.path, as_a_reader) == crashes.FINISHED
    assert format_of(casework.path) == 1


def test_a_format_1_threshold_is_not_applied_to_a_search_or_to_named_views(casework, monkeypatch):
    probe = toy.sample(2, take=7)
    (result,) = casework.search(probe, top=1)
    assert result.candidates[0].passes is None and "calibrate again" in result.notes[0]
    named = Circumstances(bases=np.array(["the view 'thermal'"] * 11))
    monkeypatch.setattr(toy.Plain, "circumstances", lambda *_: named)
    (verdict,) = casework.verify("s2", probe)
    assert not verdict and "earlier release" in verdict.error
