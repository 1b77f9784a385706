"""Drawn samples as files that the commands can read."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from vestigia.errors import VestigiaError
from vestigia.outputs import Output, Sort
from vestigia.samples.sample import Sample

# Marks a folder as ours, so that a user's own references.csv is never written over.
MARKER = "SIMULATED.txt"


def write_samples(samples: Sequence[Sample], folder: Path, name: str) -> Path:
    """Write images into `folder/name/`, and return their manifest, `folder/name.csv`."""
    ours = ("references", "probes", "references.csv", "probes.csv", "gallery", "report.html", name)
    if not (folder / MARKER).exists() and any((folder / used).exists() for used in ours):
        raise VestigiaError(f"{folder} holds files that would be overwritten; name a new folder")
    simulated = Sort("a simulated sample", lambda path: (folder / MARKER).exists())
    Output.at(folder / MARKER, simulated).write(
        b"Vestigia drew these samples. None of them is real.\n"
    )
    sheet = io.StringIO()
    rows = csv.writer(sheet, lineterminator="\n")
    rows.writerow(["path", "subject", "sample", "ppi", "side", "view"])
    for sample in samples:
        for number, picture in enumerate(sample.pictures, start=1):
            path = f"{name}/{sample.id}{f'-{number}' if len(sample.pictures) > 1 else ''}.png"
            tags = {"dpi": (picture.ppi, picture.ppi)} if picture.ppi else {}
            with Output.at(folder / path, simulated).writing() as file:
                Image.fromarray(picture.pixels).save(file, "PNG", compress_level=3, **tags)
            rows.writerow(
                [path, sample.subject, sample.id, picture.ppi, picture.side, picture.view]
            )
    manifest = folder / f"{name}.csv"
    Output.at(manifest, simulated).write(sheet.getvalue().encode())
    return manifest
