"""From a whole gallery to the few references and looks that deserve the fine pass."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.shoeprint import shortlist, survey
from vestigia.shoeprint.looks import Look
from vestigia.shoeprint.mark import Mark
from vestigia.templates import Arrays, References

# How many references reach the coarse pass, and how many the fine one.
SURVEYED = 3000
CLOSELY_SEEN = 96
# Every further look gives wrong soles another chance in the coarse pass, so more are let through.
MORE_A_LOOK = 4
MOST_MORE = 160
# So does every further reference.
MORE_WHEN_SHORTLISTED = 88
# The best references each name a look. Where they agree, the network runs only once.
VOTERS = 6
# With so few looks, fewer references and one voter rank as well, and often save a pass.
FEW_LOOKS, FEW_SEEN, FEW_VOTERS = 3, 80, 1
# But not in a large gallery, where wrong soles often lead the true one.
SHORTLISTED_VOTERS = 12
# In a gallery of one or two, a reference names several.
FEWEST_VOTES = 3


@dataclass(frozen=True, eq=False)
class Narrowed:
    values: np.ndarray  # A coarse score for every reference
    rows: np.ndarray  # Rising
    looks: Sequence[Look]


def narrow(mark: Mark, looks: Sequence[Look], model: Arrays, references: References) -> Narrowed:
    if mark.options.exhaustive:
        return Narrowed(np.zeros(len(references)), np.arange(len(references)), looks)
    maps = survey.predicted(mark, looks, model)
    surveyed = max(SURVEYED, mark.options.wanted)
    if len(references) <= surveyed:
        rows = np.arange(len(references))
    else:
        distinct = maps[survey.one_of_each_family(looks)]
        rows = shortlist.shortlist(references, list(distinct), model["dictionary"], surveyed)
    peaks = survey.survey(references, rows, maps, looks)
    best = peaks.max(axis=1)
    values = np.full(len(references), best.min() - 1.0)
    values[rows] = best
    seen, voters = _seen_and_voters(len(looks), shortlisted=len(rows) < len(references))
    order = np.argsort(-best, kind="stable")[: max(seen, mark.options.wanted)]
    ranked = np.argsort(-peaks[order[:voters]], axis=1, kind="stable")
    votes = ranked[:, : -(-FEWEST_VOTES // len(rows))].ravel().tolist()
    return Narrowed(values, rows[np.sort(order)], [looks[n] for n in dict.fromkeys(votes)])


def _seen_and_voters(looks: int, shortlisted: bool) -> tuple[int, int]:
    """How many of the best references reach the fine pass, and how many name its looks."""
    seen = CLOSELY_SEEN + min(MORE_A_LOOK * (looks - 1), MOST_MORE)
    if shortlisted:
        return seen + MORE_WHEN_SHORTLISTED, VOTERS if looks > FEW_LOOKS else SHORTLISTED_VOTERS
    return (seen, VOTERS) if looks > FEW_LOOKS else (FEW_SEEN, FEW_VOTERS)
