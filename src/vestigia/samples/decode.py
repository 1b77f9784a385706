"""Files to upright pixels, and arrays to files."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from vestigia import limits
from vestigia.errors import InputError, VestigiaError
from vestigia.samples.colour import is_neutral
from vestigia.samples.formats import IMAGE_SUFFIXES, PAGED, open_pages, reader_of
from vestigia.samples.formats.page import Page
from vestigia.samples.formats.quiet import quietly
from vestigia.samples.grey import MIN_GREY_RANGE, eight_bit, is_blank
from vestigia.samples.memory import room_for
from vestigia.samples.names import showable

__all__ = [
    "IMAGE_SUFFIXES",
    "MIN_GREY_RANGE",
    "Decoded",
    "bytes_to_decode",
    "decode",
    "encode_array",
    "is_image",
    "page_count",
]

# What software writes when it does not know the resolution.
PLACEHOLDER_PPI = (1, 72, 96)
# Resolutions across and down that differ by less than this share differ only by rounding.
SQUARE_WITHIN = 1e-3
# A resized picture keeps its shape to within this, and one that is smaller by less was trimmed.
ROUNDED_PX, TRIMMED_SHARE = 1.5, 0.03
# The grey image, and its turned copy.
GREY_BYTES_PER_PIXEL = 2
# The least that extraction is reckoned to hold, since it works on the full-size picture.
MIN_BYTES_PER_PIXEL = 6
# Deeper pixels than 16-bit RGBA could exhaust memory within the limit on their number.
MAX_USUAL_BYTES_PER_PIXEL = 8
# For each EXIF orientation: whether to mirror left to right, then quarter turns anticlockwise.
TO_UPRIGHT: dict[object, tuple[int, int]] = {
    2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Decoded:
    pixels: np.ndarray
    tagged_ppi: float | None  # None unless the tag can be a real measurement
    colour: np.ndarray | None = None  # As in `Picture`
    resized_by: float = 1  # Since its EXIF data was written


def decode(file: Path | bytes, page: int = 0, *, in_colour: bool = False) -> Decoded:
    """`page` counts from 1. Without it, the file must hold just one picture."""
    with _opened(file, page) as (found, needed_bytes), room_for(needed_bytes):
        grey, colour = _read(found, in_colour)
        grey = _upright(_squared(grey, found), found)
    if colour is not None:
        colour = _upright(colour, found)
    if is_blank(grey) and (colour is None or all(map(is_blank, np.moveaxis(colour, 2, 0)))):
        raise InputError("no usable detail: the image is blank")
    return Decoded(grey, _tagged_ppi(found), colour, _resized_by(found))


def _read(page: Page, in_colour: bool) -> tuple[np.ndarray, np.ndarray | None]:
    """The decoder's own array is let go on return."""
    pixels = page.read()
    colour = pixels.colour() if in_colour and pixels.colour else None
    return pixels.grey, None if colour is None or is_neutral(colour) else colour


def bytes_to_decode(file: Path | bytes, page: int = 0) -> int:
    """About the memory that `decode` will take, judged from the header."""
    try:
        with _opened(file, page) as (_, needed_bytes):
            return needed_bytes
    except InputError:
        return 0


def page_count(file: Path | bytes) -> int:
    """A file that cannot be read counts as one, and `decode` will say what is wrong with it."""
    try:
        with _reading(file) as content:
            if reader_of(content) not in PAGED:
                return 1
            with open_pages(content) as pages:
                return len(pages) or 1
    except InputError:
        return 1


def is_image(file: Path) -> bool:
    """Whether it has the header of a format that can be read."""
    try:
        with _reading(file) as content:
            if reader_of(content) == "single":  # Their signatures are short enough to be words
                with open_pages(content):
                    pass
    except InputError:
        return False
    return True


@contextmanager
def _reading(file: Path | bytes) -> Iterator[BinaryIO]:
    """Whatever goes wrong with the file comes out as an `InputError`."""
    try:
        with io.BytesIO(file) if isinstance(file, bytes) else file.open("rb") as content, quietly():
            yield content
    except VestigiaError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError("the image is too large for its format; save it as a TIFF") from error
    except MemoryError as error:
        raise InputError("there is not enough memory to open the image") from error
    except Exception as error:  # Decoders raise all sorts at a file that they cannot follow
        if isinstance(error, OSError) and error.filename:
            raise InputError(showable(f"cannot read {error.filename}: {error.strerror}")) from error
        raise InputError(f"the image is damaged or cut short ({error})") from error


@contextmanager
def _opened(file: Path | bytes, number: int) -> Iterator[tuple[Page, int]]:
    with _reading(file) as content:
        size = content.seek(0, io.SEEK_END)
        if not size:
            raise InputError("the file is empty")
        limits.IMAGE_BYTES.check(size, "the file")
        content.seek(0)
        with open_pages(content) as pages:
            if len(pages) > 1 and not number:
                raise InputError(f"the file has {len(pages)} pages; say which one is meant")
            if not 0 <= number <= len(pages):
                raise InputError(f"the file has no page {number}")
            page = pages[max(number - 1, 0)]()
            pixels = math.prod(_square_size(page))
            limits.PIXELS.check(pixels, "the image")
            if page.stored_bytes_per_pixel > MAX_USUAL_BYTES_PER_PIXEL:
                limits.IMAGE_BYTES.check(pixels * page.stored_bytes_per_pixel, "the unpacked image")
            per_pixel = max(page.stored_bytes_per_pixel + GREY_BYTES_PER_PIXEL, MIN_BYTES_PER_PIXEL)
            yield page, size // len(pages) + pixels * per_pixel


def _square_size(page: Page) -> tuple[int, int]:
    """Its width and height at the finer of its two resolutions, so that no detail is lost."""
    across, down = page.resolution.across, page.resolution.down
    if math.isclose(across, down, rel_tol=SQUARE_WITHIN):
        return page.width, page.height
    finer = max(across, down)
    return round(page.width * finer / across), round(page.height * finer / down)


def _squared(pixels: np.ndarray, page: Page) -> np.ndarray:
    if (size := _square_size(page)) == (page.width, page.height):
        return pixels
    return np.array(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC))


def _upright(pixels: np.ndarray, page: Page) -> np.ndarray:
    mirrored, quarter_turns = TO_UPRIGHT.get(page.orientation, (0, 0))
    return np.ascontiguousarray(np.rot90(pixels[:, ::-1] if mirrored else pixels, quarter_turns))


def _tagged_ppi(page: Page) -> float | None:
    resolution = page.resolution
    ppi = max(resolution.across, resolution.down) * (resolution.units_per_inch or 0)
    return None if round(ppi) in PLACEHOLDER_PPI else round(ppi, 1) or None


def _resized_by(page: Page) -> float:
    """1 also where the shape differs from EXIF's: that is a crop, which keeps the scale."""
    if not page.exif_sides:
        return 1
    longer, shorter = page.exif_sides
    zoom = max(page.width, page.height) / longer
    keeps_shape = abs(min(page.width, page.height) - zoom * shorter) <= ROUNDED_PX
    return zoom if keeps_shape and abs(zoom - 1) > TRIMMED_SHARE else 1


def encode_array(array: np.ndarray) -> bytes:
    """An array as a file, so that it is stored and read like any other original."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    has_image_shape = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not has_image_shape or array.size == 0 or array.dtype.kind not in "buif":
        raise InputError(
            "an image is a grey, RGB or RGBA array of numbers, "
            f"not {array.dtype} of shape {array.shape}"
        )
    limits.PIXELS.check(array.shape[0] * array.shape[1], "the image")
    if array.ndim == 3:
        array = eight_bit(array)
    elif array.dtype not in (np.uint8, np.uint16):
        array = array.astype(np.float32)
    file = io.BytesIO()
    Image.fromarray(array).save(file, "TIFF")
    return file.getvalue()
