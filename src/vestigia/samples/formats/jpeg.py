"""JPEG, decoded by libjpeg-turbo, which also says whether the data is whole."""

import io
import math
import re
from functools import partial

import numpy as np
import simplejpeg
from PIL.JpegImagePlugin import JpegImageFile

from vestigia.samples.colour import reduction
from vestigia.samples.grey import Pixels, from_image

END_MARKER = b"\xff\xd9"
# The first marker that can be no part of the scans, or of the tables between them.
END_OF_SCANS = re.compile(rb"\xff[^\x00\xc4\xcc\xd0-\xd7\xda-\xdd\xfe\xff]")
# The decoder's words for lost pixels. Its other complaints are of harmless slips in the header.
LOST_DATA = re.compile(r"premature end|bad \w+ code|instead of RST", re.IGNORECASE)
LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0x(d[0-79])")
# Some cameras pad a scan with a few bytes. More than this means that the decoder lost its place.
MAX_PADDING_BYTES = 64


def read(content: bytes) -> Pixels:
    try:
        height, width, channels, _ = simplejpeg.decode_jpeg_header(content)
        if channels not in ("CMYK", "YCCK"):
            in_colour = partial(_colour, content, height, width)
            return Pixels(_luminance(content), None if channels == "Gray" else in_colour)
    except ValueError:
        pass  # Damaged, or only unusual: `check_whole` tells which.
    image = JpegImageFile(io.BytesIO(check_whole(content) + END_MARKER))
    return from_image(image)


def check_whole(content: bytes) -> bytes:
    """The file as far as its scans go. Raises ValueError if they do not hold every pixel."""
    header = io.BytesIO(content)
    JpegImageFile(header)  # Reads up to the first scan
    end = END_OF_SCANS.search(content, header.tell())
    scans, is_closed = content[: end.start() if end else None], end and end[0] == END_MARKER
    if _complaint(scans):
        # Zeros, as a failed copy leaves, would decode as noise.
        complaint = _complaint(scans.rstrip(b"\0"))
        left_over = LEFT_OVER.search(complaint)
        is_trailer = left_over and left_over[2] == "d9" and not is_closed
        is_astray = left_over and int(left_over[1]) > MAX_PADDING_BYTES and not is_trailer
        if is_astray or LOST_DATA.search(complaint):
            raise ValueError(complaint)
    return scans


def _luminance(content: bytes) -> np.ndarray:
    return simplejpeg.decode_jpeg(content, "GRAY", strict=True)[..., 0]


def _colour(content: bytes, height: int, width: int) -> np.ndarray:
    """The decoder reduces as it goes, by a half, a quarter or an eighth most quickly."""
    factor = min(8, 2 ** int(math.log2(reduction(height, width))))
    least = {"min_height": height // factor, "min_width": width // factor} if factor > 1 else {}
    return simplejpeg.decode_jpeg(content, "RGB", **least)


def _complaint(scans: bytes) -> str:
    try:
        _luminance(scans + END_MARKER)
    except ValueError as error:
        return str(error)
    return ""
