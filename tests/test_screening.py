"""Every kind says whether a sample is its sort of thing, at enrolment too."""

import numpy as np
import pytest

from rigs import intruders
from vestigia import Gallery
from vestigia.samples.inputs import collect
from vestigia.samples.sample import Picture
from vestigia.shoeprint.screening import refuse_noise
from vestigia.synthetic.hands import draw_hand
from vestigia.synthetic.marks import draw_reference


def refusals(folder, kind, inputs, **scale):
    outcome = Gallery(folder, kind).enroll(inputs, subject="someone", **scale)
    assert outcome.added == []
    return {failure.error for failure in outcome.failures}


@pytest.mark.parametrize("kind", ["shoeprint", "trail", "vein", "fusion"])
def test_white_noise_is_not_enrolled(tmp_path, kind):
    random = np.random.default_rng(0)
    assert refusals(tmp_path, kind, [intruders.noise(random) for _ in range(5)], ppi=25.4)


@pytest.mark.parametrize("kind", ["trail", "vein", "fusion"])
def test_a_drawn_oval_is_not_enrolled(tmp_path, kind):
    assert refusals(tmp_path, kind, [intruders.oval(), intruders.oval(230, 20)], ppi=25.4)


def test_a_sole_is_no_hand(tmp_path):
    assert refusals(tmp_path, "vein", [draw_reference(seed) for seed in range(3)])


def test_a_hand_among_other_things_is_a_scene(tmp_path):
    random = np.random.default_rng(0)
    scene = np.kron(random.integers(0, 50, (40, 50)), np.ones((15, 15))).astype(np.uint8)
    np.maximum(scene[:280, :376], draw_hand(0), out=scene[:280, :376])
    (reason,) = refusals(tmp_path, "vein", scene)
    assert "wide scene" in reason


def test_real_wide_scenes_are_refused(data, tmp_path):
    (reason,) = refusals(tmp_path, "vein", data / "vein-scenes/images")
    assert "wide scene" in reason


def test_a_faint_tread_under_heavy_noise_is_not_refused():
    sole = draw_reference(0) / 255
    grain = np.random.default_rng(0).normal(120, 40, sole.shape)
    refuse_noise(Picture((grain + 10 * sole).clip(0, 255).astype(np.uint8)))


def test_no_real_mark_lift_or_sole_photograph_is_refused(data):
    for source in collect([data / "fid300/marks.csv", data / "captures/probes.csv"]):
        refuse_noise(source.load().picture)
