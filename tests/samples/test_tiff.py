"""TIFFs as tifffile writes them, which is every way that the format allows."""

import io
import logging
import random
import struct
from itertools import chain

import imagecodecs
import numpy as np
import pytest
import tifffile

from rigs import files
from vestigia import InputError
from vestigia.samples.decode import decode, page_count

GREY = files.picture(48, 80)
GREY[:4, :4], GREY[-4:, -4:] = 0, 255
# Each sample type, with the values that stand for black and white.
RANGES = [
    ("u1", 0, 255), ("u2", 0, 65535), ("u2", 0, 4095), ("u4", 0, 2**32 - 1), ("u8", 0, 255),
    ("i1", -128, 127), ("i2", -32768, 32767), ("i2", 0, 32767), ("i4", -1000, 1000),
    ("f2", 0, 1), ("f4", 0, 1), ("f4", 0, 255), ("f8", -1, 1),
]  # fmt: skip
COMPRESSIONS = [None, "zlib", "lzw", "packbits", "zstd", "lzma"]


def written(*pages, **options):
    file = io.BytesIO()
    whole = {name: options.pop(name) for name in ("byteorder", "bigtiff") if name in options}
    with tifffile.TiffWriter(file, **whole) as writer:
        for values, own in pages:
            writer.write(values, metadata=None, **options, **own)
    return file.getvalue()


def any_form(chance):
    dtype, black, white = chance.choice(RANGES)
    photometric = chance.choice(["minisblack", "miniswhite", "rgb", "separated"])
    shown = 255 - GREY if photometric in ("miniswhite", "separated") else GREY
    plane = black + shown / 255 * (white - black)
    empty = np.full_like(plane, black)
    planes = {"rgb": [plane] * 3, "separated": [empty] * 3 + [plane]}.get(photometric, [plane])
    options = {"photometric": photometric, "compression": chance.choice(COMPRESSIONS)}
    if extra := chance.choice([None, None, "unassalpha", "assocalpha", "unspecified"]):
        planes.append(empty if extra == "unspecified" else np.full_like(plane, white))
        options["extrasamples"] = [extra]
    values = np.stack(planes, axis=0 if (is_planar := chance.random() < 0.5) else -1)
    if len(planes) > 1:
        options["planarconfig"] = "separate" if is_planar else "contig"
    if options["compression"] in ("zlib", "lzw") and dtype != "u8":
        options["predictor"] = chance.random() < 0.5
    options |= chance.choice([{}, {"rowsperstrip": 7}, {"tile": (32, 48)}])
    options |= {"byteorder": chance.choice("<>"), "bigtiff": chance.random() < 0.5}
    values = (values if dtype[0] == "f" else values.round()).astype(dtype).squeeze()
    return written((values, {}), **options), (dtype, white, options)


@pytest.mark.parametrize("seed", range(8))
def test_any_sample_type_layout_and_compression_gives_the_picture(seed):
    chance = random.Random(seed)
    for _ in range(60):
        content, form = any_form(chance)
        assert np.abs(decode(content).pixels.astype(int) - GREY).max() <= 1, form
        with pytest.raises(InputError, match="damaged or cut short"):
            decode(content[: chance.randrange(8, len(content) * 9 // 10)])
            pytest.fail(str(form))


@pytest.mark.parametrize("compression", ["jpeg", "jpeg2000", "png", "webp"])
def test_compressions_made_for_pictures(compression):
    colour = np.dstack([GREY] * 3)
    content = written((colour, {}), photometric="rgb", compression=compression)
    assert np.abs(decode(content).pixels.astype(int) - GREY).mean() < 1.5


@pytest.mark.parametrize("photometric", [0, 1])
def test_a_fax_of_any_width_is_black_on_white(photometric):
    ink = np.random.default_rng(0).random((90, 83)) > 0.7
    content = files.saved(ink, "TIFF", compression="group4", tiffinfo={262: photometric})
    assert np.array_equal(decode(content).pixels, ink * 255)


def test_subsampled_ycbcr():
    blocks = GREY.reshape(24, 2, 40, 2).transpose(0, 2, 1, 3).reshape(24, 40, 4)
    packed = np.dstack([blocks, np.full((24, 40, 2), 128, np.uint8)])
    tags = {256: [80], 257: [48], 258: [8] * 3, 277: [3], 278: [48], 339: [1] * 3, 530: [2, 2]}
    assert np.array_equal(decode(files.tiff(packed, 6, tags)).pixels, GREY)


def test_four_bit_grey():
    packed = np.frombuffer(imagecodecs.packints_encode(GREY >> 4, 4), np.uint8).reshape(48, 40)
    assert np.array_equal(
        decode(files.tiff(packed, 1, {256: [80], 258: [4]})).pixels, GREY // 16 * 17
    )


def test_a_thumbnail_may_come_first():
    content = written((GREY[::8, ::8], {"subfiletype": 1}), (GREY, {}))
    assert page_count(content) == 1
    assert np.array_equal(decode(content).pixels, GREY)


def test_each_page_of_a_long_file_is_its_own_even_after_the_file_has_changed(tmp_path):
    for count in (12, 14):
        pictures = [np.roll(GREY, count + n, axis=1) for n in range(count)]
        pages = [((each[::8], {"subfiletype": 1}), (each, {})) for each in pictures]
        (path := tmp_path / "long.tif").write_bytes(written(*chain(*pages), compression="lzw"))
        assert page_count(path) == count
        for number, picture in enumerate(pictures, start=1):
            assert np.array_equal(decode(path, number).pixels, picture)


def test_a_junk_pointer_to_a_next_page_is_passed_over_quietly(caplog):
    content = files.tiff(GREY)[:-4] + struct.pack("<I", 76_800_000)
    with caplog.at_level(logging.WARNING):
        assert page_count(content) == 1
        assert np.array_equal(decode(content).pixels, GREY)
        assert not caplog.records
        tifffile.imread(io.BytesIO(content))
        assert caplog.records  # The caller's own use of tifffile is not silenced.


def test_pixels_that_are_no_picture_are_refused_for_what_they_are():
    with pytest.raises(InputError, match="kind of pixels"):
        decode(written((GREY.astype(np.complex64), {})))
