"""Whether each candidate is the probe's own foot, from the two captures and the mirroring."""

from collections.abc import Sequence
from dataclasses import replace

from vestigia.gallery.results import Candidate
from vestigia.samples.capture import Capture, Foot, foot_of, is_reversed

UNSTATED = (
    "A lift, a cast or a photograph of a sole is the mirror image of a print, and one side's "
    "capture is not stated. If that side is a print, 'mirrored' means the same foot."
)


def with_feet(
    candidates: Sequence[Candidate], capture: str | None
) -> tuple[tuple[Candidate, ...], tuple[str, ...]]:
    """And a note, if a mirroring would be misread as the other foot."""
    pairs = [{capture, each.entry.capture} for each in candidates if each.pose]
    misleads = any(None in pair and any(map(is_reversed, pair)) for pair in pairs)
    told = tuple(replace(each, foot=_foot(each, capture)) for each in candidates)
    return told, (UNSTATED,) * misleads


def _foot(candidate: Candidate, capture: str | None) -> Foot | None:
    if not {capture, candidate.entry.capture} <= set(Capture):
        return None
    if candidate.pose:
        return foot_of(candidate.pose.mirrored, capture, candidate.entry.capture)
    # A method that gives no pose has turned both pictures into prints before comparing them.
    mirrored = candidate.parts.get("mirrored")
    return None if mirrored is None else foot_of(bool(mirrored), Capture.PRINT, Capture.PRINT)
