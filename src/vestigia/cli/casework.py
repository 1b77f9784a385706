"""Commands that look back over a gallery: its history, and the links within it."""

from typing import Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.reporting import case_report_at, save_case_report
from vestigia.cli.searching import measures, pattern_cells
from vestigia.errors import VestigiaError

commands = typer.Typer()


@commands.command()
def history(
    gallery: options.GalleryPath,
    search: Annotated[str | None, typer.Option(metavar="ID", help="Reopen this search.")] = None,
    report: options.CaseReportPath = None,
    erase: Annotated[
        str | None, typer.Option(metavar="ID", help="Erase the stored images of this search.")
    ] = None,
    json: options.Json = False,
) -> None:
    """List every change, search and conclusion, or reopen a search."""
    opened = vestigia.Gallery(gallery)
    if report and not search:
        raise VestigiaError("--report needs --search ID, to say which search to report")
    page = case_report_at(report)
    if erase:
        for notice in opened.erase_probe(erase):
            output.say(notice)
        search = search or erase
    past = opened.reopen(search) if search else None
    events = [event for event in opened.history() if search in (None, event.search)]
    if json:
        for event in events:
            output.show_json(event.to_json())
    else:
        output.show_table(
            {"time": e.time, "action": e.action, "search": e.search or "", "detail": e.summary}
            | ({"status": e.status} if e.status else {})
            for e in events
        )
        if past:
            output.show()
            output.show_table(
                {"rank": str(c.rank), "subject": c.subject, **measures(c), "sample": c.sample}
                | pattern_cells(c.same_pattern_as)
                for c in past.record.candidates
            )
    if past and page:
        save_case_report([past], page)
