"""A metric ruler read by its half centimetres, where the millimetres may be too fine to count.

Straight edges propose rows that repeat like centimetre and half-centimetre ticks; the ticks are
followed along the ruler; and the centimetres, laid over each other, must look metric.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.samples.ruler.graduation import PHASES, is_metric
from vestigia.samples.ruler.straight_edges import SURVEY_PX, Edge
from vestigia.samples.ruler.stretch import Stretch, longest_run

MOST_GUESSES = 10
# Ticks lie within this share of the picture's length of an edge.
TICK_REACH = 0.04
# Below this, half-centimetre ticks are not thin lines any more.
SHORTEST_CM_PX = 11
FEWEST_CM = 4
LEAST_REPETITION = 0.12
# How far ticks may stray from an evenly graduated ruler seen in perspective.
STRAY_CM = 0.025
# From this width on, three boxes stand in for a Gaussian, at a cost that does not grow with it.
BOXED_FROM_PX = 12


@dataclass(frozen=True)
class _Guess:
    strength: float
    edge: Edge
    row_px: float  # From the edge to the row that crosses a tick every half centimetre
    cm_px: float


def by_half_centimetres(pyramid: list[np.ndarray], edges: list[Edge]) -> list[Stretch]:
    """`edges` are those of the pyramid's last and smallest level."""
    stretches = []
    # A ruler far from the camera shows its ticks only one level up.
    for level in range(max(0, len(pyramid) - 2), len(pyramid)):
        zoom = 2 ** (len(pyramid) - 1 - level)
        guesses = [
            guess for edge in edges if (guess := _guess(pyramid[level], edge.enlarged(zoom)))
        ]
        guesses.sort(key=lambda guess: -guess.strength)
        stretches += [
            found for guess in guesses[:MOST_GUESSES] if (found := _read(pyramid, level, guess))
        ]
    return stretches


def _along(rows: np.ndarray, sigma_px: float) -> np.ndarray:
    if sigma_px < BOXED_FROM_PX:
        return cv2.GaussianBlur(rows, (2 * math.ceil(2.5 * sigma_px) + 1, 1), sigma_px)
    for _ in range(3):
        rows = cv2.blur(rows, (2 * int(sigma_px) + 1, 1))
    return rows


def _guess(pixels: np.ndarray, edge: Edge) -> _Guess | None:
    """A row by the edge that repeats at some period, close to one that repeats at half of it."""
    longest = int(edge.length_px / FEWEST_CM)
    if longest <= SHORTEST_CM_PX:
        return None
    reach = int(max(24, TICK_REACH * min(max(pixels.shape), 2 * SURVEY_PX)))
    strip = edge.strip(pixels, -reach, 2 * reach + 1)
    lines = _along(strip, 0.9) - _along(strip, 2.5)
    # Evened out, so that a few strong edges do not outvote many faint ticks.
    lines /= np.sqrt(cv2.blur(lines * lines, (2 * (longest // 2) + 1, 1)) + 1)
    size = cv2.getOptimalDFTSize(lines.shape[1] + longest + 2)
    spectra = cv2.dft(np.pad(lines, ((0, 0), (0, size - lines.shape[1]))), flags=cv2.DFT_ROWS)
    power = cv2.mulSpectrums(spectra, spectra, cv2.DFT_ROWS, conjB=True)
    likeness = cv2.idft(power, flags=cv2.DFT_ROWS | cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT)
    likeness = likeness[:, : longest + 2] / lines.shape[1]
    likeness[:, :4] = 0
    # A period counts by how much better it repeats than every shorter one.
    lags = np.arange(longest + 2)
    repeats = likeness - np.maximum.accumulate(likeness, axis=1)[:, (lags * 0.7).astype(int)]
    periods = lags[SHORTEST_CM_PX:-1]
    halves = np.maximum(repeats[:, periods // 2], repeats[:, (periods + 1) // 2])
    wholes = cv2.dilate(repeats[:, periods], np.ones((reach // 2 * 2 + 1, 1), np.uint8))
    strength = np.minimum(halves, 2 * wholes) + 0.2 * wholes
    row, best = np.unravel_index(strength.argmax(), strength.shape)
    if min(halves[row, best], wholes[row, best]) < LEAST_REPETITION:
        return None
    return _Guess(strength[row, best], edge, float(row - reach), float(periods[best]))


def _read(pyramid: list[np.ndarray], level: int, guess: _Guess) -> Stretch | None:
    # The coarsest level that still shows millimetres well.
    finer = min(level, max(0, math.ceil(math.log2(PHASES / guess.cm_px))))
    edge, cm_px = guess.edge.enlarged(2**finer), guess.cm_px * 2**finer
    row_px, level = guess.row_px * 2**finer, level - finer
    # Ticks often run on where their edge is lost.
    edge = Edge(edge.point(-cm_px, 0), edge.direction, edge.length_px + 2 * cm_px)
    reach = math.ceil(cm_px)
    strip = edge.strip(pyramid[level], row_px - reach, 2 * reach + 1)
    if (followed := _follow(strip[reach - reach // 30 : reach + reach // 30 + 1], cm_px)) is None:
        return None
    place, count, ink = followed
    if cm_px > 1.5 * PHASES:
        strip = cv2.GaussianBlur(strip, (0, 0), 0.4 * cm_px / PHASES)
    cm_px = float(place(count) - place(0)) / count
    columns, rows = np.meshgrid(
        place(np.arange(count * PHASES) / PHASES).astype("f4"),
        (reach + np.arange(-PHASES, PHASES + 1) * cm_px / PHASES).astype("f4"),
    )
    even = ink * cv2.remap(strip, columns, rows, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
    if not is_metric(even.reshape(-1, count, PHASES).swapaxes(0, 1), cm_px):
        return None
    return Stretch.along(edge, row_px, place, count, 10).enlarged(2**level)


def _follow(rows: np.ndarray, cm_px: float) -> tuple[np.poly1d, int, int] | None:
    """A row's ticks as column by centimetre, the number of centimetres, and the ink's sign."""
    shades = _along(rows.mean(axis=0, keepdims=True), max(0.6, cm_px / 30))
    lines = (shades - _along(shades, cm_px / 4))[0]
    columns = np.arange(len(lines))
    limit = 1.5 * np.quantile(abs(lines), 0.9)
    lines = lines.clip(-limit, limit)
    wave = lines * np.exp(-4j * np.pi * columns / cm_px)
    real, imaginary = _along(np.stack([wave.real, wave.imag]), 0.6 * cm_px)
    strength = np.hypot(real, imaginary)
    run = longest_run(strength > 0.4 * np.quantile(strength, 0.8))
    if run.stop - run.start < FEWEST_CM * cm_px:
        return None
    # Ticks are thinner than the gaps between them, so they are the side with the longer tail.
    ink = 1 if np.mean(lines[run] ** 3) > 0 else -1
    cm = columns[run] / cm_px + np.unwrap(np.arctan2(ink * imaginary[run], ink * real[run])) / (
        4 * np.pi
    )
    halves = np.arange(math.ceil(2 * cm[0]), 2 * cm[-1]) / 2
    if len(halves) <= 2 * FEWEST_CM:
        return None
    fitted = _fit(ink * shades[0], np.interp(halves, cm, columns[run]), cm_px)
    return fitted and (*fitted, ink)


def _fit(inked: np.ndarray, expected: np.ndarray, cm_px: float) -> tuple[np.poly1d, int] | None:
    """A smooth curve through the ticks that are really there: a ruler's end is not one."""
    offsets = np.linspace(-0.22, 0.22, 23) * cm_px
    around = np.interp(expected[:, None] + offsets, np.arange(len(inked)), inked)
    above = (around - np.maximum(around[:, :1], around[:, -1:])).clip(0)
    heights = above.max(axis=1)
    ticks = np.flatnonzero(heights > 0.5 * np.median(heights))
    if len(ticks) <= 2 * FEWEST_CM:
        return None
    tops = (above[ticks] - 0.4 * heights[ticks, None]).clip(0)
    columns = expected[ticks] + tops @ offsets / tops.sum(axis=1)
    strays = abs(np.polyval(np.polyfit(ticks, columns, 2), ticks) - columns)
    close = strays <= max(3 * np.median(strays), STRAY_CM * cm_px)
    if np.median(strays) > STRAY_CM * cm_px or close.sum() <= 2 * FEWEST_CM:
        return None
    cm = (ticks[close] - ticks[close][0]) / 2
    return np.poly1d(np.polyfit(cm, columns[close], 2)), int(cm[-1])
