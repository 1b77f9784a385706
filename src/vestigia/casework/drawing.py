"""Drawing the plates of a probe and of a pair."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vestigia.casework.markings import Side
from vestigia.casework.opinions import Opinion
from vestigia.casework.pairs import Pair, zoom_of
from vestigia.casework.plates import Plate
from vestigia.casework.reopening import PastSearch
from vestigia.method import Pose
from vestigia.numerics.geometry import moved, shift, similarity
from vestigia.pictures import Aligned, placed, reduced, with_mask_hatched
from vestigia.samples.sample import Picture

# As fine as an office printer shows, and a bound on memory and on the files' size.
PRINT_PPI, MOST_PIXELS, LONGEST_PX = 300, 16e6, 16_000
ILLUSTRATION_PX = 1600
VERDICT_RGB = {
    "corresponding": (0, 140, 60),
    "differing": (215, 25, 25),
    "not visible": (95, 95, 95),
}
MEASUREMENT_RGB = 120, 40, 200
TO_CORNER = shift(0.5, 0.5)  # Poses count from the centre of a pixel, and markings from its corner.


@dataclass(frozen=True, eq=False)
class Laid:
    """A picture on its plate."""

    pixels: np.ndarray
    covered: np.ndarray
    matrix: np.ndarray  # From the picture to the plate
    ppi: float | None

    @property
    def shown(self) -> np.ndarray:
        return np.where(self.covered, self.pixels, np.uint8(255))

    def plate(self, caption: str, note: str = "") -> Plate:
        left, top, width, height = cv2.boundingRect(self.covered.view(np.uint8))
        box = left, top, left + width, top + height
        return Plate.of(caption, self.shown, ppi=self.ppi if width else None, box=box, note=note)


def probe_plates(past: PastSearch) -> list[Plate]:
    """Each of its images as it was received and, if it has a recipe, as it was searched."""
    plates, images = [], past.require_source().images
    for image, searched in zip(images, past.probe.pictures, strict=True):
        name = f"{image.label}: " if len(images) > 1 else ""
        received = replace(image, recipe=None).load((0, math.inf)) if image.recipe else searched
        pixels = reduced(received.pixels, ILLUSTRATION_PX)
        plates.append(Plate.of(f"{name}As received, shown in grey", pixels))
        if image.recipe:
            hatched = with_mask_hatched(searched, ILLUSTRATION_PX)
            plates.append(Plate.of(f"{name}As searched; hatching took no part", hatched))
    return plates


def pair_plates(
    pair: Pair, opinion: Opinion, pose: Pose | None, inverted: bool
) -> tuple[Plate, list[Plate]]:
    """The reference's plate, and those that show the probe."""
    laid = _together(pair.pictures, pose) if pose else _apart(pair.pictures)
    probe, reference = laid.values()
    if pose is None:
        plates = [probe.plate("Probe")]
    else:
        posed = "Probe, MIRRORED and aligned" if pose.mirrored else "Probe, aligned"
        plates = [probe.plate(posed, "At its own scale: it is not resized to fit the reference.")]
        plates.append(_overlay(probe, reference, inverted, pair.size_percent(pose)))
    plates += _other_marks(pair)
    if opinion.features or opinion.measurements:
        for side in laid:
            marked = _marked(laid, side, opinion, pose is not None)
            plates.append(Plate.of(f"Markings on the {side}", marked, shows_markings=True))
    return reference.plate("Reference"), plates


def _other_marks(pair: Pair) -> Iterator[Plate]:
    """Where the probe is several marks, the rest of them as the search posed them."""
    for number, fit in enumerate(pair.listed.marks):
        if fit.pose and number != pair.mark:
            pictures = replace(pair, mark=number).pictures
            probe, reference = _together(pictures, fit.pose).values()
            aligned = Aligned(probe.pixels, probe.covered, reference.pixels, reference.covered)
            caption = f"{aligned.caption}: {fit.image}" + ", MIRRORED" * fit.pose.mirrored
            yield Plate.of(caption, reduced(aligned.overlay(), ILLUSTRATION_PX))


def _overlay(probe: Laid, reference: Laid, inverted: bool, size_percent: float | None) -> Plate:
    aligned = Aligned(probe.pixels, probe.covered, reference.pixels, reference.covered, inverted)
    note = "At the reference's scale." if reference.ppi else "At the probe's scale."
    if size_percent:
        note += f" The probe is resized to {size_percent:.1f}%."
    return Plate.of(aligned.caption, aligned.overlay(), ppi=reference.ppi or probe.ppi, note=note)


def _corners(picture: Picture, matrix: np.ndarray) -> np.ndarray:
    height, width = picture.pixels.shape
    return moved(np.array([(0, 0), (width, 0), (width, height), (0, height)]) - 0.5, matrix)


def _lay(pictures: Sequence[Picture], matrices: Sequence[np.ndarray], finest: float) -> list[Laid]:
    """On one plate that cuts off none of them. `finest` is the most that it may be enlarged."""
    corners = np.vstack(list(map(_corners, pictures, matrices)))
    extent = np.ptp(corners, axis=0)
    zooms = [math.sqrt(abs(np.linalg.det(matrix))) for matrix in matrices]
    known = [p.ppi * zoom for p, zoom in zip(pictures, zooms, strict=True) if p.ppi]
    affordable = min(math.sqrt(MOST_PIXELS / extent.prod()), LONGEST_PX / extent.max())
    zoom = min(finest, affordable, *(PRINT_PPI / ppi for ppi in known[-1:]))
    to_plate = shift(-0.5, -0.5) @ similarity(zoom=zoom) @ shift(*-corners.min(axis=0))
    size = [max(1, math.ceil(side * zoom - 1e-6)) for side in extent]
    return [
        Laid(*placed(p, to_plate @ m, size), to_plate @ m, p.ppi and float(p.ppi * own * zoom))
        for p, m, own in zip(pictures, matrices, zooms, strict=True)
    ]


def _together(pictures: Mapping[Side, Picture], pose: Pose) -> dict[Side, Laid]:
    matrices = np.array([*pose.matrix, (0, 0, 1)]), np.eye(3)
    laid = _lay(list(pictures.values()), matrices, max(1, 1 / zoom_of(pose)))
    return dict(zip(pictures, laid, strict=True))


def _apart(pictures: Mapping[Side, Picture]) -> dict[Side, Laid]:
    return {side: _lay([picture], [np.eye(3)], 1)[0] for side, picture in pictures.items()}


def _marked(laid: Mapping[Side, Laid], side: Side, opinion: Opinion, posed: bool) -> np.ndarray:
    """Under a pose, a feature shows on both pictures: thinly where it was not marked."""
    grey = laid[side].shown
    zoom = ILLUSTRATION_PX / max(grey.shape)
    how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    size = [max(1, round(zoom * length)) for length in grey.shape[::-1]]
    canvas = cv2.cvtColor(cv2.resize(grey, size, interpolation=how), cv2.COLOR_GRAY2RGB)

    def onto(marked_on: Side) -> np.ndarray:
        return similarity(zoom=zoom) @ TO_CORNER @ laid[marked_on].matrix @ np.linalg.inv(TO_CORNER)

    for number, line in enumerate(opinion.measurements, 1):
        if line.side == side:
            start, end = moved(np.array(line.ends), onto(side)).round().astype(int).tolist()
            for colour, width in ((255, 255, 255), 8), (MEASUREMENT_RGB, 4):
                cv2.line(canvas, start, end, colour, width, cv2.LINE_AA)
            _label(canvas, f"M{number}", np.add(start, end) // 2, MEASUREMENT_RGB)
    for number, feature in enumerate(opinion.features, 1):
        if feature.side == side or posed:
            matrix, rgb = onto(feature.side), VERDICT_RGB[feature.verdict]
            (centre,) = moved(np.array([feature.centre]), matrix).round().astype(int).tolist()
            radius = max(6, round(feature.radius_px * math.sqrt(abs(np.linalg.det(matrix)))))
            width = 5 if feature.side == side else 2
            for colour, extra in ((255, 255, 255), 4), (rgb, 0):
                cv2.circle(canvas, centre, radius, colour, width + extra, cv2.LINE_AA)
            _label(canvas, str(number), np.add(centre, (radius + 6, 0)), rgb)
    return canvas


def _label(canvas: np.ndarray, text: str, at: np.ndarray, rgb: Sequence[int]) -> None:
    style = cv2.FONT_HERSHEY_SIMPLEX, 1.3
    size = np.add(cv2.getTextSize(text, *style, 3)[0], 12)
    corner = np.clip(at - (0, size[1] // 2), 0, np.maximum(canvas.shape[1::-1] - size, 0))
    cv2.rectangle(canvas, corner.tolist(), (corner + size).tolist(), rgb, cv2.FILLED)
    origin = np.add(corner, (6, size[1] - 9)).tolist()
    cv2.putText(canvas, text, origin, *style, (255, 255, 255), 3, cv2.LINE_AA)
