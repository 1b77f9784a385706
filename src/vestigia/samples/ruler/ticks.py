"""A ruler read by counting its finest ticks. The order of long and short ones gives their unit."""

from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.samples.ruler.straight_edges import Edge
from vestigia.samples.ruler.stretch import Stretch, longest_run
from vestigia.samples.sample import MM_PER_INCH

# Ticks are looked for in so many rows on each side of an edge, this far apart in the survey.
ROWS_EACH_SIDE, ROW_STEP_PX = 9, 1.5
WINDOW_PX = 256
PITCHES_PX = 2.5, 32
# The share of a row's variation that must lie at one pitch.
LEAST_PURITY = 0.1
MOST_ROWS = 12
FEWEST_TICKS = 30
FAINTEST_GREY = 6
# In pitches: how far ticks may stray from even, how long they may be, and the rows read in each.
STRAY, REACH, ROWS_A_PITCH = 0.2, 14, 4
# The share of ticks that must keep the order of long and short, despite dirt and lettering.
ORDERLY = 0.75
FEWEST_REPEATS = 3
# This share of the ticks must be there, and this many pitches long.
PRESENT, SHORTEST_TICK = 0.88, 0.75
# Ticks a period apart differ by less than this share of what neighbours do, and some rounding.
UNLIKE, ROUNDING = 0.7, 0.05
# Tenths of an inch are ordered like millimetres, but for their pitch the ticks are far shorter.
FINE_TICK_MM, LONG_TICK_MM = 1.85, 3.6
# An inch has so many ticks, and the longest spans this share of it.
TICKS_AN_INCH, INCH_TICK = (32, 16, 8), (0.13, 0.5)


@dataclass(frozen=True)
class _Row:
    strength: float
    edge: Edge
    row_px: float
    pitch_px: float


def by_counting(pixels: np.ndarray, edges: list[Edge], zoom: float) -> list[Stretch]:
    """`edges` were found in a copy that `zoom` enlarges to `pixels`."""
    rows = [row for edge in edges for row in _ticked_rows(pixels, edge.enlarged(zoom), zoom)]
    rows.sort(key=lambda row: -row.strength)
    return [found for row in rows[:MOST_ROWS] if (found := _counted(pixels, row))]


def _ticked_rows(pixels: np.ndarray, edge: Edge, zoom: float) -> list[_Row]:
    """On each side of the edge, the row that is most nearly one even wave."""
    step = ROW_STEP_PX * zoom
    strip = edge.strip(pixels, -ROWS_EACH_SIDE * step, 2 * ROWS_EACH_SIDE + 1, step)
    width = min(WINDOW_PX, strip.shape[1])
    if width < FEWEST_TICKS * PITCHES_PX[0]:
        return []
    windows = strip[:, : strip.shape[1] // width * width].reshape(len(strip), -1, width)
    windows = (windows - windows.mean(axis=2, keepdims=True)) * np.hanning(width).astype("f4")
    first, last = int(WINDOW_PX / PITCHES_PX[1]), int(WINDOW_PX / PITCHES_PX[0])
    power = abs(np.fft.rfft(windows, WINDOW_PX)[..., first : last + 1]) ** 2
    noise = (FAINTEST_GREY * width / 8) ** 2
    shares = (power / (power.sum(axis=2, keepdims=True) + noise)).mean(axis=1)
    purity, found = cv2.boxFilter(shares, -1, (3, 1), normalize=False), []
    for start, stop in ((0, ROWS_EACH_SIDE), (ROWS_EACH_SIDE, len(purity))):
        side = purity[start:stop]
        row, wave = np.unravel_index(side.argmax(), side.shape)
        # Thin ticks have overtones as strong as themselves.
        lower = [round((first + wave) / overtone) - first for overtone in (3, 2, 1)]
        wave = next(w for w in lower if w >= 0 and side[row, w] >= 0.7 * side[row, wave])
        pitch_px = WINDOW_PX / float(first + wave)
        if side[row, wave] > LEAST_PURITY and edge.length_px > FEWEST_TICKS * pitch_px:
            strength = side[row, wave] * np.sqrt(edge.length_px / pitch_px)
            found.append(_Row(strength, edge, float(start + row - ROWS_EACH_SIDE) * step, pitch_px))
    return found


def _counted(pixels: np.ndarray, row: _Row) -> Stretch | None:
    # Ticks often run on where their edge is lost.
    spare = 10 * row.pitch_px
    edge = Edge(row.edge.point(-spare, 0), row.edge.direction, row.edge.length_px + 2 * spare)
    step, reach = row.pitch_px / ROWS_A_PITCH, REACH * ROWS_A_PITCH
    places = _lines(edge.strip(pixels, row.row_px - step, 3, step).mean(axis=0), row.pitch_px)
    if len(places) < 2 * FEWEST_TICKS:
        return None
    numbers = np.arange(len(places))
    curve = np.poly1d(np.polyfit(numbers, places, 2))
    if np.median(abs(curve(numbers) - places)) > STRAY * row.pitch_px + len(places) / 2000:
        return None
    across = row.row_px + step * np.arange(-reach, reach + 1)
    points = edge.start + places[:, None] * edge.direction + across[:, None, None] * edge.normal
    shades = cv2.remap(pixels, points.astype("f4"), None, cv2.INTER_CUBIC).astype("f4")
    shades = cv2.blur(shades, (1, 3))
    for first, ink in ((1, 1), (2, -1)):
        lengths = _lengths(ink * shades[:, first - 1 :])
        if len(lengths) >= FEWEST_TICKS and (unit := _unit(lengths)):
            tick_mm, start, ticks_a_step = unit
            count = (len(lengths) - 1 - start) // ticks_a_step
            ticks = np.poly1d([2 * ticks_a_step, first + 2 * start])
            return Stretch.along(edge, row.row_px, curve(ticks), count, tick_mm * ticks_a_step)
    return None


def _lines(shades: np.ndarray, pitch_px: float) -> np.ndarray:
    """Where the longest even wave is darkest and lightest by turns, starting with a dark place."""
    columns, box = np.arange(len(shades)), (2 * round(2 * pitch_px) + 1, 1)
    detail = shades - cv2.blur(shades[None], (2 * round(pitch_px / 2) + 1, 1))[0]
    wave = -detail * np.exp(-2j * np.pi * columns / pitch_px)
    real, imaginary = cv2.blur(cv2.blur(np.stack([wave.real, wave.imag]), box), box)
    strength = np.hypot(real, imaginary)
    run = longest_run(strength > 0.4 * np.quantile(strength, 0.8))
    if run.start == run.stop:
        return np.empty(0)
    turns = columns[run] / pitch_px + np.unwrap(np.arctan2(imaginary[run], real[run])) / (2 * np.pi)
    return np.interp(np.arange(np.ceil(turns[0]), turns[-1], 0.5), turns, columns[run])


def _lengths(shades: np.ndarray) -> np.ndarray:
    """In pitches, of the light lines in every odd column that cross the middle row."""
    ticks, gaps = shades[:, 1:-1:2], shades[:, ::2]
    contrast = ticks - np.maximum(gaps[:, :-1], gaps[:, 1:])[:, : ticks.shape[1]]
    middle = len(contrast) // 2
    if (usual := np.median(contrast[middle])) < FAINTEST_GREY:
        return np.empty(0)
    shown = contrast > 0.35 * usual
    ways = shown[middle::-1], shown[middle + 1 :]
    return np.add(*(np.logical_and.accumulate(way).sum(axis=0) for way in ways)) / ROWS_A_PITCH


def _folded(lengths: np.ndarray, period: int) -> np.ndarray | None:
    """A row for each repeat, if there are enough and they are alike."""
    if len(lengths) < FEWEST_REPEATS * period:
        return None
    apart, beside, twice_apart = (
        abs(lengths[lag:] - lengths[:-lag]).clip(0, 1) for lag in (period, 1, 2 * period)
    )
    if np.mean(apart == 1) > 2 * np.mean(twice_apart == 1) + 1 / (2 * period):
        return None  # This is but half the period
    groups = lengths[: len(lengths) // period * period].reshape(-1, period)
    return groups if apart.mean() < UNLIKE * beside.mean() + ROUNDING else None


def _unit(lengths: np.ndarray) -> tuple[float, int, int] | None:
    """The pitch in millimetres, the first long tick, and the ticks from one to the next."""
    # An overtone of a coarser comb has nothing at most of its places.
    if np.mean(lengths >= SHORTEST_TICK) < PRESENT:
        return None
    return _metric(lengths, 1) or _metric(lengths, 2) or _inches(lengths)


def _metric(lengths: np.ndarray, ticks_a_mm: int) -> tuple[float, int, int] | None:
    if (groups := _folded(lengths, 10 * ticks_a_mm)) is None:
        return None
    start = int(np.median(groups, axis=0).argmax())
    from_cm = np.roll(groups, -start, axis=1) / ticks_a_mm
    whole, others = from_cm[:, 0], np.delete(from_cm, [0, 5 * ticks_a_mm], axis=1)
    usual, half = np.median(others, axis=0), np.median(from_cm[:, 5 * ticks_a_mm])
    is_orderly = np.mean(whole > np.median(others, axis=1) + 1) >= ORDERLY
    if not is_orderly or half < usual.max() or np.ptp(usual[ticks_a_mm - 1 :: ticks_a_mm]) > 1:
        return None
    if usual.max() < FINE_TICK_MM or np.median(whole) < LONG_TICK_MM:
        return None
    return 1 / ticks_a_mm, start % (5 * ticks_a_mm), 5 * ticks_a_mm


def _inches(lengths: np.ndarray) -> tuple[float, int, int] | None:
    """An inch is the period whose two halves differ. Its own tick may give way to a numeral."""
    for period in TICKS_AN_INCH:
        if (groups := _folded(lengths, period)) is None:
            continue
        usual, half = np.median(groups, axis=0), period // 2
        difference = groups[:, :half] - groups[:, half:]
        differs = max(np.mean(sign * difference > 0.4, axis=0).max() for sign in (1, -1))
        start = int(usual.argmax())
        from_longest = np.roll(usual, -start)
        finest = np.quantile(from_longest[1::2], 0.75)
        quarters = from_longest[[period // 4, -period // 4]].min()
        is_halved = quarters > finest + 0.3 or (period > 8 and from_longest[half] > finest + 1)
        if (
            differs >= ORDERLY
            and is_halved
            and INCH_TICK[0] <= usual.max() / period <= INCH_TICK[1]
        ):
            return MM_PER_INCH / period, start, period
    return None
