import sqlite3
from pathlib import Path

import pytest

from rigs import toy
from vestigia import Cases, Gallery, Opinion, VestigiaError
from vestigia.errors import ClosedCase

SAME = Opinion("Supports the same source", "J. Müller", "s1")


@pytest.fixture
def custody(tmp_path):
    opened = Gallery(tmp_path / "custody", "toy")
    opened.enroll([toy.sample(n) for n in range(10, 12)])
    return opened


def test_a_case_spans_galleries_and_is_found_by_all_that_it_holds(gallery, custody, searched):
    first = searched(case="Lab 2027/0142", name="IMG_0012.png")
    second = searched(10, " lab 2027/0142 ", name="stairs.png", within=custody)
    searched(10, "2027/0143", take=2, name="door.png", within=custody)
    loose = searched(11, name="loose.png", within=custody)
    gallery.examine(first).conclude(SAME)
    gallery.edit("s2", rename="renamed")
    cases = Cases([gallery, custody])
    case = cases["LAB 2027/0142"]
    assert case.number == "Lab 2027/0142" and case.searches.keys() == {first, second}
    assert {Path(exhibit.name).name for exhibit in case.exhibits} == {"IMG_0012.png", "stairs.png"}
    assert [conclusion.subject for conclusion in case.conclusions] == ["s1"]
    texts = {"0142": "case", second[:8]: "search", "0012": "file", "STAIRS.png": "file"}
    for text, matched in (texts | {"mu\u0308ller": "examiner", "renamed": "candidate"}).items():
        assert (case.number, matched, 2) in [
            (f.case, f.matched, f.searches) for f in cases.find(text)
        ]
    assert (cases.find("s1")[0].case, cases.find("s1")[0].matched) == (case.number, "subject")
    assert [(f.case, f.search) for f in cases.find("loose")] == [("", loose)]
    assert len(cases.find()) == len(cases.find("2027")) == 2
    assert len(cases.find("s1", limit=1)) == 1
    assert cases.find("%") == cases.find("nothing") == []


def test_finding_a_case_reads_no_more_among_many_searches(gallery, searched, monkeypatch):
    """Counted in SQLite's own steps, which a scan of any table would multiply."""
    search = searched(case="27/1")
    gallery.examine(search).conclude(SAME)
    record, steps = dict(gallery.history()[-2].detail), []

    def add(numbers):
        copies = (record | {"search": f"x{n}", "case": f"30/{n}"} for n in numbers)
        gallery.journal.add("search", copies)

    def counting(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: steps.append(1), 10)
        return connection

    def cost():
        steps.clear()
        for text in "", "27/1", "30/", "mark", "müller", "s1", search:
            assert Cases([gallery]).find(text)
        assert gallery.case("27/1").conclusions
        return len(steps)

    monkeypatch.setattr(sqlite3, "connect", counting)
    add(range(50))
    few = cost()
    add(range(50, 1000))
    assert cost() < 1.1 * few


def test_a_closed_case_takes_nothing_until_it_is_reopened(gallery, custody, searched):
    search, other = searched(case="27/1"), searched(take=2)
    searched(10, "27/1", within=custody)
    cases = Cases([gallery, custody])
    assert cases.close("27/1", "Examiner").state == custody.case("27/1").state == "closed"
    for step in (
        lambda: gallery.examine(search).conclude(SAME),
        lambda: gallery.examine(search).file("27/2"),
        lambda: gallery.examine(other).conclude(SAME, case="27/1"),
        lambda: custody.search(toy.pixels(10), case="27/1"),
    ):
        with pytest.raises(ClosedCase):
            step()
    reopened = cases.reopen("27/1", "Examiner", "new exhibit")
    assert [event.detail["state"] for event in reopened.changes] == ["closed", "open"]
    gallery.examine(search).conclude(SAME, case="27/2")
    assert list(cases["27/2"].searches) == [search] and search not in cases["27/1"].searches
    assert gallery.check() and custody.check()


def test_erasing_in_one_case_leaves_another_whole(gallery, searched):
    concluded, wrong, again = searched(case="27/1"), searched(case="27/2"), searched(case="27/2")
    for search in concluded, wrong:
        gallery.examine(search).conclude(SAME)
    plates = gallery.store.plates.names()
    assert gallery.erase_probe(wrong) == ["the file stays in g: it is also held for case 27/1"]
    assert [bool(gallery.reopen(s).source) for s in (concluded, wrong, again)] == [1, 0, 0]
    assert "erase" not in [event.action for event in gallery.history()]
    bundles = gallery.reopen(concluded).standing["s1"].frozen.bundles
    assert {bundle.file for bundle in bundles} < gallery.store.plates.names() < plates
    with pytest.raises(VestigiaError, match="erased"):
        gallery.examine(again).conclude(SAME)

    assert gallery.erase_probe(concluded) == []
    assert gallery.history()[-1].action == "erase" and not gallery.store.probes.names()
    assert len(gallery.store.plates.names()) == 2  # Each conclusion's picture of the reference
    assert gallery.check()


def test_a_probe_that_is_enrolled_is_not_said_to_be_erased(gallery):
    gallery.search(gallery.source(gallery.list()[0]), record=True)
    with pytest.raises(VestigiaError, match="nothing was erased"):
        gallery.erase_probe(gallery.history()[-1].search)
    assert gallery.history()[-1].action == "search"
