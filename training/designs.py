"""Synthetic outsole designs, each of which can be cut in several moulds.

Moulds of one design share their layout. Their tread differs a little in pitch and phase, as it
does between the sizes of one shoe.
"""

import cv2
import motifs
import numpy as np

from vestigia.synthetic.soles import draw_outline, noise, to_nearest

LENGTH_MM = 296
# The part of a sole that is kept, in pixels.
SHAPE = (593, 257)


class Design:
    """Draws in millimetres. A field is positive where rubber touches the floor."""

    def __init__(self, seed, mould):
        self.random = random = np.random.default_rng([seed, 1])
        self.mould = np.random.default_rng([seed, 2, mould])
        # The network reads 2.8 pixels to a millimetre. Fewer stand for a finer tread.
        self.px_per_mm = 2 if random.random() < 0.3 else random.uniform(2.4, 3)
        whole = draw_outline(LENGTH_MM, self.px_per_mm, random)
        top, left = (random.random(2) * np.subtract(whole[0].shape, SHAPE).clip(0)).astype(int)
        self.x, self.y, self.depth = (a[top:, left:][: SHAPE[0], : SHAPE[1]] for a in whole)
        flow = 9 * random.random() ** 2
        self.flowing = [
            axis + flow * noise(axis.shape, random.uniform(110, 260), random)
            for axis in (self.x, self.y)
        ]

    def _frame(self, rows, centre):
        """Coordinates in which a motif is straight, mirrored, fanned out or graded in size."""
        random, style = self.random, self.random.random()
        x, y = self.flowing[0][rows] - centre[0], self.flowing[1][rows] - centre[1]
        if style < 0.13:
            x, y = x + random.normal(0, 25), y + random.normal(0, 25)
            return np.arctan2(x, y) * random.uniform(25, 50), np.sqrt(x**2 + y**2)
        if style < 0.4:
            x = np.abs(x)
            y = y + random.normal(0, 0.4) * x
        if random.random() < 0.4:
            x, y = x * (1 + random.normal(0, 0.003) * y), y + random.normal(0, 0.006) * x**2
        turn = (0, 0, 1.571, 0.785, random.uniform(-1.6, 1.6))[random.integers(5)]
        cos, sin = float(np.cos(turn)), float(np.sin(turn))
        return x * cos - y * sin, y * cos + x * sin

    def _motif(self, x, y, choices=motifs.ALL_MOTIFS):
        random = self.random
        size = float(np.exp(random.normal(-0.08, 0.17) + self.mould.normal(0, 0.035)))
        x, y = ((axis + self.mould.normal(0, 1.6)) / size for axis in (x, y))
        field = size * choices[random.integers(len(choices))](x, y, random).astype(np.float32)
        style = random.random()
        if style < 0.1:  # Hollow elements
            return np.minimum(field, random.uniform(1.1, 2.2) - field)
        if style < 0.16:  # Each element has an island
            return np.minimum(field, np.abs(field - random.uniform(1.6, 2.8)) - 0.6)
        if style < 0.3:  # Slender elements, which leave mostly bare paper
            return field - min(random.uniform(0.2, 1.2), 0.4 * max(field.max(), 0))
        return -field if style < 0.38 else field

    def _inlay(self, field, inside, centre, choices=motifs.ALL_MOTIFS):
        """Another tread where `inside` is positive, behind a groove or a wall."""
        random = self.random
        (shown,) = np.nonzero((inside > -4).any(axis=1))
        if not len(shown):
            return
        rows = slice(shown[0], shown[-1] + 1)
        if choices is motifs.ALL_MOTIFS:
            x, y = self._frame(rows, centre)
        else:
            x, y = self.x[rows] - centre[0], self.y[rows] - centre[1]
        tread = self._motif(x, y, choices) if choices else -1
        field[rows] = self._joined(field[rows], tread, inside[rows], random)

    @staticmethod
    def _joined(outer, inner, inside, random):
        field, seam, style = np.where(inside > 0, inner, outer), np.abs(inside), random.random()
        if style < 0.45:
            return np.minimum(field, seam - random.uniform(0.5, 2.5))
        if style < 0.7:
            return np.maximum(field, random.uniform(0.6, 1.8) - seam)
        if style < 0.9:
            return np.minimum(
                np.maximum(field, random.uniform(2, 3.5) - seam), seam - random.uniform(0.5, 1)
            )
        return field

    def _past(self, y_mm):
        """How far each pixel is behind a curved cut across the sole."""
        random, (x, y) = self.random, self.flowing
        wave = random.normal(0, 7) * np.sin(x / random.uniform(8, 25) + random.uniform(0, 6))
        return y - y_mm + random.normal(0, 0.3) * x + random.normal(0, 0.006) * x**2 + wave

    def _rim(self, field):
        random, style = self.random, self.random.random()
        if style < 0.25:
            return field
        if style < 0.55:
            breadth, rim = random.uniform(2, 8), 1
        else:
            # Along the edge: y on the flanks, and the angle round the toe and the heel.
            axis = self.y.clip(50, LENGTH_MM - 42)
            along = axis + 42 * np.arctan2(self.y - axis, np.abs(self.x) + 1e-3)
            breadth = random.uniform(7, 28)
            along = along + random.normal(0, 0.4) * self.depth
            pitch = breadth * random.uniform(0.4, 1.2)
            if style < 0.85:
                phase = self.mould.normal(0, 1.5)
                rim = to_nearest(along + phase, pitch) - pitch * random.uniform(0.07, 0.28)
            else:
                rim = self._motif(along, self.depth)
        return self._joined(field, rim, breadth - self.depth, random)

    def _grooved(self, field):
        """Flex grooves or ribs that run on through every zone."""
        random = self.random
        lines = to_nearest(self._frame(slice(None), (0, 100))[1], random.uniform(14, 60))
        lines -= random.uniform(0.6, 3)
        return np.minimum(field, lines) if random.random() < 0.8 else np.maximum(field, -lines)

    def contact(self):
        random, (x, y) = self.random, self.flowing
        field = self._motif(*self._frame(slice(None), (random.normal(0, 6), 90)))
        if random.random() < 0.45:
            self._inlay(field, -self._past(random.uniform(30, 95)), (0, 35))
        if random.random() < 0.65:
            self._inlay(field, self._past(random.uniform(120, 220)), (0, 245))
        if random.random() < 0.35:  # A flank or a central strip
            side = x + random.normal(0, 14) * np.sin(y / random.uniform(18, 50))
            strip = random.uniform(8, 26) - np.abs(side - random.normal(0, 22))
            self._inlay(field, strip, (0, random.uniform(60, 240)))
        for _ in range(random.poisson(1.3)):  # Pivot points, pods and logos
            centre = random.normal(0, 16), random.normal(random.choice([95, 95, 170, 250]), 20)
            radius, oval = random.uniform(8, 30), random.choice([1, random.uniform(0.4, 1)])
            inside = radius - np.hypot(self.x - centre[0], (self.y - centre[1]) * float(oval))
            choices = [motifs.target], [motifs.lettering], [], motifs.ALL_MOTIFS
            self._inlay(field, inside, centre, choices[random.integers(4)])
        for _ in range(random.poisson(0.6)):
            field = self._grooved(field)
        field = self._rim(field)
        if random.random() < 0.35:  # A raised arch leaves no print
            field = np.minimum(field, np.abs(self._past(183)) - random.uniform(10, 32))
        return np.clip(np.minimum(field, self.depth - 0.5) * self.px_per_mm + 0.5, 0, 1)


def draw_design(seed, mould):
    """(*SHAPE, 2) in bytes: where rubber touches, and where the sole is."""
    design = Design(seed, mould)
    layers = np.dstack([design.contact(), design.depth > 0]) * 255
    spare = np.subtract(SHAPE, layers.shape[:2])
    (top, left), (bottom, right) = spare // 2, spare - spare // 2
    return cv2.copyMakeBorder(
        layers.astype(np.uint8), top, bottom, left, right, cv2.BORDER_CONSTANT
    )
