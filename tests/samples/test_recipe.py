import contextlib
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vestigia.errors import InputError
from vestigia.samples.preparation import prepare
from vestigia.samples.recipe import parse_recipe, read_recipe
from vestigia.samples.sample import Picture

PIXELS = np.random.default_rng(0).integers(0, 256, (90, 120), np.uint8)
RECTANGLE = {"corners": [[20, 15], [95, 20], [105, 75], [12, 70]], "width_mm": 80, "height_mm": 50}
PAINT = [{"points": [[30, 30], [60, 40]], "radius_px": 6}]
FULL = {"paint": PAINT, "rectangle": RECTANGLE, "angle_deg": 17, "crop": [10, 10, 100, 80]}


def prepared(recipe, pixels=PIXELS, ppi=None):
    return prepare(Picture(pixels, ppi, "tag"), parse_recipe(recipe))


def test_crops_and_quarter_turns_change_no_pixel():
    assert (prepared({"crop": [10, 20, 70, 500]}).pixels == PIXELS[20:, 10:70]).all()
    for quarters in (1, 2, -1):
        turned = prepared({"angle_deg": 90 * quarters})
        assert (turned.pixels == np.rot90(PIXELS, quarters)).all()
        assert turned.mask is None


def test_a_quarter_turn_loses_nothing_when_one_side_is_odd():
    turned = prepared({"angle_deg": 90}, PIXELS[1:])
    assert (turned.pixels == np.rot90(PIXELS[1:])).all()


def test_a_ruler_overrides_any_other_scale_and_is_named():
    picture = prepared({"ruler": {"points": [[0, 0], [30, 40]], "length_mm": 25.4}}, ppi=300)
    assert (picture.ppi, picture.scale_source) == (pytest.approx(50), "ruler")
    assert prepared({"angle_deg": 5}, ppi=300).ppi == 300


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 3, 0, 1), (1, 0, 3, 2), (3, 2, 1, 0)])
def test_corners_in_any_direction_never_mirror_or_turn(order):
    corners = [RECTANGLE["corners"][n] for n in order]
    first, other = (
        prepared({"rectangle": r}) for r in (RECTANGLE, RECTANGLE | {"corners": corners})
    )
    assert np.abs(first.pixels.astype(int) - other.pixels).mean() < 0.5


@pytest.mark.parametrize("recipe", [{"paint": PAINT}, FULL])
def test_what_is_painted_out_leaves_no_trace(recipe):
    hidden = ~prepared({"paint": PAINT}).mask
    assert (hidden[35, 45], hidden[10, 10]) == (True, False)
    first, second = prepared(recipe), prepared(recipe, np.where(hidden, 255 - PIXELS, PIXELS))
    assert (first.pixels == second.pixels).all()
    assert (first.mask == second.mask).all()


def test_paint_can_be_taken_off_and_tone_changes_nothing():
    undone = [*PAINT, PAINT[0] | {"restore": True}]
    picture = prepared({"paint": undone, "viewing": {"contrast": 3, "inverted": True}})
    assert picture.mask is None
    assert (picture.pixels == PIXELS).all()


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ({"corp": [0, 0, 9, 9]}, "corp"),
        ({"version": 2}, "version"),
        ({"size": [90, 120]}, "90 × 120"),
        ({"crop": [500, 0, 600, 50]}, "outside"),
        ({"ppi": 50, "ruler": {"points": [[0, 0], [50, 0]], "length_mm": 9}}, "once"),
        ({"ruler": {"points": [[5, 5], [5, 6]], "length_mm": 10}}, "close"),
        ({"rectangle": RECTANGLE | {"corners": [[0, 0], [90, 80], [90, 0], [0, 80]]}}, "order"),
        ({"paint": [{"points": [[60, 45]], "radius_px": 500}]}, "no usable detail"),
        ({"paint": [{"points": [[0, 0], [1e6, 1e6]] * 99, "radius_px": 9e3}]}, "too much"),
    ],
)
def test_a_bad_recipe_says_why(recipe, cause):
    with pytest.raises(InputError, match=cause):
        prepared(recipe)


def test_a_long_strip_cannot_be_turned_onto_a_vast_canvas():
    with pytest.raises(InputError, match="too large"):
        prepared({"angle_deg": 45}, np.resize(PIXELS, (8, 30_000)))


def test_a_file_gives_only_its_steps_and_survives_mutation(tmp_path):
    path, random = tmp_path / "recipe.json", np.random.default_rng(1)
    path.write_text(json.dumps(FULL | {"version": 1, "ppi": None}), "utf-8-sig")
    assert read_recipe(path) == FULL
    whole, refused = np.frombuffer(json.dumps(FULL).encode(), np.uint8), 0
    for _ in range(400):
        content = whole.copy()
        content[random.integers(len(whole), size=2)] = random.choice(list(b'09e-[]{"\xff'), 2)
        path.write_bytes(content.tobytes())
        try:
            prepared(read_recipe(path))
        except InputError:
            refused += 1
    assert 300 < refused < 400


points = st.tuples(*[st.floats(-300, 300)] * 2)
lengths = st.floats(0.1, 1e5)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.tuples(*[points] * 4), lengths, lengths, st.floats(-360, 360))
def test_any_rectangle_gives_a_bounded_picture_or_a_cause(corners, width_mm, height_mm, angle_deg):
    rectangle = {"corners": corners, "width_mm": width_mm, "height_mm": height_mm}
    with contextlib.suppress(InputError):
        picture = prepared({"rectangle": rectangle, "angle_deg": angle_deg})
        assert 0 < picture.pixels.size <= 16e6
        assert 0 < picture.ppi < np.inf


def test_what_a_scale_frames_follows_a_turn_and_gives_way_to_a_crop():
    pixels = np.zeros((100, 200), np.uint8)
    pixels[20:40, 30:90] = 255
    picture = Picture(pixels, framed=np.array([(30.0, 20), (90, 20), (90, 40), (30, 40)]))
    turned = prepare(picture, parse_recipe({"angle_deg": 90}))
    light = np.argwhere(turned.pixels)[:, ::-1]
    assert turned.framed.min(axis=0) == pytest.approx(light.min(axis=0))
    assert turned.framed.max(axis=0) == pytest.approx(light.max(axis=0) + 1)
    assert prepare(picture, parse_recipe({"crop": [0, 0, 100, 100]})).framed is None
