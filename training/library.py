"""The soles that training draws on, and the teacher's vectors for each. Both are made once."""

from functools import partial

import numpy as np
import teacher
from designs import SHAPE, draw_design
from pairs import STRIDE_PX

from vestigia.numerics.threads import parallel_map
from vestigia.shoeprint.dense.poses import POSES, posed
from vestigia.shoeprint.preprocess.contrast import equalise

FIRST_SEED = 10_000
SOLES = 5000


def _sole(read, number):
    """Two moulds and their outline, and the teacher's vectors for the first under some pose."""
    first, second = (draw_design(FIRST_SEED + number, mould) for mould in (0, 1))
    inked = (250 - 0.85 * first[..., 0]).astype(np.uint8)
    vectors = read(equalise(np.ascontiguousarray(posed(inked, number % POSES))))
    return np.dstack([first[..., 0], second[..., 0], first[..., 1]]), vectors


def open_library(folder):
    """(soles, targets), mapped from `folder`, where they take 3.3 GB."""
    paths, done = [folder / "soles.npy", folder / "targets.npy"], folder / "library-done"
    if not done.exists():
        shape_in_vectors = [side // STRIDE_PX + 1 for side in SHAPE]
        soles = np.lib.format.open_memmap(paths[0], "w+", np.uint8, (SOLES, *SHAPE, 3))
        shape = (SOLES, *shape_in_vectors, teacher.CHANNELS)
        targets = np.lib.format.open_memmap(paths[1], "w+", np.float16, shape)
        drawn = parallel_map(partial(_sole, teacher.open_teacher()), range(SOLES))
        for number, (layers, vectors) in enumerate(drawn):
            soles[number], targets[number] = layers, vectors.reshape(shape[1:])
        soles.flush()
        targets.flush()
        done.touch()
    return [np.load(path, "r") for path in paths]
