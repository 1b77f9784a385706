import os
import stat
from dataclasses import replace

import numpy as np
import pytest

from rigs import crashes, toy
from vestigia import Gallery, VestigiaError
from vestigia.registry import draw, find_kind
from vestigia.samples.inputs import collect_one

posix_only = pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_remove_leaves_only_the_subjects_name_in_the_history(tmp_path):
    image = toy.save(tmp_path / "private-file.png", 77)
    (tmp_path / "m.csv").write_text("path,subject,case\nprivate-file.png,Doe,private-case\n")
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([tmp_path / "m.csv", *map(toy.sample, range(5))])
    gallery.store.probes.put(image)  # As a recorded search of the same file does
    gallery.edit("Doe", columns={"case": "private-edit"})
    searcher = gallery.searcher()
    (row,) = (n for n, entry in enumerate(searcher.entries) if entry.subject == "Doe")
    digest = searcher.entries[row].images[0]["sha256"]
    traces = [image.read_bytes(), searcher.references.array("vector", row).tobytes()]
    traces += [b"private-file", b"private-case", digest.encode(), b"private-edit"]
    assert all(trace in everything_in(gallery.path) for trace in traces)
    del searcher  # On Windows, its maps would pin the files
    assert gallery.remove("Doe").erased
    assert not any(trace in everything_in(gallery.path) for trace in traces)
    assert gallery.check()


def test_no_copy_of_a_removed_value_stays_in_a_page_of_the_catalogue(tmp_path):
    """SQLite's own `secure_delete` leaves some of these."""
    gallery, random = Gallery(tmp_path / "g", "toy", "plain"), np.random.default_rng(0)
    values = np.array([random.bytes(random.integers(8, 40)).hex() for _ in range(3000)]).reshape(
        100, 30
    )
    sources = []
    for n, own in enumerate(values):
        columns = {f"c{place}": str(value) for place, value in enumerate(own)}
        sources.append(replace(collect_one(toy.sample(n)), columns=columns))
    gallery.enroll(sources)
    gallery.remove(*(f"s{n}" for n in range(0, 100, 2)))
    left = everything_in(gallery.path)
    assert {value for value in values.flat if value.encode() in left} == set(values[1::2].flat)


def test_an_original_stays_while_another_subject_has_it(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    for subject in "ab":
        gallery.enroll(toy.pixels(1), subject=subject)
    assert "stays" in gallery.remove("a").notices[-1]
    assert gallery.check()
    assert len(gallery.store.originals.names()) == 1


def test_the_model_goes_with_the_last_sample(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll(toy.sample(1))
    mean = gallery.searcher().method.model["mean"].tobytes()
    assert mean in everything_in(gallery.path)
    gallery.remove("s1")
    assert mean not in everything_in(gallery.path)
    assert gallery.rebuild().samples == 0
    assert len(gallery.enroll(toy.sample(2)).added) == 1


def test_the_model_is_what_rebuild_would_make_and_the_calibration_is_accounted_for(cli, tmp_path):
    gallery, fresh = Gallery(tmp_path / "g", "toy"), Gallery(tmp_path / "fresh", "toy")
    gallery.enroll([toy.sample(n) for n in range(12)])
    gallery.calibrate([toy.sample(n, take=1) for n in range(12)], fmr=0.1)
    fitted, mean = gallery.snapshot().fitted(), gallery.method().model["mean"].tobytes()
    assert {entry.subject for entry in fitted} & {"s1", "s3"} == {"s3"}
    for subject, fate in ("s1", (False, "kept")), ("s3", (True, "lapsed")):
        run = cli("remove", gallery.path, subject, "--json")
        assert (run.lines[0]["refitted"], run.lines[0]["calibration"]) == fate
        assert "calibrat" in run.err
    assert mean not in everything_in(gallery.path)
    fresh.enroll([toy.sample(n) for n in range(12) if n not in (1, 3)])
    assert crashes.outcome(gallery.path)[:2] == crashes.outcome(fresh.path)[:2]


@pytest.mark.parametrize(("kind", "method"), [("trail", "fused"), ("fusion", "kcca")])
def test_a_removed_person_leaves_nothing_in_a_real_model(tmp_path, kind, method):
    drawn = {sample.subject: sample for sample in draw(find_kind(kind), 0).references}
    gone, *others = list(drawn.values())[:4]
    gallery, fresh = (Gallery(tmp_path / name, kind, method) for name in ("g", "fresh"))
    gallery.enroll([gone, *others])
    fresh.enroll(others)
    gallery.remove(gone.subject)
    model = fresh.store.state().settings["model"]
    assert gallery.store.state().settings["model"] == model
    assert len(gallery.store.arrays.names()) == 2


def test_the_model_is_erased_even_if_no_new_one_can_be_made(tmp_path):
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(4)])
    mean = gallery.method().model["mean"].tobytes()
    gallery.file(gallery.samples_of("s2")[0].images[0]["sha256"]).unlink()
    assert "no new one could be made" in gallery.remove("s1").notices[0]
    assert mean not in everything_in(gallery.path)
    with pytest.raises(VestigiaError, match="vestigia rebuild"):
        gallery.search(toy.pixels(3))
    assert gallery.remove("s2").refitted
    assert gallery.search(toy.pixels(3))[0].candidates[0].subject == "s3" and gallery.check()


def test_a_search_for_a_person_keeps_its_picture_only_for_a_case(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(toy, "KIND", replace(toy.KIND, shows_a_person=True))
    gallery, probe = Gallery(tmp_path / "g", "toy"), toy.save(tmp_path / "p.png", 1, take=1)
    gallery.enroll([toy.sample(n) for n in range(3)])
    assert cli("search", gallery.path, probe).status == 0
    assert probe.read_bytes() not in everything_in(gallery.path)
    assert gallery.reopen(gallery.history()[-1].search).source is None
    assert cli("search", gallery.path, probe, "--case", "27/1").status == 0
    past = gallery.reopen(gallery.history()[-1].search)
    assert past.record.case == "27/1" and past.source
    assert past.record.search in gallery.remove("s1").notices[-1]


@posix_only
@pytest.mark.parametrize("folder_exists", [False, True])
def test_a_gallery_is_readable_by_its_owner_only(tmp_path, folder_exists):
    umask = os.umask(0)
    try:
        if folder_exists:
            (tmp_path / "g").mkdir()
        gallery = Gallery(tmp_path / "g", "toy")
        gallery.enroll([toy.sample(n) for n in range(3)])
        gallery.rebuild()
    finally:
        os.umask(umask)
    paths = [gallery.path, *gallery.path.rglob("*")]
    assert [path for path in paths if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)] == []


@posix_only
def test_a_read_only_gallery_is_searched_and_checked_but_not_changed(cli, public_folder):
    gallery = Gallery(public_folder / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(4)])
    probe = toy.save(public_folder / "probe.png", 2, take=1)
    cli("search", gallery.path, probe, "--json")  # What is imported late is imported now.

    def as_a_reader(_):
        opened, run = Gallery(gallery.path), cli("search", gallery.path, probe, "--json")
        assert (run.status, run.lines[0]["candidates"][0]["subject"]) == (0, "s2")
        assert opened.check()
        with pytest.raises(VestigiaError, match="cannot write"):
            opened.remove("s1")

    assert crashes.run_read_only(gallery.path, as_a_reader) == crashes.FINISHED
