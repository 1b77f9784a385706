import hashlib
import re
import sqlite3
from contextlib import closing

import pytest

from vestigia import Opinion, VestigiaError
from vestigia.report.case import case_page

CONCLUSION = "WHERE action = 'conclusion'"


def run(gallery, script):
    with closing(sqlite3.connect(gallery.path / "catalogue.sqlite")) as connection:
        connection.executescript(script)


@pytest.fixture
def search(gallery, searched):
    gallery.edit("s2", columns={"brand": "Puma"})
    examination = gallery.examine(search := searched(case="27/1"))
    examination.conclude(Opinion("Inconclusive", "Examiner", "s1"))
    examination.withdraw("s1", "Examiner", "in error")
    assert gallery.check()
    return search


@pytest.mark.parametrize(
    "change",
    [
        f"UPDATE history SET detail = replace(detail, 'Incon', 'Jncon') {CONCLUSION}",
        f"UPDATE history SET time = '2020' || substr(time, 5) {CONCLUSION}",
        "UPDATE history SET detail = replace(detail, 'Puma', 'Pumb')",
        "UPDATE history SET action = 'rebuild' WHERE id = 1",
        "DELETE FROM history WHERE action = 'withdrawal'",
        "DELETE FROM history WHERE id = 2; DELETE FROM chain WHERE event = 2",
        "INSERT INTO history SELECT NULL, time, action, detail FROM history WHERE id = 4",
        "DELETE FROM search_events WHERE event = 5",
        "UPDATE searches SET case_key = ''",
        "UPDATE cases SET closed = 1",
    ],
)
def test_any_change_to_the_record_fails_the_check(gallery, search, change):
    run(gallery, change)
    assert [problem.fault for problem in gallery.check().problems] == ["damaged"]


def test_a_changed_conclusion_is_never_reported(gallery, search):
    run(gallery, f"UPDATE history SET detail = replace(detail, 'Incon', 'Con') {CONCLUSION}")
    with pytest.raises(VestigiaError, match="at event 4"):
        gallery.reopen(search)
    assert gallery.history()[3].status == "damaged"


def test_the_reports_head_is_as_documented_and_shows_a_history_cut_short(cli, gallery, search):
    link = ""
    with closing(sqlite3.connect(gallery.path / "catalogue.sqlite")) as connection:
        for row in connection.execute("SELECT * FROM history ORDER BY id"):
            digest = hashlib.sha256("\n".join(map(str, row)).encode()).hexdigest()
            link = hashlib.sha256((link + digest).encode()).hexdigest()
    assert re.search("its chain.*?([0-9a-f]{64})", case_page([gallery.reopen(search)]))[1] == link
    run(gallery, "VACUUM INTO '{}'".format(copy := gallery.path.with_name("whole.sqlite")))
    run(gallery, "DELETE FROM history WHERE id = 5; DELETE FROM chain WHERE event = 5")
    run(gallery, "DELETE FROM search_events WHERE event = 5")
    assert gallery.check()
    assert cli("check", gallery.path, "--head", link).status == 1

    copy.replace(gallery.path / "catalogue.sqlite")
    gallery.remove("s2")  # Which erases its edit's values from the history
    assert b"Puma" not in (gallery.path / "catalogue.sqlite").read_bytes()
    assert cli("check", gallery.path, "--head", link).status == 0
    run(gallery, "UPDATE history SET detail = replace(detail, 's2', 's3') WHERE action = 'edit'")
    assert not gallery.check()
