"""Write the galleries in stored/, which every later release must open.

    python tests/gallery/make_stored.py [KIND...]

Run it only for a format that has not been released. The samples are the demo's, and simulated.
"""

import sys
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import cv2

from vestigia import Gallery, registry
from vestigia.cli.demo import DEMO_SEED
from vestigia.gallery.storage.schema import FORMAT_VERSION
from vestigia.samples.source import ImageSource, SampleSource

STORED = Path(__file__).parent / "stored"
SUBJECTS = 2
MAX_BYTES = 400_000
# Each kind has its default method, but for these, whose default's model alone takes 4 MB.
METHODS = {"trail": "gait", "fusion": "caucca"}
# Small files, which the methods still read well.
MAX_PIXELS = 400_000
JPEG = (cv2.IMWRITE_JPEG_QUALITY, 70)


def small(picture, name):
    zoom = min(1, (MAX_PIXELS / picture.pixels.size) ** 0.5)
    pixels = cv2.resize(picture.pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    image = ImageSource(cv2.imencode(".jpg", pixels, JPEG)[1].tobytes(), name)
    scale = {"ppi": picture.ppi * zoom, "scale_source": "given"} if picture.ppi else {}
    return replace(image, side=picture.side, view=picture.view, **scale)


def make(kind):
    drawn = registry.draw(registry.find_kind(kind), DEMO_SEED).references
    samples = list({sample.subject: sample for sample in drawn}.values())[:SUBJECTS]
    sources = [
        SampleSource(s.id, s.subject, tuple(small(p, s.id) for p in s.pictures), {"set": "demo"})
        for s in samples
    ]
    target = STORED / f"format-{FORMAT_VERSION}-{kind}.zip"
    with tempfile.TemporaryDirectory() as folder:
        gallery = Gallery(folder, kind, METHODS.get(kind))
        outcome = gallery.enroll(sources)
        assert len(outcome.added) == SUBJECTS, outcome.failures
        gallery.edit(sources[0].subject, rename="renamed")
        gallery.search(sources[0], where="set=demo", case="1")
        with zipfile.ZipFile(target, "w", zipfile.ZIP_LZMA) as archive:
            for path in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
                archive.write(path, path.relative_to(folder))
    print(f"{target.name}: {target.stat().st_size:,} bytes")
    assert target.stat().st_size < MAX_BYTES


if __name__ == "__main__":
    STORED.mkdir(exist_ok=True)
    for kind in sys.argv[1:] or registry.KINDS:
        make(kind)
