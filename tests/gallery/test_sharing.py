"""Several processes and threads on one gallery."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rigs import toy
from vestigia import Gallery, VestigiaError
from vestigia.gallery.enrolment import extraction
from vestigia.gallery.storage import store

TOY_COMMAND = (
    "from vestigia import cli, registry; registry.KINDS['toy'] = 'rigs.toy:KIND'; cli.main()"
)


def start(*arguments, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", TOY_COMMAND, *map(str, arguments)],
        env=os.environ | environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
    )


def test_writers_that_start_together_queue(tmp_path):
    def enroll(first):
        return Gallery(tmp_path / "g", "toy").enroll([toy.sample(first + n) for n in range(5)])

    with ThreadPoolExecutor(3) as pool:
        assert [len(outcome.added) for outcome in pool.map(enroll, (0, 5, 10))] == [5, 5, 5]
    checked = Gallery(tmp_path / "g").check()
    assert (checked.ok, checked.samples) == (True, 15)


def test_a_second_writer_that_waits_too_long_is_told_and_readers_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "LOCK_TIMEOUT_S", 0.01)
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll(toy.sample(1))
    with gallery.store.writing():
        other = Gallery(gallery.path)
        with pytest.raises(VestigiaError, match="another process is writing"):
            other.enroll(toy.sample(2))
        assert other.search(toy.pixels(1))[0].candidates[0].subject == "s1"
        assert other.check()


def test_readers_see_a_whole_state_throughout(tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "SEGMENT_SAMPLES", 4)
    writer, done = Gallery(tmp_path / "g", "toy"), threading.Event()
    writer.enroll([toy.sample(n) for n in range(12)])

    def read():
        sizes, reader = set(), Gallery(writer.path)
        while not done.is_set():
            (result,) = reader.search(toy.pixels(4, take=1), top=100)
            assert result.candidates[0].subject == "s4"
            assert reader.check().problems == ()
            sizes.add(len(result.candidates))
        return sizes

    with ThreadPoolExecutor(1) as pool:
        seen = pool.submit(read)
        try:
            for method in ("plain", "centred") * 2:
                writer.remove("s1", "s5", "s8")
                writer.rebuild(method)
                writer.enroll([toy.sample(n) for n in (1, 5, 8)])
        finally:
            done.set()
        assert seen.result() == {9, 12}


def test_a_snapshot_never_mixes_two_states(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(3)])
    searcher = Gallery(gallery.path).searcher()
    gallery.remove("s0", "s1", "s2")
    with pytest.raises(VestigiaError, match="changed meanwhile"):
        list(searcher.entries)
    assert searcher.references.stack("vector").shape == (3, 64)


def test_a_batch_of_searches_goes_on_in_a_gallery_that_is_edited_meanwhile(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy", "plain")
    gallery.enroll([toy.sample(n) for n in range(6)])

    def meddle(_stage, done, _total):
        if done == 1 and gallery.samples_of("s2"):
            Gallery(gallery.path).edit("s2", rename="new")

    results = gallery.search([toy.pixels(n, take=1) for n in (1, 2, 3)], top=1, progress=meddle)
    assert [result.candidates[0].subject for result in results] == ["s1", "new", "s3"]


def test_a_fresh_process_and_another_order_give_the_same_ranks(cli, tmp_path):
    files = [toy.save(tmp_path / "known" / f"s{n}.png", n % 12) for n in range(16)]  # With ties
    probe = toy.save(tmp_path / "probe.png", 2, take=1)
    cli("enroll", tmp_path / "a", *files, "--kind", "toy")
    other = {"PYTHONHASHSEED": "7", "VESTIGIA_THREADS": "3"}
    start("enroll", tmp_path / "b", *reversed(files), "--kind", "toy", **other).communicate()
    (here,) = cli("search", tmp_path / "a", probe, "--json", "--top", 16).lines
    there, _ = start("search", tmp_path / "b", probe, "--json", "--top", 16).communicate()
    assert json.loads(there)["candidates"] == here["candidates"]
