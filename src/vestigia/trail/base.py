"""What the three trail methods share: reading the walks, and showing them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from vestigia.method import Inspection, Method, Pose, SearchOptions
from vestigia.samples.sample import Sample
from vestigia.templates import Arrays
from vestigia.trail.gait import caveats
from vestigia.trail.inspection import inspect_trail, overlaid_maps
from vestigia.trail.walk import Walk, read_walks


@dataclass(frozen=True, eq=False)
class Probe:
    template: Arrays
    notes: tuple[str, ...] = ()


class TrailMethod(Method):
    """A trail is read in any direction and never mirrored."""

    @abstractmethod
    def describe_walks(self, walks: Sequence[Walk]) -> Arrays:
        """`describe`, once the prints are found."""

    def describe(self, sample: Sample) -> Arrays:
        return self.describe_walks(read_walks(sample))

    def prepare(self, sample: Sample, options: SearchOptions) -> Probe:
        walks = read_walks(sample)
        return Probe(self.encode(self.describe_walks(walks)), caveats(walks))

    def inspect(self, sample: Sample) -> Inspection:
        return inspect_trail(sample)

    def evidence(self, probe: Sample, reference: Sample, pose: Pose | None) -> Arrays:
        return overlaid_maps(probe, reference)
