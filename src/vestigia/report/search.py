"""The page for a search or a comparison."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from vestigia.api import Gallery
from vestigia.gallery.results import LEAD_ADVICE, Candidate, SearchResult
from vestigia.gallery.search.comparing import Comparison
from vestigia.gallery.search.reading import as_searched
from vestigia.gallery.search.searcher import Searcher
from vestigia.method import Method, Pose
from vestigia.numerics.threads import parallel_map
from vestigia.pictures import align, contact_sheet
from vestigia.report.page import render
from vestigia.samples.sample import Sample

Pictures = dict[str, np.ndarray]
Section = dict[str, Any]


def search_page(gallery: Gallery, results: Sequence[SearchResult]) -> str:
    searcher = gallery.searcher()
    method, kind = searcher.method, searcher.kind

    def card(probe: Sample, candidate: Candidate) -> Pictures:
        reference = kind.load(gallery.source(candidate.entry))
        if candidate.marks:
            return _marks_pictures(method, probe, reference, candidate)
        pose = candidate.pose and method.refine(probe, reference, candidate.pose)
        return pair_pictures(method, probe, reference, pose)

    def section(result: SearchResult) -> Section:
        if result.error:
            return {"result": result}
        probe = as_searched(kind.load(result.source), result.scale_source)
        return _section(result, probe, parallel_map(partial(card, probe), result.candidates))

    title = f"Search of {gallery.path.resolve().name}"
    return _page(title, searcher, results, map(section, results))


def comparison_page(comparison: Comparison) -> str:
    """A comparison's samples are decoded already, and its pose is refined."""
    result, searcher, (probe, reference) = (
        comparison.result,
        comparison.searcher,
        comparison.samples,
    )
    card = pair_pictures(searcher.method, probe, reference, comparison.candidate.pose)
    return _page("Comparison", searcher, [result], [_section(result, probe, [card])])


def pair_pictures(method: Method, probe: Sample, reference: Sample, pose: Pose | None) -> Pictures:
    """Captioned pictures of one candidate: its reference, the overlay, the method's evidence."""
    pictures = {"Reference": contact_sheet(reference)}
    if pose:
        aligned = align(probe.pictures[0], reference.pictures[0], pose)
        pictures[aligned.caption] = aligned.overlay()
    return pictures | dict(method.evidence(probe, reference, pose))


def _marks_pictures(
    method: Method, probe: Sample, reference: Sample, candidate: Candidate
) -> Pictures:
    pictures = {"Reference": contact_sheet(reference)}
    for place, mark in enumerate(candidate.marks):
        pose = method.refine(probe.only(place), reference, mark.pose)
        aligned = align(probe.pictures[place], reference.pictures[0], pose)
        pictures[f"Mark {place + 1}: {aligned.caption}"] = aligned.overlay()
    return pictures


def _section(result: SearchResult, probe: Sample, pictures: Iterable[Pictures]) -> Section:
    cards = zip(result.candidates, pictures, strict=True)
    advice = result.lead and LEAD_ADVICE[result.lead]
    return {"result": result, "picture": contact_sheet(probe), "cards": cards, "advice": advice}


def _page(
    title: str, searcher: Searcher, results: Sequence[SearchResult], sections: Iterable[Section]
) -> str:
    has_poses = any(candidate.pose for result in results for candidate in result.candidates)
    return render(
        "search.html", title=title, searcher=searcher, sections=sections, has_poses=has_poses
    )
