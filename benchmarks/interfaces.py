"""Every feature of every kind through the library, a cold command and the page. Simulated data.

python -m benchmarks.interfaces [KIND...] [--quick]

The page's time is that of its requests to a running server, uploads included.
web/speed.py adds the browser's share.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

import numpy as np

import vestigia
from benchmarks.common import print_table, seconds
from rigs.driver import serving
from vestigia import Gallery, registry
from vestigia.report.search import search_page
from vestigia.samples.inputs import collect
from vestigia.synthetic.export import write_samples

SIZES = 6, 60
LABELLED, FMR = 4, 0.2  # The fewest probes that support this rate in the smaller gallery
QUICK = "enroll", "search", "search --report", "evaluate", "remove"
SEARCH_REPEATS = 3
SUBJECT = "s0"


@dataclass(frozen=True)
class Case:
    kind: str
    folder: Path
    references: Path
    probe: Path
    labelled: Path
    reference: Path


def cases(kind, sizes, scratch):
    """The demo's samples, each as a subject. Labelled probes are noisy copies of references."""
    drawn, seeds, random = [], count(0, 1000), np.random.default_rng(0)
    while len(drawn) < max(sizes):
        demo = registry.draw(registry.find_kind(kind), next(seeds))
        drawn += demo.references
    drawn = [replace(sample, id=f"s{n}", subject=f"s{n}") for n, sample in enumerate(drawn)]

    def noisy(picture):
        pixels = picture.pixels + random.normal(0, 1, picture.pixels.shape)
        return replace(picture, pixels=pixels.round().clip(0, 255).astype(np.uint8))

    labelled = [replace(s, pictures=tuple(map(noisy, s.pictures))) for s in drawn[:LABELLED]]
    for size in sizes:
        folder = scratch / f"{kind}-{size}"
        sets = {"all": drawn[:size], "probe": demo.probes[:1], "some": labelled, "one": drawn[:1]}
        yield Case(kind, folder, *(write_samples(sets[name], folder, name) for name in sets))


def through_the_library(case, name="library"):
    gallery, probe = Gallery(case.folder / name, case.kind), case.probe
    return {
        "enroll": lambda: gallery.enroll(case.references),
        "search": lambda: gallery.search(probe, record=True),
        "search --report": lambda: search_page(gallery, gallery.search(probe, record=True)),
        "compare": lambda: gallery.compare(probe, case.reference),
        "inspect": lambda: vestigia.inspect(probe, kind=case.kind),
        "link --upright": lambda: gallery.link(upright=True),
        "evaluate": lambda: gallery.evaluate(case.labelled),
        "calibrate --upright": lambda: gallery.calibrate(case.labelled, fmr=FMR, upright=True),
        "verify": lambda: gallery.verify(SUBJECT, probe),
        "list": gallery.list,
        "history": gallery.history,
        "check": gallery.check,
        "rebuild": gallery.rebuild,
        "remove": lambda: gallery.remove(SUBJECT),
    }


def through_the_command(case):
    gallery, probe = case.folder / "command", case.probe
    arguments = {
        "enroll": [gallery, case.references, "--kind", case.kind],
        "search": [gallery, probe],
        "search --report": [case.folder / "report.html", gallery, probe],
        "compare": [probe, case.reference, "--gallery", gallery],
        "inspect": [probe, "--kind", case.kind, "--out", case.folder / "stages"],
        "evaluate": [gallery, case.labelled],
        "calibrate --upright": [gallery, case.labelled, "--fmr", FMR],
        "verify": [gallery, SUBJECT, probe],
        "remove": [gallery, SUBJECT],
    }

    def run(feature):
        words = [*feature.split(), *map(str, arguments.get(feature, [gallery]))]
        done = subprocess.run([sys.executable, "-m", "vestigia", *words], capture_output=True)
        said_no = feature == "verify" and done.returncode == 1 and b"no match" in done.stdout
        assert done.returncode == 0 or said_no, done.stderr.decode()

    return run


def through_the_page(case, server):
    def ask(method, path, body=None):
        content = json.dumps(body) if isinstance(body, dict) else body
        headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
        with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
            connection.request(method, f"/api{path}", content, headers)
            answer = connection.getresponse()
            said = answer.read()
        assert answer.status < 300, said
        return json.loads(said) if "json" in answer.getheader("Content-Type") else said

    def finish(path, body):
        job = ask("POST", f"/galleries/0/{path}", body)
        while job["status"] in ("waiting", "running"):
            time.sleep(0.01)
            job = ask("GET", f"/jobs/{job['id']}")
        assert job["status"] == "done" and not job["result"]["failures"], job

    def upload(file, name, **said):
        return ask("POST", "/uploads", file.read_bytes()) | {"name": name, **said}

    def images(manifest):
        listed = (image for source in collect(manifest) for image in source.images)
        return [upload(i.file, i.name, side=i.side, view=i.view) for i in listed]

    def enroll():
        ask("PUT", "/galleries/0/kind", {"kind": case.kind})
        sheet = upload(case.references, case.references.name)
        finish("enrolments", {"files": [sheet, *images(case.references)]})

    def search(**more):
        return ask("POST", "/searches", {"galleries": [0], "images": images(case.probe), **more})

    return {
        "enroll": enroll,
        "search": search,
        "search --report": lambda: ask("GET", f"/searches/{search()['id']}/report"),
        "compare": lambda: search(subject=SUBJECT),
        "link --upright": lambda: finish("links", {"upright": True}),
        "list": lambda: ask("POST", "/galleries/0/samples", {}),
        "history": lambda: ask("GET", "/galleries/0/history"),
        "remove": lambda: ask("POST", "/galleries/0/removals", {"subjects": [SUBJECT]}),
    }


def timings(case, features):
    """Each feature's seconds through the three; None where the page does not have it."""
    library, command, taken = through_the_library(case), through_the_command(case), {}
    with serving([case.folder / "page"], case.folder) as server:
        page = through_the_page(case, server)
        for feature in features:
            jobs = library[feature], lambda f=feature: command(f), page.get(feature)
            repeats = SEARCH_REPEATS if feature == "search" else 1
            taken[feature] = [job and seconds(job, repeats) for job in jobs]
    return taken


def measure(kind, sizes, quick, scratch):
    prepared = list(cases(kind, sizes, scratch))
    warming = through_the_library(prepared[0], "warming")
    features = QUICK if quick else list(warming)
    for feature in features:
        warming[feature]()
    return {size: timings(case, features) for size, case in zip(sizes, prepared, strict=True)}


def print_tables(kinds, sizes):
    def cell(times):
        return " / ".join("–" if each is None else f"{each:.2f}" for each in times)

    def added(kind, size):
        library, command, _ = kind[size]["search"]
        return f"{command - library:.2f}"

    names, measured = [f"`{name}`" for name in kinds], list(kinds.values())
    for size in sizes:
        rows = ([f"`{f}`", *(cell(kind[size][f]) for kind in measured)] for f in measured[0][size])
        print_table([f"{size} samples: library / command / page, s", *names], rows)
    rows = ([f"{size} samples", *(added(kind, size) for kind in measured)] for size in sizes)
    print_table(["A cold command adds to a warm search, s", *names], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(registry.KINDS))
    parser.add_argument("--quick", action="store_true", help="five features, at the small size")
    asked = parser.parse_args()
    sizes = SIZES[:1] if asked.quick else SIZES
    with tempfile.TemporaryDirectory() as scratch:
        print_tables({k: measure(k, sizes, asked.quick, Path(scratch)) for k in asked.kinds}, sizes)
