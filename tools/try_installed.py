"""Use an installed Vestigia as a user would, in a new folder: demo, enrol, search, serve, remove.

    python tools/try_installed.py COMMAND [FOLDER]

COMMAND is the installed `vestigia`. The new folder is made in FOLDER, which may be a share.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

SUBJECT = "Müller 鞋"


def try_it(command, folder):
    def vestigia(*words):
        print("vestigia", words[0], flush=True)
        done = subprocess.run([command, *words], cwd=folder, stdout=subprocess.PIPE, check=True)
        return done.stdout.decode()

    vestigia("--help")
    for kind in ("shoeprint", "trail", "vein", "fusion"):
        vestigia("demo", kind)
    hands, demo = folder / "vestigia-demo/vein", folder / "vestigia-demo/shoeprint"
    vestigia("evaluate", hands / "gallery", hands / "probes.csv", "--report", "errors.html")
    soles, mark = folder / "soles", demo / "probes/scene-mark.png"
    vestigia("enroll", soles, *sorted(demo.glob("references/*"))[:5])
    vestigia("enroll", soles, demo / "references/sole-59.png", "--subject", SUBJECT)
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
            before = set(soles.glob("arrays/*"))
            assert json.loads(vestigia("remove", soles, SUBJECT, "--json"))["erased"]
            assert before.isdisjoint(soles.glob("arrays/*"))
            ask("api/searches", search)
        finally:
            run.terminate()
    vestigia("check", soles)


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
    with tempfile.TemporaryDirectory(dir=next(iter(sys.argv[2:]), None)) as new:
        try_it(Path(sys.argv[1]).absolute(), Path(new))
    print("All is well.")
