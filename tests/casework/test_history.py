import itertools

import pytest

from rigs import toy
from vestigia import Gallery, VestigiaError


def test_the_command_records_a_search_that_outlives_its_file(cli, gallery, tmp_path):
    probe, report = toy.save(tmp_path / "mark.png", 2, take=1), tmp_path / "report.html"
    (found,) = cli("search", gallery.path, probe, "--json").lines
    cli("search", gallery.path, probe, "--no-history")
    cli("remove", gallery.path, "s0")
    probe.unlink()
    events = cli("history", gallery.path, "--json").lines
    assert [event["action"] for event in events] == ["enroll", "search", "remove"]
    assert [c["score"] for c in events[1]["candidates"]] == [
        c["score"] for c in found["candidates"]
    ]
    search = events[1]["search"]
    assert search in cli("history", gallery.path).out
    assert "s2" in cli("history", gallery.path, "--search", search, "--report", report).out
    assert "As received" in report.read_text("utf-8")
    assert gallery.check()

    assert cli("history", gallery.path, "--erase", search).status == 0
    assert not gallery.store.probes.names()
    assert gallery.reopen(search).source is None
    assert cli("history", gallery.path, "--search", "unknown").status == 2


def test_recording_keeps_caches_and_does_not_wait_for_a_writer(gallery):
    searcher = gallery.searcher()
    with Gallery(gallery.path).store.writing():
        (result,) = gallery.search(toy.pixels(1, take=1), recipe={"angle_deg": 3}, record=True)
    assert gallery.searcher() is searcher
    past = gallery.reopen(gallery.history()[-1].search)
    assert gallery.search(past.source)[0].candidates == result.candidates


def test_the_library_records_only_when_asked(gallery):
    gallery.search(toy.pixels(1))
    assert [event.action for event in gallery.history()] == ["enroll"]
    assert not gallery.store.probes.names()


def test_a_search_that_cannot_be_recorded_is_still_given(cli, gallery, tmp_path):
    gallery.store.probes.folder.write_text("in the way")
    run = cli("search", gallery.path, toy.save(tmp_path / "p.png", 3, take=1), "--json")
    assert (run.status, run.lines[0]["candidates"][0]["subject"]) == (0, "s3")
    assert "not in the gallery's history" in run.err


def test_events_come_a_page_at_a_time(gallery):
    gallery.search([toy.pixels(1, take) for take in range(1, 6)], record=True)
    assert [event.number for event in gallery.history(limit=2)] == [5, 6]
    assert [event.number for event in gallery.history(limit=3, before=5)] == [2, 3, 4]


def test_links_are_the_best_of_every_pair(cli, tmp_path):
    scenes = Gallery(tmp_path / "scenes", "toy")
    for number, sole in enumerate([0, 1, 2, 0, 3, 1, 4]):
        scenes.enroll(toy.pixels(sole, take=number), subject=f"scene-{number}")
    scenes.enroll(toy.pixels(4, take=9), subject="scene-6")
    sources = [(entry.subject, scenes.source(entry)) for entry in scenes.list()]
    naive = {}
    for (a, first), (b, second) in itertools.permutations(sources, 2):
        if a != b:
            pair = frozenset((a, b))
            naive[pair] = max(naive.get(pair, -1), scenes.compare(first, second).score)
    lines = cli("link", scenes.path, "--top", 4, "--json").lines
    pairs = [frozenset((line["a"]["subject"], line["b"]["subject"])) for line in lines]
    assert pairs == sorted(naive, key=naive.get, reverse=True)[:4]
    assert set(map(frozenset, [("scene-0", "scene-3"), ("scene-1", "scene-5")])) == set(pairs[:2])
    assert "scene-0" in cli("link", scenes.path).out


def test_one_subject_cannot_be_linked(gallery):
    gallery.remove("s0", "s1", "s2")
    with pytest.raises(VestigiaError, match="nothing to link"):
        gallery.link()
