"""Galleries as wholes, through the API and across restarts."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from rigs import toy
from rigs.driver import Api, serving
from vestigia import Gallery

STORED = Path(__file__).parents[1] / "gallery" / "stored"


@contextmanager
def restarted(*paths):
    with serving(paths, paths[0].parent) as server, Api.of(server) as api:
        yield api


def listed(api):
    return {each["name"]: each for each in api.get("/galleries").json()}


def test_an_empty_gallery_made_in_the_page_is_back_after_a_restart(api, gallery):
    made = api.post("/galleries", json={"name": "Hands", "kind": "vein"}).json()
    Gallery(gallery.path.with_name("unrelated"), "toy").create()
    with restarted(gallery.path) as later:
        assert list(listed(later)) == ["known", "Hands"]
        assert listed(later)["Hands"] == made


def test_an_id_opens_its_own_gallery_or_none(api, gallery):
    other = Gallery(gallery.path.with_name("other"), "toy")
    other.enroll(toy.sample(9))
    assert listed(api)["known"]["id"] == (saved := gallery.id)
    with restarted(other.path, gallery.path) as later:
        assert later.get(f"/galleries/{saved}").json()["name"] == "known"
    with restarted(other.path) as later:
        assert later.get(f"/galleries/{saved}").status_code == 404
    shutil.rmtree(gallery.path)
    Gallery(gallery.path, "toy").enroll(toy.sample(1))
    assert api.post(f"/galleries/{saved}/samples", json={}).status_code == 404


def test_a_copy_of_a_folder_is_told_from_the_original(gallery):
    copy = shutil.copytree(gallery.path, gallery.path.with_name("copy"))
    with restarted(gallery.path, copy) as api:
        ids = {name: facts["id"] for name, facts in listed(api).items()}
    with restarted(copy, gallery.path) as api:
        assert {name: api.get(f"/galleries/{id}").json()["name"] for name, id in ids.items()} == {
            "known": "known",
            "copy": "copy",
        }
    with restarted(copy) as api:
        assert api.get(f"/galleries/{ids['known']}").status_code == 404


def test_a_gallery_is_opened_renamed_closed_and_deleted(api, gallery):
    Gallery(gallery.path.with_name("Old"), "toy").enroll(toy.sample(9))
    taken = api.post("/galleries", json={"name": "Old", "kind": "toy"}).json()["error"]
    assert ("open that gallery" in taken, api.get("/closed-galleries").json()) == (True, ["Old"])
    assert api.post("/openings", json={"name": "../shelf/Old"}).status_code == 422
    address = f"/galleries/{api.post('/openings', json={'name': 'Old'}).json()['id']}"
    assert api.put(f"{address}/name", json={"name": "KNOWN"}).status_code == 422
    api.put(f"{address}/name", json={"name": "New"}).raise_for_status()
    with restarted(gallery.path) as later:
        assert later.get(address).json()["name"] == "New"
    api.post(f"{address}/closing").raise_for_status()
    assert (list(listed(api)), api.get(address).status_code) == (["known"], 404)
    api.post("/openings", json={"name": "New"})
    assert "nothing was deleted" in api.delete(address, params={"samples": 0}).json()["error"]
    api.delete(address, params={"samples": 1}).raise_for_status()
    assert [path.name for path in gallery.path.parent.glob("*/")] == ["known"]


@pytest.mark.parametrize("kind", ["vein", "toy"])
def test_a_folder_that_is_served_before_it_exists_keeps_the_kind_chosen(tmp_path, kind):
    with restarted(tmp_path / "new") as api:
        address = f"/galleries/{listed(api)['new']['id']}"
        api.put(f"{address}/kind", json={"kind": "trail"}).raise_for_status()
        api.put(f"{address}/kind", json={"kind": kind}).raise_for_status()
    assert Gallery(tmp_path / "new").facts().kind == kind


def test_the_kind_of_a_gallery_with_a_history_is_fixed(api, gallery):
    gallery.remove(*(entry.subject for entry in gallery.list()))
    assert api.put("/galleries/0/kind", json={"kind": "vein"}).status_code == 422
    assert gallery.history()[-1].action == "remove"


def test_a_gallery_of_format_1_keeps_its_id_and_is_rebuilt_through_the_api(tmp_path):
    shutil.unpack_archive(STORED / "format-1-vein.zip", tmp_path / "old")
    with restarted(tmp_path / "old") as api:
        address = f"/galleries/{listed(api)['old']['id']}"
        assert api.finished(api.post(f"{address}/rebuilds"))["result"]["samples"] == 2
    with restarted(tmp_path / "old") as api:
        assert api.post(f"{address}/samples", json={}).json()["total"] == 2
