"""Commands that fill a gallery, list it and hand it over."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.searching import pattern_cells
from vestigia.errors import SubjectClash, VestigiaError

commands = typer.Typer()


class OnClash(Enum):
    APART = "apart"
    MERGE = "merge"


@commands.command()
def enroll(
    gallery: options.GalleryPath,
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...", help="Images, folders, manifests, exports or galleries."
        ),
    ],
    kind: options.KindName = None,
    method: options.MethodName = None,
    option: options.MethodOptions = None,
    subject: Annotated[str | None, typer.Option(help="The subject of every input.")] = None,
    ppi: options.Ppi = None,
    recipe: Annotated[
        Path | None, typer.Option(help="A JSON recipe (scale, crop, paint) for every input.")
    ] = None,
    capture: options.Capture = None,
    view: options.View = None,
    on_clash: Annotated[
        OnClash | None,
        typer.Option(help="If an export or gallery has other samples under IDs that are in use."),
    ] = None,
    marks: options.Marks = False,
    references: options.References = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Add samples to a gallery, creating it if need be."""
    opened = vestigia.Gallery(
        gallery, kind, method, options=options.chosen(option), scheduler=scheduler
    )

    def kept() -> str:
        samples = opened.facts().samples if opened.exists else 0
        return f"The gallery holds {output.counted(range(samples), 'sample')}"

    try:
        with output.resumable(kept), output.progress_bars() as progress:
            outcome = opened.enroll(
                inputs,
                subject=subject,
                ppi=ppi,
                recipe=recipe,
                capture=capture,
                view=view,
                on_clash=on_clash and on_clash.value,
                marks=marks,
                references=references,
                progress=progress,
            )
    except SubjectClash as clash:
        raise VestigiaError(f"{clash}, with --on-clash apart or --on-clash merge") from clash
    for failure in outcome.failures:
        output.say(f"{failure.sample}: {failure.error}")
    for notice in outcome.notices:
        output.say(notice)
    added, repeated, failed = outcome.added, outcome.already_enrolled, outcome.failures
    if json:
        output.show_json(
            {
                "added": len(added),
                "already_enrolled": len(repeated),
                "failures": [vars(failure) for failure in failed],
                "notices": outcome.notices,
                "same_pattern": [vars(repeat) for repeat in outcome.same_pattern],
                "hits": outcome.hits,
            }
        )
    else:
        output.show(
            f"Enrolled {output.counted(added, 'sample')}"
            + (f"; {len(repeated):,} already there" if repeated else "")
            + (f"; {len(failed):,} failed" if failed else "")
            + "."
            + new_hits(outcome.hits)
        )
    output.finish(len(added) + len(repeated), len(failed))


def new_hits(count: int) -> str:
    return f" {output.counted(range(count), 'new hit')}: see 'vestigia hits'." if count else ""


@commands.command("list")
def list_samples(
    gallery: options.GalleryPath, where: options.Where = None, json: options.Json = False
) -> None:
    """List the enrolled samples."""
    page = vestigia.Gallery(gallery).page(where=where, limit=None)
    for note in page.notes:
        output.say(note)
    if not page.entries:
        output.say(f"no sample of {gallery} passes" if where else f"{gallery} is empty")
    elif json:
        for entry in page.entries:
            output.show_json(entry.to_json())
    else:
        output.show_table(
            {
                "subject": e.subject,
                "sample": e.sample,
                **e.columns,
                **pattern_cells(e.same_pattern_as),
            }
            for e in page.entries
        )


@commands.command()
def export(
    gallery: options.GalleryPath,
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="The zip to write.")],
    where: options.Where = None,
    json: options.Json = False,
) -> None:
    """Write the originals and a manifest as a zip, which 'enroll' takes. It has no casework."""
    with output.progress_bars() as progress:
        exported = vestigia.Gallery(gallery).export(file, where=where, progress=progress)
    for note in exported.notes:
        output.say(note)
    if json:
        output.show_json({"file": str(file), **exported.to_json()})
    else:
        samples = output.counted(range(exported.samples), "sample")
        subjects = output.counted(range(exported.subjects), "subject")
        output.show(f"Exported {samples} of {subjects} to {file}.")
