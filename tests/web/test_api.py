import hashlib
import io
import json
import os
import struct
import sys
import threading
import zlib

import numpy as np
import pytest
from PIL import Image

from rigs import toy
from rigs.driver import serving
from vestigia import Gallery
from vestigia.errors import VestigiaError
from vestigia.gallery.journal import Journal


def encoded(pixels, format="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()


def ranking(search, part=0):
    return [(c["subject"], c["score"]) for c in search["parts"][part]["record"]["candidates"]]


def declaring_900_megapixels():
    small = encoded(toy.pixels(1))
    header = b"IHDR" + struct.pack(">II", 30_000, 30_000) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


BAD_IMAGES = {
    "cut short": lambda: encoded(toy.pixels(1), "JPEG")[:-150],
    "empty": lambda: b"",
    "not an image": lambda: b"hello",
    "no usable detail": lambda: encoded(np.full((50, 50), 200, np.uint8)),
    "VESTIGIA_MAX_MEGAPIXELS": declaring_900_megapixels,
    "frames": lambda: encoded(
        toy.pixels(1), "GIF", save_all=True, append_images=[Image.fromarray(toy.pixels(2))]
    ),
}


def test_a_search_is_the_librarys_in_any_format(api, gallery):
    pixels, recipe = np.pad(toy.pixels(3, take=1), 6), {"crop": [6, 6, 38, 38]}
    (expected,) = gallery.search(pixels, recipe=recipe)
    deep, colour = pixels.astype(np.uint16) * 257, np.dstack([pixels] * 3)
    for content in (encoded(pixels), encoded(deep, "TIFF"), encoded(colour, "BMP")):
        found = api.search(api.upload(content, "probe") | {"recipe": recipe})
        assert ranking(found) == [(c.subject, c.score) for c in expected.candidates]


def test_bad_images_give_their_cause_and_the_rest_are_enrolled(api, server):
    files = [api.upload(make(), f"{cause}.png") for cause, make in BAD_IMAGES.items()]
    for cause, file in zip(BAD_IMAGES, files, strict=True):
        assert cause in api.get(f"/photographs/{file['sha256']}").json()["error"]
        assert cause in api.post("/searches", json={"galleries": [0], "images": [file]}).text
    result = api.enroll([*files, api.upload(encoded(toy.pixels(7)), "Fälle/鞋印 é.PNG")])
    assert result["added"] == 1
    assert sorted(f["sample"] for f in result["failures"]) == sorted(f["name"] for f in files)
    (sample,) = api.post("/galleries/0/samples", json={"words": "鞋印"}).json()["samples"]
    assert (sample["subject"], sample["sample"]) == ("Fälle", "Fälle/鞋印 é.PNG")
    assert not list(server.workspace.uploads.folder.iterdir())


def test_a_tag_is_offered_only_where_the_library_would_believe_it(api):
    exif, pixels = Image.Exif(), np.kron(toy.pixels(1), np.ones((10, 10), np.uint8))
    exif[0x010F] = "A camera maker"

    def believed(content):
        return api.get(f"/photographs/{api.upload(content, 'x')['sha256']}").json()["tagged_ppi"]

    assert believed(encoded(pixels, dpi=(50, 50)))["shoeprint"] == 50
    assert "shoeprint" not in believed(encoded(pixels, dpi=(2400, 2400)))
    assert believed(encoded(pixels, "JPEG", dpi=(50, 50), exif=exif)) == {}


def test_a_manifest_saved_by_excel_is_read_as_the_command_reads_it(api, tmp_path):
    rows = ["Collection;;;;", "", "Path;Subject;PPI;Brand;Recipe"]
    rows += [f"scans\\{n}.png;{name};50,8;B{n % 2};" for n, name in enumerate(["007", "7", "NA"])]
    rows += ["scans\\3.png;=1+1;;;turn.json", "scans\\absent.png;x;;;"]
    folder = tmp_path / "drop"
    paths = [toy.save(folder / "scans" / f"{n}.png", 20 + n) for n in range(4)]
    (folder / "list.csv").write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    (folder / "turn.json").write_text('{"angle_deg": 90}')
    paths += [folder / "list.csv", folder / "turn.json"]
    number = api.post("/galleries", json={"name": "Page", "kind": "toy"}).json()["number"]
    result = api.enroll([api.upload(p, p.relative_to(tmp_path).as_posix()) for p in paths], number)
    assert [f["error"] for f in result["failures"]] == [
        "drop/list.csv row 8: there is no file scans/absent.png"
    ]
    by_command = Gallery(tmp_path / "command", "toy")
    by_command.enroll(folder / "list.csv")
    assert Gallery(tmp_path / "shelf" / "Page").list() == by_command.list()

    def subjects(**wanted):
        found = api.post(f"/galleries/{number}/samples", json=wanted).json()
        return found["total"], [sample["subject"] for sample in found["samples"]]

    assert api.get(f"/galleries/{number}/columns").json() == {"Brand": {"B0": 2, "B1": 1}}
    assert subjects(columns={"Brand": "B0"}) == (2, ["007", "NA"])
    assert subjects(words="b0 na") == (1, ["NA"])
    assert subjects(offset=1, limit=2) == (4, ["7", "=1+1"])


def test_a_sheet_without_paths_names_the_column(api):
    (failure,) = api.enroll([api.upload(b"name,brand\na,b", "list.csv")])["failures"]
    assert failure["sample"] == "list.csv"
    assert "'path'" in failure["error"]


def test_a_search_of_two_galleries_is_reopened_by_a_later_server(api, gallery, tmp_path):
    api.post("/galleries", json={"name": "Custody", "kind": "toy"})
    api.enroll([api.upload(toy.save(tmp_path / "seized.png", 2, take=2))], 1)
    probe = api.upload(toy.save(tmp_path / "mark.png", 2, take=1)) | {"recipe": {"ppi": 40}}
    found = api.search(probe, [0, 1], case="27/1")
    assert [ranking(found, part)[0][0] for part in (0, 1)] == ["s2", "seized"]
    for finding in ("Inconclusive", "Exclusion"):
        said = {"subject": "s2", "finding": finding, "examiner": "E", "notes": "<i>wear</i>"}
        found = api.post(f"/searches/{found['id']}/galleries/0/conclusions", json=said).json()

    with serving([gallery.path, gallery.path.with_name("Custody")], tmp_path) as later:
        address = f"http://127.0.0.1:{later.port}/api/searches/{found['id']}"
        assert api.get(address, params={"token": later.token}).json() == found
        report = api.get(f"{address}/report", params={"token": later.token}).text
    standing, superseded = report.split("Superseded conclusions")
    assert ("Exclusion" in standing, "Inconclusive" in standing) == (True, False)
    assert "Inconclusive" in superseded
    assert "<i>" not in report
    for fact in (probe["sha256"], gallery.store.state().settings["model"], "40 ppi", "27/1"):
        assert fact in standing


def test_removal_leaves_no_copy_and_its_searches_still_open(api, server, gallery, tmp_path):
    file = toy.save(tmp_path / "gone.png", 9)
    found = api.search(api.upload(file))
    api.enroll([api.upload(file)])
    other = api.search(api.upload(toy.save(tmp_path / "other.png", 9, take=1)))
    listed = other["parts"][0]["record"]["candidates"][0]
    picture = f"/galleries/0/samples/{listed['content']}/picture"
    assert api.get(picture).status_code == 200
    assert api.post("/galleries/0/removals", json={"subjects": ["gone"]}).json()["samples"] == 5
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    assert not [*gallery.path.rglob(digest), *server.workspace.uploads.folder.rglob(digest)]
    assert api.get(picture).status_code == 404
    assert api.get(f"/searches/{found['id']}").json()["parts"][0]["probe_erased"]
    assert "erased" in api.get(f"/searches/{found['id']}/report").text
    assert "removed since" in api.get(f"/searches/{other['id']}/report").text


def test_each_search_shows_its_reference_at_the_scale_it_had_then(api, gallery, tmp_path):
    probe = api.upload(toy.save(tmp_path / "p.png", 1, take=1))
    for ppi in (100, 200):
        gallery.edit("s1", ppi=ppi)
        pair = api.get(f"/searches/{api.search(probe)['id']}/galleries/{gallery.id}/candidates/1")
        assert pair.json()["reference"]["ppi"] == ppi


def test_an_export_that_waits_to_be_downloaded_goes_with_a_removal(api, server):
    job = api.finished(api.post("/galleries/0/exports", json={"where": ["subject=s1"]}))
    assert api.get(f"/jobs/{job['id']}/file").content.startswith(b"PK")
    api.post("/galleries/0/removals", json={"subjects": ["s1"]}).raise_for_status()
    assert api.get(f"/jobs/{job['id']}/file").status_code == 404
    assert not list(server.workspace.uploads.folder.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf_8_leaves_searches_and_history_working(api, cli, gallery, tmp_path):
    file = toy.save(tmp_path / os.fsdecode(b"M\xfcller.png"), 9)
    assert cli("enroll", gallery.path, file).status == cli("search", gallery.path, file).status == 0
    found = api.search(api.upload(toy.save(tmp_path / "p.png", 9, take=1)))
    assert ranking(found)[0][0] == "M\ufffdFCller"
    assert api.get("/galleries/0/history").text.count("M\ufffdFCller") >= 3


def test_a_gallery_that_cannot_be_written_still_gives_a_whole_case(
    api, server, monkeypatch, tmp_path
):
    def refuse(*_):
        raise VestigiaError("attempt to write a readonly database")

    recorded = api.search(api.upload(toy.save(tmp_path / "before.png", 2, take=1)))["id"]
    monkeypatch.setattr(server.workspace.shelf[0].journal, "writing", refuse)
    monkeypatch.setattr(Journal, "is_read_only", property(lambda own: not own.is_stand_in))
    found = api.search(api.upload(toy.save(tmp_path / "p.png", 1, take=1)))
    assert "readonly" in found["parts"][0]["unrecorded"]
    said = {"finding": "No candidate corresponds", "examiner": "E"}
    for search in found["id"], recorded:
        answer = api.post(f"/searches/{search}/galleries/0/conclusions", json=said).json()
        assert answer["parts"][0]["unrecorded"]
        report = api.get(f"/searches/{search}/report").text
        assert said["finding"] in report and "its history lacks this work" in report


def test_searching_goes_on_during_an_enrolment_which_can_be_stopped(api, monkeypatch, tmp_path):
    started, go_on, describe = threading.Event(), threading.Event(), toy.Plain.describe

    def slowly(self, sample):
        if sample.id.startswith("slow"):
            started.set()
            go_on.wait(60)
        return describe(self, sample)

    monkeypatch.setattr(toy.Plain, "describe", slowly)
    files = [api.upload(toy.save(tmp_path / f"slow{n}.png", 30 + n)) for n in range(3)]
    job = api.post("/galleries/0/enrolments", json={"files": files})
    assert started.wait(60)
    found = api.search(api.upload(toy.save(tmp_path / "p.png", 4, take=1)))
    assert (ranking(found)[0][0], found["parts"][0]["unrecorded"]) == ("s4", None)
    api.delete(f"/jobs/{job.json()['id']}")
    go_on.set()
    assert api.finished(job)["status"] == "stopped"


def test_a_damaged_gallery_is_named_and_the_others_work(api, gallery, tmp_path):
    api.post("/galleries", json={"name": "Other", "kind": "toy"})
    api.enroll([api.upload(toy.save(tmp_path / "a.png", 1))], 1)
    (gallery.path / "catalogue.sqlite").write_bytes(b"rubbish" * 1000)
    first, second = api.get("/galleries").json()
    assert ("damaged" in first["error"], second["error"]) == (True, None)
    found = api.search(api.upload(toy.save(tmp_path / "p.png", 1, take=1)), [1])
    assert api.get(f"/searches/{found['id']}").status_code == 200


@pytest.mark.parametrize(
    "change",
    [
        {"galleries": [7]},
        {"galleries": [-1]},
        {"top": 0},
        {"subject": "nobody"},
        {"case": "\ud800"},
        {"images": [{"sha256": "0" * 64, "name": "x"}]},
        {"recipe": {"crop": [900, 900, 990, 990]}},
        {"recipe": {"angle_deg": float("nan")}},
    ],
)
def test_a_bad_request_gets_a_cause(api, tmp_path, change):
    image, others = api.upload(toy.save(tmp_path / "p.png", 1)), dict(change)
    asked = {"galleries": [0], "images": [image | {"recipe": others.pop("recipe", None)}]} | others
    headers = {"Content-Type": "application/json"}
    refused = api.post("/searches", content=json.dumps(asked), headers=headers)
    assert 400 <= refused.status_code < 500
    assert refused.json()["error"]
