import cv2
import numpy as np
import pytest

from vestigia.samples.ruler import read_ruler
from vestigia.synthetic.marks import turn

# Each graduation is {pitch: tick length}, in millimetres.
METRIC = {1: 3, 5: 4.5, 10: 6}
INCHES = {
    "sixteenths": {25.4 / 16: 3, 25.4 / 8: 4, 25.4 / 4: 5, 12.7: 6.5, 25.4: 8},
    "sixteenths as long as eighths": {25.4 / 16: 3, 25.4 / 4: 4.5, 12.7: 6, 25.4: 8},
    "sixteenths without quarters": {25.4 / 16: 3.5, 12.7: 6, 25.4: 8},
    "thirty-seconds": {25.4 / 32: 2, 25.4 / 16: 3, 25.4 / 8: 4, 25.4 / 4: 5, 12.7: 6, 25.4: 8},
    "eighths": {25.4 / 8: 3, 25.4 / 4: 4.5, 12.7: 6, 25.4: 8},
}
NOT_TO_BE_READ = {
    "tenths": {2.54: 3.5, 12.7: 5.5, 25.4: 7.5},
    "centimetres and decimetres": {10: 4, 50: 7, 100: 10},
    "a comb": {5: 6},
}
FINE_PX_PER_MM = 12


def photograph(px_per_mm, *graduations, angle_deg=0, length_mm=130, size=None, seed=0):
    """Drawn rulers on a mottled floor, and the map from the picture to the rulers' millimetres."""
    rulers = np.full(
        (len(graduations), 20 * FINE_PX_PER_MM, length_mm * FINE_PX_PER_MM), 225, np.uint8
    )
    for ruler, graduation in zip(rulers, graduations, strict=True):
        for pitch, length in graduation.items():
            for x in (np.arange(5, length_mm - 3, pitch) * FINE_PX_PER_MM).round().astype(int):
                ruler[: round(length * FINE_PX_PER_MM), x - 1 : x + 2] = 20
    drawn = cv2.GaussianBlur(np.vstack(rulers), (0, 0), 0.4 * FINE_PX_PER_MM / px_per_mm)
    size = size or (round(1.2 * length_mm * px_per_mm),) * 2
    rng = np.random.default_rng(seed)
    pixels = cv2.resize(
        rng.integers(60, 160, (40, 40), np.uint8), size, interpolation=cv2.INTER_CUBIC
    )
    centre = np.array(drawn.shape[::-1]) / 2
    matrix = cv2.getRotationMatrix2D(centre, angle_deg, px_per_mm / FINE_PX_PER_MM)
    matrix[:, 2] += np.array(size) / 2 - centre
    cv2.warpAffine(drawn, matrix, size, pixels, borderMode=cv2.BORDER_TRANSPARENT)
    pixels += rng.integers(0, 10, pixels.shape, np.uint8)
    return pixels, cv2.invertAffineTransform(matrix) / FINE_PX_PER_MM


@pytest.mark.parametrize("px_per_mm", [1.6, 2.3, 3, 4, 7, 12])
@pytest.mark.parametrize(
    ("angle_deg", "inverted"), [(0, False), (90, True), (33, False), (197, True)]
)
def test_reads_two_ticks_at_any_size_angle_and_polarity(px_per_mm, angle_deg, inverted):
    pixels, to_mm = photograph(px_per_mm, METRIC, angle_deg=angle_deg)
    reading = read_ruler(255 - pixels if inverted else pixels)
    assert reading.ppi == pytest.approx(25.4 * px_per_mm, rel=0.005)
    along, across = to_mm @ np.array([(*reading.start, 1), (*reading.end, 1)]).T
    assert along == pytest.approx(5 * np.round(along / 5), abs=0.3)
    assert np.all((across > 0) & (across < METRIC[5] + 0.3))
    assert reading.length_mm >= 80


@pytest.mark.parametrize("name", NOT_TO_BE_READ)
@pytest.mark.parametrize("px_per_mm", [0.7, 1.3, 2, 2.6, 4, 8])
def test_other_graduations_give_no_reading(name, px_per_mm):
    length_mm = 500 if px_per_mm < 1.5 else 180
    pixels, _ = photograph(px_per_mm, NOT_TO_BE_READ[name], angle_deg=8, length_mm=length_mm)
    assert read_ruler(pixels) is None


@pytest.mark.parametrize("name", INCHES)
@pytest.mark.parametrize("px_per_mm", [0.7, 1.3, 2.6, 8])
def test_inches_are_read_rightly_if_they_are_read_and_always_when_clear(name, px_per_mm):
    length_mm = 500 if px_per_mm < 1.5 else 180
    pixels, _ = photograph(px_per_mm, INCHES[name], angle_deg=8, length_mm=length_mm)
    reading = read_ruler(pixels if px_per_mm < 8 else 255 - pixels)
    assert reading or px_per_mm < 8
    assert not reading or reading.ppi == pytest.approx(25.4 * px_per_mm, rel=0.005)


@pytest.mark.parametrize("rows", [1, 2])
def test_a_chequered_bar_is_read_as_centimetres_and_says_so(rows):
    pixels = np.full((300, 700), 120, np.uint8)
    y, x = np.indices((20 * rows, 480))
    pixels[100 : 100 + len(y), 90:570] = np.where((x // 40 + y // 20) % 2, 25, 230)
    reading = read_ruler(turn(pixels, 17, 120))
    assert reading.is_chequered
    assert reading.ppi == pytest.approx(101.6, rel=0.01)


def test_an_l_shaped_scale_gives_the_perspective():
    flat = np.full((1000, 1000), 110, np.uint8)
    arm = photograph(5, METRIC, size=(680, 90))[0]
    flat[100:190, 200:880], flat[200:880, 100:190] = arm, arm.T
    tilt = np.array([[1, 0.08, 0], [0, 1, 0], [1.2e-4, 1.5e-4, 1]])
    corner = read_ruler(cv2.warpPerspective(flat, tilt, flat.shape, borderValue=110)).corner
    seen = cv2.perspectiveTransform(np.array([corner.corners]), np.linalg.inv(tilt))[0] / 5
    lengths = np.linalg.norm(seen[[1, 2, 3, 0, 2]] - seen[[0, 1, 2, 3, 0]], axis=1)
    sides = corner.width_mm, corner.height_mm
    assert lengths == pytest.approx([*sides, *sides, np.hypot(*sides)], rel=0.01)
    assert read_ruler(arm).corner is None


@pytest.mark.parametrize("other", ["sixteenths", "tenths"])
def test_a_dual_ruler_gives_one_scale(other):
    pixels, _ = photograph(4, (INCHES | NOT_TO_BE_READ)[other], METRIC)
    assert read_ruler(pixels).ppi == pytest.approx(101.6, rel=0.005)


def test_half_millimetres_do_not_halve_the_scale():
    pixels, _ = photograph(10, {0.5: 1.5} | METRIC)
    assert read_ruler(pixels).ppi == pytest.approx(254, rel=0.005)


def test_a_short_ruler_in_a_large_photograph():
    pixels, _ = photograph(6, METRIC, angle_deg=-20, length_mm=70, size=(3000, 2000))
    assert read_ruler(pixels).ppi == pytest.approx(152.4, rel=0.005)


def test_a_ruler_in_perspective_is_read_between_its_own_ticks():
    pixels, to_mm = photograph(4, METRIC)
    tilt = np.array([[1, 0, 0], [0, 1, 0], [8e-5, 0, 1]])
    reading = read_ruler(cv2.warpPerspective(pixels, tilt, pixels.shape))
    ends = cv2.perspectiveTransform(np.array([[reading.start, reading.end]]), np.linalg.inv(tilt))
    assert np.ptp(cv2.transform(ends, to_mm)[0, :, 0]) == pytest.approx(
        reading.length_mm, rel=0.005
    )


def test_rulers_that_disagree_give_no_reading():
    near, far = (photograph(px_per_mm, METRIC, size=(600, 200))[0] for px_per_mm in (4, 3))
    assert read_ruler(near) and read_ruler(far)
    assert read_ruler(np.vstack([near, far])) is None


@pytest.mark.parametrize("pitch", [6, 10, 20, 45])
def test_stripes_tiles_and_chequers_give_no_reading(pitch):
    y, x = np.indices((400, 500))
    stripes = (x % pitch < 2) & (abs(y - 200) < 30)
    tiles = (x % pitch < 2) | (y % pitch < 2)
    bricks = ((x + y // pitch * pitch) % (2 * pitch) < 2) | (y % pitch < 2)
    chequers = (x // pitch + y // pitch) % 2 == 0
    for pattern in stripes, tiles, bricks, chequers:
        assert read_ruler(np.where(pattern, 30, 220).astype(np.uint8)) is None


@pytest.mark.parametrize("shape", [(1, 1), (3, 5000), (5000, 12), (60, 60), (300, 400)])
def test_blank_noisy_and_tiny_pictures_give_no_reading(shape):
    assert read_ruler(np.zeros(shape, np.uint8)) is None
    assert read_ruler(np.random.default_rng(0).integers(0, 256, shape, np.uint8)) is None


@pytest.mark.parametrize(
    ("name", "ppi"), [("images/pair3-L_1.jpg", 100), ("as-scanned/boots-a-L_5.tiff", 300)]
)
def test_real_scans(data, name, ppi):
    pixels = cv2.imread(data / "scans" / name, cv2.IMREAD_GRAYSCALE)
    assert read_ruler(pixels).ppi == pytest.approx(ppi, rel=0.02)
