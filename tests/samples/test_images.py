import struct
import subprocess
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin

from rigs import files
from rigs.files import exif, saved
from vestigia import InputError, VestigiaError
from vestigia.samples import colour, memory
from vestigia.samples.decode import decode, encode_array
from vestigia.samples.inputs import collect_one

Tag = ExifTags.Base
pytestmark = pytest.mark.filterwarnings("ignore:Corrupt EXIF")

GREY = files.picture()
FORMS = files.forms(GREY)


def error_of(pixels, expected=GREY):
    assert (pixels.dtype, pixels.shape) == (np.uint8, expected.shape)
    return np.abs(pixels.astype(int) - expected).mean()


def likeness(pixels, expected=GREY):
    return np.corrcoef(pixels.ravel(), expected.ravel())[0, 1]


@pytest.mark.parametrize("name", FORMS)
def test_every_format_depth_and_colour_mode_gives_the_same_pixels(name, tmp_path, monkeypatch):
    content, tolerance = FORMS[name]
    assert error_of(decode(content).pixels) <= tolerance
    monkeypatch.setattr(colour, "BAND_PIXELS", 1000)
    (tmp_path / name).write_bytes(content)
    assert error_of(decode(tmp_path / name).pixels) <= tolerance


@pytest.mark.parametrize("how", [("PNG", None), ("BMP", None), ("PPM", None), ("TIFF", "group4")])
def test_one_bit_images_are_black_and_white(how):
    content = saved(GREY > 127, how[0], compression=how[1])
    assert error_of(decode(content).pixels, (GREY > 127) * 255) == 0


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32, np.float32])
def test_signed_pixels_keep_their_order(dtype):
    assert likeness(decode(files.tiff((GREY - 128.0).astype(dtype))).pixels) > 0.999


def test_floats_a_little_over_one_are_not_taken_for_black():
    assert np.ptp(decode(encode_array(GREY / 200)).pixels) > 200


@pytest.mark.parametrize(
    "array",
    [
        GREY / 255,
        GREY.astype(np.int64),
        GREY.astype(np.uint16) * 257,
        np.asfortranarray(GREY),
        GREY[..., None],
        np.dstack([GREY / 255] * 3),
        np.dstack([GREY] * 3 + [np.ones(GREY.shape)]),
    ],
)
def test_arrays_of_any_type_give_the_same_pixels(array):
    assert error_of(decode(encode_array(array)).pixels) == 0


@pytest.mark.parametrize("array", [np.ones(9), np.ones((0, 9)), GREY * 1j, GREY * np.nan])
def test_an_array_that_is_no_image_is_refused(array):
    with pytest.raises(InputError):
        collect_one(array).load()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_orientation_tag_is_obeyed(format, orientation):
    tags, image = exif({Tag.Orientation: orientation}), Image.fromarray(GREY)
    content = saved(GREY, format, exif=tags, quality=95) if format != "TIFF" else None
    image.getexif()[Tag.Orientation] = orientation
    upright = np.asarray(ImageOps.exif_transpose(image))
    assert error_of(decode(content or saved(GREY, "TIFF", exif=tags)).pixels, upright) < 1.5


@pytest.mark.parametrize("values", [GREY / 255, np.dstack([GREY * np.uint16(16)] * 3)])
def test_deep_tiffs_are_turned_upright_too(values):
    content = files.tiff(values, photometric=values.ndim - 1, tags={Tag.Orientation: [6]})
    assert error_of(decode(content).pixels, np.rot90(GREY, -1)) < 1


def test_damaged_metadata_does_not_spoil_the_pixels():
    assert (
        error_of(decode(saved(GREY, "PNG", exif=b"Exif\0\0nonsense", dpi=(300, 300))).pixels) == 0
    )


def tagged(across, down, unit):
    return {Tag.XResolution: across, Tag.YResolution: down, Tag.ResolutionUnit: unit}


CAMERA = {Tag.Make: "Maker"} | tagged(300, 300, unit=2)


@pytest.mark.parametrize(
    ("content", "ppi"),
    [
        *((saved(GREY, f, dpi=(300, 300)), 300) for f in ("JPEG", "PNG", "TIFF", "BMP")),
        *((saved(GREY, f), None) for f in ("JPEG", "PNG", "TIFF", "BMP", "WEBP")),
        (saved(GREY, "TIFF", resolution=118.11, resolution_unit=3), 300),
        (saved(GREY, "TIFF", exif=exif(CAMERA)), 300),  # A scanner
        (saved(GREY, "TIFF", exif=exif(CAMERA | {Tag.ExposureTime: 0.01})), None),
        *((saved(GREY, f, dpi=(300, 300), exif=exif(CAMERA)), None) for f in ("JPEG", "PNG")),
        (saved(GREY, "JPEG", dpi=(72, 72)), None),
        (saved(GREY, "JPEG", exif=exif(tagged(300, 300, unit=2))), 300),
        (saved(GREY, "JPEG", exif=exif(tagged(300, 300, unit=1))), None),
        (saved(GREY, "TIFF", exif=exif(tagged(300, 300, unit=1))), None),
        (saved(GREY, "PNG", dpi=(300, 3)), None),
        (saved(GREY, "TIFF", resolution=TiffImagePlugin.IFDRational(0, 0)), None),
        (saved(GREY, "PNG", dpi=(9000, 9000)), None),  # A third of a millimetre across
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_resolution_tag_counts_only_where_it_can_be_a_measurement(tmp_path, content, ppi):
    (path := tmp_path / "image").write_bytes(content)
    read = collect_one(path).load(plausible_mm=(5, 100)).picture
    assert (read.ppi, read.scale_source) == (ppi, "tag" if ppi else "unknown")
    given = collect_one(path, ppi=50).load(plausible_mm=(5, 100)).picture
    assert (given.ppi, given.scale_source) == (50, "given")


@pytest.mark.parametrize(
    ("format", "options", "ppi"),
    [
        *((f, {"dpi": (600, 300)}, 600) for f in ("JPEG", "PNG", "TIFF", "BMP")),
        ("JPEG", {"exif": exif(tagged(600, 300, unit=2))}, 600),
        ("TIFF", {"exif": exif(tagged(2, 1, unit=1))}, None),
    ],
)
def test_unequal_resolutions_give_square_pixels(format, options, ppi):
    decoded = decode(saved(Image.fromarray(GREY).reduce((1, 2)), format, **options))
    assert (error_of(decoded.pixels) < 2, decoded.tagged_ppi) == (True, ppi)


def test_pixels_are_squared_before_they_are_turned():
    tags = exif(tagged(600, 300, unit=2) | {Tag.Orientation: 6})
    content = saved(Image.fromarray(GREY).reduce((1, 2)), "TIFF", exif=tags)
    assert error_of(decode(content).pixels, np.rot90(GREY, -1)) < 1


def test_a_pngs_orientation_may_follow_its_pixels():
    chunk = b"eXIf" + exif({Tag.Orientation: 3}).tobytes().removeprefix(b"Exif\0\0")
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    plain = saved(GREY, "PNG")
    assert error_of(decode(plain[:-12] + chunk + plain[-12:]).pixels, np.rot90(GREY, 2)) == 0


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float32])
@pytest.mark.parametrize(("floor", "stray"), [(30_000, None), (0, 65_535), (30_000, 0)])
def test_a_narrow_range_or_a_stray_pixel_leaves_the_picture(dtype, floor, stray):
    values = (GREY.astype(dtype) * 3 + floor).astype(dtype)
    if stray is not None:
        values[5, 5] = stray
    pixels = decode(files.tiff(values)).pixels
    assert (likeness(pixels) > 0.995, np.ptp(pixels[10:]) > 150) == (True, True)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_jpeg_is_read_if_and_only_if_it_holds_every_pixel(mode, options):
    noisy = np.random.default_rng(0).normal(GREY, 9).clip(0, 255).astype(np.uint8)
    whole = saved(noisy, "JPEG", mode, quality=95, **options)
    unclosed, end, half = whole[:-2], whole[-2:], len(whole) // 2
    trailer = np.random.default_rng(1).bytes(5000)
    odd_header = whole.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1)
    for content in (
        unclosed,
        unclosed + trailer,
        whole + trailer,
        unclosed + bytes(999),
        odd_header,
    ):
        assert error_of(decode(content).pixels, decode(whole).pixels) == 0
    zeroed = whole[:half] + bytes(half)
    for content in (whole[:half], whole[:half] + end, zeroed, zeroed + end, whole[:half] + trailer):
        with pytest.raises(InputError, match="damaged"):
            decode(content)


def test_a_jpeg_that_ends_in_flat_paper_is_not_taken_for_a_zeroed_one():
    paper = np.vstack([GREY, np.full((800, GREY.shape[1]), 255, np.uint8)])
    whole = saved(paper, "JPEG", quality=95, optimize=True)
    assert bytes(99) in whole[-120:]
    assert error_of(decode(whole[:-2]).pixels, paper) < 1


def declaring(width, height):
    """A PNG that holds far fewer pixels than it says."""
    content = bytearray(saved(GREY, "PNG"))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


@pytest.mark.parametrize("side", [16_000, 30_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    deep = files.tiff(GREY / 255, tags={256: [side], 257: [side]})
    for content in (declaring(side, side), deep, b"P5 %d %d 255 " % (side, side)):
        with pytest.raises(InputError, match=r"limit of 250 megapixels.*VESTIGIA_MAX_MEGAPIXELS"):
            decode(content)


def test_an_a3_scan_passes_the_header():
    with pytest.raises(InputError, match="cut short"):
        decode(declaring(11_693, 16_535)[:200])


def test_the_callers_pillow_is_left_as_it_was(tmp_path):
    script = """if True:
        import sys, warnings, numpy
        from PIL import Image
        def settings():
            return Image.MAX_IMAGE_PIXELS, Image.core.get_block_size(), list(warnings.filters)
        before = settings()
        from vestigia.samples.inputs import collect
        assert len([source.load() for source in collect(sys.argv[1])]) == 4
        assert settings() == before
    """
    for format in ("PNG", "JPEG", "TIFF", "PDF"):
        (tmp_path / format).write_bytes(saved(GREY, format))
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)


def test_limits_can_be_changed(monkeypatch):
    content = saved(GREY, "BMP")
    for variable in ("VESTIGIA_MAX_MEGAPIXELS", "VESTIGIA_MAX_IMAGE_MB"):
        monkeypatch.setenv(variable, "0.01")
        with pytest.raises(InputError, match=f"limit of 0.01 .*{variable}"):
            decode(content)
        monkeypatch.setenv(variable, "many")
        with pytest.raises(VestigiaError, match=f"{variable} must be a positive number"):
            decode(content)
        monkeypatch.setenv(variable, "0.02")
        assert error_of(decode(content).pixels) == 0


def test_no_file_that_is_cut_short_is_accepted():
    for name, (content, _) in FORMS.items():
        with pytest.raises(InputError):
            decode(content[: len(content) * 6 // 10])
            pytest.fail(name)


@pytest.mark.parametrize("format", ["TIFF", "PDF", "PNG", "WEBP", "GIF"])
def test_further_pages_are_never_dropped_silently(format):
    content = saved(GREY, format, save_all=True, append_images=[Image.fromarray(255 - GREY)])
    with pytest.raises(InputError, match=r"2 pages|several frames"):
        decode(content)


def test_a_scanners_preview_is_not_a_second_page():
    preview = Image.fromarray(GREY[::8, ::8])
    preview.encoderinfo = {"tiffinfo": {Tag.NewSubfileType: 1}}
    assert error_of(decode(saved(GREY, "TIFF", save_all=True, append_images=[preview])).pixels) == 0


def test_a_blank_image_has_no_usable_detail_but_a_faint_or_fine_one_has():
    speck = np.full((600, 800), 200, np.uint8)
    noisy = np.random.default_rng(0).normal(speck, 3).astype(np.uint8)
    fine = (np.indices(speck.shape).sum(axis=0) % 2 * 255).astype(np.uint8)
    faint = 120 + files.picture(*speck.shape) // 20
    speck[5, 5] = 0
    for pixels in (np.zeros_like(speck), speck, noisy, noisy.astype(np.uint16) * 257):
        with pytest.raises(InputError, match="no usable detail"):
            decode(encode_array(pixels))
    for pixels in (fine, faint):
        assert error_of(decode(encode_array(pixels)).pixels, pixels) == 0


def test_heic_is_read_upright():
    pytest.importorskip("pillow_heif").register_heif_opener()
    content = saved(GREY, "HEIF", "RGB", quality=95, exif=exif({Tag.Orientation: 6}).tobytes())
    assert error_of(decode(content).pixels, np.rot90(GREY, -1)) < 2


def test_camera_raw_is_developed_upright():
    pytest.importorskip("rawpy")
    decoded = decode(files.dng(GREY, orientation=6))
    assert likeness(decoded.pixels, np.rot90(GREY, -1)) > 0.98
    assert decoded.tagged_ppi is None


@pytest.mark.parametrize(
    ("content", "module", "extra"),
    [
        (b"\0\0\0\x18ftypheic" + bytes(99), "pillow_heif", "heic"),
        (b"FUJIFILMCCD-RAW " + bytes(99), "rawpy", "raw"),
        (files.dng(GREY), "rawpy", "raw"),
        # As Nikon and Sony write: the first page is a preview that Pillow could open.
        (files.tiff(GREY, tags={Tag.NewSubfileType: [1], Tag.SubIFDs: [8]}), "rawpy", "raw"),
    ],
    ids=["heic", "raf", "dng", "nef"],
)
def test_a_missing_extra_is_named(monkeypatch, content, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"vestigia\[{extra}\]"):
        decode(content)


def test_large_images_take_turns_and_small_ones_do_not():
    def meet(share):
        """Whether two threads, each needing this share of the budget, are ever in at once."""
        both = threading.Barrier(2)

        def enter(_):
            with memory.room_for(share * memory.BUDGET_BYTES), memory.room_for(10**12):
                try:
                    both.wait(timeout=0.1 if share > 0.5 else 30)
                except threading.BrokenBarrierError:
                    return False
            return True

        with ThreadPoolExecutor(2) as pool:
            return any(pool.map(enter, range(2)))

    assert [meet(share) for share in (0.4, 0.6, 3)] == [True, False, False]
