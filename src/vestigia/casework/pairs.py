"""A recorded search's probe beside one of its candidates."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vestigia import __version__
from vestigia.casework.laboratory import Laboratory
from vestigia.casework.markings import Length, Measurement, Side
from vestigia.casework.measuring import PictureScale, picture_scale
from vestigia.casework.records import Listed
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError
from vestigia.method import Method, Pose
from vestigia.pictures import align, contact_sheet
from vestigia.samples.sample import Picture, Sample
from vestigia.templates import Arrays

SHEET_PX = 2048
POLARITY_PX = 480


@dataclass(frozen=True, eq=False)
class Pair:
    """Its pictures are as they were searched, whatever has been edited since."""

    past: PastSearch
    listed: Listed
    mark: int = 0  # Which of the probe's pictures, where it is several marks

    def __post_init__(self) -> None:
        if not 0 <= self.mark < max(1, len(self.listed.marks)):
            raise VestigiaError(f"the probe has no mark {self.mark}; they are counted from 0")

    @property
    def searched_pose(self) -> Pose | None:
        return self.listed.marks[self.mark].pose if self.listed.marks else self.listed.pose

    def sample(self, side: Side) -> Sample:
        if side == "reference":
            return self.past.reference(self.listed)
        return self.past.probe.only(self.mark) if self.listed.marks else self.past.probe

    @cached_property
    def samples(self) -> tuple[Sample, Sample]:
        return self.sample("probe"), self.sample("reference")

    def key(self, side: Side) -> tuple[object, ...]:
        """For remembering what is made from one side's picture."""
        which = self.mark if side == "probe" else self.listed.rank
        return self.past.folder, self.past.record.search, side, which

    def picture(self, side: Side) -> Picture:
        """The one that a pose speaks of, or all of them where the method gives no poses."""
        sample = self.sample(side)
        if len(sample.pictures) == 1 or any(each.pose for each in self.past.record.candidates):
            return sample.pictures[0]
        return self.past.remember(self.key(side), lambda: Picture(contact_sheet(sample, SHEET_PX)))

    @cached_property
    def pictures(self) -> Mapping[Side, Picture]:
        return {"probe": self.picture("probe"), "reference": self.picture("reference")}

    @cached_property
    def method(self) -> Method | None:
        """With the gallery's present model; None until an outdated gallery is rebuilt."""
        try:
            return self.past.gallery.method()
        except VestigiaError:
            return None

    @property
    def methods_pose(self) -> Pose | None:
        """The search's pose, refined for showing the pair."""
        if (pose := self.searched_pose) is None or (method := self.method) is None:
            return pose
        key = "pose", self.mark, *self.key("reference")
        return self.past.remember(key, lambda: method.refine(*self.samples, pose))

    def is_opposite(self, pose: Pose | None) -> bool:
        """Whether one is light on dark, and the other dark on light."""
        probe, reference = self.pictures.values()
        return pose is not None and align(probe, reference, pose, POLARITY_PX).opposite

    def size_percent(self, pose: Pose | None) -> float | None:
        """The size at which the pose shows the probe, if both scales are known."""
        probe, reference = self.pictures.values()
        if pose is None or not (probe.ppi and reference.ppi):
            return None
        return 100 * zoom_of(pose) * probe.ppi / reference.ppi

    def scales(self, laboratory: Laboratory) -> Mapping[Side, PictureScale | None]:
        said = self.past.record.images[self.mark], (self.listed.images or ({},))[0]
        return {
            side: picture_scale(picture, image.get("recipe"), laboratory)
            for (side, picture), image in zip(self.pictures.items(), said, strict=True)
        }

    def lengths(self, lines: Sequence[Measurement], laboratory: Laboratory) -> list[Length | None]:
        """None for a line on a picture that has no scale."""
        scales, kind = self.scales(laboratory), self.past.kind.name
        return [
            scale.length(line, kind) if (scale := scales[line.side]) else None for line in lines
        ]

    def evidence(self, pose: Pose | None) -> Arrays:
        return self.method.evidence(*self.samples, pose) if self.method else {}

    def figures(self, pose: Pose | None) -> tuple[dict[str, float], list[str]]:
        """The method's measurements of the pair, and the same in words."""
        if self.method is None:
            return {}, ["The method's pictures and figures need the gallery to be rebuilt."]
        figures = dict(self.method.measure(*self.samples, pose))
        return figures, list(self.method.interpret(figures))

    @property
    def is_as_searched(self) -> bool:
        """Whether the gallery still has the method and model that gave the score."""
        then = self.past.record.conditions
        made = then.method, then.method_version, then.model, tuple(then.networks)
        return self.method is not None and self.past.gallery.model_identity() == made

    @property
    def made_with(self) -> str:
        method, version, model, _ = self.past.gallery.model_identity()
        software = f"Vestigia {__version__}"
        if self.method is None:
            return software
        if self.is_as_searched:
            return f"{software}, with the search's method and model"
        return f"{software}, with method {method} version {version} and the later model {model}"


def zoom_of(pose: Pose) -> float:
    return math.sqrt(abs(np.linalg.det(np.array(pose.matrix)[:, :2])))
