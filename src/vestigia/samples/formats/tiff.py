"""TIFF, decoded by tifffile."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from imagecodecs import tiff_decode
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, TiffFile, TiffPage

from vestigia.errors import InputError
from vestigia.numerics.threads import spare_threads
from vestigia.samples.colour import reduced_colour
from vestigia.samples.formats import raw
from vestigia.samples.formats.page import UNITS_PER_INCH, Page, Pages, Resolution, sides_in
from vestigia.samples.grey import Pixels, from_array

INCH = 2  # The unit where a TIFF names none
# Compressed data read at a time. tifffile's own 256 MB would add a third to an A3 scan's memory.
BUFFER_BYTES = 2**24
# How `from_array` is to read each photometric interpretation. The first channel of Lab and
# YCbCr is the grey picture already.
MODES = {
    PHOTOMETRIC.MINISBLACK: "L", PHOTOMETRIC.MINISWHITE: "L", PHOTOMETRIC.PALETTE: "L",
    PHOTOMETRIC.CIELAB: "L", PHOTOMETRIC.ICCLAB: "L", PHOTOMETRIC.YCBCR: "L",
    PHOTOMETRIC.RGB: "RGB", PHOTOMETRIC.SEPARATED: "CMYK",
}  # fmt: skip
JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG)
CAMERA_TAGS = ("ExposureTime", "FocalLength")
EXIF_SIDES = ("PixelXDimension", "PixelYDimension")
LONG_FILE_PAGES, LONG_FILES_REMEMBERED = 8, 256

Place = tuple[int, int]  # A page's index, and its offset in the file
_long_files: dict[object, list[Place]] = {}


@contextmanager
def open_pages(file: BinaryIO) -> Iterator[Pages]:
    # Microscopes' dialects are turned off, since their pages would come without tags.
    with TiffFile(file, is_lsm=False, is_ndpi=False, is_scanimage=False) as tiff:
        if not tiff.pages:
            raise ValueError("it has no page")
        if _is_raw(tiff.pages.first):
            with raw.open_pages(file) as developed:
                yield developed
        else:
            yield [partial(_page, file, tiff, *place) for place in _pictures(file, tiff)]


def _pictures(file: BinaryIO, tiff: TiffFile) -> list[Place]:
    """Those of a long file are remembered, since it is opened again for each of its pages."""
    identity = None
    if not isinstance(file, io.BytesIO):
        found = os.fstat(file.fileno())
        identity = file.name, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    if places := _long_files.get(identity):
        return places
    pages: Iterable[Any] = tiff.pages
    places = [(p.index, p.offset) for p in pages if not (p.is_reduced or p.is_mask)]
    if identity and len(places) > LONG_FILE_PAGES:
        if len(_long_files) >= LONG_FILES_REMEMBERED:
            _long_files.clear()
        _long_files[identity] = places
    return places or [(0, tiff.pages.first.offset)]


def _is_raw(first: Any) -> bool:
    """Many cameras' files are TIFFs whose first page is a preview, which must not stand in."""
    is_preview = first.is_reduced and first.subifds
    return bool("DNGVersion" in first.tags or first.photometric == PHOTOMETRIC.CFA or is_preview)


def _page(file: BinaryIO, tiff: TiffFile, index: int, offset: int) -> Page:
    tiff.filehandle.seek(offset)
    page: Any = TiffPage(tiff, index) if index else tiff.pages.first
    if page.photometric not in MODES or page.dtype is None or page.dtype.kind not in "buif":
        raise InputError("the TIFF's kind of pixels cannot be read; save it as grey or RGB")
    if page.imagedepth > 1:
        raise InputError("the TIFF holds a volume; save each slice as a page of its own")
    return Page(
        page.imagewidth,
        page.imagelength,
        partial(_pixels, file, page),
        _resolution(page.tags),
        page.tags.valueof("Orientation", 1),
        page.samplesperpixel * page.dtype.itemsize,
        sides_in(*map(page.tags.valueof("ExifTag", {}).get, EXIF_SIDES)),
    )


def _resolution(tags: Any) -> Resolution:
    # Scanners name their maker too, but give no exposure.
    if any(name in tags or name in tags.valueof("ExifTag", {}) for name in CAMERA_TAGS):
        return Resolution()
    across, down = (tags.valueof(name) for name in ("XResolution", "YResolution"))
    unit = UNITS_PER_INCH.get(tags.valueof("ResolutionUnit", INCH))
    return Resolution.tagged(_ratio(across), _ratio(down), unit)


def _ratio(value: Any) -> Any:
    return value[0] / value[1] if isinstance(value, tuple) and value[1] else value


def _pixels(file: BinaryIO, page: Any) -> Pixels:
    _check_whole(page)
    values, mode = _values(file, page)
    colours = len(mode)
    if values.dtype == bool:
        values = values.view(np.uint8)
    if page.photometric == PHOTOMETRIC.PALETTE:
        return _from_palette(values[..., 0], page.colormap)
    if page.bitspersample < 8:
        values *= 255 // (2**page.bitspersample - 1)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        mode = "L;I"
    extra = page.extrasamples[0] if page.extrasamples else EXTRASAMPLE.UNSPECIFIED
    has_alpha = extra != EXTRASAMPLE.UNSPECIFIED and values.shape[2] > colours
    alpha = values[..., -len(page.extrasamples)] if has_alpha else None
    return from_array(values[..., :colours], mode, alpha, extra == EXTRASAMPLE.ASSOCALPHA)


def _from_palette(numbers: np.ndarray, colormap: np.ndarray) -> Pixels:
    colours = colormap >> 8 if colormap.max() > 255 else colormap  # Some writers use 8 bits
    palette = colours.T.astype(np.uint8)
    height, width = numbers.shape
    in_colour = partial(
        reduced_colour, height, width, lambda rows: Image.fromarray(palette[numbers[rows]])
    )
    return Pixels(from_array(palette[np.newaxis]).grey[0][numbers], in_colour)


def _check_whole(page: Any) -> None:
    """tifffile would fill a missing strip with black."""
    strips = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    size = page.parent.filehandle.size
    is_missing = any(not start or not count or start + count > size for start, count in strips)
    # Some writers overstate the length of uncompressed pixels, which tifffile counts for itself.
    if (is_missing and not page.is_contiguous) or len(strips) < np.prod(page.chunked):
        raise ValueError("some of its pixels are missing")


def _is_plain_scan(page: Any) -> bool:
    """Most of its file, in a form that libtiff unpacks twice as fast as tifffile."""
    return (
        page.compression in (COMPRESSION.LZW, COMPRESSION.CCITTFAX4)
        and page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB)
        and page.planarconfig == PLANARCONFIG.CONTIG
        and page.dtype in (bool, np.uint8, np.uint16)
        and page.bitspersample in (1, 8, 16)
        and 2 * sum(page.databytecounts) > page.parent.filehandle.size
    )


def _values(file: BinaryIO, page: Any) -> tuple[np.ndarray, str]:
    """Rows, columns and channels, and what the channels mean."""
    is_ycbcr = page.photometric == PHOTOMETRIC.YCBCR
    file.seek(0)
    if is_ycbcr and page.compression not in JPEG and page.is_subsampled:  # tifffile cannot
        return tiff_decode(file.read(), index=page.index, asrgb=True), "RGB"
    if _is_plain_scan(page):
        values = tiff_decode(file.read(), index=page.index)
        return values.reshape(page.imagelength, page.imagewidth, -1), MODES[page.photometric]
    stored = page.asarray(squeeze=False, maxworkers=spare_threads(), buffersize=BUFFER_BYTES)
    planes = stored[:, 0]  # Separate channels, rows, columns, interleaved channels
    values = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    comes_as_rgb = is_ycbcr and page.compression in JPEG and len(planes) == 1
    return values, "RGB" if comes_as_rgb else MODES[page.photometric]
