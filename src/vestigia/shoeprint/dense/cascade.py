"""One mark's hypotheses on some references: coarsely on all of them, then closely on a few."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vestigia.shoeprint.dense.coarse import CoarsePass
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.fine import Matches, fine_pass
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

    def closely(self, leading: np.ndarray) -> Matches:
        """For these rising places in `listed`. The matrices lead to the references' own pixels."""
        rows, references = self._listed[leading], self._references
        maps = [references.array("vectors", row) for row in rows.tolist()]
        shifts = self._coarse.shifts(rows)
        fine = fine_pass(self._hypotheses, maps, self._scores[leading], shifts, self._config)
        return replace(fine, matrices=references.take("to_picture", rows) @ fine.matrices)
