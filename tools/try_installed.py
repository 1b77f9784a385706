"""Use an installed Vestigia as a user would, in a new folder: demo, enrol, search, serve, remove.

    python tools/try_installed.py COMMAND [FOLDER]

COMMAND is the installed `vestigia`. The gallery is made under FOLDER, which may be a share.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

SUBJECT = "Müller 鞋"


def try_it(command, folder, soles):
    def vestigia(*words):
        print("vestigia", words[0], flush=True)
        done = subprocess.run([command, *words], cwd=folder, stdout=subprocess.PIPE, check=True)
        return done.stdout.decode()

    vestigia("--help")
    for kind in ("shoeprint", "trail", "vein", "fusion"):
        vestigia("demo", kind)
    hands, demo = folder / "vestigia-demo/vein", folder / "vestigia-demo/shoeprint"
    vestigia("evaluate", hands / "gallery", hands / "probes.csv", "--report", "errors.html")
    mark = demo / "probes/scene-mark.png"
    vestigia("enroll", soles, *sorted(demo.glob("references/*"))[:5])
    without_it = stored(soles)
    vestigia("enroll", soles, demo / "references/sole-59.png", "--subject", SUBJECT)
    its_files = stored(soles) - without_it
    assert f"1     {SUBJECT}" in vestigia("search", soles, mark, "--report", "mark.html")
    with subprocess.Popen([command, "serve", soles, "--no-browser"], stdout=subprocess.PIPE) as run:
        try:
            ask = asking(run.stdout.readline().decode().strip())
            assert b"Your first case" in ask("manual/first-case.html")
            assert "/api/searches" in json.loads(ask("openapi.json"))["paths"]
            image = json.loads(ask("api/uploads", mark.read_bytes())) | {"name": mark.name}
            search = json.dumps({"galleries": [0], "images": [image]}).encode()
            found = json.loads(ask("api/searches", search))
            assert found["parts"][0]["record"]["candidates"][0]["subject"] == SUBJECT
            assert json.loads(vestigia("remove", soles, SUBJECT, "--json"))["erased"]
            assert its_files and its_files.isdisjoint(stored(soles))
            ask("api/searches", search)
        finally:
            run.terminate()
    vestigia("check", soles)


def stored(gallery):
    return {*gallery.glob("arrays/*"), *gallery.glob("originals/*")}


def asking(address):
    site, token = address.split("?token=")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    direct = build_opener(ProxyHandler({}))

    def ask(path, body=None):
        print(f"serve: /{path}", flush=True)
        with direct.open(Request(site + path, body, headers), timeout=120) as answer:
            return answer.read()

    return ask


if __name__ == "__main__":
    share = next(iter(sys.argv[2:]), None)
    with TemporaryDirectory() as working, TemporaryDirectory(dir=share) as galleries:
        try_it(Path(sys.argv[1]).absolute(), Path(working), Path(galleries, "soles"))
    print("All is well.")
