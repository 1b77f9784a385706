"""The files that the manual's examples name, all simulated. Each is made once, when first named."""

import csv
import json
import re
import shutil
from functools import cache

import cv2
import numpy as np
from PIL import Image

from rigs import driver
from vestigia import Gallery, registry
from vestigia.casework.history import History
from vestigia.synthetic import faces, hands, marks

SOLES = [f"{number:05}" for number in range(40, 46)]
HANDS = 10
WALKERS = 4
MAKERS = {}


def makes(*names):
    """The maker is given an empty folder, and must put these names in it."""
    return lambda maker: MAKERS.update(dict.fromkeys(names, maker)) or maker


class ExampleFiles:
    def __init__(self, folder):
        self.folder = folder
        self.made_by = cache(self._made_by)

    def _made_by(self, maker):
        (own := self.folder / maker.__name__).mkdir()
        maker(own, self)
        return own

    def path(self, name):
        return self.made_by(MAKERS[name]) / name

    def copy_those_in(self, text, folder):
        for maker in {MAKERS[word] for word in re.findall(r"[\w.-]+", text) if word in MAKERS}:
            shutil.copytree(self.made_by(maker), folder, dirs_exist_ok=True)


def _save(path, pixels, ppi=None):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path, **({"dpi": (ppi, ppi)} if ppi else {}))
    return path


def _sheet(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(), *rows])


def _manifest(path, samples):
    rows = []
    for sample in samples:
        for number, picture in enumerate(sample.pictures):
            image = f"{path.stem}-images/{sample.id}-{number}.png"
            _save(path.parent / image, picture.pixels)
            rows.append([image, sample.subject, sample.id, picture.ppi, picture.view])
    _sheet(path, "path subject sample ppi view", rows)


@cache
def _sole(subject):
    return marks.draw_reference(int(subject))


def _mark(subject, take=0):
    return marks.draw_mark(_sole(subject), np.random.default_rng([take, int(subject)]), 30)


@makes("references")
def references(folder, _files):
    for subject in SOLES:
        _save(folder / "references" / f"{subject}.png", _sole(subject), marks.PPI)


@makes("soles")
def soles(folder, files):
    gallery = Gallery(folder / "soles")
    gallery.enroll(files.path("references"))
    for subject in SOLES:
        gallery.edit(
            subject, columns={"brand": "Puma" if int(subject) % 2 else "Nike", "size": "9"}
        )


@makes("mark.jpg")
def mark(folder, _files):
    zoom = 300 / marks.PPI
    _save(folder / "mark.jpg", cv2.resize(_mark("00042"), None, fx=zoom, fy=zoom), 300)


@makes("scene.jpg", "scene.jpg.recipe.json")
def scene(folder, _files):
    _save(folder / "scene.jpg", driver.scene(_sole("00042")))
    (left, top), (right, bottom) = driver.MARK
    recipe = {
        "ruler": {"points": driver.RULER, "length_mm": 200},
        "crop": [left, top, right, bottom],
    }
    (folder / "scene.jpg.recipe.json").write_text(json.dumps(recipe))


@makes("casework")
def casework(folder, files):
    """With a search of case 27/142, under a number that the manual can give."""
    gallery = Gallery(shutil.copytree(files.path("soles"), folder / "casework"))
    results = gallery.search(files.path("mark.jpg"), top=2)
    History(gallery).add_searches(results, search="5f3a9c20e1b7", case="27/142")


@makes("known-marks.csv")
def known_marks(folder, _files):
    rows = []
    for number, subject in enumerate(SOLES[:4]):
        _save(folder / (image := f"known-marks/{number}.png"), _mark(subject, take=1))
        rows.append([image, subject, marks.PPI, "print", ("tile", "wood")[number % 2]])
    _sheet(folder / "known-marks.csv", "path subject ppi capture floor", rows)


@makes("scenes.csv", "custody.png")
def scenes(folder, _files):
    rows = []
    for number, subject in enumerate(["00050", "00041", "00050"]):
        _save(folder / (image := f"scenes/{number}.png"), _mark(subject, number), marks.PPI)
        rows.append([image, f"scene-{number}", "north", f"2026-03-0{number + 1}"])
    _sheet(folder / "scenes.csv", "path subject area date", rows)
    _save(folder / "custody.png", _sole("00050"), marks.PPI)


@makes("corrections.csv")
def corrections(folder, _files):
    _sheet(folder / "corrections.csv", "subject brand", [["00041", "Acme"]])


@makes("hands.csv", "hand-probes.csv", "hand.png")
def hand_frames(folder, _files):
    def rows(takes):
        for hand, take in ((hand, take) for hand in range(HANDS) for take in takes):
            _save(folder / (image := f"frames/{hand}-{take}.png"), hands.draw_hand(hand, take))
            yield image, f"hand-{hand + 1:02}"

    _sheet(folder / "hands.csv", "path subject", rows([0]))
    _sheet(folder / "hand-probes.csv", "path subject", rows([1, 2]))
    _save(folder / "hand.png", hands.draw_hand(0, 3))


@makes("hands")
def hand_gallery(folder, files):
    Gallery(folder / "hands", "vein").enroll(files.path("hands.csv"))


@makes("walks.csv", "walk.png")
def walks(folder, _files):
    drawn = registry.draw(registry.find_kind("trail"), 0)
    _manifest(folder / "walks.csv", drawn.references[: 2 * WALKERS])
    _save(folder / "walk.png", drawn.probes[0].picture.pixels, drawn.probes[0].picture.ppi)


@makes("people.csv", "people-probes.csv", "people-later.csv", "thermal.png")
def people(folder, _files):
    drawn = registry.draw(registry.find_kind("fusion"), 0)
    _manifest(folder / "people.csv", drawn.references[:30])
    _manifest(folder / "people-probes.csv", drawn.probes[:1])
    _manifest(folder / "people-later.csv", [faces.face(0, n, take=8) for n in range(10)])
    _save(folder / "thermal.png", faces.face(0, 0, 9, ("thermal",)).picture.pixels)
