import re
import signal
import subprocess
import sys
import tempfile

import httpx2
import pytest

from rigs import toy
from vestigia.web.uploads import FOLDER_PREFIX, private_folder


@pytest.fixture
def stranger(server):
    with httpx2.Client(base_url=f"http://127.0.0.1:{server.port}", trust_env=False) as client:
        yield client


def test_every_route_needs_the_token(server, stranger):
    document = stranger.get("/openapi.json", params={"token": server.token}).json()
    routes = [(m, re.sub(r"{\w+}", "0", p)) for p, each in document["paths"].items() for m in each]
    assert len(routes) > 20
    for method, path in [*routes, ("get", "/"), ("get", "/js/main.js"), ("get", "/openapi.json")]:
        assert stranger.request(method, path).status_code == 401
        assert stranger.request(method, path, params={"token": "wrong é"}).status_code == 401


def test_the_cookie_opens_the_pages_files_but_no_data(server, stranger):
    page = stranger.get(server.address)
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert server.token not in page.headers["set-cookie"]
    assert stranger.get("/js/main.js").headers["content-type"].startswith("text/javascript")
    assert stranger.get("/api/galleries").status_code == 401


def test_a_foreign_host_or_origin_is_refused_even_with_the_token(server, api):
    port = server.port
    for name, value in [
        ("Host", f"elsewhere.example:{port}"),
        ("Host", f"127.0.0.1.elsewhere.example:{port}"),
        ("Origin", "http://elsewhere.example"),
        ("Origin", f"http://127.0.0.1:{port + 1}"),
        ("Origin", "null"),
    ]:
        assert api.get("/galleries", headers={name: value}).status_code == 403
    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert api.get("/galleries", headers=own).headers["cache-control"] == "no-store"


def test_an_upload_over_the_limit_is_refused_by_name(server, api, monkeypatch):
    monkeypatch.setenv("VESTIGIA_MAX_UPLOAD_MB", "0.001")
    refused = api.post("/uploads", content=bytes(1001))
    assert refused.status_code == 413
    assert "VESTIGIA_MAX_UPLOAD_MB" in refused.json()["error"]
    assert api.post("/uploads", content=iter([bytes(2000)])).status_code == 411
    assert not list(server.workspace.uploads.folder.iterdir())
    assert api.post("/uploads", content=bytes(1000)).status_code == 201


@pytest.mark.parametrize("name", ["../x", "a/b", "a\\b", "..", "C:", "x.", "known", "KNOWN"])
def test_a_gallerys_name_cannot_leave_its_folder_or_take_another(api, name):
    assert api.post("/galleries", json={"name": name, "kind": "toy"}).status_code == 422


def test_no_name_is_opened_as_a_path(api, gallery, tmp_path):
    private = toy.save(tmp_path / "private.png", 9)
    (tmp_path / "private.json").write_text("{}")
    own = api.upload(toy.save(tmp_path / "own.png", 8), "own.png")
    rows = [f"{private},a,", f"../../{private},b,", f"own.png,c,{tmp_path / 'private.json'}"]
    sheet = api.upload("\n".join(["path,subject,recipe", *rows]).encode(), "list.csv")
    result = api.enroll([sheet, own])
    assert result["added"] == 0
    assert ["there is no file" in f["error"] for f in result["failures"]] == [True] * 3

    escaping = api.upload(private, f"../../{tmp_path}/written.png")
    assert api.enroll([escaping])["added"] == 1
    assert not list(tmp_path.rglob("written.png"))
    named = {"galleries": [0], "images": [{"sha256": str(private), "name": "x"}]}
    assert api.post("/searches", json=named).status_code == 422


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP"])
def test_serve_prints_its_address_first_and_erases_uploads_when_ended(
    tmp_path, monkeypatch, ending
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "vestigia", "serve", tmp_path / "new", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            address = process.stdout.readline().decode().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", address)
            uploads = address.replace("/?", "/api/uploads?")
            digest = httpx2.post(uploads, content=b"x", trust_env=False, timeout=60).json()[
                "sha256"
            ]
            assert list(tmp_path.rglob(digest))
        finally:
            process.send_signal(signal.Signals[ending])
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 0
    assert not list(tmp_path.rglob(digest))


def test_what_a_killed_server_left_is_erased_by_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (left := tmp_path / f"{FOLDER_PREFIX}killed" / "files").mkdir(parents=True)
    (left / "evidence").touch()
    with private_folder() as running, private_folder():
        assert running.exists() and not left.parent.exists()


def test_a_port_in_use_gets_one_line(cli, server, gallery):
    run = cli("serve", gallery.path, "--port", server.port, "--no-browser")
    assert (run.status, run.out) == (2, "")
    assert "in use" in run.err
