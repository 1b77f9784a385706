"""A recorded search, joined again to the images that it speaks of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from vestigia.casework.history import History
from vestigia.casework.records import Conclusion, Listed, SearchRecord
from vestigia.errors import VestigiaError
from vestigia.gallery.collection import Collection
from vestigia.gallery.results import Entry
from vestigia.method import Kind, Pose
from vestigia.registry import find_kind
from vestigia.samples.sample import Sample
from vestigia.samples.source import SampleSource
from vestigia.templates import Arrays


@dataclass(frozen=True, eq=False)
class PastSearch:
    gallery: Collection
    record: SearchRecord
    conclusions: Sequence[Conclusion]
    source: SampleSource | None  # None unless the gallery holds the probe's images

    @classmethod
    def find(cls, gallery: Collection, search: str) -> "PastSearch | None":
        if (found := History(gallery).find(search)) is None:
            return None
        images = gallery.journal.images(found[0].images)
        return cls(gallery, *found, SampleSource(found[0].probe, None, images) if images else None)

    @property
    def folder(self) -> Path:
        return self.gallery.path.resolve()

    @property
    def kind(self) -> Kind:
        return find_kind(self.record.conditions.kind)

    @property
    def standing(self) -> dict[str | None, Conclusion]:
        """The latest conclusion on each subject."""
        return {conclusion.subject: conclusion for conclusion in self.conclusions}

    @cached_property
    def probe(self) -> Sample:
        """As the method saw it, after its recipe."""
        if self.source is None:
            raise VestigiaError(
                f"the images of {self.record.probe} have been erased, or were not kept"
            )
        return self.kind.load(self.source)

    def listed(self, rank: int) -> Listed:
        if not 1 <= rank <= len(self.record.candidates):
            raise VestigiaError(f"the search has no candidate of rank {rank}")
        return self.record.candidates[rank - 1]

    def entries(self) -> dict[str, Entry]:
        """By the subject that was listed, the samples that are still enrolled, as they are now."""
        candidates = self.record.candidates
        enrolled = self.gallery.still_enrolled(listed.id for listed in candidates)
        return {each.subject: enrolled[each.id] for each in candidates if each.id in enrolled}

    def reference(self, listed: Listed) -> Sample:
        """As it was searched, so that the recorded pose fits it."""
        if (entry := self.entries().get(listed.subject)) is None:
            raise VestigiaError(f"{listed.subject} has been removed from the gallery")
        searched = replace(entry, images=listed.images or entry.images)
        return self.kind.load(self.gallery.source(searched))

    def examiners_pose(self, listed: Listed) -> Pose | None:
        conclusion = self.standing.get(listed.subject)
        return conclusion.pose if conclusion else None

    def methods_pose(self, listed: Listed, reference: Sample) -> Pose | None:
        """The search's pose, refined for showing the pair."""
        if listed.rank not in self._refined:
            pose = listed.pose and self.gallery.method().refine(self.probe, reference, listed.pose)
            self._refined[listed.rank] = pose
        return self._refined[listed.rank]

    @cached_property
    def _refined(self) -> dict[int, Pose | None]:
        return {}

    def evidence(self, reference: Sample, pose: Pose | None) -> Arrays:
        return self.gallery.method().evidence(self.probe, reference, pose)
