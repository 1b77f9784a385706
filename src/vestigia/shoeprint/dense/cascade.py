"""One mark's hypotheses on some references: coarsely on all of them, then closely on a few."""

from collections.abc import Sequence

import numpy as np

from vestigia.shoeprint.dense.coarse import CoarsePass
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.fine import Matches, best_hypotheses, fine_pass
from vestigia.shoeprint.dense.hypotheses import Hypothesis
from vestigia.templates import References


class Cascade:
    def __init__(
        self,
        hypotheses: Sequence[Hypothesis],
        references: References,
        listed: np.ndarray,
        config: Config,
    ) -> None:
        """`listed` are rising rows of the references."""
        self._hypotheses, self._references, self._config = hypotheses, references, config
        self._listed, self._coarse = listed, CoarsePass(hypotheses, references)
        keep_spectra = len(listed) == len(references) <= config.shortlisted
        self._scores = self._coarse.scores(listed, keep_spectra)
        self.peaks = self._scores.max(axis=1)  # The coarse score of each listed reference
        self._fine = Matches.none(len(listed))

    def closely(self, leading: np.ndarray) -> Matches:
        """For these rising places in `listed`. The matrices lead to the references' own pixels."""
        new = leading[np.isinf(self._fine.scores[leading])]
        if len(new):
            rows, references = self._listed[new], self._references
            maps = [references.array("vectors", row) for row in rows.tolist()]
            chosen = best_hypotheses(self._scores[new], self._config)
            shifts = self._coarse.shifts(rows, chosen)
            fine = fine_pass(self._hypotheses, maps, chosen, shifts, self._config)
            fine.matrices[:] = references.take("to_picture", rows) @ fine.matrices
            self._fine.improve(new, fine)
        return self._fine.of(leading)
