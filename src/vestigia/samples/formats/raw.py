"""Camera RAW, developed by LibRaw."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from vestigia.samples.formats.page import Page, Pages, import_extra
from vestigia.samples.grey import Pixels, from_array


@contextmanager
def open_pages(file: BinaryIO) -> Iterator[Pages]:
    with import_extra("rawpy", "raw", "camera RAW").RawPy() as raw:
        file.seek(0)
        raw.open_buffer(file)

        def develop() -> Pixels:
            return from_array(raw.postprocess(use_camera_wb=True))  # Upright already

        yield [lambda: Page(raw.sizes.raw_width, raw.sizes.raw_height, develop)]
