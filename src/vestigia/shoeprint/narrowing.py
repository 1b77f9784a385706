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
MORE_WHEN_SHORTLISTED = 160
# The best references each name a look. Where they agree, the network runs only once.
VOTERS = 6
# With so few looks, one voter ranks as well and saves a pass.
FEW_LOOKS, FEW_VOTERS = 3, 1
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
    if len(references) <= SURVEYED:
        rows = np.arange(len(references))
    else:
        distinct = maps[survey.one_of_each_family(looks)]
        rows = shortlist.shortlist(references, list(distinct), model["dictionary"], SURVEYED)
    peaks = survey.survey(references, rows, maps, looks)
    best = peaks.max(axis=1)
    values = np.full(len(references), best.min() - 1.0)
    values[rows] = best
    more = min(MORE_A_LOOK * (len(looks) - 1), MOST_MORE)
    more += MORE_WHEN_SHORTLISTED if len(rows) < len(references) else 0
    order = np.argsort(-best, kind="stable")[: CLOSELY_SEEN + more]
    voters = peaks[order[: VOTERS if len(looks) > FEW_LOOKS else FEW_VOTERS]]
    votes = np.argsort(-voters, axis=1, kind="stable")[:, : -(-FEWEST_VOTES // len(rows))]
    voted = [looks[number] for number in dict.fromkeys(votes.ravel().tolist())]
    return Narrowed(values, rows[np.sort(order)], voted)
