"""A searcher whose references are marks, each judged by its profile."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.gallery.search.searcher import Searcher
from vestigia.method import Lead, Method, Scores, SearchOptions
from vestigia.samples.sample import Sample
from vestigia.shoeprint.marks.profile import Profiles
from vestigia.shoeprint.marks.search import search, shoe_lead


@dataclass(frozen=True, eq=False)
class MarkSearcher(Searcher):
    profiles: Profiles

    @classmethod
    def of(cls, plain: Searcher, profiles: Profiles) -> "MarkSearcher":
        return cls(plain.kind, plain.method, plain.entries, plain.references, profiles)

    def only(self, rows: np.ndarray) -> "MarkSearcher":
        return self.of(super().only(rows), self.profiles.only(rows))

    def _scores(self, method: Method, sample: Sample, options: SearchOptions) -> Scores:
        wanted = len(self.references) if options.exhaustive else options.wanted
        shoe = method.prepare(sample, options)
        return search(shoe, self.references, method.model, self.profiles, wanted)

    def _lead(self, scores: Scores, best: Sequence[float]) -> Lead:
        return shoe_lead(scores.detail, best[0], self.profiles)
