from itertools import product

import numpy as np
import pytest

from vestigia.numerics.covariance import unit_length
from vestigia.shoeprint.dense.cascade import Cascade
from vestigia.shoeprint.dense.coarse import CoarsePass
from vestigia.shoeprint.dense.config import CONFIG
from vestigia.shoeprint.dense.deformation import PART, REACH, SLIDES, DeformableMark
from vestigia.shoeprint.dense.fine import best_hypotheses, fine_pass
from vestigia.shoeprint.dense.hypotheses import Hypothesis
from vestigia.shoeprint.dense.template import COARSE_CHANNELS, as_bytes, halved
from vestigia.templates import Block, References


def random_map(random, *shape):
    return unit_length(random.standard_normal((*shape, 64), np.float32))


@pytest.mark.parametrize("seed", range(4))
def test_cosines_agree_with_sliding_vector_by_vector(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(1, 11, 2).tolist()
    weights = random.random((rows, columns), np.float32)
    vectors = random_map(random, rows, columns) * weights[..., None]
    mark = DeformableMark(vectors, CONFIG)
    windows = random_map(random, 3, *np.add(mark.shape, 2 * REACH))

    sums = np.zeros((3, mark.shape[0] // PART, mark.shape[1] // PART, SLIDES, SLIDES))
    totals = np.zeros(sums.shape[1:3])
    for y, x in np.ndindex(rows, columns):
        totals[y // PART, x // PART] += weights[y, x]
        for down, across in product(range(SLIDES), repeat=2):
            agreement = windows[:, y + down, x + across] @ vectors[y, x]
            sums[:, y // PART, x // PART, down, across] += agreement
    expected = (sums / totals[..., None, None]).reshape(3, -1, SLIDES**2)
    np.testing.assert_allclose(mark.cosines(windows), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_both_passes_put_a_cutting_back_where_it_came_from(seed):
    random = np.random.default_rng(seed)
    soles = [random_map(random, *random.integers((35, 12), (41, 16))) for _ in range(3)]
    top, left = random.integers((22, 4)).tolist()
    rows, columns = random.integers((11, 8), (14, 10)).tolist()
    poses = [
        Hypothesis(vectors, np.eye(3), 1)
        for vectors in (random_map(random, 9, 9), soles[1][top:, left:][:rows, :columns])
    ]
    templates = [{"coarse": as_bytes(halved(sole[..., :COARSE_CHANNELS]))} for sole in soles]
    coarse, every = CoarsePass(poses, References([Block.pack(templates, {})])), np.arange(3)
    scores = coarse.scores(every, keep_spectra=False)
    chosen = best_hypotheses(scores, CONFIG)
    shifts = coarse.shifts(every, chosen)
    found = fine_pass(poses, [*map(as_bytes, soles)], chosen, shifts, CONFIG)
    assert np.unravel_index(scores.argmax(), scores.shape) == (1, 1)
    assert found.scores[1] > 3 * found.scores[[0, 2]].max()
    middle = np.array([(columns - 1) / 2, (rows - 1) / 2, 1])
    np.testing.assert_allclose(found.matrices[1] @ middle - middle, (left, top, 0), atol=0.51)


@pytest.mark.parametrize("seed", range(3))
def test_a_fine_result_is_the_same_whichever_others_were_asked_for_with_it(seed):
    random = np.random.default_rng(seed)
    soles = [random_map(random, 38, 14) for _ in range(40)]
    templates = [
        {
            "vectors": as_bytes(sole),
            "coarse": as_bytes(halved(sole[..., :COARSE_CHANNELS])),
            "to_picture": np.eye(3),
        }
        for sole in soles
    ]
    poses = [Hypothesis(sole[n % 20 :][:14, 2:12], np.eye(3), 1) for n, sole in enumerate(soles)]
    references, every = References([Block.pack(templates, {})]), np.arange(len(soles))
    at_once = Cascade(poses, references, every, CONFIG).closely(every)
    cascade = Cascade(poses, references, every, CONFIG)
    cascade.closely(np.sort(random.choice(every, 7, replace=False)))
    in_two = cascade.closely(every)
    assert list(at_once.hypotheses) == list(in_two.hypotheses) == poses
    np.testing.assert_allclose(in_two.scores, at_once.scores, rtol=1e-4)
    np.testing.assert_allclose(in_two.matrices, at_once.matrices)


def test_a_stretched_mark_keeps_most_of_its_score():
    sole = random_map(np.random.default_rng(0), 40, 16)
    stretched = sole[np.rint(19.5 + 1.08 * (np.arange(30) - 14.5)).astype(int), 2:14]
    exact, bent = (
        DeformableMark(vectors, CONFIG).best_fits(sole[None, 3:37])[0][0]
        for vectors in (sole[5:35, 2:14], stretched)
    )
    rigid = np.vecdot(stretched, sole[5:35, 2:14]).mean()
    assert rigid < 0.5 < 0.75 < bent / exact < 1
