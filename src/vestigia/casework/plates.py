"""The pictures that a conclusion was made on, and the files in which they are kept."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from PIL.PngImagePlugin import PngImageFile

INDEX = "index.json"


@dataclass(frozen=True)
class Plate:
    caption: str
    png: bytes
    ppi: float | None = None  # At which it prints at natural size, if it is to be printed so
    box: Sequence[int] | None = None  # The part worth printing so: left, top, right, bottom
    note: str = ""  # Printed under it at natural size
    shows_markings: bool = False

    @classmethod
    def of(cls, caption: str, pixels: np.ndarray, **printing: Any) -> Self:
        return cls(caption, cv2.imencode(".png", _swapped(pixels))[1].tobytes(), **printing)

    @property
    def shape(self) -> float:
        """Its width over its height."""
        width, height = PngImageFile(io.BytesIO(self.png)).size
        return width / height

    @property
    def pixels(self) -> np.ndarray:
        pixels = cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_UNCHANGED)
        assert pixels is not None
        return _swapped(pixels)


def _swapped(pixels: np.ndarray) -> np.ndarray:
    """Between RGB and OpenCV's order."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels


@dataclass(frozen=True)
class Plates:
    plates: Sequence[Plate]
    columns: Mapping[str, str]  # Of the reference, which are erased with it

    def packed(self, owner: str) -> bytes:
        """A zip of PNG files. It names its owner, so that erasing one never erases another's."""
        said = [{n: v for n, v in vars(plate).items() if n != "png"} for plate in self.plates]
        index = json.dumps({"owner": owner, "plates": said, "columns": self.columns})
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(INDEX), index)
            for number, plate in enumerate(self.plates, 1):
                archive.writestr(zipfile.ZipInfo(f"{number}.png"), plate.png)
        return file.getvalue()

    @classmethod
    def unpacked(cls, path: Path) -> Self:
        with zipfile.ZipFile(path) as archive:
            index = json.loads(archive.read(INDEX))
            numbered = enumerate(index["plates"], 1)
            plates = [Plate(png=archive.read(f"{n}.png"), **said) for n, said in numbered]
        return cls(plates, index["columns"])
