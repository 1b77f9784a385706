"""The command that turns scores into error rates."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.reporting import report_at, save_report
from vestigia.errors import VestigiaError
from vestigia.outputs import Output

if TYPE_CHECKING:
    from vestigia.evaluation import Evaluation
    from vestigia.evaluation.trials import Trials

commands = typer.Typer()

FUSED = "fused scores"


@commands.command()
def evaluate(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="GALLERY INPUT...",
            help="A gallery and labelled probes, or a score file. Name several galleries or "
            "score files to compare them.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="The rank to show beside rank 1.")] = 10,
    ppi: options.Ppi = None,
    view: options.View = None,
    upright: options.Upright = False,
    no_mirror: options.NoMirror = False,
    option: options.MethodOptions = None,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Use no shortlist, as verify does.")
    ] = False,
    threshold: Annotated[float | None, typer.Option(help="Give the rates at this score.")] = None,
    threshold_from: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Give them at the EER threshold of this score file."),
    ] = None,
    fmr: Annotated[
        float | None, typer.Option(help="With --threshold-from: at this FMR there, not the EER.")
    ] = None,
    fuse: Annotated[
        bool, typer.Option("--fuse", help="Add the systems' fused scores, cross-validated.")
    ] = False,
    genuine: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A list of genuine scores, as for pyeer.")
    ] = None,
    impostor: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The list of impostor scores beside it.")
    ] = None,
    distances: Annotated[
        bool, typer.Option("--distances", help="In the files that are read, lower is closer.")
    ] = False,
    folds: Annotated[
        int | None,
        typer.Option(
            min=2, help="With no GALLERY: try each fold of subjects on the others' model."
        ),
    ] = None,
    enrolled: Annotated[
        int, typer.Option(min=1, help="With --folds: how many of a subject's samples to enrol.")
    ] = 1,
    kind: options.KindName = None,
    method: options.MethodName = None,
    scores: Annotated[
        Path | None, typer.Option(help="Write every score to this CSV; with no GALLERY, read it.")
    ] = None,
    report: options.ReportPath = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Measure error rates on labelled probes, or from score files."""
    from vestigia.evaluation import cross_validate, read_score_lists, read_scores
    from vestigia.evaluation.systems import fused_run, run_of_file
    from vestigia.samples.inputs import collect, with_view

    chosen, lists = options.chosen(option, upright, no_mirror), [*filter(None, [genuine, impostor])]
    if scores and not (paths or lists):
        paths, scores = [str(scores)], None
    _refuse(not (paths or lists), "name a gallery and labelled probes, or a score file")
    _refuse(len(lists) == 1, "--genuine and --impostor go together")
    systems: list[Path]
    if folds:
        is_mixed = bool(fuse or lists or any(map(_is_system, paths or [])))
        _refuse(is_mixed, "--folds takes labelled samples alone, with --kind and --method")
        systems, inputs, names = [], paths or [], ["all folds"]
    else:
        _refuse(bool(kind or method), "--kind and --method go with --folds")
        systems, inputs = _systems_and_inputs(paths) if paths else ([], [])
        names = _names(systems) + ["lists"] * bool(lists)
    read = [*systems, *map(Path, inputs), *lists, *filter(None, [threshold_from])]
    page = report_at(report, read)
    score_files = _score_files(scores, names + [FUSED] * fuse, report, read)
    given = _given_threshold(threshold, threshold_from, fmr, distances)

    runs, galleries = {}, {}
    with output.progress_bars() as progress:
        if folds:
            made = cross_validate(
                with_view(collect(inputs), view),
                folds,
                kind=kind,
                method=method,
                options=chosen,
                enrolled=enrolled,
                ppi=ppi,
                progress=progress,
            )
            runs = {names[0]: made.pooled} | {run.name: run for run in made.folds}
        for name, path in zip(names, systems, strict=False):
            if path.is_file():
                runs[name] = run_of_file(read_scores(path), name, distances)
            else:
                galleries[name] = vestigia.Gallery(path, scheduler=scheduler)
                runs[name] = galleries[name].evaluate(
                    inputs, ppi=ppi, view=view, exhaustive=exhaustive, progress=progress, **chosen
                )
    if lists:
        runs[names[-1]] = run_of_file(read_score_lists(*lists), names[-1], distances)
    if fuse:
        runs[FUSED] = fused_run(runs, FUSED)
    if given is not None:
        runs = {name: run.at_threshold(given) for name, run in runs.items()}

    # The pooled run speaks for its folds.
    whole = {name: run for name, run in runs.items() if not folds or name in names}
    for name, run in whole.items():
        say_what_was_left_out(run, f"{name}: " if len(whole) > 1 else "")
    _show(runs, top, json)
    _write(runs, score_files)
    if page:
        from vestigia.report.evaluation import evaluation_page

        save_report(evaluation_page(runs, galleries, top), page)
    output.finish(len(runs), sum(len(r.failures) + len(r.unlabelled) for r in whole.values()))


def _refuse(is_wrong: bool, message: str) -> None:
    if is_wrong:
        raise VestigiaError(message)


def _given_threshold(
    threshold: float | None, file: Path | None, fmr: float | None, distances: bool
) -> float | None:
    from vestigia.evaluation.systems import threshold_of_file

    if file:
        _refuse(threshold is not None, "give --threshold or --threshold-from, not both")
        return threshold_of_file(file, fmr, distances)
    _refuse(fmr is not None, "--fmr goes with --threshold-from")
    _refuse(not math.isfinite(threshold or 0), "--threshold is a finite number")
    return -threshold if threshold and distances else threshold


def _show(runs: Mapping[str, "Evaluation"], top: int, json: bool) -> None:
    from vestigia.evaluation.figures import figure_rows

    if json:
        for name, run in runs.items():
            output.show_json(run.to_json() | {"name": name})
        return
    header, *rows = figure_rows(runs, top)
    output.show_table(dict(zip(header, row, strict=True)) for row in rows)
    output.say("Brackets are 95% intervals from resampling the probes' subjects.")


def _write(runs: Mapping[str, "Evaluation"], score_files: Mapping[str, Path]) -> None:
    from vestigia.evaluation import write_scores

    for name, path in score_files.items():
        write_scores(runs[name].table, path)
        output.say(f"Scores: {path}")


def _is_system(written: str) -> bool:
    from vestigia.api import is_gallery
    from vestigia.evaluation.score_file import is_score_file

    return is_gallery(Path(written)) or is_score_file(Path(written))


def _systems_and_inputs(paths: Sequence[str]) -> tuple[list[Path], list[str]]:
    """The galleries and score files, and the probes. The first path is never a probe."""
    systems, inputs = [Path(paths[0])], []
    for written in paths[1:]:
        if _is_system(written):
            systems.append(Path(written))
        else:
            inputs.append(written)
    galleries = [path for path in systems if not path.is_file()]
    for path in galleries:
        vestigia.Gallery(path).facts()
    if galleries and not inputs:
        raise VestigiaError(f"name labelled probes to evaluate {galleries[0]} with")
    if inputs and not galleries:
        raise VestigiaError(
            f"{inputs[0]} is not a score file, and there is no gallery to search; "
            "bare lists of scores are given with --genuine and --impostor"
        )
    return list(dict.fromkeys(systems)), inputs


def _names(systems: Sequence[Path]) -> list[str]:
    """Each gallery's method and each file's stem, or their paths if those would be ambiguous."""
    names = [p.stem if p.is_file() else vestigia.Gallery(p).choice.name for p in systems]
    return names if len(set(names)) == len(names) else list(map(str, systems))


def _score_files(
    path: Path | None, names: Sequence[str], report: Path | None, read: Sequence[Path]
) -> dict[str, Path]:
    """Checked before any work is done."""
    from vestigia.evaluation.score_file import SCORE_FILE

    if path is None:
        return {}
    _refuse(path.is_dir(), f"{path} is a folder; --scores names a file")
    tags = {name: re.sub(r"\W+", "-", f"{n}-{name}") for n, name in enumerate(names, start=1)}
    files = {name: path.with_stem(f"{path.stem}-{tag}") for name, tag in tags.items()}
    files = files if len(names) > 1 else {names[0]: path}
    for file in files.values():
        Output.at(file, SCORE_FILE, read)
        if report and file.resolve() == report.resolve():
            raise VestigiaError(f"--scores and --report both name {file}; give each its own file")
    return files


def say_what_was_left_out(run: "Evaluation | Trials", prefix: str = "") -> None:
    for failure in run.failures:
        output.say(f"{prefix}{failure.sample}: {failure.error}")
    for notice in run.notices:
        output.say(prefix + notice)
