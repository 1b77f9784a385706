"""Whether a row of ticks is graduated in centimetres, half centimetres and millimetres."""

import cv2
import numpy as np

# Samples to a centimetre, along the ruler and across it.
PHASES = 40
MM = PHASES // 10
HALF = PHASES // 2
# From this size on, millimetre ticks must be there to count; below it a grey band will do.
COUNTABLE_CM_PX = 30
# A band is weaker evidence than a count, so more of the ruler must show.
FEWEST_UNCOUNTED_CM = 6
# A metric ruler's long ticks measure 4 to 10 mm. A ruler in tenths of an inch has the same
# pattern, but ticks of that length are a far smaller share of its period.
LONG_TICK_MM = 3.5
FINE_TICK_MM = 1.75
FAINTEST_TICK_GREY = 5


def is_metric(cells: np.ndarray, cm_px: float) -> bool:
    """Judge supposed centimetres, as (centimetres, rows, PHASES) with the ink positive.

    Each begins on a tick, and the middle row is thought to cross a tick every half centimetre.
    """
    if cm_px < COUNTABLE_CM_PX and len(cells) < FEWEST_UNCOUNTED_CM:
        return False
    # Averaged over a millimetre, the finest ticks are an even band whether resolved or not.
    flat = cells.swapaxes(0, 1).reshape(cells.shape[1], -1)
    flat = cv2.sepFilter2D(flat, -1, np.array([1, 2, 2, 2, 1]) / 8, np.ones(1))
    blurred = flat.reshape(cells.shape[1], -1, PHASES).swapaxes(0, 1)
    return any(
        _rises_from_band(cells[:, ::way], blurred[:, ::way], long, cm_px)
        for way in (1, -1)
        for long in (0, HALF)
    )


def _tick(cells: np.ndarray, phase: int) -> np.ndarray:
    """How far each row stands out at a phase from its surroundings on both sides."""
    before, at, after = (cells[..., (phase + step) % PHASES] for step in (-2 * MM, 0, 2 * MM))
    return at - (before + after) / 2


def _run(holds: np.ndarray) -> int:
    """How many leading values are true."""
    return int(np.append(holds, False).argmin())


def _rises_from_band(cells: np.ndarray, blurred: np.ndarray, long: int, cm_px: float) -> bool:
    """Down the rows: fine ticks, then ticks at the halves, then only those at phase `long`."""
    wholes, halves = _tick(blurred, long), _tick(blurred, long + HALF)
    whole, half = np.median(wholes, axis=0), np.median(halves, axis=0)
    near = len(half) // 2 - MM
    row = near + int(np.minimum(whole, half)[near : near + 2 * MM + 1].argmax())
    height = half[row]
    if height < FAINTEST_TICK_GREY or not 0.5 < whole[row] / height < 3:
        return False
    if min(np.mean(ticks[:, row] > 0.3 * height) for ticks in (wholes, halves)) < 0.75:
        return False
    half_end = row + _run(half[row:] > 0.5 * height)
    whole_end = row + _run(whole[row:] > 0.5 * min(whole[row], 1.5 * height))
    if whole_end - half_end < MM / 2 or half_end - row > 4 * MM:
        return False
    # Tread bars of uneven length can look graduated on average; a ruler is so in every centimetre.
    longer = (wholes - halves)[:, half_end:whole_end].mean(axis=1)
    if np.mean(longer > 0.2 * height) < 0.8:
        return False
    # Inches halve again and again: the quarters have ticks, or the long ticks alternate.
    tile = np.roll(np.median(blurred, axis=0), -long, axis=1)
    between = tile[:, np.r_[HALF // 2 - 3 : HALF // 2 + 4, 3 * HALF // 2 - 3 : 3 * HALF // 2 + 4]]
    if np.ptp(between[row]) > 0.5 * height:
        return False
    # A honeycomb staggers its rows, so there the quarters stand out a little way off.
    nearby = tile[row - 3 * MM : half_end + MM]
    if (_tick(nearby, HALF // 2) + _tick(nearby, -HALF // 2)).max() > 0.8 * height:
        return False
    if _alternates(wholes[:, row : whole_end + 2 * MM], whole[row]):
        return False
    fine_rows = _fine_ticks(cells, between.mean(axis=1), row, height, cm_px)
    if fine_rows is None:
        return False
    return len(fine_rows) >= FINE_TICK_MM * MM and whole_end - fine_rows.start >= LONG_TICK_MM * MM


def _alternates(ticks: np.ndarray, height: float) -> bool:
    """Whether in some row every other tick is there and those between are not."""
    odd, even = (
        np.quantile(ticks[1::2], (0.2, 0.8), axis=0),
        np.quantile(ticks[::2], (0.2, 0.8), axis=0),
    )
    return bool(np.maximum(odd[0] - even[1], even[0] - odd[1]).max() > 0.5 * height)


def _fine_ticks(
    cells: np.ndarray, shade: np.ndarray, row: int, height: float, cm_px: float
) -> range | None:
    """The rows of millimetre ticks just before `row`, or None if they are missing or not ten."""
    waves = abs(np.fft.rfft(np.median(cells, axis=0), axis=1)) * 2 / PHASES
    close = slice(row - 3 * MM, row)
    # What the long ticks put into every even harmonic is not evidence of finer ones.
    finer = waves - waves[:, [2]]
    # Millimetres finer than the pixels alias to `cm_px - 10` waves a centimetre.
    rivals = [count for count in (3, 4, 5, 6, 7, 8, 9, 12, 16) if abs(cm_px - 10 - count) > 0.3]
    tens, others = finer[:, 10], finer[:, rivals].max(axis=1)
    if cm_px >= COUNTABLE_CM_PX:
        best = close.start + int(tens[close].argmax())
        if tens[best] < max(0.15 * height, 2 * others[best]):
            return None
        band = waves[:, 10] > 0.4 * waves[best, 10]
        return range(best + 1 - _run(band[best::-1]), best + _run(band[best:]))
    inked = shade - shade[row : row + MM].min()
    last = row - _run(inked[row::-1] < 0.3 * height)
    if last < close.start:
        return None
    # The band ends where its shade does, lest a dark floor beyond the ruler lengthen the ticks.
    level = inked[last - MM]
    even = abs(inked[last - MM :: -1] - level) < 0.35 * level
    rows = range(last + 1 - MM - _run(even), last + 1)
    if others[max(rows.start, last - 2 * MM) : last + 1].max() > 0.3 * height:
        return None
    return rows
