"""Which marks share a pattern, by their profiles and by how they fit each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from vestigia.method import Pose
from vestigia.shoeprint.marks.config import CONFIG
from vestigia.shoeprint.marks.profile import Profiles, fair_sample, leaning
from vestigia.shoeprint.marks.search import as_reference, laid_on
from vestigia.shoeprint.marks.sweep import Sweep, best_of, leaders
from vestigia.shoeprint.marks.template import WAYS, StoredMark, ways
from vestigia.templates import Arrays, References

# Two profiles agree by chance about this often, over the number of references.
CHANCE = 10
# A smaller weight in a profile changes no link's score, and most are smaller.
LEAST_WEIGHT = 0.01


@dataclass(frozen=True, eq=False)
class Fits:
    """One mark swept over others."""

    rows: np.ndarray
    direct: np.ndarray  # Its coarse score with each
    sums: np.ndarray  # Of its rough scores with all, as in a profile


@dataclass(frozen=True, eq=False)
class Linker:
    marks: References
    model: Arrays
    profiles: Profiles
    mirror: bool

    @cached_property
    def _directions(self) -> sparse.csr_array:
        """Each profile as a unit vector over the references."""
        standings, rows = self.profiles.standings, self.profiles.rows
        weights = np.exp(CONFIG.keenness * (standings - standings.max(axis=1, keepdims=True)))
        weights /= np.linalg.norm(weights, axis=1, keepdims=True)
        marks, places = np.nonzero(weights >= LEAST_WEIGHT)
        shape = len(rows), len(self.profiles.background.serials)
        return sparse.csr_array((weights[marks, places], (marks, rows[marks, places])), shape)

    @cached_property
    def _sureness(self) -> np.ndarray:
        """How likely each mark's best reference is to be its sole."""
        standings = self.profiles.standings
        best = standings.max(axis=1)
        others = np.exp(standings - best[:, None]).sum(axis=1) + np.exp(CONFIG.absent_sole - best)
        return 1 / others

    def _sweep(self, mark: int) -> Sweep:
        posed = StoredMark(self.marks[mark]).hypotheses(0, ways(self.mirror), self.model)
        return Sweep([each.coarse for each in posed], self.marks)

    def fits(self, mark: int) -> Fits:
        """With the marks that look most like it, and those whose profiles do."""
        sweep, cohort = self._sweep(mark), fair_sample(len(self.marks), CONFIG.cohort_marks)
        others = np.setdiff1d(np.union1d(sweep.shortlist(CONFIG.link_shortlisted), cohort), mark)
        rough = sweep.of_likeliest_parts(others).astype(float)
        agreement = self._directions @ self._directions[[mark]].toarray()[0]
        by_profile = np.setdiff1d(leaders(agreement, CONFIG.link_swept_by_profile + 1), mark)
        rows = np.union1d(others[leaders(rough, CONFIG.link_swept)], by_profile)
        fair = rough[np.isin(others, cohort)]
        sums = np.array([len(fair), fair.sum(), fair @ fair])
        return Fits(rows, best_of(sweep.of_every_part(rows)), sums)

    def evidence(
        self, a: np.ndarray, b: np.ndarray, direct: np.ndarray, sums: np.ndarray
    ) -> np.ndarray:
        """(pairs, 3), from the pairs' rows and direct scores, and every mark's sums.

        How far the profiles agree; how far the fit stands out, for each mark; and whether the two
        name the same sole, which counts as far as both are sure of theirs.
        """
        usual = CONFIG.usual_link_mean, CONFIG.usual_link_spread, CONFIG.usual_link_marks
        (means, spreads), trust = leaning(sums, *usual), self.profiles.trust
        standing = ((direct - means[a]) / spreads[a] + (direct - means[b]) / spreads[b]) / 2
        agreement = self._directions[a].multiply(self._directions[b]).sum(axis=1)
        beyond_chance = np.log1p(agreement * self._directions.shape[1] / CHANCE)
        verdict = np.sqrt(self._sureness[a] * self._sureness[b]) * (2 * agreement - 1)
        return np.column_stack([beyond_chance, standing, verdict]) * (trust[a] * trust[b])[:, None]

    def scores(
        self, a: np.ndarray, b: np.ndarray, direct: np.ndarray, sums: np.ndarray
    ) -> np.ndarray:
        return self.evidence(a, b, direct, sums) @ CONFIG.link_weights + CONFIG.link_constant

    def pose(self, a: int, b: int) -> Pose:
        """From the picture of `a` to that of `b`."""
        (swept,) = self._sweep(a).of_every_part(np.array([b]))
        part, way = np.unravel_index(swept.argmax(), swept.shape)
        (first,) = StoredMark(self.marks[a]).hypotheses(0, [WAYS[way]], self.model)
        (second,) = StoredMark(self.marks[b]).hypotheses(int(part), WAYS[:1], self.model)
        # The shorter is laid on the longer, which stands in for a sole.
        short, long = sorted((first, second), key=lambda each: len(each.vectors))
        weights = np.linalg.norm(long.vectors, axis=2, keepdims=True)
        evened = long.vectors / np.sqrt(weights * weights.max() + 1e-12)
        (matrix,) = laid_on([short], as_reference(evened, long.matrix)).matrices
        return Pose.from_matrix(matrix if short is first else np.linalg.inv(matrix))

    def likeliest_soles(self, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the references that suit all these marks, best first, and their mean scores.

        One that a profile does not list gets that profile's last score.
        """
        rows, scores = self.profiles.rows[marks], self.profiles.records["scores"][marks]
        last = np.where(rows >= 0, scores, np.inf).min(axis=1, keepdims=True)
        listed, places = np.unique(rows[rows >= 0], return_inverse=True)
        means = np.bincount(places, (scores - last)[rows >= 0]) / len(marks) + last.mean()
        order = leaders(means, len(means))
        return listed[order], means[order]


def groups(a: np.ndarray, b: np.ndarray, scores: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """Marks that are linked with each other, from distinct pairs.

    A group starts from its best pair. One strong link does not admit a mark, since chains of them
    would in time join everything.
    """
    strong = np.flatnonzero(scores >= CONFIG.group_score)
    strong = strong[np.argsort(-scores[strong])]
    a, b, is_free = a[strong], b[strong], np.ones(count, bool)
    linked = sparse.csr_array((np.ones(2 * len(a)), (np.r_[a, b], np.r_[b, a])), (count, count))
    while len(open_pairs := np.flatnonzero(is_free[a] & is_free[b])):
        members, votes = list[int](), np.zeros(count, int)
        joining = [int(a[open_pairs[0]]), int(b[open_pairs[0]])]
        while joining:
            for mark in joining:
                votes[linked.indices[linked.indptr[mark] : linked.indptr[mark + 1]]] += 1
            members += joining
            is_free[joining] = False
            best, needed = (
                int((votes * is_free).argmax()),
                min(len(members) / 2, CONFIG.group_votes),
            )
            joining = [best] if is_free[best] and votes[best] >= needed else []
        yield np.array(members)
