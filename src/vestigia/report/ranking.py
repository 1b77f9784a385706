"""The case report's list of one gallery's candidates, and how they were searched for."""

from collections.abc import Iterator

from vestigia.casework.plates import Plate
from vestigia.casework.records import Listed
from vestigia.casework.reopening import PastSearch
from vestigia.errors import VestigiaError
from vestigia.gallery.results import Entry
from vestigia.method import Pose
from vestigia.options import as_text, declared_by
from vestigia.pictures import contact_sheet
from vestigia.registry import choose
from vestigia.report.document import Block, Cell, Facts, Heading, Table, Text
from vestigia.samples.names import canonical

THUMBNAIL_PX = 200
COLUMNS = ("Rank", 7), ("", 12), ("Subject, sample and SHA-256", 57), ("Score", 11), ("Turned", 13)


def pose_in_words(pose: Pose, foot: str | None) -> str:
    words = f"{round(pose.angle_deg)}°", "mirrored" * pose.mirrored, foot and f"{foot} foot"
    return ", ".join(filter(None, words))


def score_in_words(listed: Listed) -> str:
    if not listed.compared_closely:
        return "not compared closely"
    threshold = {None: "", True: ", passes", False: ", below"}[listed.passes]
    return f"{listed.score:.3f}{threshold}"


def ranking(past: PastSearch) -> Iterator[Block]:
    made, entries = past.record.conditions, past.entries()
    yield Heading(f"Candidates in {canonical(past.folder.name)}")
    yield Facts.of(
        ("Searched", "; ".join([f"Subjects: {made.subjects:,}", *_poses(past)])),
        ("Only where", " and ".join(made.where)),
        ("Software", f"Vestigia {made.software}"),
        ("Method", f"{made.kind}: {made.method}, version {made.method_version}"),
        ("Options", as_text(made.options)),
        ("Model SHA-256", Text(made.model, "code")),
        *(("Network", Text(network, "code")) for network in made.networks),
        *(("Note", note) for note in past.record.notes),
    )
    rows = [_row(past, listed, entries.get(listed.subject)) for listed in past.record.candidates]
    yield Table(COLUMNS, rows)
    yield Text(
        f"{past.kind.caution} Higher scores are closer, within one gallery. A score is not a "
        "probability. Angles are anticlockwise, from the probe as searched, after any mirroring.",
        "quiet",
    )


def _poses(past: PastSearch) -> Iterator[str]:
    """Only what the method heeds: one that never mirrors a probe is not said to allow it."""
    made = past.record.conditions
    try:
        declared = declared_by(choose(made.kind, made.method).method)
    except VestigiaError:  # Its method is no longer installed
        return
    if "upright" in declared:
        yield "near upright only" if made.upright else "any rotation"
    if "mirror" in declared:
        yield "mirroring allowed" if made.mirror else "mirroring ruled out"


def _row(past: PastSearch, listed: Listed, entry: Entry | None) -> list[Cell]:
    """Columns can be edited, so a concluded search shows only those frozen with a conclusion."""
    said = [listed.sample] if listed.sample != listed.subject else []
    if listed.same_pattern_as:
        said.append(f"same pattern as {', '.join(listed.same_pattern_as)}")
    if entry is None:
        said.append("removed since")
    else:
        said += [f"now called {entry.subject}"] if entry.subject != listed.subject else []
        said += [] if past.conclusions else [f"{n}: {text}" for n, text in entry.columns.items()]
    files = [Text(file, "code") for file in listed.files]
    return [
        [Text(str(listed.rank))],
        _thumbnail(past, listed) if entry else [],
        [Text(listed.subject, "strong"), Text(" · ".join(said), "quiet"), *files],
        [Text(score_in_words(listed))],
        [Text(pose_in_words(listed.pose, listed.foot))] if listed.pose else [],
    ]


def _thumbnail(past: PastSearch, listed: Listed) -> Cell:
    """One that was concluded on is likely in memory. The others must not crowd it out."""
    try:
        if listed.subject in past.standing:
            sample = past.reference(listed)
        else:
            sample = past.gallery.source(past.as_searched(listed)).load()
    except VestigiaError:
        return [Text("Its file is missing or damaged", "error")]
    return Plate.of("", contact_sheet(sample, THUMBNAIL_PX))
