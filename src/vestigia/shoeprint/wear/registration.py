"""Laying one impression exactly on another, given a rough pose: soles bend as they roll."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vestigia.errors import InputError
from vestigia.numerics.geometry import grid_points, moved, shift, similarity
from vestigia.samples.sample import Picture
from vestigia.shoeprint.wear.contact_map import (
    CELL_MM,
    ContactMap,
    blurred,
    pair_scales,
    read_contact_map,
)

# The rough pose is corrected by a vote of blocks, each correlated on its own.
VOTE_PX_PER_MM = 0.5
BLOCK_PX = 24
BLOCK_REACH_PX = 12
SHIFT_PX = 4
TURNS = np.radians(np.linspace(-5, 5, 13))
ZOOMS = np.linspace(-0.075, 0.075, 11)
# Bending is smooth over this distance, so that it cannot explain wear or damage away.
BEND_SIGMA_MM = 9
# Where there are fewer edges than this share of the usual, the sole is taken to be rigid.
STIFFNESS = 0.03
# Less than ten square centimetres in common says nothing.
FEWEST_CELLS = 64
# Below this correlation of the coarse shapes, the two show different patterns or are misplaced.
LEAST_AGREEMENT = 0.55
# A dirty mark agrees far less, and is still better placed after fitting.
FAINT_AGREEMENT = 0.2


@dataclass(frozen=True, eq=False)
class Fit:
    """Where each of the reference's cells lies in the probe."""

    probe: ContactMap  # In the reference's polarity
    places_mm: np.ndarray  # (rows, columns, 2)
    common: np.ndarray  # For each cell, how surely both printed it
    zoom: float  # The probe's size over the reference's
    matrix: np.ndarray  # The refined pose, without the bending


def laid(values: np.ndarray, px_per_mm: float, places_mm: np.ndarray) -> np.ndarray:
    """A map of the probe, moved onto the reference at the same resolution."""
    zoom = px_per_mm * CELL_MM
    places = cv2.resize((places_mm * px_per_mm - 0.5).astype("f4"), None, fx=zoom, fy=zoom)
    return cv2.remap(values, places, None, cv2.INTER_LINEAR)


def fit(
    probe: ContactMap,
    reference: ContactMap,
    matrix: np.ndarray,
    levels: Sequence[float],
    least_agreement: float = LEAST_AGREEMENT,
) -> Fit | None:
    """Refine `matrix` (probe's picture to reference's) by one step at each px/mm of `levels`.

    None if the two have too little in common.
    """
    if not np.isfinite(matrix).all() or not np.linalg.det(matrix[:2, :2]):
        return None
    centres = (grid_points(reference.usable.shape) + 0.5) * CELL_MM
    to_probe = probe.to_mm @ np.linalg.inv(reference.to_mm @ np.vstack([matrix[:2], (0, 0, 1)]))

    def places(points: np.ndarray) -> np.ndarray:
        return moved(points, to_probe).reshape(*reference.usable.shape, 2)

    vote = _vote(probe, reference, places(centres))
    if vote is None:
        return None
    correction, inverted = vote
    probe = probe.inverted if inverted else probe
    # Points are complex numbers from here on, which makes a similarity a straight line.
    cells = (centres @ (1, 1j)).reshape(reference.usable.shape)
    rigid = bent = np.polyval(correction, cells)
    for px_per_mm in levels:
        places_mm = places(bent.view(float).reshape(-1, 2))
        common = reference.printed * laid(probe.printed, 1 / CELL_MM, places_mm)
        if common.sum() < FEWEST_CELLS:
            return None
        theirs = laid(probe.band(px_per_mm), px_per_mm, places_mm)
        bend, weights = _bend(theirs, reference.band(px_per_mm), common, bent - rigid)
        bent = rigid + bend
        correction = _similarity(cells, bent, weights)
        rigid = np.polyval(correction, cells)
    zoom = abs(correction[0]) * math.sqrt(abs(np.linalg.det(to_probe)))
    places_mm = places(bent.view(float).reshape(-1, 2))
    theirs = laid(probe.band(VOTE_PX_PER_MM), VOTE_PX_PER_MM, places_mm)
    if agreement(theirs, reference.band(VOTE_PX_PER_MM), common) < least_agreement:
        return None
    slope, offset = correction
    corrected = shift(offset.real, offset.imag) @ similarity(-np.angle(slope, deg=True), abs(slope))
    refined = np.linalg.inv(to_probe @ corrected @ reference.to_mm) @ probe.to_mm
    return Fit(probe, places_mm, common, zoom, refined)


def refined_pose(probe: Picture, reference: Picture, matrix: np.ndarray) -> np.ndarray:
    """`matrix` made exact enough for an overlay, or unchanged if the pictures give no lead."""
    scales = pair_scales(probe, reference, math.sqrt(abs(np.linalg.det(matrix[:2, :2]))))
    try:
        theirs, ours = map(read_contact_map, (probe, reference), scales, (1, 1))
    except InputError:
        return matrix
    fitted = fit(theirs, ours, matrix, (VOTE_PX_PER_MM, VOTE_PX_PER_MM, 1, 1), FAINT_AGREEMENT)
    return matrix if fitted is None else fitted.matrix


def agreement(theirs: np.ndarray, ours: np.ndarray, weights: np.ndarray) -> float:
    """The weighted correlation of two band-passed maps; `weights` may be coarser than they are."""
    weights = cv2.resize(weights, ours.shape[::-1])
    weighted = ours * weights
    energy = float(np.vdot(weighted, ours)) * float(np.vdot(theirs * weights, theirs))
    return float(np.vdot(weighted, theirs)) / math.sqrt(energy) if energy else 0.0


def _vote(
    probe: ContactMap, reference: ContactMap, places_mm: np.ndarray
) -> tuple[np.ndarray, bool] | None:
    """The similarity that most blocks agree with, and whether the probe's polarity is opposite.

    Repeating tread gives a block many peaks; only the true pose finds one in every block.
    """
    theirs, ours = (
        each.band(VOTE_PX_PER_MM) * cv2.resize(each.usable, each.band(VOTE_PX_PER_MM).shape[::-1])
        for each in (probe, reference)
    )
    theirs = laid(theirs, VOTE_PX_PER_MM, places_mm)
    theirs = np.pad(theirs, (BLOCK_REACH_PX, BLOCK_REACH_PX + BLOCK_PX))
    centres, maps = [], []
    for top in range(0, len(ours), BLOCK_PX):
        for left in range(0, ours.shape[1], BLOCK_PX):
            block = ours[top : top + BLOCK_PX, left : left + BLOCK_PX]
            height, width = np.add(block.shape, 2 * BLOCK_REACH_PX)
            around = theirs[top : top + height, left : left + width]
            if min(cv2.norm(block), cv2.norm(around)) > 0.3:
                maps.append(cv2.matchTemplate(around, block, cv2.TM_CCORR))
                centres.append(complex(left + block.shape[1] / 2, top + block.shape[0] / 2))
    if not maps:
        return None
    middle = np.average(centres, weights=np.abs(maps).max(axis=(1, 2)) + 1e-9)
    changes = (ZOOMS[:, None] + 1j * TURNS).ravel()
    moves = changes[:, None] * (np.array(centres) - middle)
    x, y = (
        np.rint(part).astype(int).clip(-BLOCK_REACH_PX, BLOCK_REACH_PX) + BLOCK_REACH_PX
        for part in (moves.real, moves.imag)
    )
    padded = np.pad(maps, ((0, 0), (SHIFT_PX, SHIFT_PX), (SHIFT_PX, SHIFT_PX)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2 * SHIFT_PX + 1,) * 2, (1, 2))
    votes = windows[np.arange(len(maps)), y, x].sum(axis=1)
    # Of equal votes, as a small fragment gives, the least change wins.
    votes *= 1 - 0.3 * abs(changes)[:, None, None]
    best, down, right = np.unravel_index(abs(votes).argmax(), votes.shape)
    offset = complex(right - SHIFT_PX, down - SHIFT_PX) - changes[best] * middle
    return np.array([1 + changes[best], offset / VOTE_PX_PER_MM]), bool(
        votes[best, down, right] < 0
    )


def _bend(
    theirs: np.ndarray, ours: np.ndarray, common: np.ndarray, bend: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One Lucas-Kanade step from `bend`, in millimetres, and how much each cell had to say."""
    px_per_mm = len(ours) / len(common) / CELL_MM
    both, error = ours + theirs, ours - theirs
    dx, dy = (
        cv2.Sobel(both, -1, *order, ksize=1, scale=px_per_mm / 4) for order in ((1, 0), (0, 1))
    )
    xx, xy, yy, xe, ye = (
        cv2.resize(a * b, common.shape[::-1], interpolation=cv2.INTER_AREA) * common
        for a, b in ((dx, dx), (dx, dy), (dy, dy), (dx, error), (dy, error))
    )
    weights = xx + yy
    u, v = bend.real.astype("f4"), bend.imag.astype("f4")
    # Solved for the whole bend, not the step, so that roughness cannot build up.
    xx, xy, yy, xe, ye = (
        blurred(term, BEND_SIGMA_MM / CELL_MM)
        for term in (xx, xy, yy, xe + xx * u + xy * v, ye + xy * u + yy * v)
    )
    stiffness = STIFFNESS * weights.sum() / common.sum() + 1e-9
    xx, yy = xx + stiffness, yy + stiffness
    return (yy * xe - xy * ye + 1j * (xx * ye - xy * xe)) / (xx * yy - xy * xy), weights + 1e-12


def _similarity(points: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Least-squares (a, b) of `targets = a * points + b`."""
    centre, target = (np.average(each, weights=weights) for each in (points, targets))
    arms = (points - centre) * weights
    slope = np.vdot(arms, targets - target) / np.vdot(arms, points - centre)
    return np.array([slope, target - slope * centre])
