"""Each image format, given to the library made for it. A file is known by its content."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import BinaryIO

from vestigia.samples.formats.page import Pages

# The last line's cannot be read. In a folder they are failures, since they may well be evidence.
_SUFFIXES = """
    bmp dib gif j2c j2k jfif jp2 jpe jpeg jpf jpg jpx pbm pdf pgm png pnm ppm tif tiff webp
    heic heif hif
    3fr arw cr2 cr3 crw dng erf iiq kdc mrw nef nrw orf pef raf rw2 rwl sr2 srf srw
    avif jxl psd wsq"""
IMAGE_SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())

# (Offset, bytes) that mark the files of each module here. Any other file is for `single`.
SIGNATURES = {
    # Canon (three), Olympus (three), Panasonic, Fujifilm and Minolta
    "raw": (
        (8, b"CR\x02"), (4, b"ftypcrx"), (6, b"HEAPCCDR"), (0, b"IIRO"), (0, b"IIRS"),
        (0, b"MMOR"), (0, b"IIU\0"), (0, b"FUJIFILM"), (0, b"\0MRM"),
    ),
    "tiff": ((0, b"II*\0"), (0, b"MM\0*"), (0, b"II+\0"), (0, b"MM\0+")),
    "pdf": ((0, b"%PDF-"),),
}  # fmt: skip
PAGED = ("tiff", "pdf")


def reader_of(file: BinaryIO) -> str:
    start = file.read(16)
    file.seek(0)
    for reader, marks in SIGNATURES.items():
        if any(start.startswith(mark, at) for at, mark in marks):
            return reader
    return "single"


@contextmanager
def open_pages(file: BinaryIO) -> Iterator[Pages]:
    """Only headers are read, and only the library that this file needs is loaded."""
    with import_module(f"{__name__}.{reader_of(file)}").open_pages(file) as pages:
        yield pages
