"""A compact form of the wear comparison, for ordering candidates that share a pattern."""

import zlib
from collections.abc import Sequence
from itertools import product

import numpy as np

from vestigia.samples.sample import Picture
from vestigia.shoeprint.wear.contact_map import CELL_MM, ContactMap, own_scale, read_contact_map
from vestigia.shoeprint.wear.registration import agreement, fit, laid
from vestigia.templates import Arrays

PX_PER_MM = 2
LEVELS_PX_PER_MM = (0.5, 1, 2)
MOST_BYTES = 16_000
# Looking for runs alone is five times as fast, and nearly always small enough.
DEFLATE_STRATEGIES = (zlib.Z_RLE, zlib.Z_DEFAULT_STRATEGY)
# Alignment takes a difference in size away, so the score pays for it. Half a shoe size is 1.5%,
# and two prints of one shoe differ by up to this much:
SAME_SIZE_PERCENT = 0.5
COST_PER_PERCENT = 0.03


def wear_probe(picture: Picture) -> ContactMap | None:
    """What `wear_score` needs of a probe, made once for all candidates; None if it has no scale."""
    if picture.px_per_mm is None:
        return None
    return read_contact_map(picture, picture.px_per_mm, PX_PER_MM)


def wear_template(picture: Picture) -> Arrays:
    """A reference's contact as one bit a pixel, deflated. Only pure speckle has to be coarsened."""
    impression = read_contact_map(picture, own_scale(picture), PX_PER_MM)
    usable = np.packbits(impression.usable > 0)
    for px_per_cell, strategy in product(range(PX_PER_MM * CELL_MM, 0, -1), DEFLATE_STRATEGIES):
        touched = impression.at(px_per_cell / CELL_MM) > 0.5
        template = {
            "wear_bits": _deflated(touched, strategy),
            "wear_usable": usable,
            "wear_grid": np.array([*impression.usable.shape, px_per_cell, picture.ppi is not None]),
            "wear_to_mm": impression.to_mm,
        }
        if sum(array.nbytes for array in template.values()) <= MOST_BYTES:
            break
    return template


def wear_score(probe: ContactMap, template: Arrays, matrix: np.ndarray) -> float | None:
    """At most 1, higher for the same shoe; None if the two do not align well enough to say."""
    rows, columns, px_per_cell, to_scale = template["wear_grid"].tolist()
    bits = np.frombuffer(zlib.decompress(template["wear_bits"].tobytes()), np.uint8)
    reference = ContactMap(
        _unpacked(bits, rows * px_per_cell, columns * px_per_cell),
        _unpacked(template["wear_usable"], rows, columns),
        template["wear_to_mm"],
    )
    if (fitted := fit(probe, reference, np.asarray(matrix), LEVELS_PX_PER_MM)) is None:
        return None
    theirs = laid(fitted.probe.band(PX_PER_MM), PX_PER_MM, fitted.places_mm)
    score = agreement(theirs, reference.band(PX_PER_MM), fitted.common)
    if to_scale:
        score -= COST_PER_PERCENT * max(0, 100 * abs(fitted.zoom - 1) - SAME_SIZE_PERCENT)
    return score


def wear_scores(picture: Picture, templates: Sequence[Arrays], matrices: np.ndarray) -> list[float]:
    """`wear_score` for each candidate, or NaN where there is nothing to say."""
    if not templates or (probe := wear_probe(picture)) is None:
        return [np.nan] * len(templates)
    scores = map(wear_score, [probe] * len(templates), templates, matrices)
    return [np.nan if score is None else float(score) for score in scores]


def _deflated(bits: np.ndarray, strategy: int) -> np.ndarray:
    deflater = zlib.compressobj(strategy=strategy)
    return np.frombuffer(deflater.compress(np.packbits(bits).data) + deflater.flush(), np.uint8)


def _unpacked(bits: np.ndarray, rows: int, columns: int) -> np.ndarray:
    return np.unpackbits(bits, count=rows * columns).reshape(rows, columns).astype("f4")
