"""`ridge`: correlate ridge fields over poses, then bend each promising pair into line.

Whether a pair is bent depends on that pair alone, so a score never depends on the gallery.
"""

from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import cv2
import numpy as np

from vestigia.method import Pose, Scores, SearchOptions
from vestigia.numerics.covariance import unit_length
from vestigia.options import UPRIGHT
from vestigia.samples.sample import Sample
from vestigia.templates import Arrays, References
from vestigia.vein import pictures
from vestigia.vein.base import VeinMethod, pooled
from vestigia.vein.bending import bend
from vestigia.vein.field import (
    FIELD_CELLS,
    as_channels,
    as_complex,
    line_strength,
    ridge_field,
    turned,
)
from vestigia.vein.hand import Framing
from vestigia.vein.poses import PoseSearch, in_frames
from vestigia.vein.region import Region, rescaling, zoomed

COARSE_CELLS = 32
# Fields are stored as 8-bit integers; hardly a cell is over 3.
STORED_GAIN = 40
# Three strangers in a hundred correlate this well before bending; true pairs do far better.
PROMISING = 0.32
# When one field has less than this share of the other's cells, the bar is lowered to suit.
COMPARABLE_AREA = 0.7
# Two crops may hold different parts of one hand, so their bar is lower still.
PROMISING_CROPS = 0.27
# A crop may be a small patch or nearly the whole hand, and the filters must suit its veins, so it
# has a view at each of these sizes. Any other frame has the first alone.
CROP_VIEWS = (1, 0.6, 0.775, 1.29)

# What is left to search once both outlines have been lined up.
NEAR = PoseSearch(COARSE_CELLS, (-14, -7, 0, 7, 14), (0.92, 1, 1.09), reach_cells=4)
WIDE = replace(NEAR, angles_deg=range(-45, 46, 9), reach_cells=7)
ANY_TURN = replace(WIDE, angles_deg=range(-180, 180, 9))

MIXED_NOTE = "A crop was compared with a whole hand: a true pair scores lower than usual."

_COARSE_TO_FINE = rescaling((COARSE_CELLS,) * 2, (FIELD_CELLS,) * 2)
_FINE_TO_COARSE = np.linalg.inv(_COARSE_TO_FINE)


@dataclass(frozen=True, eq=False)
class Probe:
    template: Arrays
    upright: bool = False

    @property
    def framing(self) -> Framing:
        return Framing(self.template["framing"][0])


@dataclass(frozen=True, eq=False)
class _Group:
    """One view of all the references that are framed alike."""

    rows: list[int]
    view: int
    spectra: list[np.ndarray]
    cells: np.ndarray
    to_frame: np.ndarray

    @classmethod
    def of(cls, references: References, framing: Framing, view: int) -> "_Group":
        rows = np.flatnonzero(references.stack("framing") == framing).tolist()
        maps = (_unit_map(references.array("coarse", row)[view]) for row in rows)
        cells, to_frame = (
            np.array([references.array(name, row)[view] for row in rows])
            for name in ("cells", "to_frame")
        )
        return cls(rows, view, NEAR.spectra(maps), cells, to_frame)


def _plan(probe: Probe, reference: Framing) -> tuple[PoseSearch, float, list[tuple[int, int]]]:
    """The poses to search, the bar for bending, and the pairs of (probe, reference) views."""
    own, views = probe.framing, range(len(CROP_VIEWS))
    if own is reference is Framing.CROPPED:
        return NEAR if probe.upright else ANY_TURN, PROMISING_CROPS, [(0, 0)]
    if own is Framing.CROPPED:
        return ANY_TURN, PROMISING, [(view, 0) for view in views]
    if reference is Framing.CROPPED:
        return ANY_TURN, PROMISING, [(0, view) for view in views]
    search = {Framing.WHOLE: NEAR, Framing.SLANTED: WIDE}.get(max(own, reference), ANY_TURN)
    return search, PROMISING, [(0, 0)]


def _unit_map(cells: np.ndarray) -> np.ndarray:
    return unit_length(cells.astype(np.float32).ravel()).reshape(cells.shape)


@dataclass(frozen=True, eq=False)
class _Posed:
    """One view of the probe, under every pose of a search."""

    view: Arrays
    search: PoseSearch
    maps: np.ndarray

    @classmethod
    def of(cls, probe: Probe, number: int, search: PoseSearch) -> "_Posed":
        view = {name: probe.template[name][number] for name in ("field", "cells", "to_frame")}
        field, maps = as_complex(view["field"]), []
        for matrix in _COARSE_TO_FINE @ search.matrices @ _FINE_TO_COARSE:
            moved = cv2.warpAffine(as_channels(turned(field, matrix)), matrix[:2], field.shape)
            maps.append(_unit_map(pooled(moved, COARSE_CELLS)))
        return cls(view, search, np.stack(maps))


def _match(
    posed: _Posed, references: References, group: _Group, bar: float
) -> tuple[np.ndarray, np.ndarray]:
    """The (score, correlation, overlap) and the pose of each reference in a group."""
    probe, field = posed.view, as_complex(posed.view["field"])
    values, matrices = posed.search.best(posed.maps, group.spectra)
    matrices = _COARSE_TO_FINE @ matrices @ _FINE_TO_COARSE
    areas = probe["cells"] * np.linalg.det(matrices) / group.cells
    bars = bar * np.sqrt(np.minimum(np.minimum(areas, 1 / areas) / COMPARABLE_AREA, 1))
    figures = np.full((len(values), 3), np.nan)
    figures[:, 0] = values
    for n in np.flatnonzero(values > bars):
        reference = as_complex(references.array("field", group.rows[n])[group.view])
        fit = bend(field, reference, matrices[n])
        figures[n], matrices[n] = (fit.score, fit.correlation, fit.overlap), fit.similarity()
    return figures, in_frames(matrices, probe["to_frame"], group.to_frame)


def _view(region: Region) -> Arrays:
    field = ridge_field(region)
    scaled = np.clip(STORED_GAIN * as_channels(field), -127, 127)
    return {
        "field": np.rint(scaled).astype(np.int8),
        "coarse": np.rint(pooled(scaled, COARSE_CELLS)).astype(np.int8),
        "cells": np.array(max(1, np.count_nonzero(field))),
        "to_frame": region.to_frame @ rescaling(field.shape, region.pixels.shape),
    }


def _sizes(region: Region) -> list[Region]:
    others = CROP_VIEWS[1:] if region.framing is Framing.CROPPED else ()
    return [region, *(zoomed(region, factor) for factor in others)]


class Ridge(VeinMethod):
    upright = UPRIGHT

    def features(self, region: Region) -> Arrays:
        views = [_view(size) for size in _sizes(region)]
        stacked = {name: np.stack([view[name] for view in views]) for name in views[0]}
        return stacked | {"framing": np.array([region.framing], np.int8)}

    def prepare(self, sample: Sample, options: SearchOptions) -> Probe:
        return Probe(self.extract(sample), self.upright)

    def score(self, probe: Probe, references: References) -> Scores:
        figures, poses = np.full((len(references), 3), -np.inf), np.empty((len(references), 2, 3))
        framings = [Framing(value) for value in np.unique(references.stack("framing"))]
        posed = cache(partial(_Posed.of, probe))
        for framing in framings:
            search, bar, pairs = _plan(probe, framing)
            for own, other in pairs:
                build = partial(_Group.of, references, framing, other)
                group = references.cached((framing, other), build)
                found, matrices = _match(posed(own, search), references, group, bar)
                better = found[:, 0] > figures[group.rows, 0]
                rows = np.compress(better, group.rows)
                figures[rows], poses[rows] = found[better], matrices[better]
        mixed = any(
            (each is Framing.CROPPED) != (probe.framing is Framing.CROPPED) for each in framings
        )
        parts = {"correlation": figures[:, 1], "overlap": figures[:, 2]}
        return Scores(figures[:, 0], poses, parts, (MIXED_NOTE,) if mixed else ())

    def stages(self, region: Region) -> Arrays:
        field = ridge_field(region)
        hue, strength = np.angle(field) % (2 * np.pi) * (90 / np.pi), np.abs(field).clip(0, 2) * 127
        colours = np.dstack([hue, np.full_like(hue, 200), strength]).astype(np.uint8)
        return {
            "Veins": pictures.ink(_veins(region), region.valid),
            "Ridge field": cv2.cvtColor(colours, cv2.COLOR_HSV2RGB),
        }

    def evidence(self, probe: Sample, reference: Sample, pose: Pose | None) -> Arrays:
        if pose is None:
            return {}
        between_frames = np.array([*pose.matrix, (0, 0, 1)])

        def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return np.linalg.inv(second) @ between_frames @ first

        def size_mismatch(pair: tuple[Region, ...]) -> float:
            return abs(np.log(np.linalg.det(between(*(region.to_frame for region in pair)))))

        pairs = product(_sizes(self.region(probe)), _sizes(self.region(reference)))
        regions = min(pairs, key=size_mismatch)
        first, second = map(_view, regions)
        matrix = between(first["to_frame"], second["to_frame"])
        fit = bend(as_complex(first["field"]), as_complex(second["field"]), matrix)
        shape = regions[0].pixels.shape
        sources = cv2.transform(fit.sources(), rescaling((FIELD_CELLS,) * 2, shape)[:2])
        across, down = cv2.split(cv2.resize(sources, shape))
        moved = cv2.remap(_veins(regions[0]), across, down, cv2.INTER_LINEAR)
        return {"Aligned veins": pictures.two_patterns(moved, _veins(regions[1]))}


def _veins(region: Region) -> np.ndarray:
    """Line strength for the eye: 0 on bare skin, 1 on the clearest veins."""
    strength = np.abs(as_complex(line_strength(region)))
    low, high = np.percentile(strength[region.valid], [62, 94])
    return np.clip((strength - low) / max(high - low, 1e-12), 0, 1).astype(np.float32)
