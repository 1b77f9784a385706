"""Commands that look at probes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.reporting import report_at, save_report
from vestigia.errors import VestigiaError

if TYPE_CHECKING:
    from vestigia.casework.records import Listed
    from vestigia.gallery.results import Candidate, SearchResult
    from vestigia.method import Pose

commands = typer.Typer()


@commands.command()
def search(
    gallery: options.GalleryPath,
    inputs: options.InputPaths,
    top: options.Top = 10,
    where: options.Where = None,
    ppi: options.Ppi = None,
    recipe: options.RecipePath = None,
    capture: options.Capture = None,
    each_mark: Annotated[
        bool,
        typer.Option("--each-mark", help="Find every shoe mark in a picture, and search each."),
    ] = False,
    view: options.View = None,
    upright: options.Upright = False,
    no_mirror: options.NoMirror = False,
    option: options.MethodOptions = None,
    report: options.ReportPath = None,
    case: Annotated[
        str, typer.Option(metavar="ID", help="Record the search, and its probe, under this case.")
    ] = "",
    no_history: Annotated[
        bool, typer.Option("--no-history", help="Keep no record, and no copy of the probes.")
    ] = False,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Rank the gallery's subjects for each probe."""
    from vestigia.method import SearchOptions
    from vestigia.samples.inputs import collect, gather, with_view

    if case and no_history:
        raise VestigiaError("--case records the search, so it cannot go with --no-history")
    page = report_at(report, inputs)
    opened, results = vestigia.Gallery(gallery, scheduler=scheduler), []
    if case:
        vestigia.Cases([opened]).open_number(case)
    found = gather(inputs)
    sources = with_view(collect(found.sources, ppi=ppi, recipe=recipe, capture=capture), view)
    for line in found.left_out_lines:
        output.say(line)
    asked = SearchOptions(options.chosen(option, upright, no_mirror))
    with output.progress_bars() as progress:
        for result in opened.search_each(
            sources, asked, top=top, where=where, each_mark=each_mark, progress=progress
        ):
            results.append(result)
            _show_result(result, json)
    failed = sum(result.error is not None for result in results)
    if failed < len(results):
        if not no_history:
            _record(opened, [result for result in results if not result.error], case.strip())
        if not json and (caution := opened.choice.kind.caution):
            output.say(caution)
        if page:
            from vestigia.report.search import search_page

            save_report(search_page(opened, results), page)
    output.finish(len(results) - failed, failed)


def _record(gallery: "vestigia.Gallery", results: list["SearchResult"], case: str) -> None:
    from vestigia.casework.history import History

    keep_probes = bool(case) or not gallery.choice.kind.shows_a_person
    try:
        records = History(gallery).add_searches(results, case=case, keep_probes=keep_probes)
    except VestigiaError as error:  # A read-only gallery can still be searched.
        output.say(f"The search is not in the gallery's history: {error}")
        return
    for record in records if case else ():
        output.say(f"{record.probe}: search {record.search}, in case {record.case}")


def _show_result(result: "SearchResult", json: bool) -> None:
    from vestigia.gallery.results import LEAD_ADVICE

    if result.error:
        output.say(f"{result.probe}: {result.error}")
    if json:
        output.show_json(result.to_json())
    elif not result.error:
        scale = f" ({result.ppi:g} ppi, {result.scale_source})" if result.ppi else ""
        output.show(result.probe + scale)
        if result.mark:
            x, y = (sum(axis) / len(axis) for axis in zip(*result.mark.outline, strict=True))
            output.show(f"Its middle is {x:.0f} pixels from the left and {y:.0f} from the top.")
        for number, mark in enumerate(result.candidates[0].marks, start=1):
            output.show(f"Mark {number}: {mark.image}")
        if result.lead:
            output.show(LEAD_ADVICE[result.lead])
        for note in result.notes:
            output.show(note)
        output.show_table(
            {"rank": str(c.rank), "subject": c.subject, **measures(c), "sample": c.sample}
            | pattern_cells(c.entry.same_pattern_as)
            | {
                name: text
                for name, text in c.entry.columns.items()
                if name not in ("rank", "score")
            }
            for c in result.candidates
        )
        output.show()


def measures(candidate: "Candidate | Listed") -> dict[str, str]:
    if not candidate.compared_closely:
        return {"score": "not compared closely"}
    cells = {"score": f"{candidate.score:.3f}"}
    if candidate.passes is not None:
        cells["threshold"] = "passes" if candidate.passes else "below"
    parts = {name: f"{value:.3g}" for name, value in candidate.parts.items()}
    marks = {
        f"mark {number}": f"{mark.score:.3f} ({pose_cells(mark.pose, mark.foot)['pose']})"
        for number, mark in enumerate(candidate.marks, start=1)
    }
    return cells | (marks or pose_cells(candidate.pose, candidate.foot)) | parts


def pattern_cells(others: tuple[str, ...]) -> dict[str, str]:
    return {"same pattern as": ", ".join(others)} if others else {}


def pose_cells(pose: "Pose | None", foot: str | None = None) -> dict[str, str]:
    """Where the foot is known, it is said in place of a mirroring that would mislead."""
    side = f"{foot} foot" if foot else pose and pose.mirrored and "mirrored"
    words = [word for word in (side, pose and f"{round(pose.angle_deg):+d}°") if word]
    return {"pose": ", ".join(words)} if words else {}


@commands.command()
def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="The probe.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The reference.")],
    kind: options.KindName = None,
    gallery: Annotated[Path | None, typer.Option(help="Use this gallery's model.")] = None,
    method: options.MethodName = None,
    ppi: options.Ppi = None,
    capture: options.Capture = None,
    reference_capture: Annotated[
        str | None, typer.Option(metavar="HOW", help="As --capture, which is of A, but of B.")
    ] = None,
    upright: options.Upright = False,
    no_mirror: options.NoMirror = False,
    option: options.MethodOptions = None,
    report: options.ReportPath = None,
    json: options.Json = False,
) -> None:
    """Score one probe against one reference."""
    from vestigia.samples.inputs import collect_one

    page, chosen = report_at(report, [a, b]), options.chosen(option, upright, no_mirror)
    pair = collect_one(a, capture=capture), collect_one(b, capture=reference_capture)
    if gallery:
        opened = vestigia.Gallery(gallery, kind, method)
        comparison = opened.compare(*pair, ppi=ppi, **chosen)
    else:
        comparison = vestigia.compare(*pair, kind=kind, method=method, ppi=ppi, options=chosen)
    if json:
        output.show_json(comparison.to_json())
    else:
        output.show_table([measures(comparison.candidate)])
        for note in comparison.result.notes:
            output.show(note)
    if page:
        from vestigia.report.search import comparison_page

        save_report(comparison_page(comparison), page)


@commands.command()
def inspect(
    sample: Annotated[str, typer.Argument(metavar="INPUT", help="An image, folder or manifest.")],
    kind: options.KindName = None,
    method: options.MethodName = None,
    ppi: options.Ppi = None,
    option: options.MethodOptions = None,
    out: Annotated[Path, typer.Option(help="The folder for the pictures.")] = Path("inspection"),
    json: options.Json = False,
) -> None:
    """Write each stage of extraction as a picture."""
    from vestigia.report.stages import save_stages
    from vestigia.samples.inputs import collect

    if out.is_file():
        raise VestigiaError(f"{out} is a file; --out names a folder")
    sources, failed, chosen = collect(sample, ppi=ppi), 0, options.chosen(option)
    read = frozenset(
        i.file for source in sources for i in source.images if isinstance(i.file, Path)
    )
    for number, source in enumerate(sources, start=1):
        try:
            inspection = vestigia.inspect(source, kind=kind, method=method, options=chosen)
        except vestigia.InputError as error:
            failed += 1
            output.say(str(error))
            if json:
                output.show_json({"sample": source.id, "error": str(error)})
            continue
        folder = out / str(number) if len(sources) > 1 else out
        files = list(map(str, save_stages(inspection, folder, read)))
        fields = {"sample": source.id, **inspection.facts, "pictures": files}
        if json:
            output.show_json(fields)
        else:
            output.show_fields(fields)
    output.finish(len(sources) - failed, failed)
