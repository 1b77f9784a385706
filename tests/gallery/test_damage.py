import random
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from rigs import toy
from vestigia import Gallery, InputError, VestigiaError
from vestigia.api import Edit
from vestigia.gallery.enrolment import extraction
from vestigia.gallery.storage import arrays, store


@pytest.fixture
def gallery(tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "SEGMENT_SAMPLES", 6)
    gallery = Gallery(tmp_path / "gallery", "toy")
    gallery.enroll([toy.sample(n) for n in range(12)])
    return gallery


def ranking(gallery, where=None):
    (result,) = Gallery(gallery.path).search(toy.pixels(3, take=9), top=100, where=where)
    return [(c.subject, c.sample, c.score) for c in result.candidates]


def flip(path, at=None):
    with path.open("r+b") as file:
        at = path.stat().st_size // 3 if at is None else at
        byte = path.read_bytes()[at]
        file.seek(at)
        file.write(bytes([byte ^ 0x10]))


def cut(path):
    path.write_bytes(path.read_bytes()[:-1])


def derived_file(gallery, part):
    settings = gallery.store.state().settings
    return gallery.store.arrays.path(settings[part] if part == "model" else settings[part][0])


def original(gallery, subject):
    (entry,) = (entry for entry in gallery.list() if entry.subject == subject)
    return gallery.store.originals.path(entry.images[0]["sha256"])


def faults(gallery):
    return {problem.file: problem.fault for problem in gallery.check().problems}


def test_a_sound_gallery_checks_clean(cli, gallery):
    (line,) = cli("check", gallery.path, "--json").lines
    assert (line["ok"], line["samples"], line["files"]) == (True, 12, 15)
    assert cli("check", gallery.path).status == 0
    assert cli("check", gallery.path / "absent").status == 2


@pytest.mark.parametrize("part", ["model", "segments"])
@pytest.mark.parametrize("damage", [flip, cut, lambda path: path.unlink()])
def test_damaged_derived_data_is_refused_by_name_and_rebuilt(cli, gallery, part, damage):
    before, path = ranking(gallery), derived_file(gallery, part)
    damage(path)
    with pytest.raises(VestigiaError, match=f"{path.name} is (damaged|missing).*rebuild"):
        ranking(gallery)
    run = cli("check", gallery.path)
    assert run.status == 1
    assert path.name in run.out
    assert cli("rebuild", gallery.path).status == 0
    assert gallery.check()
    assert ranking(gallery) == before


def test_an_open_gallery_notices_damage_since_its_last_search(gallery):
    gallery.search(toy.pixels(3))
    flip(derived_file(gallery, "segments"))
    with pytest.raises(VestigiaError, match="is damaged"):
        gallery.search(toy.pixels(3))


def test_two_swapped_segments_are_refused(gallery):
    first, second = (gallery.store.arrays.path(s.file) for s in gallery.store.segments())
    shutil.copyfile(first, second)
    with pytest.raises(VestigiaError, match=second.name):
        ranking(gallery)


def test_a_large_gallery_verifies_exactly_the_templates_that_are_used(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "VERIFIED_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(arrays, "CHUNK_BYTES", 64)
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(6)])
    (segment,) = gallery.store.segments()
    dtype, _, offset = segment.layout["arrays"]["values/vector"]
    flip(derived_file(gallery, "segments"), offset + 64 * np.dtype(dtype).itemsize * 5 - 1)
    references = Gallery(gallery.path).searcher().references
    assert all(references.array("vector", row).shape == (64,) for row in (0, 1, 2, 3, 5))
    assert references.take("vector", np.array([0, 3, 5])).shape == (3, 64)
    for use in (
        lambda: references[4],
        lambda: references.stack("vector"),
        lambda: references.take("vector", np.array([3, 4])),
    ):
        with pytest.raises(VestigiaError, match="is damaged"):
            use()


@pytest.mark.parametrize("name", ["index/lists", "shapes/vector"])
def test_a_large_gallery_verifies_its_index_and_shapes_before_use(tmp_path, monkeypatch, name):
    monkeypatch.setattr(store, "VERIFIED_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(arrays, "CHUNK_BYTES", 64)
    monkeypatch.setattr(toy.Plain, "index", lambda *_: {"lists": np.arange(99)})
    gallery = Gallery(tmp_path / "g", "toy")
    gallery.enroll([toy.sample(n) for n in range(6)])
    (segment,) = gallery.store.segments()
    flip(derived_file(gallery, "segments"), segment.layout["arrays"][name][2] + 1)
    with pytest.raises(VestigiaError, match="is damaged"):
        Gallery(gallery.path).searcher().references.blocks[0].index["lists"]


def test_damage_is_not_copied_into_a_new_segment(gallery):
    gallery.remove("s0")
    for segment in gallery.store.segments():
        flip(gallery.store.arrays.path(segment.file))
    with pytest.raises(VestigiaError, match="is damaged"):
        gallery.enroll(toy.sample(50))


def test_a_damaged_original_is_named_and_enrolling_its_file_again_mends_it(gallery):
    flip(path := original(gallery, "s3"))
    (problem,) = gallery.check().problems
    assert (problem.file, problem.fault) == (str(path), "damaged")
    assert "'s3'" in problem.remedy
    with pytest.raises(VestigiaError, match=path.name):
        gallery.rebuild()
    assert "restored" in gallery.enroll(toy.sample(3)).notices[0]
    assert gallery.check()


def test_a_subject_can_be_removed_even_if_its_original_and_segment_are_both_lost(gallery):
    original(gallery, "s1").unlink()  # The model was not fitted on it
    for segment in gallery.store.segments():
        flip(gallery.store.arrays.path(segment.file))
    gallery.remove("s1")
    assert set(faults(gallery).values()) == {"damaged", "outdated"}
    with pytest.raises(VestigiaError, match="rebuild"):
        ranking(gallery)
    gallery.rebuild()
    assert len(ranking(gallery)) == 11


def test_a_stray_original_is_named_but_never_erased(gallery):
    stray = toy.save(gallery.path / "originals" / "evidence.png", 70)
    (gallery.path / "originals" / "Thumbs.db").touch()
    gallery.enroll(toy.sample(30))
    gallery.remove("s1")
    gallery.rebuild()
    assert faults(gallery) == {str(stray): "orphaned"}


def test_a_damaged_probe_of_a_past_search_is_named(gallery):
    flip(path := gallery.store.probes.path(gallery.store.probes.put(b"a probe")))
    assert faults(gallery) == {str(path): "damaged"}


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 99])
def test_a_lost_catalogue_never_costs_the_originals(gallery, content):
    path, originals = gallery.path / "catalogue.sqlite", gallery.store.originals.names()
    path.unlink() if content is None else path.write_bytes(content)
    assert list(faults(gallery)) == [str(path)]
    for command in (lambda g: g.enroll(toy.sample(40)), Gallery.rebuild, ranking):
        with pytest.raises(VestigiaError, match=r"catalogue\.sqlite is (missing|damaged)"):
            command(Gallery(gallery.path, "toy"))
    assert gallery.store.originals.names() == originals


def test_no_flipped_byte_of_the_catalogue_changes_a_result(gallery):
    gallery.edit_many([Edit(f"s{n}", columns={"brand": "AB"[n % 2]}) for n in range(12)])
    gallery.edit("s1", same_pattern_as="s5")
    path, right = gallery.path / "catalogue.sqlite", ranking(gallery, "brand=b")
    sound, refused = path.read_bytes(), 0
    used = [at for at, byte in enumerate(sound) if byte]
    for at in [sound.index(b"s3-0") + 1, *random.Random(0).sample(used, 120)]:
        path.write_bytes(sound)
        flip(path, at)
        try:
            assert ranking(gallery, "brand=b") == right
        except VestigiaError as error:
            refused += 1
            assert str(gallery.path) in str(error)
    assert refused > 20


def test_a_newer_format_is_refused_and_left_alone(cli, gallery, tmp_path):
    with closing(sqlite3.connect(gallery.path / "catalogue.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 3")
    image, files = toy.save(tmp_path / "p.png", 40), set(gallery.path.rglob("*"))
    commands = ["search", image], ["enroll", image], ["remove", "s1"], ["check"], ["rebuild"]
    for name, *arguments in commands:
        run = cli(name, gallery.path, *arguments)
        assert run.status == 2
        assert "newer Vestigia" in run.err
    assert set(gallery.path.rglob("*")) == files


@pytest.mark.parametrize("change", [("version", 2), ("networks", lambda *_: ("digest",))])
def test_rebuild_brings_an_outdated_gallery_up_to_date(gallery, monkeypatch, change):
    before = ranking(gallery)
    monkeypatch.setattr(toy.Centred, *change)
    with pytest.raises(VestigiaError, match="vestigia rebuild"):
        ranking(gallery)
    assert len(gallery.list()) == 12 and gallery.history()
    assert list(faults(gallery).values()) == ["outdated"]
    gallery.rebuild()
    assert ranking(gallery) == before


def test_rebuild_gives_what_enrolling_at_once_gives_and_can_change_the_method(gallery, tmp_path):
    gallery.remove("s2", "s5")
    gallery.enroll(toy.sample(20))
    samples = [toy.sample(n) for n in (20, *range(12)) if n not in (2, 5)]
    for method in ("centred", "plain"):
        fresh = Gallery(tmp_path / method, "toy", method)
        fresh.enroll(samples)
        assert gallery.rebuild(method).method == gallery.choice.name == method
        assert ranking(gallery) == ranking(fresh)


def test_rebuild_never_drops_a_sample_that_the_new_method_cannot_use(gallery, monkeypatch):
    def extract(method, sample):
        if sample.subject in ("s4", "s9"):
            raise InputError("too faint")
        return method.encode(method.describe(sample))

    before = ranking(gallery)
    monkeypatch.setattr(toy.Plain, "extract", extract)
    with pytest.raises(VestigiaError, match=r"2 of the samples: s[49]-0.*too faint.*s[49]-0"):
        gallery.rebuild("plain")
    assert ranking(gallery) == before


def test_rebuild_says_when_a_calibration_has_lapsed(gallery):
    gallery.calibrate([toy.sample(n, take=1) for n in range(12)], fmr=0.1)
    assert gallery.rebuild().notices == ()
    assert "calibrate again" in gallery.rebuild("plain").notices[0]
