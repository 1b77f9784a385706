"""Commands that verify and remake what a gallery stores."""

from typing import Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.enrolling import new_hits

commands = typer.Typer()


@commands.command()
def check(
    gallery: options.GalleryPath,
    head: Annotated[
        str | None,
        typer.Option(metavar="HASH", help="The history must hold this head, from a case report."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Verify the catalogue and every hash, and name what is damaged or orphaned."""
    with output.progress_bars() as progress:
        checked = vestigia.Gallery(gallery).check(head=head, progress=progress)
    for notice in checked.notices:
        output.say(notice)
    if json:
        output.show_json(checked.to_json())
    else:
        for problem in checked.problems:
            output.show(str(problem))
        found = output.counted(checked.problems, "problem") if checked.problems else "all is well"
        samples = output.counted(range(checked.samples), "sample")
        output.show(
            f"Checked {samples} in {output.counted(range(checked.files), 'file')}: {found}."
        )
    if not checked:
        raise output.SaidNo


@commands.command()
def rebuild(
    gallery: options.GalleryPath,
    method: Annotated[str | None, typer.Option(help="Change the gallery to this method.")] = None,
    option: options.MethodOptions = None,
    marks: options.Marks = False,
    references: options.References = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Remake the model and every template from the originals."""
    with output.resumable(), output.progress_bars() as progress:
        rebuilt = vestigia.Gallery(gallery, scheduler=scheduler).rebuild(
            method=method,
            options=options.chosen(option),
            marks=marks,
            references=references,
            progress=progress,
        )
    for notice in rebuilt.notices:
        output.say(notice)
    if json:
        output.show_json(rebuilt.to_json())
    else:
        output.show(
            f"Rebuilt {output.counted(range(rebuilt.samples), 'sample')} with {rebuilt.method}"
            + (f"; {rebuilt.resumed:,} had been done before." if rebuilt.resumed else ".")
            + new_hits(rebuilt.hits)
        )
