"""Links between stored marks. Each mark keeps its nearest, so only new ones are searched."""

import zlib
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import sparse

from vestigia.gallery.marks.derived import Derived
from vestigia.gallery.marks.profiling import in_batches, stamps_of
from vestigia.gallery.marks.searcher import MarkSearcher
from vestigia.gallery.results import Progress
from vestigia.gallery.search.linking import Group, Link, Links, Pattern
from vestigia.gallery.search.snapshots import Snapshot
from vestigia.method import Pose
from vestigia.numerics.selection import highest
from vestigia.numerics.threads import parallel_map
from vestigia.shoeprint.marks.config import CONFIG
from vestigia.shoeprint.marks.linking import Linker, groups
from vestigia.shoeprint.marks.sweep import leaders

STAGE = "Linking the marks"
NEAREST = 24
PAIRS_A_JOB = 64_000


def neighbours_type(count: int) -> np.dtype:
    return np.dtype(
        [
            ("stamp", "<u4"),  # Of its template and the gallery's model
            ("sole", "<u4"),  # The serial number that led its profile
            ("sums", "<f8", (3,)),
            ("ids", "<u4", (count,)),  # 0 where there is none
            ("stamps", "<u4", (count,)),
            ("direct", "<f4", (count,)),
        ]
    )


NEIGHBOURS = neighbours_type(NEAREST)
# By the stamps of two marks. One list is mostly the last one again.
Poses = dict[tuple[int, int], Pose]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs of rows."""

    a: np.ndarray
    b: np.ndarray
    scores: np.ndarray

    def best(self, count: int) -> np.ndarray:
        """Their places, best first. Most pairs are too weak to be worth sorting."""
        places = highest(self.scores, count)
        return places[leaders(self.scores[places], count)]


class Neighbours:
    """Those of every mark of a searcher."""

    def __init__(self, searcher: MarkSearcher, stamps: np.ndarray, records: np.ndarray) -> None:
        self.searcher, self.stamps, self.records = searcher, stamps, records
        method, self._ids = searcher.method, searcher.entries.ids
        mirror = method.options["mirror"]
        self.linker = Linker(searcher.references, method.model, searcher.profiles, mirror)

    @classmethod
    def up_to_date(cls, marks: Snapshot, derived: Derived, progress: Progress) -> "Neighbours":
        searcher, state = marks.searcher, marks.state
        assert isinstance(searcher, MarkSearcher)
        basis = np.uint32(zlib.crc32(f"{state.model_id}/{state.options}".encode()))
        ids, stamps = searcher.entries.ids, stamps_of(searcher.references) ^ basis
        found = cls(searcher, stamps, derived.records("links", ids, NEIGHBOURS))
        records = found.records.copy()  # So that no mark's result depends on another's timing
        for some, nearest in in_batches(found._nearest, found._outdated(), STAGE, progress):
            records[some] = nearest
            derived.write_records("links", ids[some], records[some])
        found.records = records
        return found

    def _rows(self) -> np.ndarray:
        """Of each mark's neighbours; -1 for one that has gone or changed."""
        listed = self.records["ids"]
        row_of = np.full(max(self._ids.max(), listed.max()) + 1, -1)
        row_of[self._ids] = np.arange(len(self._ids))
        rows = row_of[listed]
        return np.where(self.stamps[rows] == self.records["stamps"], rows, -1)

    def _outdated(self) -> np.ndarray:
        records, others = self.records, len(self._ids) - 1
        return np.flatnonzero(
            (records["stamp"] != self.stamps)
            | (records["sole"] != self.searcher.profiles.records["serials"][:, 0])
            # A mark is linked again whenever the gallery has doubled, until its cohort is whole.
            | (2 * records["sums"][:, 0] < min(others, CONFIG.cohort_marks))
            | (2 * (self._rows() >= 0).sum(axis=1) < min(others, NEAREST))
        )

    def _nearest(self, row: int) -> np.ndarray:
        fits, sums = self.linker.fits(row), self.records["sums"].copy()
        sums[row] = fits.sums
        scores = self.linker.scores(np.full_like(fits.rows, row), fits.rows, fits.direct, sums)
        best, record = leaders(scores, NEAREST), np.zeros((), NEIGHBOURS)
        record["stamp"], record["sums"] = self.stamps[row], fits.sums
        record["sole"] = self.searcher.profiles.records["serials"][row, 0]
        record["ids"][: len(best)] = self._ids[fits.rows[best]]
        record["stamps"][: len(best)] = self.stamps[fits.rows[best]]
        record["direct"][: len(best)] = fits.direct[best]
        return record

    def pairs(self) -> Pairs:
        rows, count = self._rows(), len(self._ids)
        own, place = np.nonzero(rows >= 0)
        other = rows[own, place]
        ends = np.minimum(own, other), np.maximum(own, other)
        # Each of two marks may list the other. The array adds the two up, and counts them as 1j.
        listed = self.records["direct"][own, place] + 1j
        summed = sparse.csr_array((listed, ends), (count, count)).tocoo()
        a, b, direct = summed.row, summed.col, summed.data.real / summed.data.imag
        runs = np.array_split(np.arange(len(a)), 1 + len(a) // PAIRS_A_JOB)
        sums = self.records["sums"]
        scores = parallel_map(lambda r: self.linker.scores(a[r], b[r], direct[r], sums), runs)
        return Pairs(a, b, np.concatenate(list(scores)))

    def among(self, rows: np.ndarray, top: int, progress: Progress) -> "Neighbours":
        """Of these rows alone. A mark whose list was crowded with others is linked again."""
        part = Neighbours(self.searcher.only(rows), self.stamps[rows], self.records[rows])
        pairs, listed = part.pairs(), self._rows()[rows]
        best = pairs.scores[pairs.best(top)]
        least = min(best[-1], CONFIG.group_score) if len(best) == top else -np.inf
        last = listed[:, -1], part.records["direct"][:, -1], self.records["sums"]
        is_full = part.records["ids"][:, -1] > 0
        crowded = np.flatnonzero(is_full & (self.linker.scores(rows, *last) > least))
        records = part.records.copy()
        for some, nearest in in_batches(part._nearest, crowded, STAGE, progress):
            records[some] = nearest
        records["sums"] = part.records["sums"]  # A pair's score does not depend on the filter
        part.records = records
        return part


def links(neighbours: Neighbours, collection: Snapshot | None, top: int, poses: Poses) -> Links:
    """Subjects that are grouped as one pattern are linked already, and count as one."""
    entries, linker, pairs = neighbours.searcher.entries, neighbours.linker, neighbours.pairs()

    def pattern(marks: np.ndarray) -> Pattern | None:
        if collection is None:
            return None
        rows, means = linker.likeliest_soles(marks)
        soles = collection.searcher.entries.take(rows[: 2 * NEAREST].tolist())
        rivals = [
            m for sole, m in zip(soles, means, strict=False) if sole.pattern != soles[0].pattern
        ]
        is_clear = bool(rivals) and means[0] - rivals[0] >= CONFIG.hit_margin
        return Pattern(soles[0], "strong" if is_clear else "weak")

    def of_scenes(members: np.ndarray) -> bool:
        return len({entry.subject for entry in entries.take(members.tolist())}) > 1

    found = filter(of_scenes, groups(pairs.a, pairs.b, pairs.scores, len(entries)))
    series = list(islice(found, top))
    group_of = {row: n for n, members in enumerate(series, start=1) for row in members.tolist()}

    def link(place: int) -> Link:
        a, b = sorted((int(pairs.a[place]), int(pairs.b[place])), key=lambda row: entries[row].key)
        if (key := (neighbours.stamps[a], neighbours.stamps[b])) not in poses:
            poses[key] = linker.pose(a, b)
        made = Link(entries[a], entries[b], float(pairs.scores[place]), poses[key])
        group = group_of.get(a) if group_of.get(a) == group_of.get(b) else None
        return replace(made, group=group, pattern=pattern(np.array([a, b])))

    listed = list(parallel_map(link, _best_places(neighbours, pairs, top)))
    members = [sorted(entries.take(each.tolist()), key=lambda e: e.key) for each in series]
    grouped = [Group(tuple(m), pattern(each)) for m, each in zip(members, series, strict=True)]
    return Links(listed, groups=grouped)


def _best_places(neighbours: Neighbours, pairs: Pairs, top: int) -> list[int]:
    """Of the best pair of marks for each of the `top` best pairs of subjects."""
    entries, count = neighbours.searcher.entries, top
    while True:
        places, best = pairs.best(count), dict[frozenset[str], int]()
        a, b = (entries.take(rows[places].tolist()) for rows in (pairs.a, pairs.b))
        for place, *pair in zip(places.tolist(), a, b, strict=True):
            if len(subjects := frozenset(entry.pattern for entry in pair)) == 2:
                best.setdefault(subjects, place)
        if len(best) >= top or count >= len(pairs.a):
            return list(best.values())[:top]
        count *= 4  # Some were within one scene, or repeated two scenes
