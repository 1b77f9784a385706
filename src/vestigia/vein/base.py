"""What the vein methods share: acquisition, inspection and the simplest matcher."""

from abc import abstractmethod
from dataclasses import asdict

import cv2
import numpy as np

from vestigia.method import Circumstances, Inspection, Method, Scores
from vestigia.samples.sample import Sample
from vestigia.templates import Arrays, References
from vestigia.vein import pictures
from vestigia.vein.quality import acquire, assess, circumstances
from vestigia.vein.region import Region, find_region, relief


class VeinMethod(Method):
    @abstractmethod
    def features(self, region: Region) -> Arrays: ...

    @abstractmethod
    def stages(self, region: Region) -> Arrays:
        """Pictures of what `features` does."""

    def region(self, sample: Sample) -> Region:
        return acquire(sample.picture)

    def describe(self, sample: Sample) -> Arrays:
        return self.features(self.region(sample))

    def circumstances(self, sample: Sample, references: References) -> Circumstances:
        return circumstances(find_region(sample.picture))

    def inspect(self, sample: Sample) -> Inspection:
        region, quality = self.region(sample), assess(acquire(sample.picture))
        stages = {
            "Hand": pictures.outlined(sample.picture.pixels, region),
            "Region": region.pixels * region.valid,
            "Relief": pictures.grey(-relief(region), region.valid),
            **self.stages(region),
        }
        facts = {"framing": region.framing.name.lower(), "quality": quality.figure}
        return Inspection(
            {name: pictures.enlarged(picture) for name, picture in stages.items()},
            facts | {name: round(value, 4) for name, value in asdict(quality).items()},
        )


class VectorMethod(VeinMethod):
    """A template is one `vector` of unit length, and a score is a cosine."""

    def score(self, probe: Arrays, references: References) -> Scores:
        return Scores(references.stack("vector") @ probe["vector"])


def pooled(image: np.ndarray, side: int) -> np.ndarray:
    """Means over a grid of `side` × `side` cells."""
    return cv2.resize(image.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
