"""Finding prints: tread blocks are closed into pieces, and pieces joined while they fit a foot."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np

from vestigia.samples.sample import Picture
from vestigia.trail.contact import CELL_MM, Contact, find_contact
from vestigia.trail.shape import Print, measure

# From a toddler's foot to the largest boots.
LENGTH_RANGE_MM = (110, 375)
WIDTH_RANGE_MM = (35, 145)
# Grooves narrower than this lie inside a piece; marks smaller than a speck are not pieces.
GROOVE_MM = 18
SPECK_MM = 6
# A piece as large as a heel may lie an instep away from its print; a smaller one, a toe's gap.
HEEL_AREA_MM2 = 700
INSTEP_GAP_MM = 115
# With no other print to take it from, a heel may lie as far off as the highest arch leaves it.
LONE_INSTEP_GAP_MM = 160
TOE_GAP_MM = 22
# A toe is not much more marked than the rest of its foot, but dirt on a faded print is.
DIRT_CONTRAST = 1.6
# This share of a print's own strength is real contact on a pressure plate, but a smear on paper.
FAINT_SHARE = 0.18
VEIL_AREA_MM2 = 15_000
# A mark this much fainter than the strongest print is a stain.
FAINTEST_SHARE = 0.07
# A print this much shorter than the trail's usual one has lost its heel or its forefoot.
WHOLE_SHARE = 0.78
# No whole print is stubbier than this, length to width.
MIN_SLENDERNESS = 1.7
MOST_PAINTED_SHARE = 0.1
# Whole prints must outnumber fragments by this many to overturn the polarity.
CLEAR_SURPLUS = 2


@dataclass(frozen=True, eq=False)
class _Piece:
    hull: np.ndarray  # (corners, 2) cells, x then y
    area_mm2: float
    peak: float
    threshold: float

    def joined(self, other: "_Piece") -> "_Piece":
        hull = cv2.convexHull(np.vstack([self.hull, other.hull]))[:, 0]
        larger = max(self, other, key=lambda piece: piece.area_mm2)
        peak = max(self.peak, other.peak)
        return _Piece(hull, self.area_mm2 + other.area_mm2, peak, larger.threshold)


def segment(picture: Picture) -> tuple[Contact, list[Print]]:
    """The edges of a sheet on a contrasting floor can outweigh its prints, and hide their polarity.

    So where little is found but fragments, the other polarity is tried too.
    """

    def surplus(prints: list[Print]) -> int:
        return sum(-1 if each.set_aside else 1 for each in prints)

    contact = find_contact(picture)
    found = find_prints(contact)
    if surplus(found) <= 0 and not contact.holds_one_print:
        other = find_contact(picture, other_polarity=True)
        if surplus(others := find_prints(other)) >= CLEAR_SURPLUS:
            return other, others
    return contact, found


def find_prints(contact: Contact) -> list[Print]:
    """Every print, in no order and with either end as its toe. Unusable ones say why."""
    pieces = list(
        _pieces(contact.cells, contact.threshold, np.zeros(2, np.int32), contact.is_clean)
    )
    joined = _joined(pieces, LONE_INSTEP_GAP_MM if contact.holds_one_print else INSTEP_GAP_MM)
    groups = [group for group in joined if _size_mm(group.hull)[1] >= WIDTH_RANGE_MM[0]]
    if contact.holds_one_print:
        groups = sorted(groups, key=lambda group: group.area_mm2 * group.peak)[-1:]
    found = [
        replace(measure(contact.cells, g.hull, g.threshold), set_aside=_obstacle(contact, g))
        for g in groups
    ]
    return _with_fragments_set_aside(found)


def _size_mm(hull: np.ndarray) -> tuple[float, float]:
    width, length = sorted(cv2.minAreaRect(hull)[1])
    return (length + 1) * CELL_MM, (width + 1) * CELL_MM


def _fits_a_foot(hull: np.ndarray) -> bool:
    length_mm, width_mm = _size_mm(hull)
    return length_mm <= LENGTH_RANGE_MM[1] and width_mm <= WIDTH_RANGE_MM[1]


def _disc(diameter_mm: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(diameter_mm / CELL_MM),) * 2)


def _pieces(
    cells: np.ndarray, threshold: float, origin: np.ndarray, is_clean: bool
) -> Iterator[_Piece]:
    """A piece too large for a foot, or veiled by a smear, is tried again at a higher threshold."""
    margin = round(GROOVE_MM / CELL_MM)
    marked: np.ndarray = np.pad((cells > int(threshold)).view(np.uint8), margin)
    marked = cv2.morphologyEx(marked, cv2.MORPH_CLOSE, _disc(GROOVE_MM))
    marked = cv2.morphologyEx(marked, cv2.MORPH_OPEN, np.ones_like(_disc(SPECK_MM)))
    marked = marked[margin:-margin, margin:-margin]
    contours, family = cv2.findContours(marked, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for number, contour in enumerate(contours):
        if family[0, number, 3] >= 0:
            continue  # The rim of a hole
        x, y, width, height = cv2.boundingRect(contour)
        own = np.zeros((height, width), np.uint8)
        cv2.drawContours(own, contours, number, 1, cv2.FILLED, 8, family, 1, (-x, -y))
        inside = cells[y : y + height, x : x + width] * own
        hull, values = cv2.convexHull(contour)[:, 0], np.sort(inside[own > 0], kind="stable")
        peak = float(values[len(values) * 97 // 100])
        faint, corner = FAINT_SHARE * peak, origin + np.array([x, y], np.int32)
        # A print on a faint patch has no instep, and much of it is barely marked.
        is_veiled = len(values) > 0.9 * cv2.contourArea(hull) and values[len(values) // 3] < faint
        is_veiled &= len(values) * CELL_MM**2 > VEIL_AREA_MM2
        if threshold < 0.8 * faint and (is_veiled or not is_clean):
            yield from _pieces(inside, faint, corner, is_clean)
        elif not _fits_a_foot(hull):
            yield from _pieces(inside, 1.5 * threshold + 1, corner, is_clean=False)
        else:
            yield _Piece(hull + origin, len(values) * CELL_MM**2, peak, threshold)


def _gap_mm(a: np.ndarray, b: np.ndarray) -> float:
    """Between two convex outlines, the nearest approach is from a corner of one of them."""
    depths = (
        cv2.pointPolygonTest(outline, corner, True)
        for outline, corners in ((a, b), (b, a))
        for corner in corners.tolist()
    )
    return max(0, -max(depths)) * CELL_MM


def _joined(pieces: list[_Piece], instep_mm: float) -> list[_Piece]:
    """Nearest first. Small pieces come last and join only large ones, so specks form no chains."""
    large = [piece for piece in pieces if piece.area_mm2 >= HEEL_AREA_MM2]
    faintest = FAINTEST_SHARE * max((piece.peak for piece in large), default=0)
    large = [piece for piece in large if piece.peak >= faintest]
    owners, groups = list(range(len(large))), dict(enumerate(large))
    for _, first, second in sorted(_neighbours(large, large, instep_mm)):
        a, b = owners[first], owners[second]
        if a != b and _fits_a_foot((both := groups[a].joined(groups[b])).hull):
            groups[a] = both
            del groups[b]
            owners = [a if owner == b else owner for owner in owners]
    whole = list(groups.values())
    small = [piece for piece in pieces if piece.area_mm2 < HEEL_AREA_MM2]
    for _, group, piece in sorted(_neighbours(whole, small, TOE_GAP_MM)):
        both = whole[group].joined(small[piece])
        belongs = whole[group].threshold < small[piece].peak <= DIRT_CONTRAST * whole[group].peak
        if belongs and _fits_a_foot(both.hull):
            whole[group] = replace(both, peak=whole[group].peak)
    return whole


def _neighbours(
    some: list[_Piece], others: list[_Piece], within_mm: float
) -> Iterator[tuple[float, int, int]]:
    """The gap and the two places of each pair that is near enough."""
    boxes = np.array([[p.hull.min(axis=0), p.hull.max(axis=0)] for p in others]).reshape(-1, 2, 2)
    for first, piece in enumerate(some):
        apart = np.maximum(
            boxes[:, 0] - piece.hull.max(axis=0), piece.hull.min(axis=0) - boxes[:, 1]
        )
        for second in np.flatnonzero(apart.max(axis=1) * CELL_MM <= within_mm).tolist():
            if some is others and second <= first:
                continue
            if (gap_mm := _gap_mm(piece.hull, others[second].hull)) <= within_mm:
                yield gap_mm, first, second


def _obstacle(contact: Contact, group: _Piece) -> str | None:
    if contact.holds_one_print:
        return None  # Cropped to this print on purpose, and there is no other to fall back on
    cells, hull = contact.cells, group.hull
    x, y, width, height = cv2.boundingRect(hull)
    window = cells[y : y + height, x : x + width]
    rims = (window[0], window[:, 0], window[-1], window[:, -1])
    at_edge = (y == 0, x == 0, y + height == cells.shape[0], x + width == cells.shape[1])
    if any(rim.max() > FAINT_SHARE * group.peak for rim in compress(rims, at_edge)):
        return "cut off by the edge"
    if contact.painted is not None:
        own = cv2.fillConvexPoly(np.zeros_like(window), hull - np.array([x, y], np.int32), 1)
        if contact.painted[y : y + height, x : x + width][own > 0].mean() > MOST_PAINTED_SHARE:
            return "partly painted out"
    return None


def _with_fragments_set_aside(found: list[Print]) -> list[Print]:
    def is_foot_shaped(each: Print) -> bool:
        return each.length_mm >= max(LENGTH_RANGE_MM[0], MIN_SLENDERNESS * each.width_mm)

    lengths = [each.length_mm for each in found if is_foot_shaped(each) and not each.set_aside]
    shortest_mm = WHOLE_SHARE * np.percentile(lengths, 70) if lengths else 0
    return [
        each
        if each.set_aside or (is_foot_shaped(each) and each.length_mm >= shortest_mm)
        else replace(each, set_aside="only part of a print")
        for each in found
    ]
