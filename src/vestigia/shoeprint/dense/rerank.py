"""The last word on the leading references: their pixels, and for a clear print their wear."""

from functools import cache

import numpy as np

from vestigia.method import Scores
from vestigia.numerics.threads import parallel_list
from vestigia.shoeprint.dense.config import Config
from vestigia.shoeprint.dense.edges import MarkPatches, without_grain
from vestigia.shoeprint.dense.fine import Matches
from vestigia.shoeprint.dense.trials import Trial
from vestigia.shoeprint.wear_ranking import wear_scores
from vestigia.templates import References


def second_opinions(
    fine: Matches, rows: np.ndarray, references: References, config: Config
) -> np.ndarray:
    """For each of `rows`, how well the mark's pixels agree with its own."""
    smoothed = cache(without_grain)
    to_vectors = np.linalg.inv(references.take("to_picture", rows)) @ fine.matrices
    groups = [np.flatnonzero(fine.hypotheses == each) for each in dict.fromkeys(fine.hypotheses)]

    def of_group(members: np.ndarray) -> list[float]:
        hypothesis = fine.hypotheses[members[0]]
        patches = MarkPatches(smoothed(hypothesis.even), hypothesis, config)
        return [patches.score(references.array("edges", rows[n]), to_vectors[n]) for n in members]

    found = np.zeros(len(rows))
    groups.sort(key=len, reverse=True)
    found[np.concatenate(groups)] = np.concatenate(parallel_list(of_group, groups))
    return found


def reranked(trial: Trial, fine: Matches, rows: np.ndarray) -> Scores:
    """One mark's scores for `rows`, to which `fine` belongs. The other references get zero."""
    references, config = trial.setting.references, trial.setting.config
    count, worn = len(references), None if trial.setting.options.exhaustive else config.worn
    values, matrices = np.zeros(count), np.full((count, 2, 3), np.nan)
    matrices[rows] = fine.matrices[:, :2]
    pixels = second_opinions(fine, rows, references, config)
    values[rows] = config.network_weight * fine.scores + config.edge_weight * pixels

    # Wear tells two shoes of one pattern apart.
    best = rows[np.argsort(-values[rows], kind="stable")]
    clear = best[values[best] > config.clear_score][:worn]
    wear = wear_scores(trial.mark.picture, [references[row] for row in clear], matrices[clear])
    values[clear] += config.wear_weight * np.fmax(wear, 0)
    return Scores(values, matrices, close=np.isfinite(matrices[:, 0, 0]))
