"""A file of templates, and the samples that they belong to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.gallery.storage.arrays import Layout

SAMPLE_ID = np.dtype("<u4")


def packed_ids(ids: Sequence[int]) -> bytes:
    return np.array(ids, SAMPLE_ID).tobytes()


@dataclass(frozen=True, eq=False)
class Segment:
    file: str
    layout: Layout
    members: bytes  # `packed_ids` of its samples, in the order of their templates

    @property
    def ids(self) -> np.ndarray:
        return np.frombuffer(self.members, SAMPLE_ID)

    def __len__(self) -> int:
        return len(self.ids)
