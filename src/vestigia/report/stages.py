"""The pictures of `inspect`, as files."""

import re
from collections.abc import Set
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from vestigia.method import Inspection
from vestigia.outputs import Output, Sort

# In a text chunk, which comes before the pixels.
SOFTWARE = "Vestigia inspect"
HEAD_BYTES = 128


def _is_stage(path: Path) -> bool:
    with path.open("rb") as file:
        return f"tEXtSoftware\0{SOFTWARE}".encode() in file.read(HEAD_BYTES)


STAGE = Sort("a picture from 'vestigia inspect'", _is_stage)


def save_stages(inspection: Inspection, folder: Path, inputs: Set[Path]) -> list[Path]:
    """Nothing is written unless every picture may be."""
    names = (re.sub(r"\W+", "-", stage.lower()).strip("-") for stage in inspection.stages)
    outputs = [
        Output.at(folder / f"{n}-{name}.png", STAGE, inputs) for n, name in enumerate(names, 1)
    ]
    tags = PngInfo()
    tags.add_text("Software", SOFTWARE)
    for output, pixels in zip(outputs, inspection.stages.values(), strict=True):
        with output.writing() as file:
            Image.fromarray(pixels).save(file, "PNG", pnginfo=tags)
    return [output.path for output in outputs]
