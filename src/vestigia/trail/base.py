"""What the three trail methods share: reading the walks, and showing them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vestigia.method import Circumstances, Inspection, Method, Pose, SearchOptions
from vestigia.samples.sample import Sample
from vestigia.templates import Arrays, References
from vestigia.trail.gait import caveats
from vestigia.trail.inspection import inspect_trail, overlaid_maps
from vestigia.trail.screening import circumstances, screen
from vestigia.trail.walk import Walk, read_walks


@dataclass(frozen=True, eq=False)
class Probe:
    template: Arrays
    notes: tuple[str, ...] = ()
    others: tuple[Arrays, ...] = ()  # Its templates if prints in doubt are read another way
    excess: float = 0  # How much too high the model scores any pair of its sort


def screened_walks(sample: Sample) -> list[Walk]:
    walks = read_walks(sample)
    screen(walks)
    return walks


class TrailMethod(Method):
    """A trail is read in any direction and never mirrored."""

    @abstractmethod
    def describe_walks(self, walks: Sequence[Walk]) -> Arrays:
        """`describe`, once the prints are found."""

    def describe(self, sample: Sample) -> Arrays:
        return self.describe_walks(screened_walks(sample))

    def prepare(self, sample: Sample, options: SearchOptions) -> Probe:
        walks = screened_walks(sample)
        return Probe(self.encode(self.describe_walks(walks)), caveats(walks))

    def circumstances(self, sample: Sample, references: References) -> Circumstances:
        return circumstances(read_walks(sample), self.have_gait(references))

    def have_gait(self, references: References) -> np.ndarray:
        """Whether each is a trail with a walking line."""
        return np.ones(len(references), bool)

    def inspect(self, sample: Sample) -> Inspection:
        return inspect_trail(sample)

    def evidence(self, probe: Sample, reference: Sample, pose: Pose | None) -> Arrays:
        return overlaid_maps(probe, reference)
