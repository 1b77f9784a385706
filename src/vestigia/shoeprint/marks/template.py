"""What is kept of a mark: its parts as the network saw them, and coarse maps to sweep."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.shoeprint.dense.hypotheses import Hypothesis, Part
from vestigia.shoeprint.dense.template import BYTES_PER_UNIT, as_bytes
from vestigia.templates import Arrays

# The ways in which an upright mark may lie on a sole: (mirrored, half turned). Each undoes itself.
WAYS = ((0, 0), (0, 1), (1, 0), (1, 1))


def ways(mirror: bool) -> Sequence[tuple[int, int]]:
    return WAYS if mirror else WAYS[:2]


def packed(parts: Sequence[Part], is_reversed: bool) -> Arrays:
    """These depend on no model, so that a mark can meet any collection without its picture."""
    vectors = np.concatenate([as_bytes(p.vectors).reshape(p.weights.size, -1) for p in parts])
    return {
        "vectors": vectors,
        "weights": np.concatenate([p.weights.ravel() for p in parts]).astype(np.float32),
        "layout": np.array([(*p.weights.shape, p.quarters) for p in parts]),
        "matrices": np.array([p.matrix for p in parts]),
        "trusts": np.array([p.trust for p in parts]),
        "reversed": np.array(is_reversed),
        # Whatever was worked out from this mark is good while this is the same.
        "stamp": np.array(zlib.crc32(vectors.tobytes(), is_reversed) or 1, np.uint32),
    }


@dataclass(frozen=True, eq=False)
class StoredMark:
    arrays: Arrays

    def __len__(self) -> int:
        return len(self.arrays["layout"])

    def part(self, number: int) -> Part:
        arrays, layout = self.arrays, self.arrays["layout"]
        rows, columns, quarters = layout[number].tolist()
        start = int(layout[:number, 0] @ layout[:number, 1])
        own = slice(start, start + rows * columns)
        return Part(
            arrays["vectors"][own].reshape(rows, columns, -1) * np.float32(1 / BYTES_PER_UNIT),
            arrays["weights"][own].reshape(rows, columns),
            arrays["matrices"][number],
            float(arrays["trusts"][number]),
            quarters,
        )

    def hypotheses(
        self, number: int, wanted: Sequence[tuple[int, int]], model: Arrays
    ) -> list[Hypothesis]:
        """One part in some of the `WAYS`, which count from how the mark would look as a print."""
        part, flip = self.part(number), int(self.arrays["reversed"])
        return [part.hypothesis(part.pose(m ^ flip, half), model) for m, half in wanted]

    def every_hypothesis(self, mirror: bool, model: Arrays) -> list[Hypothesis]:
        return [h for n in range(len(self)) for h in self.hypotheses(n, ways(mirror), model)]

    def coarse_maps(self, model: Arrays) -> np.ndarray:
        """Of each part, upright."""
        upright = [self.hypotheses(n, WAYS[:1], model)[0] for n in range(len(self))]
        return as_bytes(np.stack([each.coarse for each in upright]))
