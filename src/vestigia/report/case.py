"""The case report: a recorded search and its conclusions, on one page that prints well."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vestigia.casework.records import Conclusion, Listed
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError
from vestigia.method import Pose
from vestigia.pictures import align, contact_sheet, with_mask_hatched
from vestigia.report.page import render
from vestigia.report.preparation import steps_in_words

# 200 ppi on half a page.
PRINT_PX = 1100
THUMBNAIL_PX = 200


@dataclass(frozen=True)
class _Exhibit:
    """One of the probe's images."""

    said: Mapping[str, Any]
    pictures: Mapping[str, np.ndarray]
    steps: Sequence[str]
    recipe: str | None


@dataclass(frozen=True)
class _Pair:
    past: PastSearch
    listed: Listed
    conclusion: Conclusion | None
    pose: Pose | None
    pictures: Mapping[str, np.ndarray]
    missing: str | None  # Why there are no pictures


def case_page(parts: Sequence[PastSearch]) -> str:
    """`parts` are one search's records, one for each gallery."""
    record = parts[0].record
    concluded = sorted(
        ((past, conclusion) for past in parts for conclusion in past.conclusions),
        key=lambda pair: pair[1].time,
    )
    standing = [(past, c) for past, c in concluded if past.standing[c.subject] is c]
    cases = dict.fromkeys(c.case for _, c in standing if c.case) or [record.case]
    case = ", ".join(cases)
    return render(
        "case.html",
        title=f"Case report: {case or record.probe}",
        case=case,
        record=record,
        caution=parts[0].kind.caution,
        standing=standing,
        superseded=[(past, c) for past, c in concluded if past.standing[c.subject] is not c],
        examiners=list(dict.fromkeys(c.examiner for _, c in standing)),
        exhibits=_exhibits(next((past for past in parts if past.source), parts[0])),
        pairs=[_pair(past, listed) for past in parts for listed in _examined(past)],
        lists=[(past, past.entries(), _thumbnails(past)) for past in parts],
        print_px=PRINT_PX,
    )


def _exhibits(past: PastSearch) -> list[_Exhibit]:
    exhibits = []
    for number, said in enumerate(past.record.images):
        recipe, pictures = said.get("recipe"), {}
        if past.source:
            original = replace(past.source.images[number], recipe=None).load(past.kind.plausible_mm)
            pictures["As received, shown in grey"] = original.pixels
            if recipe:
                prepared = with_mask_hatched(past.probe.pictures[number], PRINT_PX)
                pictures["As searched; hatching took no part"] = prepared
        exhibits.append(
            _Exhibit(said, pictures, steps_in_words(recipe), recipe and json.dumps(recipe))
        )
    return exhibits


def _examined(past: PastSearch) -> list[Listed]:
    """The candidates that have a conclusion, or else the first."""
    candidates = past.record.candidates
    return [listed for listed in candidates if listed.subject in past.standing] or [candidates[0]]


def _pair(past: PastSearch, listed: Listed) -> _Pair:
    pose, pictures, missing = past.examiners_pose(listed) or listed.pose, {}, None
    try:
        probe, reference = past.probe, past.reference(listed)
        if pose := past.examiners_pose(listed) or past.methods_pose(listed, reference):
            aligned = align(probe.pictures[0], reference.pictures[0], pose, PRINT_PX)
            posed = "Probe, MIRRORED and aligned" if pose.mirrored else "Probe, aligned"
            pictures = {posed: aligned.posed_probe(), "Reference": aligned.reference}
            pictures[aligned.caption] = aligned.overlay()
        else:
            pictures = {"Probe": contact_sheet(probe), "Reference": contact_sheet(reference)}
        pictures |= past.evidence(reference, pose)
    except VestigiaError as error:
        missing = str(error)
    return _Pair(past, listed, past.standing.get(listed.subject), pose, pictures, missing)


def _thumbnails(past: PastSearch) -> dict[str, np.ndarray]:
    sources = {subject: past.gallery.source(entry) for subject, entry in past.entries().items()}
    return {name: contact_sheet(source.load(), THUMBNAIL_PX) for name, source in sources.items()}
