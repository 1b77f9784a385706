"""How a probe was read in the end: as it was loaded, but for what scoring it showed."""

from dataclasses import dataclass, replace

from vestigia.method import Findings, Scores
from vestigia.samples.notes import notes_of, numbered
from vestigia.samples.sample import BEST_FIT, Picture, Sample
from vestigia.samples.source import ImageSource, SampleSource


@dataclass(frozen=True)
class Reading:
    ppi: float | None = None
    scale_source: str = "unknown"
    notes: tuple[str, ...] = ()


def reading_of(sample: Sample, scores: Scores) -> Reading:
    """The scale is the first picture's."""
    pictures = sample.pictures
    findings = scores.findings or (Findings(),) * len(pictures)
    scale = findings[0].scale or (pictures[0].ppi, pictures[0].scale_source)
    return Reading(*scale, numbered(list(map(_notes, pictures, findings))))


def _notes(picture: Picture, found: Findings) -> tuple[str, ...]:
    if picture.other_mix and "colour" in found.steps:
        picture = replace(picture, mix=picture.other_mix.weights)
    return *notes_of(picture), *found.notes


def as_searched(sample: Sample, scale_source: str) -> Sample:
    """Without a scale that the search overruled, lest a size be measured by it."""
    if scale_source != BEST_FIT:
        return sample
    first, *others = sample.pictures
    return replace(sample, pictures=(replace(first, ppi=None, scale_source="unknown"), *others))


def as_scored(source: SampleSource, scores: Scores) -> SampleSource:
    """With any step that the method settled on, so that it is recorded and shown that way."""

    def with_steps(image: ImageSource, found: Findings) -> ImageSource:
        return (
            replace(image, recipe={**(image.recipe or {}), **found.steps}) if found.steps else image
        )

    if not any(found.steps for found in scores.findings):
        return source
    return replace(source, images=tuple(map(with_steps, source.images, scores.findings)))
