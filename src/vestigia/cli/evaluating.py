"""Commands that turn scores into error rates and decisions."""

import re
from collections.abc import Sequence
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
    upright: options.Upright = False,
    no_mirror: options.NoMirror = False,
    option: options.MethodOptions = None,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Use no shortlist, as verify does.")
    ] = False,
    scores: Annotated[
        Path | None, typer.Option(help="Write every score to this CSV; with no GALLERY, read it.")
    ] = None,
    report: options.ReportPath = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Measure error rates on labelled probes, or from a score file."""
    from vestigia.evaluation import evaluate_scores, read_scores, write_scores
    from vestigia.evaluation.figures import figure_rows
    from vestigia.evaluation.score_file import SCORE_FILE

    if paths:
        systems, inputs = _systems_and_inputs(paths)
    elif scores:
        systems, inputs, scores = [scores], [], None
    else:
        raise VestigiaError("name a gallery and labelled probes, or a score file")
    names = _names(systems)
    score_files = _score_files(scores, names) if scores else {}
    read = [*systems, *map(Path, inputs)]
    page = report_at(report, read)
    for path in score_files.values():
        Output.at(path, SCORE_FILE, read)
        if report and path.resolve() == report.resolve():
            raise VestigiaError(f"--scores and --report both name {path}; give each its own file")
    runs, galleries = {}, {}
    for name, path in zip(names, systems, strict=True):
        if path.is_file():
            runs[name] = evaluate_scores(read_scores(path), name)
        else:
            galleries[name] = vestigia.Gallery(path, scheduler=scheduler)
            with output.progress_bars() as progress:
                runs[name] = galleries[name].evaluate(
                    inputs,
                    ppi=ppi,
                    exhaustive=exhaustive,
                    progress=progress,
                    **options.chosen(option, upright, no_mirror),
                )
        _say_what_was_left_out(runs[name], f"{name}: " if len(names) > 1 else "")
        if json:
            output.show_json(runs[name].to_json() | {"name": name})
    if not json:
        header, *rows = figure_rows(runs, top)
        output.show_table(dict(zip(header, row, strict=True)) for row in rows)
        output.say("Brackets are 95% intervals from resampling the probes' subjects.")
    for name, path in score_files.items():
        write_scores(runs[name].table, path)
        output.say(f"Scores: {path}")
    if page:
        from vestigia.report.evaluation import evaluation_page

        save_report(evaluation_page(runs, galleries, top), page)
    output.finish(len(runs), sum(len(r.failures) + len(r.unlabelled) for r in runs.values()))


def _systems_and_inputs(paths: Sequence[str]) -> tuple[list[Path], list[str]]:
    """The galleries and score files, and the probes. The first path is never a probe."""
    from vestigia.api import is_gallery
    from vestigia.evaluation.score_file import is_score_file

    systems, inputs = [Path(paths[0])], []
    for written in paths[1:]:
        if is_gallery(Path(written)) or is_score_file(Path(written)):
            systems.append(Path(written))
        else:
            inputs.append(written)
    galleries = [path for path in systems if not path.is_file()]
    for path in galleries:
        vestigia.Gallery(path).facts()
    if galleries and not inputs:
        raise VestigiaError(f"name labelled probes to evaluate {galleries[0]} with")
    if inputs and not galleries:
        raise VestigiaError(f"{inputs[0]} is not a score file, and there is no gallery to search")
    return list(dict.fromkeys(systems)), inputs


def _names(systems: Sequence[Path]) -> list[str]:
    """Each gallery's method and each file's stem, or their paths if those would be ambiguous."""
    names = [p.stem if p.is_file() else vestigia.Gallery(p).choice.name for p in systems]
    return names if len(set(names)) == len(names) else list(map(str, systems))


def _score_files(path: Path, names: Sequence[str]) -> dict[str, Path]:
    if path.is_dir():
        raise VestigiaError(f"{path} is a folder; --scores names a file")
    if len(names) == 1:
        return {names[0]: path}
    tags = {name: re.sub(r"\W+", "-", f"{n}-{name}") for n, name in enumerate(names, start=1)}
    return {name: path.with_stem(f"{path.stem}-{tag}") for name, tag in tags.items()}


def _say_what_was_left_out(run: "Evaluation | Trials", prefix: str = "") -> None:
    for failure in run.failures:
        output.say(f"{prefix}{failure.sample}: {failure.error}")
    for notice in run.notices:
        output.say(prefix + notice)


@commands.command()
def calibrate(
    gallery: options.GalleryPath,
    inputs: options.InputPaths,
    fmr: Annotated[float, typer.Option(help="The false-match rate, as a fraction.")] = 0.01,
    ppi: options.Ppi = None,
    upright: options.Upright = False,
    no_mirror: options.NoMirror = False,
    option: options.MethodOptions = None,
    json: options.Json = False,
) -> None:
    """Store a threshold and likelihood ratios, from labelled probes."""
    from vestigia.evaluation.figures import percent

    with output.progress_bars() as progress:
        outcome = vestigia.Gallery(gallery).calibrate(
            inputs,
            fmr=fmr,
            ppi=ppi,
            progress=progress,
            **options.chosen(option, upright, no_mirror),
        )
    made, trials = outcome.calibration, outcome.trials
    _say_what_was_left_out(trials)
    if json:
        output.show_json(outcome.to_json())
    else:
        output.show(
            f"Threshold {made.threshold:.4g} for {percent(fmr)} FMR, "
            f"from {made.impostor_scores:,} impostor scores."
        )
        if made.fnmr is not None:
            output.show(f"FNMR there: {percent(made.fnmr)} of {made.genuine_scores:,} scores.")
        if line := made.likelihood:
            output.show(
                f"Likelihood ratios from {_ratio(10**line.lowest)} to {_ratio(10**line.highest)}; "
                f"Cllr {made.cllr:.3f}, cross-validated by subject (0 is perfect, 1 is no use)."
            )
    output.finish(1, len(trials.failures) + len(trials.unlabelled))


def _ratio(value: float) -> str:
    """Two digits, which is as much as any calibration knows."""
    return f"{float(f'{value:.2g}'):,.12g}"


@commands.command()
def verify(
    gallery: options.GalleryPath,
    subject: Annotated[str, typer.Argument(metavar="SUBJECT", help="The claimed subject.")],
    inputs: options.InputPaths,
    ppi: options.Ppi = None,
    json: options.Json = False,
) -> None:
    """Say whether each probe matches a claimed subject."""
    opened = vestigia.Gallery(gallery)
    with output.progress_bars() as progress:
        results = opened.verify(subject, inputs, ppi=ppi, progress=progress)
    for result in results:
        if result.error:
            output.say(f"{result.probe}: {result.error}")
        if json:
            output.show_json(result.to_json())
        elif not result.error:
            ratio = result.likelihood_ratio
            output.show(
                f"{result.probe}: {'match' if result.match else 'no match'} with {result.subject} "
                f"(score {result.score:.4g}, threshold {result.threshold:.4g} for "
                f"{100 * result.fmr:g}% FMR"
                + (")" if ratio is None else f", likelihood ratio {_ratio(ratio)})")
            )
            for note in result.notes:
                output.show(note)
    if not json and (caution := opened.choice.kind.caution):
        output.say(caution)
    failed = sum(result.error is not None for result in results)
    output.finish(len(results) - failed, failed)
    if not results.match:
        raise output.SaidNo
