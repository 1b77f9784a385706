"""A photograph of several marks as a probe for each, which is the photograph with an outline."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pkgutil import resolve_name

import numpy as np

from vestigia.errors import InputError, VestigiaError
from vestigia.gallery.results import MarkFound, SearchResult
from vestigia.method import Kind, Region
from vestigia.samples.preparation import mapped
from vestigia.samples.source import SampleSource

Outline = tuple[tuple[float, float], ...]  # In the upright photograph, as a recipe has it
Search = Callable[[list[SampleSource]], Iterable[SearchResult]]


@dataclass(frozen=True)
class Outlined:
    outline: Outline
    parts: tuple[Outline, ...]  # If it may itself be two


def outlines(kind: Kind, source: SampleSource) -> list[Outlined]:
    """Of each mark in a sample of one image."""
    if not kind.separate:
        raise VestigiaError(f"a picture of the kind {kind.name!r} cannot be split into marks")
    picture = kind.load(source).picture
    regions: list[Region] = resolve_name(kind.separate)(picture)
    back = np.eye(3) if picture.placement is None else np.linalg.inv(picture.placement)

    def outline(region: Region) -> Outline:
        return tuple((x, y) for x, y in mapped(region.outline + 0.5, back).round(1).tolist())

    return [Outlined(outline(each), tuple(map(outline, each.parts))) for each in regions]


def search_each_mark(kind: Kind, source: SampleSource, search: Search) -> list[SearchResult]:
    """A result for each mark. One with a single mark, or of several images, is searched whole."""
    try:
        found = outlines(kind, source) if len(source.images) == 1 else []
    except InputError:
        found = []  # The search will say why.
    if len(found) == 1 and not found[0].parts:
        found = []
    kept = [each for mark in found for each in _whole_or_parts(source, mark, search)]
    if len(kept) < 2:
        return list(search([source]))
    return [
        replace(result, probe=f"{source.id} mark {n}", mark=MarkFound(source.id, n, outline))
        for n, (outline, result) in enumerate(kept, start=1)
    ]


def _whole_or_parts(
    source: SampleSource, mark: Outlined, search: Search
) -> Iterator[tuple[Outline, SearchResult]]:
    """A heel and its forefoot score more together than apart, and two shoes' marks score less."""
    shapes = [mark.outline, *mark.parts]
    whole, *parts = zip(shapes, search([_within(source, each) for each in shapes]), strict=True)
    is_split = any(_best(result) > _best(whole[1]) for _, result in parts)
    return (each for each in (parts if is_split else [whole]) if not each[1].error)


def _best(result: SearchResult) -> float:
    return result.candidates[0].score if result.candidates else -np.inf


def _within(source: SampleSource, outline: Outline) -> SampleSource:
    (image,) = source.images
    recipe = {**(image.recipe or {}), "outline": list(map(list, outline))}
    return replace(source, images=(replace(image, recipe=recipe),))
