import sqlite3
import subprocess
import sys
from pathlib import Path
from signal import SIGTERM

import numpy as np
import pytest

from rigs import scenes
from rigs.scenes import KNOWN, OTHER, UNKNOWN, shoe
from vestigia import Gallery, VestigiaError
from vestigia.gallery.marks import profiling
from vestigia.gallery.storage.mark_tables import MarkTables
from vestigia.shoeprint.marks.profile import PROFILE, Background, Profiles

STANDING = [("depot", f"sole-{KNOWN}"), ("shop", f"sole-{KNOWN}")]
CUSTODY = [("bank", "custody"), ("farm", "custody"), ("mill", "custody")]


def waiting(gallery, **options):
    return sorted((hit.mark.subject, hit.shoe.subject) for hit in gallery.hits(**options))


def hit_on(gallery, scene):
    return next(hit for hit in gallery.hits() if hit.mark.subject == scene)


def searched(marks):
    return {candidate.subject for candidate in marks.search(shoe(KNOWN))[0].candidates}


def test_enrolling_on_either_side_searches_the_other(unit):
    soles, marks = unit
    assert waiting(marks) == STANDING
    assert soles.enroll(shoe(UNKNOWN, "custody", source="custody")).hits == 3
    assert marks.enroll(scenes.mark("inn", 5, 0)).hits == 1
    assert waiting(soles) == waiting(marks) == sorted([*STANDING, *CUSTODY, ("inn", "sole-5")])
    assert waiting(soles, where="source=custody") == CUSTODY
    assert waiting(marks, where="area=north") == [CUSTODY[0], STANDING[0]]
    assert soles.enroll(shoe(600)).hits == 0


def test_a_shoe_hits_although_the_collection_has_its_pattern(unit):
    soles, marks = unit
    assert soles.enroll(scenes.sample(scenes.sole(KNOWN)[1:], "twin")).hits == 2
    assert waiting(marks) == sorted([*STANDING, ("depot", "twin"), ("shop", "twin")])


@pytest.mark.parametrize(
    ("scores", "hits"),
    [([5, 3.8, 2, 1.9], 2), ([9, 2.5, 1.5], 1), ([2.2, 2, 1.8, 1.6], 0), ([5], 1), ([1.5], 0)],
)
def test_every_shoe_that_stands_clear_of_the_rest_is_a_hit(scores, hits):
    records, serials = np.zeros(1, PROFILE), np.arange(1, len(scores) + 1)
    records["detail"], records["sums"], records["highest"] = 9, (1, 1, 1), 1
    records["serials"][0, : len(scores)], records["scores"][0, : len(scores)] = serials, scores
    profiles = Profiles(records, Background(None, {}, serials))
    assert profiles.hits(0, list(map(str, serials))) == list(range(hits))


def test_a_dismissed_hit_does_not_return(unit):
    soles, marks = unit
    soles.enroll(shoe(OTHER, "custody"))
    marks.decide(hit_on(marks, "hall").id, "dismissed", examiner="A", reason="other size")
    soles.enroll(scenes.sample(scenes.sole(OTHER)[1:], "second print"), subject="custody")
    soles.edit("custody", rename="renamed")
    marks.edit("hall", ppi=51)
    assert waiting(marks) == STANDING
    soles.remove("renamed")
    assert [(h.status, h.shoe) for h in marks.hits(decided=True)][-1] == ("dismissed", None)
    assert soles.enroll(shoe(OTHER, "back")).hits == 0
    assert "hall" in searched(marks)
    assert "other size" in next(e for e in marks.history() if e.action == "hit").summary


def test_a_solved_mark_leaves_the_search_until_its_hit_is_reopened(unit):
    soles, marks = unit
    hit = hit_on(marks, "depot")
    assert soles.decide(hit.id, "confirmed", examiner="A").examiner == "A"
    marks.edit("hall", columns={"Solved": "Yes"})
    assert soles.enroll([scenes.sample(scenes.sole(KNOWN)[1:], "twin"), shoe(OTHER)]).hits == 1
    assert searched(marks) == {"bank", "farm", "mill", "shop"}
    assert "Solved marks are left out: 2." in marks.search(shoe(KNOWN))[0].notes
    assert any(group.scenes == ["depot", "shop"] for group in marks.link().groups)
    with pytest.raises(VestigiaError, match="reopen it first"):
        marks.decide(hit.id, "dismissed", examiner="B")
    with pytest.raises(VestigiaError, match="is solved"):
        marks.search(shoe(KNOWN), where="subject=depot")
    marks.decide(hit.id, "waiting", examiner="B")
    assert "depot" in searched(marks)
    assert {("depot", "twin"), STANDING[0]} <= set(waiting(marks))


class Killed(BaseException):
    pass


KILLED_AT_THE_FIRST_MARK = """
import os, signal, sys
from rigs import scenes
from vestigia import Gallery
from vestigia.gallery.marks.profiling import STAGE

def progress(stage, done, total):
    if stage == STAGE:
        os.kill(os.getpid(), signal.SIGTERM)

Gallery(sys.argv[1]).enroll(scenes.shoe(scenes.UNKNOWN, "custody"), progress=progress)
"""


def test_a_process_that_is_killed_after_it_enrolled_a_shoe_loses_no_hit(unit):
    soles, marks = unit
    command = [sys.executable, "-c", KILLED_AT_THE_FIRST_MARK, soles.path]
    assert abs(subprocess.run(command, cwd=Path(scenes.__file__).parents[1]).returncode) == SIGTERM
    assert len(marks.marks.hits()) == len(STANDING)
    assert waiting(soles) == sorted(STANDING + CUSTODY)
    assert soles.check()
    assert marks.check()


@pytest.mark.parametrize(
    ("where", "write"), [("put_derived", 0), ("put_derived", 4), ("put_hits", 0), ("put_hits", 4)]
)
def test_an_enrolment_that_dies_in_any_write_loses_no_hit(unit, monkeypatch, where, write):
    soles, marks = unit
    writes, put = iter(range(99)), getattr(MarkTables, where)

    def dying(*arguments):
        if next(writes) == write:
            raise Killed
        put(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(profiling, "STORE_EVERY_S", 0)
        patch.setattr(MarkTables, where, dying)
        soles.enroll(shoe(UNKNOWN, "custody"))
    assert waiting(Gallery(marks.path)) == sorted(STANDING + CUSTODY)


def test_a_hit_opens_with_its_score_and_goes_with_its_mark(unit):
    _, marks = unit
    hit = hit_on(marks, "shop")
    past = marks.open_hit(hit.id)
    (found,) = marks.search(shoe(KNOWN), where="subject=shop")[0].candidates
    assert past.listed(1).score == hit.score == pytest.approx(found.score, abs=0.1)
    assert (past.record.probe, past.listed(1).pose) == (f"sole-{KNOWN}", found.pose)
    assert unit[0].open_hit(hit.id).record == past.record
    marks.remove("shop")
    with sqlite3.connect(marks.path / "catalogue.sqlite") as connection:
        for table in ("hits", "derived"):
            query = f"SELECT * FROM {table} WHERE mark = ?"
            assert not connection.execute(query, [hit.mark.id]).fetchall()
        connection.execute("UPDATE hits SET status = 'dismissed'")
    connection.close()
    with pytest.raises(VestigiaError, match="damaged"):
        marks.hits()
    assert not marks.check()


def test_the_command_lists_and_decides(unit, cli):
    soles, marks = unit
    first, second = (line["id"] for line in cli("hits", soles.path, "--json").lines)
    assert "no hit 'typo'" in cli("hits", marks.path, "--confirm", first, "--dismiss", "typo").err
    assert len(marks.hits()) == 2
    run = cli("hits", marks.path, "--confirm", first.upper(), "--dismiss", second, "--examiner=Ann")
    assert "confirmed by Ann" in run.out
    assert "No hits are waiting" in cli("hits", marks.path).err
    lines = cli("hits", marks.path, "--all", "--json").lines
    assert [line["status"] for line in lines] == ["confirmed", "dismissed"]
    assert cli("hits", marks.path, "--reopen", first, "--examiner= ").status == 2
