"""Pictures that show no subject of any kind."""

import cv2
import numpy as np

SHAPE = 340, 260


def noise(random, coarseness=0):
    """White at 0. Each step makes its grain twice as large."""
    values = random.random(SHAPE, np.float32)
    if coarseness:
        values = cv2.GaussianBlur(values, (0, 0), 2 ** (coarseness - 1))
    return cv2.normalize(values, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def oval(ground=0, grey=200):
    return cv2.ellipse(np.full(SHAPE, ground, np.uint8), ((130, 170), (95, 260), 0), grey, -1)


def flat_shape(random):
    """One or two ovals or bars of about a foot's size, light or dark, some soft or grainy."""
    ground, grey = random.permutation([random.uniform(0, 40), random.uniform(150, 240)]).tolist()
    pixels, parts = np.full(SHAPE, ground, np.float32), random.choice([1, 1, 2])
    for middle in (170,) if parts == 1 else (105, 235):
        size = random.uniform(70, 120), random.uniform(220, 280) / parts
        box = (130, middle), size, random.normal(0, 8)
        if random.random() < 0.7:
            cv2.ellipse(pixels, box, grey, -1)
        else:
            cv2.fillConvexPoly(pixels, cv2.boxPoints(box).astype(np.int32), grey)
    pixels = cv2.GaussianBlur(pixels, (0, 0), random.choice([0.1, 2, 8]))
    return (pixels + random.normal(0, random.choice([0, 4]), SHAPE)).clip(0, 255).astype(np.uint8)
