"""The `validate` command."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.evaluating import say_what_was_left_out
from vestigia.cli.reporting import report_at, save_report

commands = typer.Typer()


@commands.command()
def validate(
    gallery: options.GalleryPath,
    inputs: options.InputPaths,
    report: Annotated[
        Path | None, typer.Option(help="The report to write, by default validation-TIME.html.")
    ] = None,
    since: Annotated[
        Path | None, typer.Option(metavar="REPORT", help="An earlier report to compare with.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Also give rates by this column of probes or gallery."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many candidates an examiner looks at.")] = 10,
    ppi: options.Ppi = None,
    upright: options.Upright = False,
    no_mirror: options.NoMirror = False,
    option: options.MethodOptions = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Write the report on which a laboratory accepts this version, from labelled probes."""
    from vestigia.report.validation import validation_page
    from vestigia.validation import wording

    path = report or Path(f"validation-{datetime.now():%Y-%m-%d-%H%M%S}.html")
    page = report_at(path, [*inputs, *filter(None, [since])])
    opened = vestigia.Gallery(gallery, scheduler=scheduler)
    with output.progress_bars() as progress:
        chosen = options.chosen(option, upright, no_mirror)
        found = opened.validate(
            inputs, since=since, by=by or (), top=top, ppi=ppi, progress=progress, **chosen
        )
    say_what_was_left_out(run := found.evaluation)
    assert page
    save_report(validation_page(found, gallery.resolve().name, opened.choice.kind.caution), page)
    if json:
        output.show_json(found.to_json())
    else:
        for name, groups in {"": [found.overall], **found.by_column}.items():
            output.show_table(wording.group_rows(name, groups, top))
            output.show()
        output.show(wording.on_repeatability(found.repeatability))
        for line in wording.on_changes(found.changes, top) if found.changes else ():
            output.show(line)
    if not found.repeatability.is_repeatable:
        raise output.SaidNo
    output.finish(1, len(run.failures) + len(run.unlabelled))
