"""The coarse pass: every predicted look against every reference, at half resolution."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vestigia.numerics import correlation
from vestigia.numerics.covariance import unit_length
from vestigia.numerics.geometry import shift, similarity, warped
from vestigia.numerics.threads import parallel_list
from vestigia.shoeprint.looks import Look, halved, predict
from vestigia.shoeprint.mark import Mark
from vestigia.templates import Arrays, References

# In coarse cells of 16 mm: the maps, the grid that they are correlated on, and the shifts tried.
SHAPE = (21, 9)
GRID = (22, 10)
CHANNELS = 48
COLUMN_SHIFTS = range(-2, 3)
SOLE_ROWS = 19
LEAST_ROW_SHIFT = 5
LOOKS_AT_ONCE = 32
REFERENCES_AT_ONCE = 2 * correlation.LANES


def coarse(cells: np.ndarray) -> np.ndarray:
    """A reference's cells at half resolution, centred on a map of `SHAPE`."""
    centred = shift((1 - cells.shape[1]) / 2, (1 - cells.shape[0]) / 2)
    matrix = shift((SHAPE[1] - 1) / 2, (SHAPE[0] - 1) / 2) @ similarity(0, 0.5) @ centred
    return warped(halved(cells[..., :CHANNELS]), matrix[None], SHAPE)[0]


def _families(looks: Sequence[Look]) -> list[list[int]]:
    """Looks that differ only by a step of turn or size, or by their part of the picture."""
    families = defaultdict(list)
    for number, look in enumerate(looks):
        families[id(look.view), look.mirrored, look.quarter_turns].append(number)
    return list(families.values())


def one_of_each_family(looks: Sequence[Look]) -> list[int]:
    def steps(number: int) -> int:
        return abs(looks[number].turn_steps) + abs(looks[number].zoom_steps)

    return [min(family, key=steps) for family in _families(looks)]


def predicted(mark: Mark, looks: Sequence[Look], model: Arrays) -> np.ndarray:
    """(looks, *SHAPE, channels), each of unit length, so that looks compete fairly."""
    families = _families(looks)

    def family_maps(numbers: list[int]) -> np.ndarray:
        projection = model["whitening"][:, :CHANNELS]
        return predict(mark, [looks[n] for n in numbers], model["mean"], projection, SHAPE)

    maps = np.concatenate(parallel_list(family_maps, families))
    maps = maps[np.argsort(np.concatenate(families))]
    return unit_length(maps.reshape(len(looks), -1)).reshape(maps.shape)


def row_shifts(looks: Sequence[Look]) -> range:
    """Far enough for the shortest of them to reach either end of a sole."""
    height = min(look.rows for look in looks) / 2
    slack = max(int((SOLE_ROWS - height) / 2) + 2, LEAST_ROW_SHIFT)
    return range(-slack, slack + 1)


def survey(
    references: References, rows: np.ndarray, maps: np.ndarray, looks: Sequence[Look]
) -> np.ndarray:
    """The peak correlation of each (row, look)."""
    batches = []
    for start in range(0, len(looks), LOOKS_AT_ONCE):
        part = slice(start, start + LOOKS_AT_ONCE)
        batches.append((correlation.probe_spectra(maps[part], GRID), row_shifts(looks[part])))

    def transformed(run: np.ndarray) -> np.ndarray:
        return correlation.reference_spectra(references.take("coarse", run), GRID)

    def against(spectra: np.ndarray) -> np.ndarray:
        peaks = (correlation.peak_values(spectra, p, GRID, r, COLUMN_SHIFTS) for p, r in batches)
        return np.hstack(list(peaks))

    runs = np.split(rows, range(REFERENCES_AT_ONCE, len(rows), REFERENCES_AT_ONCE))
    if len(rows) < len(references):
        # A shortlist is used once, so each run is correlated while the processor still holds it.
        return np.vstack(parallel_list(lambda run: against(transformed(run)), runs))
    kept = references.cached("survey", lambda: parallel_list(transformed, runs))
    return np.vstack(parallel_list(against, kept))
