"""Commands that correct or erase what a gallery holds."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import vestigia
from vestigia.cli import options, output
from vestigia.errors import VestigiaError

commands = typer.Typer()

CHANGES_SHOWN = 20
SampleId = Annotated[
    str | None, Option(metavar="ID", help="Just this sample of the subject, as 'list' names it.")
]


@commands.command()
def edit(
    gallery: options.GalleryPath,
    subject: Annotated[
        str | None, Argument(metavar="[SUBJECT]", help="The subject to change.")
    ] = None,
    sample: SampleId = None,
    rename: Annotated[
        str | None, Option(metavar="NEW", help="A new ID. One that is in use merges the two.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="COLUMN=VALUE", help="Set a column, or clear it with no value."),
    ] = None,
    ppi: Annotated[float | None, Option(help="Correct the scale, in pixels per inch.")] = None,
    recipe: Annotated[Path | None, Option(help="Replace the recipe with this JSON file.")] = None,
    same_pattern_as: Annotated[
        str | None,
        Option(
            metavar="OTHER", help="Group it with this subject: they take one place in a ranking."
        ),
    ] = None,
    own_pattern: Annotated[bool, Option("--own-pattern", help="Take it out of its group.")] = False,
    sheet: Annotated[
        Path | None, Option(metavar="FILE", help="Apply each row of this sheet instead.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Rename, merge or group subjects, set columns, or correct a scale."""
    from vestigia.gallery.events import change_in_words

    changes = rename, settings, ppi, recipe, same_pattern_as, own_pattern or None
    asks_for_change, opened = changes.count(None) < len(changes), vestigia.Gallery(gallery)
    with output.progress_bars() as progress:
        if sheet and subject is None and sample is None and not asks_for_change:
            edited = opened.edit_sheet(sheet, progress=progress)
        elif subject is not None and asks_for_change and not sheet:
            edited = opened.edit(
                subject,
                sample=sample,
                rename=rename,
                columns=_columns(settings or []),
                ppi=ppi,
                recipe=recipe,
                same_pattern_as=same_pattern_as,
                own_pattern=own_pattern,
                progress=progress,
            )
        else:
            raise VestigiaError(
                "give either a SUBJECT and what to change (--rename, --set, --ppi, --recipe, "
                "--same-pattern-as, --own-pattern), or --sheet alone"
            )
    for notice in edited.notices:
        output.say(notice)
    if json:
        output.show_json(edited.to_json())
        return
    lines = list(dict.fromkeys(change_in_words(vars(change)) for change in edited.changes))
    for line in lines[:CHANGES_SHOWN]:
        output.show(line)
    if len(lines) > CHANGES_SHOWN:
        output.show(f"... and {len(lines) - CHANGES_SHOWN:,} more, which 'history --json' lists")
    if edited.samples:
        again = f"; {edited.extracted:,} extracted again" if edited.extracted else ""
        output.show(f"Edited {output.counted(range(edited.samples), 'sample')}{again}.")
    elif not lines:
        output.show("Nothing needed changing.")


def _columns(settings: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for setting in settings:
        name, sign, value = setting.partition("=")
        if not sign:
            raise VestigiaError(f"--set takes COLUMN=VALUE, not {setting!r}")
        if columns.setdefault(name, value) != value:
            raise VestigiaError(f"--set gives {name!r} two values")
    return columns


@commands.command()
def remove(
    gallery: options.GalleryPath,
    subjects: Annotated[
        list[str] | None,
        Argument(metavar="SUBJECT...", help="The subjects to erase."),
    ] = None,
    sample: SampleId = None,
    finish: Annotated[
        bool, Option("--finish", help="Erase what an earlier removal had to leave.")
    ] = False,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Erase every sample of some subjects, or one sample, and refit a model that held them."""
    if not subjects and not finish:
        raise VestigiaError("name the subjects to remove")
    opened = vestigia.Gallery(gallery, scheduler=scheduler)
    with output.resumable(), output.progress_bars() as progress:
        removed = opened.remove(*subjects or (), sample=sample, progress=progress)
    for notice in removed.notices:
        output.say(notice)
    if json:
        output.show_json(
            {
                "removed": len(removed),
                "subjects": sorted({entry.subject for entry in removed}),
                "erased": removed.erased,
                "refitted": removed.refitted,
                "calibration": removed.calibration,
                "notices": removed.notices,
            }
        )
    elif not subjects:
        output.show("Nothing is left to erase." if removed.erased else "Some data is still there.")
    else:
        ending = "." if removed.erased else ", but could not erase everything."
        output.show(f"Removed {output.counted(removed, 'sample')}{ending}")
    if not removed.erased:
        raise typer.Exit(output.PARTLY_DONE)
