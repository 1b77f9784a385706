"""Commands that join scenes to each other and to shoes."""

import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.searching import pose_cells
from vestigia.errors import VestigiaError

if TYPE_CHECKING:
    from vestigia.casework.hits import Hit
    from vestigia.gallery.search.linking import Group, Link, Pattern

commands = typer.Typer()


@commands.command()
def link(
    gallery: options.GalleryPath,
    top: Annotated[int, typer.Option(min=1, help="How many pairs, and groups, to give.")] = 20,
    where: options.Where = None,
    groups: Annotated[
        bool, typer.Option("--groups", help="Give only the groups of a gallery of marks.")
    ] = False,
    upright: options.Upright = False,
    no_mirror: options.NoMirror = False,
    option: options.MethodOptions = None,
    json: options.Json = False,
) -> None:
    """List the pairs and groups of enrolled subjects that most likely share a source."""
    opened = vestigia.Gallery(gallery)
    if groups and not opened.marks:
        raise VestigiaError(
            f"only a gallery of marks has groups; 'vestigia rebuild {gallery} --marks' makes it one"
        )
    with output.progress_bars() as progress:
        links = opened.link(
            top=top, where=where, progress=progress, **options.chosen(option, upright, no_mirror)
        )
    for note in links.notes:
        output.say(note)
    for failure in links.failures:
        output.say(f"{failure.sample}: {failure.error}")
    if json:
        lines = (
            [g.to_json() for g in links.groups] if groups else [p.to_json() for p in links.pairs]
        )
        for number, line in enumerate(lines, start=1):
            output.show_json({"group" if groups else "rank": number, **line})
    else:
        if links.groups:
            output.show_table(_group_cells(*each) for each in enumerate(links.groups, start=1))
        elif opened.marks:
            output.say("No scenes are linked strongly enough to form a group.")
        if not groups:
            if links.groups:
                output.show()
            output.show_table(_pair_cells(*each) for each in enumerate(links.pairs, start=1))
        if caution := opened.choice.kind.caution:
            output.say(caution)
    output.finish(len(links.pairs), len(links.failures))


def _pattern_cells(pattern: "Pattern | None") -> dict[str, str]:
    return {"likeliest pattern": f"{pattern.entry.subject} ({pattern.lead})"} if pattern else {}


def _group_cells(number: int, group: "Group") -> dict[str, str]:
    scenes = {"scenes": ", ".join(group.scenes)}
    return {"group": str(number)} | _pattern_cells(group.pattern) | scenes


def _pair_cells(rank: int, pair: "Link") -> dict[str, str]:
    cells = {"rank": str(rank), "a": pair.a.subject, "b": pair.b.subject}
    more = {"group": pair.group and str(pair.group), "conclusion": pair.finding}
    cells |= {"score": f"{pair.score:.3f}"} | pose_cells(pair.pose, pair.foot)
    return cells | _pattern_cells(pair.pattern) | {n: text for n, text in more.items() if text}


@commands.command()
def hits(
    gallery: Annotated[
        Path, typer.Argument(metavar="GALLERY", help="A gallery of marks, or their collection.")
    ],
    where: options.Where = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List confirmed and dismissed hits too.")
    ] = False,
    confirm: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Confirm this hit: its mark is solved.")
    ] = None,
    dismiss: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Dismiss this hit. It does not return.")
    ] = None,
    reopen: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Take back the decision on this hit.")
    ] = None,
    examiner: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who decides; by default, your login name.")
    ] = None,
    reason: Annotated[str, typer.Option(help="Kept in the history with the decision.")] = "",
    json: options.Json = False,
) -> None:
    """List the hits between stored marks and their collection's shoes, or decide on some."""
    opened = vestigia.Gallery(gallery)
    wishes = {"waiting": reopen, "confirmed": confirm, "dismissed": dismiss}
    if asked := [(id, status) for status, ids in wishes.items() for id in ids or ()]:
        for id, _ in asked:  # A mistyped ID is refused before any decision is made.
            opened.hit(id)
        name = getpass.getuser() if examiner is None else examiner
        found = [opened.decide(id, status, examiner=name, reason=reason) for id, status in asked]
    else:
        with output.progress_bars() as progress:
            listed = opened.hits(decided=everything, where=where, progress=progress)
        for note in listed.notes:
            output.say(note)
        found = listed.hits
    if not found:
        output.say("There are no hits." if everything else "No hits are waiting.")
    elif json:
        for hit in found:
            output.show_json(hit.to_json())
    else:
        output.show_table(map(_hit_cells, found))
        if not asked:
            output.say(opened.choice.kind.caution)


def _hit_cells(hit: "Hit") -> dict[str, str]:
    return {
        "hit": hit.id,
        "shoe": hit.shoe.subject if hit.shoe else "(removed)",
        "scene": hit.mark.subject,
        "mark": hit.mark.sample,
        "score": f"{hit.score:.3f}",
        "found": hit.found[:10],
        "status": f"{hit.status} by {hit.examiner}" if hit.examiner else hit.status,
    } | ({"conclusion": hit.finding} if hit.finding else {})
