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
# With so few looks, one voter ranks as well and saves a pass.
FEW_LOOKS, FEW_VOTERS = 3, 1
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
    if len(references) <= SURVEYED:
        rows = np.arange(len(references))
    else:
        distinct = maps[survey.one_of_each_family(looks)]
        rows = shortlist.shortlist(references, list(distinct), model["dictionary"], SURVEYED)
    peaks = survey.survey(references, rows, maps, looks)
    best = peaks.max(axis=1)
    values = np.full(len(references), best.min() - 1.0)
    values[rows] = best
    shortlisted = len(rows) < len(references)
    more = min(MORE_A_LOOK * (len(looks) - 1), MOST_MORE) + MORE_WHEN_SHORTLISTED * shortlisted
    order = np.argsort(-best, kind="stable")[: CLOSELY_SEEN + more]
    return Narrowed(values, rows[np.sort(order)], _voted(looks, peaks[order], shortlisted))


def _voted(looks: Sequence[Look], peaks: np.ndarray, shortlisted: bool) -> Sequence[Look]:
    """The looks that the best references favour. `peaks` has the best first."""
    few_voters = SHORTLISTED_VOTERS if shortlisted else FEW_VOTERS
    voters = peaks[: VOTERS if len(looks) > FEW_LOOKS else few_voters]
    votes = np.argsort(-voters, axis=1, kind="stable")[:, : -(-FEWEST_VOTES // len(peaks))]
    return [looks[number] for number in dict.fromkeys(votes.ravel().tolist())]
