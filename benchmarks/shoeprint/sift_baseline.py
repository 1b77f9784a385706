"""Exhaustive SIFT: OpenCV's brute-force matcher, up to 1,000 keypoints an image, matching only."""

import cv2

from benchmarks.common import seconds
from vestigia.numerics.threads import thread_count
from vestigia.shoeprint.baselines.keypoints import MAX_KEYPOINTS

# Its time is proportional to the references, so a sample of them is timed.
SAMPLED_REFERENCES = 30


def _descriptors(sample):
    return cv2.SIFT.create(MAX_KEYPOINTS).detectAndCompute(sample.picture.pixels, None)[1]


def seconds_a_pair(marks, references):
    cv2.setNumThreads(thread_count())
    probes = [_descriptors(mark) for mark in marks]
    known = [_descriptors(each) for each in references[:: len(references) // SAMPLED_REFERENCES]]
    matcher = cv2.BFMatcher()

    def match_all():
        for probe in probes:
            for reference in known:
                matcher.knnMatch(probe, reference, k=2)

    return seconds(match_all) / (len(probes) * len(known))
