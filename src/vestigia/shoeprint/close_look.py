"""The fine pass: the network run at a look's own pose, and every cell correlated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from vestigia.numerics import correlation
from vestigia.numerics.covariance import unit_length
from vestigia.numerics.geometry import shift, similarity, warped
from vestigia.numerics.threads import parallel_list, spare_threads
from vestigia.shoeprint.looks import Look, halved
from vestigia.shoeprint.mark import Mark
from vestigia.shoeprint.patches import Patch, mark_patch
from vestigia.templates import Arrays

# The most cells of a reference (336 × 128 mm), and of the part of a mark that meets it.
REFERENCE_SHAPE = (43, 17)
MARK_SHAPE = (43, 19)
GRID = (44, 20)
SOLE_SHAPE = (38, 14)
# A mark slides over the sole and this far off it, and at least as far as half a print amid floor.
SLACK_CELLS = 4
LEAST_REACH = (10, 4)
# Small turns and sizes between the looks, made by moving cells without the network.
NUDGES = np.array([similarity(*pose) for pose in ((0, 1), (-5, 1), (5, 1), (0, 0.94), (0, 1.06))])
REFERENCES_AT_ONCE = correlation.LANES
LOOKS_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class CloseLook:
    maps: np.ndarray  # (nudges, rows, columns, channels)
    spectra: np.ndarray
    matrices: np.ndarray  # For each nudge: from the picture's pixels to its map's cells
    rows: range
    columns: range


def whitened(vectors: np.ndarray, model: Arrays) -> np.ndarray:
    flat = (vectors.reshape(-1, vectors.shape[-1]) - model["mean"]) @ model["whitening"]
    return unit_length(flat).reshape(*vectors.shape[:-1], -1)


def patches(mark: Mark, looks: Sequence[Look]) -> list[Patch]:
    """The network's cells at each look's own pose."""
    found = [look.view for look in looks]
    new = [
        number
        for number, look in enumerate(looks)
        if not look.is_its_view or np.greater(look.view.cover.shape[:2], MARK_SHAPE).any()
    ]
    # One left over would keep the other threads waiting, so it gets them all.
    together = len(new) - (len(new) % spare_threads() == 1)
    for numbers in new[:together], new[together:]:
        made = parallel_list(lambda n: mark_patch(mark, looks[n].pose, MARK_SHAPE), numbers)
        for number, patch in zip(numbers, made, strict=True):
            found[number] = patch
    return found


def look_closely(patch: Patch, model: Arrays) -> CloseLook:
    height, width = patch.cover.shape[:2]
    shape = min(height + 2, GRID[0]), min(width + 2, GRID[1])
    middle = shift((width - 1) / 2, (height - 1) / 2)
    margin = shift((shape[1] - width) // 2, (shape[0] - height) // 2)
    nudges = margin @ middle @ NUDGES @ np.linalg.inv(middle)
    maps = warped(whitened(patch.cells.vectors, model) * patch.weights, nudges, shape)
    # A wrong sole's score spreads in step with this length, so scores compare across looks.
    lengths = [np.linalg.norm(halved(cells)) + 1e-6 for cells in maps]
    maps /= np.array(lengths, np.float32)[:, None, None, None]
    reaches = np.maximum((np.array(SOLE_SHAPE) - shape) // 2 + SLACK_CELLS, LEAST_REACH)
    centred = (np.array(REFERENCE_SHAPE) - shape) // 2
    shifts = map(range, (centred - reaches).tolist(), (centred + reaches + 1).tolist())
    return CloseLook(maps, correlation.probe_spectra(maps, GRID), nudges @ patch.matrix, *shifts)


class Matches(NamedTuple):
    """The best rigid fit of a mark on each reference."""

    scores: np.ndarray
    cells: np.ndarray  # The mark's map for each, as objects
    corners: np.ndarray  # (row, column) on the reference of the mark's first cell
    matrices: np.ndarray  # From the picture's pixels to the reference's cells


@dataclass(frozen=True, eq=False)
class _Run:
    """A few references, centred in `REFERENCE_SHAPE` and transformed."""

    spectra: np.ndarray
    margins: np.ndarray  # The rows above and the columns left of each


def _transformed(references: Sequence[np.ndarray]) -> _Run:
    shapes = np.array([cells.shape[:2] for cells in references])
    margins = (REFERENCE_SHAPE - shapes) // 2
    corner = margins.min(axis=0)
    # Only the part that some reference covers is transformed.
    canvas = np.zeros((len(references), *shapes.max(axis=0), references[0].shape[2]), np.int8)
    for own, cells, (top, left) in zip(
        canvas, references, (margins - corner).tolist(), strict=True
    ):
        own[top : top + cells.shape[0], left : left + cells.shape[1]] = cells
    return _Run(correlation.reference_spectra(canvas, GRID, tuple(corner.tolist())), margins)


def _peaks(run: _Run, looks: Sequence[CloseLook]) -> correlation.Peaks:
    """Under every nudge of every look, with shifts from each reference's own first cell."""
    found = [correlation.peaks(run.spectra, k.spectra, GRID, k.rows, k.columns) for k in looks]
    shifts = np.hstack([peaks.shifts for peaks in found]) - run.margins[:, None]
    return correlation.Peaks(np.hstack([peaks.values for peaks in found]), shifts)


def _best(found: Sequence[correlation.Peaks], looks: Sequence[CloseLook]) -> Matches:
    values = np.vstack([peaks.values for peaks in found])
    each, best = np.arange(len(values)), values.argmax(axis=1)
    corners = np.vstack([peaks.shifts for peaks in found])[each, best]
    matrices = np.vstack([look.matrices for look in looks])[best]
    matrices[:, :2, 2] += corners[:, ::-1]
    maps = np.fromiter((cells for look in looks for cells in look.maps), object)
    return Matches(values[each, best].astype(float), maps[best], corners, matrices)


def _best_of_few_looks(
    mark: Mark, looks: Sequence[Look], model: Arrays, references: Sequence[np.ndarray]
) -> Matches:
    starts = range(0, len(references), REFERENCES_AT_ONCE)
    batches = [references[start : start + REFERENCES_AT_ONCE] for start in starts]
    jobs: list[Callable[[], Any]] = [partial(look_closely, p, model) for p in patches(mark, looks)]
    # A thread with no look to prepare makes a start on the references.
    jobs.append(partial(_transformed, batches[0]))
    *close, first = parallel_list(lambda job: job(), jobs)

    def peaks(number: int) -> correlation.Peaks:
        return _peaks(_transformed(batches[number]) if number else first, close)

    return _best(parallel_list(peaks, range(len(batches))), close)


def best_matches(
    mark: Mark, looks: Sequence[Look], model: Arrays, references: Sequence[np.ndarray]
) -> Matches:
    """For each reference, its best match over all the looks."""
    best = _best_of_few_looks(mark, looks[:LOOKS_AT_ONCE], model, references)
    for start in range(LOOKS_AT_ONCE, len(looks), LOOKS_AT_ONCE):
        found = _best_of_few_looks(mark, looks[start : start + LOOKS_AT_ONCE], model, references)
        better = found.scores > best.scores
        for kept, new in zip(best, found, strict=True):
            kept[better] = new[better]
    return best
