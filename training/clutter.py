"""What else is in a photograph of a mark: dirt, joints, writing, rulers, labels and the bench."""

import cv2
import numpy as np
from textures import blur


def _point(fields, margin=0.0):
    return (fields.random.uniform(-margin, 1 + margin, 2) * fields.side).astype(int).tolist()


def _text(random, letters):
    return "".join(map(chr, random.integers(48, 91, letters)))


def ground(fields):
    """A floor of about unit variance."""
    random = fields.random
    floor = random.random() * fields.noise(0.7, 2) + 0.5 * random.random() ** 2 * fields.noise(
        2.5, 9
    )
    floor += 0.7 * random.random() ** 2 * fields.noise(12, 50)
    if fields.chance(0.65):
        floor += random.uniform(0.4, 1.3) * fields.floor()
    if fields.chance(0.3):
        floor += random.uniform(0.4, 1.2) * fields.streaks() * (1 + 0.4 * fields.noise(30, 90))
    if fields.chance(0.4):  # Powder and dust lie in specks
        floor = np.maximum(floor, random.uniform(-0.8, 0.8)) * 1.4
    return floor / (cv2.meanStdDev(floor)[1].item() + 0.05)


def dirt(fields):
    """Spatter, stains, scratches, grain and writing, which may be stronger than the tread."""
    random, layer = fields.random, np.zeros(fields.shape, np.float32)
    if fields.chance(0.14):
        grain = fields.streaks() * (1 + 0.5 * fields.noise(20, 90))
        layer += fields.between(0.12, 0.5) * (grain if fields.chance(0.6) else grain.clip(0.5))
    elif fields.chance(0.1):
        layer += fields.between(0.2, 0.7) * fields.noise(0.6, 1.6)
    for _ in range(random.poisson(1.0)):
        breadth = int(random.choice([1, 1, 1, 2, 2, 3, 5, 9]))
        cv2.line(layer, _point(fields, 0.3), _point(fields, 0.3), random.uniform(-0.7, 1), breadth)
    if fields.chance(0.04):
        size, breadth = random.uniform(0.4, 1.6), int(random.integers(1, 4))
        writing = np.zeros(fields.shape, np.uint8)
        cv2.putText(writing, _text(random, 7), _point(fields), 0, size, 255, breadth)
        layer += writing * np.float32(random.uniform(-1, 1) / 255)
    if fields.chance(0.04):  # Perforations or a raised pattern
        step, radius = int(random.uniform(14, 45)), int(random.integers(1, 4))
        for x, y in np.ndindex((fields.side // step + 1,) * 2):
            cv2.circle(layer, (x * step + y % 2 * step // 2, y * step), radius, 1, -1)
    for _ in range(random.poisson(0.8)):
        spots = fields.noise(2, 24) + 0.3 * fields.noise(2, 6) + 0.5 * fields.noise(40, 120)
        spots = (spots - random.uniform(1.2, 2.4)) * fields.between(0.7, 5)
        layer += random.uniform(-0.6, 1.3) * spots.clip(0, 1)
    return layer


def _ruler(random):
    """A strip 320 pixels long, graduated or chequered."""
    breadth, px_per_cm = int(random.uniform(20, 60)), random.uniform(12, 36)
    strip = np.full((breadth, 320), random.uniform(190, 255), np.uint8)
    if random.random() < 0.25:
        strip[: int(breadth * random.uniform(0.3, 0.6)), np.arange(320) // px_per_cm % 2 == 0] = 10
        return strip
    for mm in range(int(3200 / px_per_cm)):
        x, reach = round(mm * px_per_cm / 10), 0.45 if mm % 10 == 0 else 0.2 if mm % 5 else 0.33
        strip[: int(breadth * reach), x : x + 1] = 130 if mm % 5 else 20
        if mm % 10 == 0:
            cv2.putText(strip, str(mm // 10), (x - 6, int(breadth * 0.8)), 0, px_per_cm / 55, 20)
    return strip


def _surround(fields):
    """What lies beyond the edge of a lift: borders, a ruler and a ruled bench, in bands."""
    random, bands = fields.random, []
    for _ in range(random.integers(1, 4)):
        if fields.chance(0.45):
            ruler = _ruler(random)[:: random.choice([1, -1])]
            bands.append(ruler if fields.chance(0.6) else 255 - ruler)
        else:
            shade = random.choice([8, 250, random.uniform(0, 255)])
            bands.append(np.full((int(fields.between(3, 50)), 320), shade, np.float32))
    bench = np.full((320, 320), random.choice([20, 235]), np.float32)
    if fields.chance(0.6):
        step = int(random.uniform(35, 130))
        bench[step // 2 :: step] = bench[:, step // 2 :: step] = random.uniform(80, 170)
    return np.vstack([*bands, bench])


def cover(grey, fields):
    """Lays things over a picture in place, and returns 1 where the floor still shows."""
    random, shown = fields.random, np.ones(fields.shape, np.float32)
    if fields.chance(0.13):
        surround = blur(_surround(fields), 0.5)
        turn = 90 * random.integers(4) + (random.normal(0, 3) if fields.chance(0.6) else 30)
        place = cv2.getRotationMatrix2D((0, 0), turn + random.normal(0, 8), 1)
        place[:, 2] = place[:, :2] @ (-160, random.uniform(-0.3, 0.45) * fields.side)
        place[:, 2] += fields.side / 2
        for layer, values in (grey, surround), (shown, 0 * surround):
            cv2.warpAffine(values, place, fields.shape, layer, borderMode=cv2.BORDER_TRANSPARENT)
        grey += (1 - shown) * fields.between(0.3, 5) * fields.noise(0.7, 3)
    if fields.chance(0.15):  # A blanked label, or the corner left by turning a picture
        corner = (random.integers(0, 2, 2) * fields.side).tolist()
        box = cv2.boxPoints((corner, random.uniform(30, 160, 2), random.uniform(-45, 45)))
        for layer, value in (grey, random.choice([0, 255, grey.mean()])), (shown, 0):
            cv2.fillConvexPoly(layer, box.astype(np.int32), float(value))
    return shown
