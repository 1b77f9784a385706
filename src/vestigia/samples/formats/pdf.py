"""Scans in a PDF. Each page is drawn by PDFium at the resolution at which it was scanned."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import BinaryIO

import pypdfium2 as pdfium
from pypdfium2 import raw as pdfium_c

from vestigia import limits
from vestigia.errors import InputError
from vestigia.samples.formats import jpeg
from vestigia.samples.formats.page import Page, Pages, Resolution
from vestigia.samples.grey import Pixels, from_array

POINTS_PER_INCH = 72
# A picture that covers less of its page than this is a logo or a signature.
MIN_SHARE_OF_PAGE = 0.05
WHITE = (255, 255, 255, 255)

# PDFium must never be called from two threads at once, even for different documents.
_lock = threading.RLock()


@contextmanager
def open_pages(file: BinaryIO) -> Iterator[Pages]:
    with _lock:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium_c.FPDF_ERR_PASSWORD:
                raise InputError("the PDF has a password; save a copy without one") from error
            raise
        count = len(document)
    try:
        yield [partial(_page, document, number) for number in range(count)]
    finally:
        with _lock:
            document.close()


def _page(document: pdfium.PdfDocument, number: int) -> Page:
    with _lock, closing(document[number]) as page:
        ppi = max(_resolutions(page), default=None)
        if ppi is None:
            raise InputError("the page holds no scanned picture")
        width, height = (max(1, round(side * ppi / POINTS_PER_INCH)) for side in page.get_size())
    draw = partial(_pixels, document, number, width, height)
    return Page(width, height, draw, Resolution(ppi, ppi, 1.0), stored_bytes_per_pixel=7)


def _pictures(page: pdfium.PdfPage) -> Iterator[pdfium.PdfImage]:
    return page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE])


def _resolutions(page: pdfium.PdfPage) -> Iterator[float]:
    """Pixels per inch, along each side of each large picture."""
    for picture in _pictures(page):
        size, matrix, holder = picture.get_px_size(), picture.get_matrix(), picture
        limits.PIXELS.check(math.prod(size), "the image")
        while holder := holder.container:
            matrix = matrix.multiply(holder.get_matrix())
        sides = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        if math.prod(sides) > MIN_SHARE_OF_PAGE * math.prod(page.get_size()):
            yield from (px / pt * POINTS_PER_INCH for px, pt in zip(size, sides, strict=True))


def _pixels(document: pdfium.PdfDocument, number: int, width: int, height: int) -> Pixels:
    with _lock, closing(document[number]) as page:
        for picture in _pictures(page):
            if picture.get_filters(skip_simple=True) == ["DCTDecode"]:  # PDFium draws any part
                jpeg.check_whole(bytes(picture.get_data(decode_simple=True)))
        # Not `page.render`, which rounds the size up, and so would blur every pixel of the scan.
        bitmap = pdfium.PdfBitmap.new_native(width, height, pdfium_c.FPDFBitmap_BGR)
        with closing(bitmap):
            bitmap.fill_rect(WHITE, 0, 0, width, height)
            pdfium_c.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0)
            return from_array(bitmap.to_numpy()[..., ::-1])
