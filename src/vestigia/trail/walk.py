"""From loose prints to a walk: their order, the walking line and direction, left and right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from vestigia.errors import InputError
from vestigia.numerics.covariance import unit_length
from vestigia.samples.sample import Picture, Sample
from vestigia.trail.prints import segment
from vestigia.trail.shape import Print, left_of, turn_deg

SIDES = ("left", "right")
LEFTWARDS = {"left": 1, "right": -1}
# The walking line follows a bend, averaged over about this distance either way.
BEND_MM = 2500
# Even gaps may be steps or, if one foot left no prints, strides. People's steps are about this.
STEP_MM, STEP_SPREAD_MM = 700, 170
# A lone print with less taper than this is taken to have its toe towards the top.
CLEAR_TAPER = 0.1
# With less arch than this, a lone print may be of the other foot.
CLEAR_ARCH_MM = 12
# What each sign of a left foot is worth, in log odds. None decides alone: on a treadmill the feet
# fall in one line, some people walk toes in, and many soles show no arch.
ODDS_PER_ARCH_MM = 0.15
ODDS_PER_TOE_OUT_DEG = 0.08
ODDS_PER_SIDESTEP_MM = 0.02
ODDS_OF_GAP = 2.5


@dataclass(frozen=True, eq=False)
class Footfall:
    print: Print
    side: str
    number: int  # Its place in the walk; a missing print leaves a gap
    heading: np.ndarray | None  # The walking line here; None until one foot has fallen twice


@dataclass(frozen=True, eq=False)
class Walk:
    """What one picture holds."""

    footfalls: tuple[Footfall, ...]  # Whole prints, in walking order
    set_aside: tuple[Print, ...] = ()
    side_is_guessed: bool = False
    clutter: float = 0  # The mean contact away from the prints, against that within them

    def other_readings(self) -> list["Walk"]:
        """A lone print as the other foot, or the other way round, where its shape leaves doubt."""
        if len(self.footfalls) > 1:
            return []
        (fall,) = self.footfalls
        ways = [fall.print] + [fall.print.turned_round()] * (fall.print.taper < CLEAR_TAPER)
        falls = [
            replace(fall, print=way, side=side)
            for way in ways
            for side in (_likely_sides(way) if self.side_is_guessed else [fall.side])
        ]
        return [replace(self, footfalls=(each,)) for each in falls[1:]]

    def pairs(self, apart: int) -> list[tuple[Footfall, Footfall]]:
        """Steps (1 apart) or strides (2 apart), where the walking line is known."""
        placed = {fall.number: fall for fall in self.footfalls if fall.heading is not None}
        return [(fall, placed[n + apart]) for n, fall in placed.items() if n + apart in placed]


def read_walks(sample: Sample) -> list[Walk]:
    walks = []
    for number, picture in enumerate(sample.pictures, start=1):
        try:
            walks.append(read_walk(picture))
        except InputError as error:
            if len(sample.pictures) == 1:
                raise
            raise InputError(f"image {number} of {len(sample.pictures)}: {error}") from error
    return walks


def read_walk(picture: Picture) -> Walk:
    contact, found = segment(picture)
    whole = [each for each in found if not each.set_aside]
    aside = tuple(each for each in found if each.set_aside)
    if not whole:
        reasons = " or ".join(sorted({each.set_aside or "" for each in aside}))
        cause = f"every mark is {reasons}" if aside else "no mark has the size of a foot"
        raise InputError(f"no whole print was found: at {picture.ppi:g} ppi, {cause}")
    clutter = contact.clutter([each.outline for each in found])
    if len(whole) == 1:
        return replace(_lone_print(whole[0], picture.side, aside), clutter=clutter)
    ordered = _in_walking_order(whole)
    gaps = np.array([np.linalg.norm(b.heel - a.heel) for a, b in pairwise(ordered)])
    usual = float(np.median(gaps[gaps <= 1.5 * np.percentile(gaps, 25, method="lower")]))
    _, sides, step_mm = max((*_sides(ordered, gaps, step), step) for step in (usual, usual / 2))
    numbers = _numbers(gaps / step_mm, sides)
    headings = _walking_line(ordered, sides)
    return Walk(tuple(map(Footfall, ordered, sides, numbers, headings)), aside, clutter=clutter)


def _lone_print(found: Print, side: str | None, aside: tuple[Print, ...]) -> Walk:
    if found.taper - CLEAR_TAPER * found.axis[1] < 0:
        found = found.turned_round()
    guess = _likely_sides(found)[0]
    return Walk((Footfall(found, side or guess, 0, None),), aside, side_is_guessed=side is None)


def _likely_sides(found: Print) -> Sequence[str]:
    """The likelier first."""
    sides = SIDES if found.arch_mm > 0 else SIDES[::-1]
    return sides if abs(found.arch_mm) < CLEAR_ARCH_MM else sides[:1]


def _in_walking_order(prints: list[Print]) -> list[Print]:
    """Forwards is where the prints' wider ends point."""
    centres = np.array([each.centre for each in prints])
    line = np.linalg.svd(centres - centres.mean(axis=0))[2][0]
    prints = [each if each.axis @ line > 0 else each.turned_round() for each in prints]
    if sum(each.taper for each in prints) < 0:
        line, prints = -line, [each.turned_round() for each in prints]
    return sorted(prints, key=lambda each: each.centre @ line)


def _smoothed_directions(starts: np.ndarray, ends: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The mean direction of the chords that lie near each point."""
    distances = np.linalg.norm(at[:, None] - (starts + ends) / 2, axis=-1)
    distances -= distances.min(axis=1, keepdims=True)
    return unit_length(np.exp(-0.5 * (distances / BEND_MM) ** 2) @ (ends - starts))


def _sides(prints: list[Print], gaps_mm: np.ndarray, step_mm: float) -> tuple[float, list[str]]:
    """The log odds of the likeliest run of sides, by Viterbi's algorithm, and that run."""
    centres = np.array([each.centre for each in prints])
    if len(prints) > 2:
        headings = _smoothed_directions(centres[:-2], centres[2:], centres)
    else:
        headings = unit_length(np.array([prints[0].axis + prints[1].axis] * 2))
    sign = np.array([LEFTWARDS[side] for side in SIDES])
    changes = (sign[None] - sign[:, None]) / 2  # From row to column: +1 to the left foot

    def own_odds(n: int) -> np.ndarray:
        arch = np.clip(ODDS_PER_ARCH_MM * prints[n].arch_mm, -2, 2)
        toe_out = np.clip(ODDS_PER_TOE_OUT_DEG * turn_deg(headings[n], prints[n].axis), -1, 1)
        return sign * (arch + toe_out)

    odds, runs = own_odds(0) - ((step_mm - STEP_MM) / STEP_SPREAD_MM) ** 2 / 2, [[0], [1]]
    for n, gap in enumerate(gaps_mm, start=1):
        sidestep = (centres[n] - centres[n - 1]) @ left_of(headings[n] + headings[n - 1]) / 2
        # An odd number of steps changes feet, and an even number does not.
        odd = -np.cos(np.pi * max(gap / step_mm, 1))
        moves = odds[:, None] + (2 * np.abs(changes) - 1) * ODDS_OF_GAP * odd
        moves += changes * np.clip(ODDS_PER_SIDESTEP_MM * sidestep, -4, 4)
        runs = [[*runs[before], now] for now, before in enumerate(moves.argmax(axis=0))]
        odds = moves.max(axis=0) + own_odds(n)
    return float(odds.max()), [SIDES[state] for state in runs[odds.argmax()]]


def _numbers(gaps_in_steps: np.ndarray, sides: list[str]) -> list[int]:
    numbers = [0]
    for gap, (before, now) in zip(gaps_in_steps, pairwise(sides), strict=True):
        fewest = 2 if before == now else 1
        missing_pairs = max(0, round((gap - fewest) / 2 - 0.1))
        numbers.append(numbers[-1] + fewest + 2 * missing_pairs)
    return numbers


def _walking_line(prints: list[Print], sides: list[str]) -> list[np.ndarray | None]:
    """Each foot's heels lie along the walk, whereas a line through all of them is tilted."""
    heels = np.array([each.heel for each in prints])
    strides = [pair for side in SIDES for pair in pairwise(heels[np.array(sides) == side])]
    if not strides:
        return [None] * len(prints)
    starts, ends = np.array(strides).swapaxes(0, 1)
    return list(_smoothed_directions(starts, ends, heels))
