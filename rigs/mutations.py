"""Sound files with random faults, put through the library. Only `VestigiaError` may come out."""

import io
import json
import random
import re
import shutil
import zipfile
from contextlib import suppress

import openpyxl

from rigs import files, toy
from vestigia import Gallery, VestigiaError
from vestigia.evaluation import evaluate_scores, read_scores
from vestigia.evaluation.figures import figure_rows
from vestigia.samples.decode import decode
from vestigia.samples.inputs import collect_one

NUMBERS = "0 -0 -1 1 0.5 3 1e-9 1e-320 999999 1e6 -1e6 1e308 -1e308 1e999 4294967296 " + "9" * 400
WORDS = r'nan NaN inf -Infinity null true [] {} [[]] "" " , ; \ / .. ../x =1+1 <b> path score 鞋'
TOKENS = [text.encode() for text in (*NUMBERS.split(), *WORDS.split())]
TOKENS += [b"", b"\0", b"\n", b"\r", b"\t", b"\xff", b"\xef\xbb\xbf", b"x" * 200_000, b"[" * 5000]
NUMBER, WORD = re.compile(rb"-?\d+(?:\.\d+)?"), re.compile(rb"[\w.]+")

MANIFEST = [
    ["path", "subject", "sample", "ppi", "side", "view", "recipe", "brand"],
    ["a.png", "007", "1", 300, "left", "", "recipe.json", "Größe, 9"],
    ["b.png", "7", "2", 299.5, "R", "top", "", ""],
    ["c.png", "NA", "", "", "", "", "", "x"],
]
PAINT = [{"points": [[5, 5], [20, 9]], "radius_px": 3}]
CORNERS = [[10, 10], [100, 14], [96, 80], [12, 76]]
RECIPES = [
    {"size": [128, 96], "ppi": 100, "crop": [2, 2, 100, 80], "paint": PAINT},
    {"ruler": {"points": [[0, 0], [60, 5]], "length_mm": 30}, "angle_deg": 30, "paint": PAINT},
    {"rectangle": {"corners": CORNERS, "width_mm": 90, "height_mm": 60}, "angle_deg": 5},
]
SCORES = "probe_template_id,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score\n"
SCORES += "".join(
    f"p{probe},s{probe % 5},r{ref},s{ref},{(probe * ref) % 7 / 10 + (probe % 5 == ref)}\n"
    for probe in range(7)
    for ref in range(4)
)


def mutated(content, chance):
    """With one to three faults. Most leave the syntax sound, so that they reach the logic."""
    for _ in range(chance.choice([1, 1, 2, 3])):
        start = chance.randrange(len(content) + 1)
        end, fault = start + chance.choice([0, 1, 2, 9, 60]), chance.randrange(10)
        new = chance.choice(TOKENS)
        if fault < 6 and (found := list((NUMBER if fault < 4 else WORD).finditer(content))):
            start, end = chance.choice(found).span()
            new = chance.choice(NUMBERS.split()).encode() if fault < 3 else new
        elif fault == 7:
            new = chance.choice([content[start:end] * 3, chance.randbytes(end - start)])
        elif fault == 8:
            new = b""
        elif fault == 9:
            new, end = b"", len(content)
        content = content[:start] + new + content[end:]
    return content


class Targets:
    """Each method tries one mutated file, and returns whether anything was made of it."""

    NAMES = ("csv_manifest", "xlsx_manifest", "recipe", "score_file", "image")

    def __init__(self, folder):
        self.folder = folder
        for number, name in enumerate("abc"):
            toy.save(folder / f"{name}.png", number)
        (folder / "recipe.json").write_text('{"crop": [0, 0, 20, 20]}')
        (folder / "photo.png").write_bytes(files.saved(files.picture(), "PNG"))
        self.images = [content for content, _ in files.forms(files.picture(32, 48)).values()]
        book = openpyxl.Workbook()
        for row in MANIFEST:
            book.active.append(row)
        book.active.merge_cells("H3:H4")
        book.save(folder / "sound.xlsx")

    def attempt(self, name, seed):
        with suppress(VestigiaError):
            return getattr(self, name)(random.Random(f"{name} {seed}"))
        return False

    def _written(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def _enroll(self, manifest):
        shutil.rmtree(self.folder / "gallery", ignore_errors=True)
        return bool(Gallery(self.folder / "gallery", "toy").enroll(manifest).added)

    def csv_manifest(self, chance):
        separator = chance.choice(",;\t")
        rows = ([f'"{c}"' if "," in str(c) else str(c) for c in row] for row in MANIFEST)
        content = "\n".join(map(separator.join, rows)).encode()
        return self._enroll(self._written("manifest.csv", mutated(content, chance)))

    def xlsx_manifest(self, chance):
        packed = io.BytesIO()
        with zipfile.ZipFile(self.folder / "sound.xlsx") as sound:
            parts = {name: sound.read(name) for name in sound.namelist()}
        name = chance.choice(["xl/worksheets/sheet1.xml"] * len(parts) + list(parts))
        parts[name] = mutated(parts[name], chance)
        with zipfile.ZipFile(packed, "w") as changed:
            for name, content in parts.items():
                changed.writestr(zipfile.ZipInfo(name), content)
        content = mutated(packed.getvalue(), chance) if chance.random() < 0.1 else packed.getvalue()
        return self._enroll(self._written("manifest.xlsx", content))

    def recipe(self, chance):
        path = self._written("r.json", mutated(json.dumps(chance.choice(RECIPES)).encode(), chance))
        return collect_one(self.folder / "photo.png", recipe=path).load().picture.pixels.size > 0

    def score_file(self, chance):
        path = self._written("scores.csv", mutated(SCORES.encode(), chance))
        run = evaluate_scores(read_scores(path), "mutated")
        return bool(json.dumps(run.to_json(), allow_nan=False) and figure_rows({"run": run}, 10))

    def image(self, chance):
        content = bytearray(chance.choice(self.images))
        for _ in range(chance.randint(1, 4)):  # Headers are at one end or the other.
            content[chance.randrange(-min(200, len(content)), 200) % len(content)] ^= (
                chance.getrandbits(8)
            )
        return decode(bytes(content)).pixels.size > 0
