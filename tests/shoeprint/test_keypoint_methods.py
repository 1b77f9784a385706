import cv2
import numpy as np
import pytest

from vestigia.shoeprint.baselines import keypoints
from vestigia.shoeprint.baselines.sift import RATIO, count_matches
from vestigia.synthetic.marks import PPI, turn


def descriptors(pixels):
    return keypoints.find_keypoints(pixels, np.full_like(pixels, 255)).descriptors


@pytest.mark.parametrize("method", ["scri", "sift"])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_turned_part_is_found(enrolled, soles, method, mirrored):
    part = turn(soles[4][40:300], 50, 250)
    (result,) = enrolled(method).search(part[:, ::-1] if mirrored else part, ppi=PPI)
    assert result.candidates[0].subject == "4"
    assert result.candidates[0].parts["mirrored"] == mirrored


def test_sift_says_when_there_is_no_evidence(enrolled):
    noise = np.random.default_rng(0).integers(0, 256, (60, 60), np.uint8)
    (result,) = enrolled("sift").search(cv2.resize(noise, None, fx=2, fy=2), ppi=PPI)
    assert result.error.startswith("no evidence") and not result.candidates


def test_the_count_is_a_brute_force_matchers(soles):
    probe, reference = descriptors(turn(soles[0][:300], 20, 250)), descriptors(soles[0])
    pairs = cv2.BFMatcher().knnMatch(probe.astype("f4"), reference.astype("f4"), k=2)
    expected = sum(first.distance < RATIO * second.distance for first, second in pairs)
    assert count_matches(probe, reference) == expected > 20


def test_mirrored_descriptors_are_those_of_the_mirror_image(soles):
    plain, flipped = descriptors(soles[0]), descriptors(soles[0][:, ::-1].copy())
    assert (
        count_matches(keypoints.mirrored(plain), flipped) > 400 > 5 * count_matches(plain, flipped)
    )
