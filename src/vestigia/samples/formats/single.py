"""Formats that hold one picture. Pillow reads their headers."""

import struct
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from PIL import (
    BmpImagePlugin,
    ExifTags,
    GifImagePlugin,
    Image,
    Jpeg2KImagePlugin,
    JpegImagePlugin,
    PngImagePlugin,
    PpmImagePlugin,
    WebPImagePlugin,
)

from vestigia.errors import InputError
from vestigia.samples.formats import jpeg
from vestigia.samples.formats.page import (
    UNITS_PER_INCH,
    Page,
    Pages,
    Resolution,
    import_extra,
    sides_in,
)
from vestigia.samples.grey import Pixels, from_array, from_image

Tag = ExifTags.Base

# Not `Image.open`, whose limit on pixels is below an A3 scan and belongs to the whole process.
HEADERS = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    BmpImagePlugin.BmpImageFile,
    PpmImagePlugin.PpmImageFile,
    GifImagePlugin.GifImageFile,
    Jpeg2KImagePlugin.Jpeg2KImageFile,
    WebPImagePlugin.WebPImageFile,
)
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
CAMERA_TAGS = frozenset({Tag.Make, Tag.Model, Tag.ExposureTime, Tag.FocalLength})
JFIF_UNITS_PER_INCH = {1: 1.0, 2: 2.54}
PNG_SIGNATURE_BYTES = 8


@contextmanager
def open_pages(file: BinaryIO) -> Iterator[Pages]:
    with closing(_header(file)) as image:
        if getattr(image, "is_animated", False):
            raise InputError("the file has several frames; save each as a file of its own")
        yield [partial(_page, file, image)]


def _header(file: BinaryIO) -> Image.Image:
    start = file.read(16)
    file.seek(0)
    if start[4:8] == b"ftyp" and start[8:12] in HEIC_BRANDS:
        return import_extra("pillow_heif", "heic", "HEIC").HeifImageFile(file)
    for header in HEADERS:
        _, accepts = Image.OPEN[str(header.format)]
        if accepts and accepts(start) is True:
            return header(file)
    raise InputError(
        "not an image in a format that can be read "
        "(JPEG, PNG, TIFF, PDF, BMP, PGM, GIF, WebP, JPEG 2000, HEIC, camera RAW)"
    )


def _page(file: BinaryIO, image: Image.Image) -> Page:
    exif = _exif(file, image)
    resolution = Resolution() if CAMERA_TAGS & exif.keys() else _resolution(image, exif)
    read = partial(_pixels, file, image)
    sides = sides_in(exif.get(Tag.ExifImageWidth), exif.get(Tag.ExifImageHeight))
    orientation = exif.get(Tag.Orientation, 1)
    return Page(image.width, image.height, read, resolution, orientation, exif_sides=sides)


def _pixels(file: BinaryIO, image: Image.Image) -> Pixels:
    """Pillow keeps only the high 8 bits of deeper colour, and says nothing of a JPEG's damage."""
    file.seek(0)
    if image.format == "JPEG":
        return jpeg.read(file.read())
    if image.format == "PNG" and image.mode != "P":
        from imagecodecs import png_decode

        return from_array(png_decode(file.read()))
    if image.format == "JPEG2000" and image.mode not in ("CMYK", "P", "PA"):
        from imagecodecs import jpeg2k_decode

        return from_array(jpeg2k_decode(file.read(), planar=False))
    if image.format == "PPM" and image.mode == "RGB":
        import cv2

        colours = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
        if colours is None:
            raise ValueError("some of its pixels are missing")
        return from_array(colours[..., ::-1])
    return from_image(image)


def _exif(file: BinaryIO, image: Image.Image) -> dict[int, Any]:
    """Damaged metadata counts as none."""
    try:
        if image.format == "PNG" and (block := _png_exif(file)):
            image.info["exif"] = block
        exif = Image.Image.getexif(image)  # A PNG's own method would decode the pixels
        return {**exif, **exif.get_ifd(ExifTags.IFD.Exif)} if exif else {}
    except (SyntaxError, ValueError, struct.error):
        return {}


def _png_exif(file: BinaryIO) -> bytes:
    """It may follow the pixels, where the header's reader does not look."""
    size = file.seek(0, 2)
    file.seek(PNG_SIGNATURE_BYTES)
    while len(start := file.read(8)) == 8:
        length, name = struct.unpack(">I4s", start)
        if name == b"eXIf":
            return file.read(min(length, size))
        file.seek(length + 4, 1)  # And its checksum
    return b""


def _resolution(image: Image.Image, exif: Mapping[int, Any]) -> Resolution:
    info = image.info
    if image.format == "JPEG":  # Pillow's `dpi` takes EXIF's across for both, whatever its unit
        jfif_unit = JFIF_UNITS_PER_INCH.get(info.get("jfif_unit", 0))
        if jfif_unit or Tag.XResolution not in exif:
            across, down = info.get("jfif_density", (1, 1))
            return Resolution.tagged(across, down, jfif_unit)
        unit = UNITS_PER_INCH.get(exif.get(Tag.ResolutionUnit, 0))
        return Resolution.tagged(exif[Tag.XResolution], exif.get(Tag.YResolution), unit)
    across, down = info.get("dpi") or info.get("aspect") or (1, 1)
    return Resolution.tagged(across, down, 1.0 if "dpi" in info else None)
