import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from vestigia.method import Pose
from vestigia.numerics.geometry import grid_points, moved, resampled_map, similarity


@pytest.mark.parametrize("seed", range(6))
def test_resampling_agrees_with_scipy(seed):
    random = np.random.default_rng(seed)
    vectors, step = random.normal(size=(7, 5, 2)).astype(np.float32), random.uniform(0.7, 1.5)
    x, y = ((grid_points((6, 4)) - (1.5, 2.5)) * step + (2, 3)).T
    expected = map_coordinates(vectors[..., 1], [y, x], order=1, mode="nearest")
    np.testing.assert_allclose(
        resampled_map(vectors, (6, 4), step)[..., 1].ravel(), expected, atol=1e-5
    )


def test_a_positive_angle_is_anticlockwise_on_the_screen():
    right, up = [[1, 0]], [[0, -1]]
    np.testing.assert_allclose(moved(np.array(right), similarity(90)), up, atol=1e-12)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("angle_deg", [-170, -30, 0, 95])
def test_a_pose_reads_its_matrix(mirrored, angle_deg):
    pose = Pose.from_matrix(similarity(angle_deg, 0.4, mirrored))
    assert (pose.mirrored, pose.angle_deg) == (mirrored, angle_deg)
