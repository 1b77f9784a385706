"""The parts of a mark, in every way that a search might come to read it."""

from dataclasses import replace
from typing import cast

from vestigia.shoeprint.dense.config import CONFIG
from vestigia.shoeprint.dense.hypotheses import Hypothesis, Part, mark_parts
from vestigia.shoeprint.dense.locating import Tread, locate
from vestigia.shoeprint.dense.request import Request
from vestigia.shoeprint.dense.trials import Setting, Trial, best_trial
from vestigia.shoeprint.preprocess.mark import Mark
from vestigia.templates import References


class _Unposed(Setting):
    """Exhaustive trials only pool their poses and read their trust, so parts can stand in."""

    def trial(self, mark: Mark, tread: Tread | None = None, trust: float = 1) -> Trial:
        tread = tread or locate(mark, False, self.config)
        parts = [
            replace(p, trust=p.trust * trust) for p in mark_parts(mark, tread, False, self.config)
        ]
        return Trial(self, mark, tread, cast(list[Hypothesis], parts), trust)


def every_reading(mark: Mark) -> list[Part]:
    """The likeliest first. No shoe is at hand to settle a doubtful scale or colour."""
    pooled = best_trial(mark, _Unposed(References([]), {}, Request(exhaustive=True), CONFIG))
    return sorted(cast(list[Part], pooled.poses), key=lambda part: -part.trust)
