"""Awkward inputs through the default method of each kind, by the library and the command."""

import csv
import math
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags

from rigs import files
from vestigia import Gallery
from vestigia.samples.sample import Picture

STORED = Path(__file__).parents[1] / "gallery" / "stored"
SUBJECTS = ["<b>=1+1</b>", "../[red]x"]


@dataclass
class Case:
    gallery: Gallery
    picture: Picture  # Of the first subject

    def ranking(self, probe, **options):
        (result,) = self.gallery.search(
            probe, ppi=self.picture.ppi, upright=True, mirror=False, **options
        )
        return result.error or {c.subject: c.score for c in result.candidates}


@pytest.fixture(scope="module", params=["shoeprint", "trail", "vein", "fusion"])
def case(request, tmp_path_factory):
    """The stored galleries' pictures, which cost nothing to draw, enrolled from an Excel sheet."""
    folder = tmp_path_factory.mktemp(request.param)
    shutil.unpack_archive(STORED / f"format-1-{request.param}.zip", folder / "stored")
    stored = Gallery(folder / "stored")
    pictures = [stored.source(entry).load().pictures[0] for entry in stored.list()]
    (folder / "Fälle").mkdir()
    with (folder / "sheet.csv").open("w", encoding="utf-8-sig", newline="") as sheet:
        rows = csv.writer(sheet, delimiter=";")
        rows.writerows([["Cases"], [], ["Path", "Subject", "PPI"]])
        for n, (subject, picture) in enumerate(zip(SUBJECTS, pictures, strict=True)):
            (folder / "Fälle" / f"鞋印 é{n}.PNG").write_bytes(files.saved(picture.pixels, "PNG"))
            ppi = f"{picture.ppi:.5f}".replace(".", ",") if picture.ppi else ""
            rows.writerow([f"Fälle\\鞋印 é{n}.PNG", subject, ppi])
    gallery = Gallery(folder / "gallery", request.param)
    assert [entry.subject for entry in gallery.enroll(folder / "sheet.csv").added] == SUBJECTS
    return Case(gallery, pictures[0])


def test_the_same_picture_in_another_form_gets_the_same_scores(case, tmp_path):
    grey = case.picture.pixels
    expected, sideways = case.ranking(grey), files.exif({ExifTags.Base.Orientation: 6})
    assert list(expected) == SUBJECTS
    forms = {
        "deep.tif": files.tiff(grey.astype(np.uint16) * 257),
        "sideways.png": files.saved(np.rot90(grey), "PNG", "RGBA", exif=sideways),
    }
    for name, content in forms.items():
        (tmp_path / name).write_bytes(content)
        assert case.ranking(tmp_path / name) == expected


def test_bad_files_are_named_and_never_matched(case, cli, tmp_path):
    whole = files.saved(case.picture.pixels, "JPEG")
    bad = {
        "cut.jpg": (whole[: len(whole) // 2], "cut short"),
        "empty.png": (b"", "empty"),
        "text.png": (b"hello", "not an image"),
        "blank.png": (files.saved(np.full((300, 300), 250, np.uint8), "PNG"), "no usable detail"),
        "vast.pgm": (b"P5 30000 30000 255 ", "VESTIGIA_MAX_MEGAPIXELS"),
    }
    for name, (content, _) in bad.items():
        (tmp_path / name).write_bytes(content)
    for command in ("enroll", "search"):
        run = cli(command, case.gallery.path, tmp_path)
        assert run.status == 2
        for name, (_, cause) in bad.items():
            assert any(name in line and cause in line for line in run.err.splitlines())
    assert len(case.gallery.list()) == len(case.gallery.store.originals.names()) == 2


@pytest.mark.parametrize("shape", [(1, 2), (2, 900), (900, 3), (9, 9)])
def test_a_sliver_is_scored_finitely_or_refused_in_words(case, shape):
    ranking = case.ranking(np.random.default_rng(0).integers(0, 256, shape, np.uint8))
    assert isinstance(ranking, str) or all(map(math.isfinite, ranking.values()))


def test_paint_over_a_flat_area_gives_finite_scores(case):
    pixels = case.picture.pixels.copy()
    height, width = pixels.shape
    pixels[: height // 8, : width // 8] = pixels[0, 0]
    paint = [{"points": [[0, 0]], "radius_px": min(height, width) / 8}]
    ranking = case.ranking(pixels, recipe={"paint": paint})
    assert list(ranking) == SUBJECTS
    assert all(map(math.isfinite, ranking.values()))
