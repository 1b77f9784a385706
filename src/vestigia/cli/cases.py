"""Commands for cases, and for the opinions that are given in them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.reporting import case_report_at, save_case_report
from vestigia.errors import VestigiaError

if TYPE_CHECKING:
    from vestigia.casework.cases import Found
    from vestigia.casework.opinions import Conclusion
    from vestigia.casework.reopening import PastSearch

commands = typer.Typer()

Examiner = Annotated[str, typer.Option(metavar="NAME", help="Who does this.")]


@commands.command()
def case(
    wanted: Annotated[
        str,
        typer.Argument(
            metavar="ID",
            help="Its number; or the start of a file name, examiner, subject or search number.",
        ),
    ],
    galleries: Annotated[list[Path], typer.Argument(metavar="GALLERY...", help="Their folders.")],
    report: options.CaseReportPath = None,
    close: Annotated[bool, typer.Option("--close", help="Let nothing more be added.")] = False,
    reopen: Annotated[bool, typer.Option("--reopen", help="Open it again.")] = False,
    add: Annotated[
        str | None, typer.Option(metavar="SEARCH", help="Move this search into the case.")
    ] = None,
    examiner: Examiner = "",
    reason: Annotated[str, typer.Option(help="Why it is closed or reopened.")] = "",
    top: Annotated[int, typer.Option(min=1, help="How many cases to list at most.")] = 20,
    json: options.Json = False,
) -> None:
    """Show a case with its searches and conclusions, or list the cases that match."""
    if close and reopen:
        raise VestigiaError("give --close or --reopen, not both")
    file, cases = case_report_at(report), vestigia.Cases(map(vestigia.Gallery, galleries))
    if reopen:
        cases.reopen(wanted, examiner, reason)
    if add:
        from vestigia.casework.examination import Examination

        number = cases.open_number(wanted)
        for past in cases.search(add):
            Examination(past).file(number)
    if close:
        cases.close(wanted, examiner, reason)
    found = [] if cases.get(wanted) else cases.find(wanted, limit=top + 1)
    # 27/1 must not pass for 27/12.
    is_unsure = len(found) > 1 or any(each.matched == "case" for each in found)
    if is_unsure or (found and not found[0].case):
        _show_found(found, top, json)
        if file and is_unsure:
            raise VestigiaError(f"no case is numbered {wanted!r}; give a whole number for a report")
        if file:
            save_case_report(cases.search(found[0].search or ""), file)
        return
    chosen = cases[found[0].case if found else wanted]
    if json:
        output.show_json(chosen.to_json())
    else:
        output.show(f"Case {chosen.number} ({chosen.state})")
        output.show_table(row for past in chosen.parts for row in _rows(past))
    if file:
        save_case_report(chosen, file)


def _show_found(found: list["Found"], top: int, json: bool) -> None:
    if json:
        for each in found[:top]:
            output.show_json(vars(each))
    else:
        output.show_table({n: str(v or "") for n, v in vars(each).items()} for each in found[:top])
    if len(found) > top:
        output.say("More match: give more of the text, or a higher --top.")


def _rows(past: "PastSearch") -> list[dict[str, str]]:
    record = past.record
    search = {"search": record.search, "gallery": past.folder.name, "probe": record.probe}
    return [search | _cells(conclusion) for conclusion in past.conclusions] or [search]


def _cells(conclusion: "Conclusion") -> dict[str, str]:
    return {
        "on": conclusion.subject or "the whole search",
        "finding": "withheld" if conclusion.withheld else conclusion.finding,
        "examiner": conclusion.examiner,
        "status": conclusion.verification if conclusion.status == "standing" else conclusion.status,
    }


@commands.command()
def conclude(
    gallery: options.GalleryPath,
    search: Annotated[str, typer.Argument(metavar="SEARCH", help="Its number, as 'case' lists.")],
    examiner: Examiner,
    subject: Annotated[
        str | None, typer.Option(help="The candidate. Without one, it is on the whole search.")
    ] = None,
    finding: Annotated[str | None, typer.Option(help="One of the scale's findings.")] = None,
    scale: Annotated[str | None, typer.Option(help="Another scale than the first.")] = None,
    notes: Annotated[str, typer.Option(help="Your reasons.")] = "",
    blind: Annotated[bool, typer.Option("--blind", help="Withhold it until verified.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Supersede what it cannot stand beside.")
    ] = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="It is a second examiner's opinion.")
    ] = False,
    withdraw: Annotated[
        str | None, typer.Option(metavar="REASON", help="Withdraw the conclusion that stands.")
    ] = None,
    disclose: Annotated[
        str | None, typer.Option(metavar="REASON", help="Show a withheld conclusion unverified.")
    ] = None,
    laboratory: options.LaboratoryPath = None,
    json: options.Json = False,
) -> None:
    """Record, verify or withdraw a conclusion on a recorded search."""
    from vestigia.casework.cases import in_brief
    from vestigia.errors import Conflict

    if [finding, withdraw, disclose].count(None) != 2:
        raise VestigiaError("give one of --finding, --withdraw and --disclose")
    examination = vestigia.Gallery(gallery).examine(search, laboratory=laboratory)
    scale = scale or examination.scales(subject)[0].name
    opinion = vestigia.Opinion(finding or "", examiner, subject, notes, scale)
    if withdraw is not None:
        examination.withdraw(subject, examiner, withdraw)
    elif disclose is not None:
        examination.disclose(subject, examiner, disclose)
    elif verify:
        examination.verify(opinion)
    else:
        try:
            examination.conclude(opinion, blind=blind, replaces=None if replace else ())
        except Conflict as error:
            raise VestigiaError(f"{error}; add --replace if you mean that") from error
    if json:
        for conclusion in examination.past.conclusions:
            output.show_json(in_brief(conclusion))
    else:
        output.show_table(map(_cells, examination.past.conclusions))
