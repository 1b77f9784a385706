"""More tread motifs than the demo needs, so that the network meets shapes of every sort."""

import string

import cv2
import numpy as np

from vestigia.synthetic.soles import MOTIFS, noise, to_nearest


def _look_up(table, x, y, px_per_mm):
    at = [(axis * px_per_mm + len(table) / 2).astype(np.float32) for axis in (x, y)]
    return cv2.remap(table, *at, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def blobs(x, y, random):
    """Free-form pods, often symmetric, or their contour lines."""
    table = noise((256, 256), random.uniform(6, 30), random)
    field = _look_up(table, np.abs(x) if random.random() < 0.6 else x, y, 1)
    step = random.uniform(0.6, 2)
    return 6 * (field + 0.3 if random.random() < 0.4 else to_nearest(field, step) - step / 6)


def tiles(x, y, random):
    """One random shape, repeated."""
    table = np.zeros((64, 64), np.float32)
    for _ in range(random.integers(1, 4)):
        corners = random.integers(4, 60, (1, random.integers(3, 6), 2), np.int32)
        draw = random.integers(3)
        if draw == 0:
            cv2.fillConvexPoly(table, cv2.convexHull(corners[0]), 1)
        elif draw == 1:
            cv2.polylines(table, corners, bool(random.integers(2)), 1, int(random.integers(4, 11)))
        else:
            axes = random.integers(10, 29, 2).tolist()
            cv2.ellipse(table, (32, 32), axes, 0, 0, 360, 1, int(random.choice([-1, 5, 9])))
    if random.random() < 0.6:
        table = np.maximum(table, table[:, ::-1])
    period = random.uniform(7, 30)
    x = x + int(random.integers(2)) / 2 * period * np.round(y / period)
    y = y * random.uniform(0.7, 1.6)
    table = cv2.GaussianBlur(table, (0, 0), 1.5) - 0.5
    return random.choice([2, 2, -2]) * _look_up(table, x, y, 64 / period)


def cracks(x, y, random):
    """Irregular blocks between grooves."""
    size = random.uniform(12, 40)
    seeds = np.ones((256, 256), np.uint8)
    seeds[tuple(random.integers(0, 256, (2, int((256 / size) ** 2))))] = 0
    _, block = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5)
    inside = (block == np.roll(block, 1, 0)) & (block == np.roll(block, 1, 1))
    depth = cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, 5)
    field = _look_up(depth, np.abs(x) if random.random() < 0.5 else x, y, 1) - random.uniform(
        0.7, 2.5
    )
    return field if random.random() < 0.6 else np.minimum(field, to_nearest(field - 1, 4.5) - 0.9)


def lettering(x, y, random):
    table = np.zeros((384, 384), np.uint8)
    size = random.uniform(0.7, 2.2)
    for row in range(20, 384, int(34 * size)):
        text = "".join(random.choice(list(string.ascii_letters), 40))
        cv2.putText(table, text, (0, row), cv2.FONT_HERSHEY_DUPLEX, size, 255, 3)
    return random.choice([1, -1]) * _look_up(table.astype(np.float32) / 128 - 1, x, y, 2.5)


def lattice(x, y, random):
    """Thin lines in two or three directions."""
    period, families = random.uniform(6, 24), random.integers(2, 4)
    turns = np.arange(families) * np.pi / families
    x = x * random.uniform(0.6, 1.4)
    lines = np.min([to_nearest(x * np.cos(a) + y * np.sin(a), period) for a in turns], axis=0)
    return random.choice([1, -1]) * (lines - random.uniform(0.5, 1.3))


def hatched(x, y, random):
    """Large blocks filled with a fine pattern."""
    blocks = (cracks, blobs, MOTIFS[-1])[random.integers(3)](x, y, random)
    fineness = random.uniform(1.2, 2.6)
    fine = MOTIFS[random.integers(len(MOTIFS))](x * fineness, y * fineness, random) / fineness
    return np.minimum(blocks, np.maximum(fine, random.choice([0, 1.5]) - blocks))


def herringbone(x, y, random):
    """Fine zigzags, sharp or rounded, from hairlines to thick ribs."""
    span, period = random.uniform(7, 30), random.uniform(3.5, 9)
    wave = to_nearest(x, span)
    if random.random() < 0.35:
        wave = 0.7 * wave - 0.06 * span * np.cos(2 * np.pi / span * x)
    ribs = period * random.uniform(0.12, 0.38) - to_nearest(
        y + random.uniform(0.5, 1.2) * wave, period
    )
    return np.minimum(ribs, to_nearest(x, span / 2) - 0.6) if random.random() < 0.2 else ribs


def _staggered(x, y, across, down):
    """The offsets from the nearest point of a lattice whose every second row is shifted."""
    u, v = to_nearest(x, across), to_nearest(y, 2 * down)
    other = (across / 2 - u) ** 2 + (down - v) ** 2 < u**2 + v**2
    return np.where(other, across / 2 - u, u), np.where(other, down - v, v)


def honeycomb(x, y, random):
    across = random.uniform(5, 20)
    u, v = _staggered(x, y * random.uniform(0.75, 1.2), across, 0.866 * across)
    walls = np.maximum(u, u / 2 + 0.866 * v) - across * random.uniform(0.33, 0.45)
    return walls if random.random() < 0.6 else -walls


def dots(x, y, random):
    """Pimples, pegs, rings or pegs in rings, close or far apart."""
    across = 3.5 * 6 ** random.random()
    if random.random() < 0.6:
        u, v = _staggered(x, y, across, across * random.uniform(0.5, 1))
    else:
        u, v = to_nearest(x, across), to_nearest(y, across * random.uniform(0.9, 1.2))
    radius = max(0.9, across * random.uniform(0.15, 0.42))
    inside = radius - (np.sqrt(u**2 + v**2) if random.random() < 0.75 else np.maximum(u, v))
    if radius < 2 or random.random() < 0.5:
        return inside
    ring = random.uniform(0.4, 0.9) - np.abs(inside - 0.5)
    return np.maximum(ring, inside - 0.6 * radius) if random.random() < 0.4 else ring


def dashes(x, y, random):
    """Short strokes in columns: parallel, leaning in turn as in a weave, or bent into ticks."""
    across = random.uniform(4, 16)
    down, column = across * random.uniform(0.4, 1.1) + 1, np.rint(x / across)
    u, odd = x - column * across, 2 * to_nearest(column, 2) - 1
    lean = (0 * u, u * odd, np.abs(u), u**2 * 3 / across)[random.integers(4)]
    v = to_nearest(y + random.uniform(0.4, 1.1) * lean + odd * down / 4 * (down > 6), down)
    return np.minimum(
        down * random.uniform(0.13, 0.35) - v, across * random.uniform(0.3, 0.5) - np.abs(u)
    )


def bricks(x, y, random):
    """Blocks between grooves: square, oblong, staggered or sheared."""
    down = 5 * 4.5 ** random.random()
    across, groove = down * random.uniform(0.8, 2.2), 0.4 + down * random.uniform(0.02, 0.2)
    x = x + int(random.integers(2)) * across / 2 * np.floor(y / down)
    x = x + y * random.normal(0, 0.4) * (random.random() < 0.4)
    return np.minimum(to_nearest(x, across), to_nearest(y, down)) - groove


def ribs(x, y, random):
    period = 3 * 6 ** random.random()
    return period * random.uniform(0.13, 0.42) - to_nearest(y, period)


def target(x, y, random):
    """Concentric rings, as under the ball of the foot."""
    return ribs(x, np.sqrt(x**2 + y**2), random)


def scattered(x, y, random):
    """One small shape strewn unevenly, so that only its kind says which sole this is."""
    across = 5 * 4 ** random.random()
    down, row = across * random.uniform(0.8, 1.2), np.rint(y / across)
    column = np.rint(x / across + row / 2)
    # Each place of the lattice has its own offset and size, and some are left empty.
    table = random.uniform(-1, 1, (32 * 32, 3)).astype(np.float32)
    own = table[(row.astype(int) % 32) * 32 + column.astype(int) % 32]
    radius = across * random.uniform(0.2, 0.36)
    room = 1.1 * (across / 2 - radius)
    u = np.abs(x - (column - row / 2) * across + room * own[..., 0])
    v = np.abs(y - row * across + room * own[..., 1]) * across / down
    shapes = np.sqrt(u**2 + v**2), np.maximum(u, v), 0.75 * (u + v)
    inside = radius * (1 + random.uniform(0, 0.25) * own[..., 2])
    inside = inside - shapes[random.choice([0, 0, 0, 1, 1, 2])]
    if random.random() < 0.5:
        inside = random.uniform(0.35, 0.9) - np.abs(inside - 0.5)
    return np.where(own[..., 2] < random.uniform(-1.2, -0.6), -1, inside)


def plain(x, y, random):
    return 0 * x + 3


ALL_MOTIFS = (
    *MOTIFS,
    *(blobs, blobs, tiles, tiles, tiles, tiles, cracks, cracks, lettering, lattice, lattice),
    *(hatched, hatched, hatched, herringbone, herringbone, herringbone, honeycomb, honeycomb),
    *(dots, dots, dots, dashes, dashes, dashes, bricks, bricks, bricks, bricks, ribs, ribs),
    *(scattered, scattered, scattered, target, plain),
)
