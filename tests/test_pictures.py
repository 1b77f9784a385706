import numpy as np

from vestigia.method import Pose
from vestigia.numerics.geometry import shift
from vestigia.pictures import align
from vestigia.samples.sample import Picture
from vestigia.synthetic.marks import draw_reference

SAME_PLACE = Pose.from_matrix(np.eye(3))


def share_orange(overlay):
    return (overlay[..., 0].astype(int) - overlay[..., 2] > 128).mean()


def test_a_larger_mirrored_probe_lands_on_its_reference():
    sole = draw_reference(1)
    probe = np.kron(np.fliplr(sole), np.ones((3, 3), np.uint8))
    pose = Pose.from_matrix(np.array([[-1 / 3, 0, sole.shape[1] - 2 / 3], [0, 1 / 3, -1 / 3]]))
    aligned = align(Picture(probe), Picture(sole), pose)
    assert np.abs(aligned.probe.astype(int) - sole).mean() < 1


def test_only_a_true_negative_is_inverted_and_that_is_said():
    sole = draw_reference(1)
    negative = align(Picture(255 - sole), Picture(sole), SAME_PLACE)
    assert "inverted" in negative.caption
    assert share_orange(negative.overlay()) < 0.01
    other = align(Picture(draw_reference(2)), Picture(sole), SAME_PLACE)
    assert other.caption == "Overlay"
    assert share_orange(other.overlay()) > 0.05


def test_stripes_out_of_step_are_not_made_to_agree():
    stripes = np.pad(np.indices((400, 150))[0] // 8 % 2 * 255, 40, constant_values=255)
    picture = Picture(stripes.astype(np.uint8))
    assert not align(picture, picture, Pose.from_matrix(shift(0, 8))).opposite


def test_what_is_masked_or_out_of_frame_is_not_laid_over():
    sole, other = draw_reference(1), draw_reference(2)
    masked = Picture(other, mask=np.indices(other.shape)[0] < 200)
    assert share_orange(align(masked, Picture(sole), SAME_PLACE).overlay()[200:]) == 0
    far_away = Pose.from_matrix(np.array([[1, 0, 5000], [0, 1, 0]], float))
    assert share_orange(align(Picture(other), Picture(sole), far_away).overlay()) == 0
