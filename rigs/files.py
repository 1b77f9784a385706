"""One picture, saved in every way that people's software saves one."""

import io
import struct

import cv2
import imagecodecs
import numpy as np
from PIL import Image

SHORT, LONG = 3, 4
STRIP_OFFSETS = 273


def picture(height=96, width=128):
    """Smooth enough for lossy formats, and different under every turn and mirroring."""
    coarse = np.random.default_rng(0).uniform(0, 255, (height // 16, width // 16))
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR).astype(np.uint8)


def saved(pixels, format, mode=None, **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    file = io.BytesIO()
    (image.convert(mode) if mode else image).save(file, format, **options)
    return file.getvalue()


def by_opencv(pixels, suffix):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block


def tiff(values, photometric=1, tags=()):
    """A plain TIFF of any type of number, with further tags whose values are integers."""
    height, width, *channels = values.shape
    count = channels[0] if channels else 1
    fields = {
        256: [width], 257: [height], 258: [values.itemsize * 8] * count, 259: [1],
        262: [photometric], STRIP_OFFSETS: [8], 277: [count], 278: [height], 279: [values.nbytes],
        339: ["uif".index(values.dtype.kind) + 1] * count, **dict(tags),
    }  # fmt: skip
    body, entries = values.tobytes(), b""
    for tag, numbers in sorted(fields.items()):
        kind = 1 if isinstance(numbers, bytes) else LONG if max(numbers) >> 16 else SHORT
        packed = struct.pack(f"<{len(numbers)}{' B HI'[kind]}", *numbers)
        if len(packed) > 4:
            body, packed = body + packed, struct.pack("<I", 8 + len(body))
        entries += struct.pack("<HHI", tag, kind, len(numbers)) + packed.ljust(4, b"\0")
    start = b"II*\0" + struct.pack("<I", 8 + len(body))
    return start + body + struct.pack("<H", len(fields)) + entries + bytes(4)


def dng(grey, orientation=1):
    """A camera's mosaic of a grey scene, in linear light."""
    linear = ((grey / 255) ** 2.2 * 60000).astype(np.uint16)
    tags = {274: [orientation], 33421: [2, 2], 33422: bytes([0, 1, 1, 2]), 50706: b"\1\4\0\0"}
    return tiff(linear, photometric=32803, tags=tags)


def forms(grey):
    """Each form's file, and the mean error in grey levels that it may bring."""
    deep, unit = grey.astype(np.uint16) * 257, grey / 255
    colour, deep_colour = np.dstack([grey] * 3), np.dstack([deep] * 3)
    twelve_bit_colour = np.dstack([np.rint(unit * 4095).astype(np.uint16)] * 3)
    ink = Image.merge("LA", [Image.new("L", grey.shape[::-1]), Image.fromarray(255 - grey)])
    neutral = Image.new("L", grey.shape[::-1], 128)
    lab = Image.merge("LAB", [Image.fromarray(grey), neutral, neutral])
    header = b"%d %d\n" % grey.shape[::-1]
    exact = {
        **{f"{m}.png": saved(grey, "PNG", m) for m in ("L", "LA", "P", "RGB", "RGBA")},
        **{f"{m}.tif": saved(grey, "TIFF", m) for m in ("L", "LA", "P", "RGB", "RGBA", "CMYK")},
        **{f"{m}.tif": saved(grey, "TIFF", m) for m in ("I", "F")},
        **{f"{m}.bmp": saved(grey, "BMP", m) for m in ("L", "P", "RGB", "RGBA")},
        **{f"{m}.jp2": saved(grey, "JPEG2000", m) for m in ("L", "LA", "RGB", "RGBA")},
        **{
            f"{how}.tif": saved(grey, "TIFF", compression=how)
            for how in ("tiff_lzw", "tiff_adobe_deflate", "packbits")
        },
        **{f"16-bit.{s}": by_opencv(deep, f".{s}") for s in ("png", "tif", "pgm")},
        **{f"48-bit.{s}": by_opencv(deep_colour, f".{s}") for s in ("png", "tif", "ppm")},
        "64-bit.png": by_opencv(np.dstack([deep_colour, np.full_like(deep, 65535)]), ".png"),
        "16-bit.jp2": saved(deep, "JPEG2000"),
        "codestream.j2k": saved(grey, "JPEG2000", no_jp2=True),
        "big.tif": saved(grey, "TIFF", big_tiff=True),
        "big-endian.tif": saved(deep.astype(">u2"), "TIFF"),
        "12-in-16.png": saved(np.rint(unit * 4095).astype(np.uint16), "PNG"),
        "12-in-48.png": by_opencv(twelve_bit_colour, ".png"),
        "12-in-48.ppm": by_opencv(twelve_bit_colour, ".ppm"),
        "12-in-48.jp2": imagecodecs.jpeg2k_encode(twelve_bit_colour, bitspersample=16),
        "36-bit.jp2": imagecodecs.jpeg2k_encode(twelve_bit_colour, bitspersample=12),
        "colour.ppm": saved(colour, "PPM"),
        "10-in-48.tif": tiff(np.dstack([np.rint(unit * 1023).astype(np.uint16)] * 3), 2),
        "16-bit-with-alpha.tif": tiff(np.dstack([deep, deep | 65535]), tags={338: [2]}),
        "16-bit-cmyk.tif": tiff(np.dstack([deep * 0] * 3 + [65535 - deep]), photometric=5),
        "white-is-zero.tif": tiff(255 - grey, photometric=0),
        "16-bit-white-is-zero.tif": tiff(65535 - deep, photometric=0),
        "32-bit.tif": tiff(grey.astype(np.uint32) * 0x01010101),
        "unit-float.tif": tiff(unit.astype(np.float32)),
        "double.tif": tiff(unit),
        "float-colour.tif": tiff(np.dstack([unit] * 3).astype(np.float32), photometric=2),
        "lab.tif": saved(lab, "TIFF"),
        "ink-on-nothing.png": saved(ink, "PNG"),
        "binary.pgm": saved(grey, "PPM"),
        "text.pgm": b"P2\n# by hand\n"
        + header
        + b"255\n"
        + b" ".join(b"%d" % v for v in grey.flat),
        "10-bit.pgm": b"P5\n" + header + b"1023\n" + np.rint(unit * 1023).astype(">u2").tobytes(),
        "lossless.webp": saved(colour, "WEBP", lossless=True),
        "still.gif": saved(grey, "GIF"),
        "a-png-called.jpg": saved(grey, "PNG"),
    }
    lossy = {
        **{f"{m}.jpg": saved(grey, "JPEG", m, quality=95) for m in ("L", "RGB", "CMYK")},
        "progressive.jpg": saved(colour, "JPEG", quality=95, progressive=True),
        "with-preview.jpg": saved(
            colour, "MPO", quality=95, save_all=True, append_images=[Image.new("RGB", (8, 8))]
        ),
        "jpeg.tif": saved(colour, "TIFF", compression="jpeg", quality=95),
        "ycbcr.tif": saved(colour, "TIFF", "YCbCr", compression="tiff_lzw"),
        "plain-ycbcr.tif": saved(colour, "TIFF", "YCbCr"),
        "scan.pdf": saved(colour, "PDF", quality=95, resolution=300),
        "lossy.webp": saved(colour, "WEBP", quality=95),
    }
    return {n: (file, 0) for n, file in exact.items()} | {n: (f, 1.5) for n, f in lossy.items()}
