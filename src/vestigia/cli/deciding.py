"""Commands that set a gallery's thresholds, and decide by them."""

from typing import TYPE_CHECKING, Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.evaluating import say_what_was_left_out

if TYPE_CHECKING:
    from vestigia.evaluation.calibrating import Calibrated

commands = typer.Typer()


@commands.command()
def calibrate(
    gallery: options.GalleryPath,
    inputs: options.InputPaths,
    fmr: Annotated[
        float, typer.Option(help="How often 'verify' may accept a wrong claim, as a fraction.")
    ] = 0.01,
    fpir: Annotated[
        float | None,
        typer.Option(
            help="How often a search for a stranger may have a candidate that passes. By default "
            "the same as --fmr."
        ),
    ] = None,
    ppi: options.Ppi = None,
    view: options.View = None,
    upright: options.Upright = False,
    no_mirror: options.NoMirror = False,
    option: options.MethodOptions = None,
    json: options.Json = False,
) -> None:
    """Store thresholds and likelihood ratios, from labelled probes."""
    chosen = options.chosen(option, upright, no_mirror)
    with output.progress_bars() as progress:
        outcome = vestigia.Gallery(gallery).calibrate(
            inputs, fmr=fmr, fpir=fpir, ppi=ppi, view=view, progress=progress, **chosen
        )
    say_what_was_left_out(outcome.trials)
    if json:
        output.show_json(outcome.to_json())
    else:
        for basis in outcome.calibration.by_basis:
            _show_thresholds(outcome, basis)
    output.finish(1, len(outcome.trials.failures) + len(outcome.trials.unlabelled))


def _show_thresholds(outcome: "Calibrated", basis: str) -> None:
    from vestigia.evaluation.figures import percent

    made, search = outcome.calibration.by_basis[basis], outcome.search
    lines = [
        f"Threshold {made.threshold:.4g} for {percent(made.fmr)} FMR, "
        f"from {made.impostor_scores:,} impostor scores."
    ]
    if made.fnmr is not None:
        lines.append(f"FNMR there: {percent(made.fnmr)} of {made.genuine_scores:,} scores.")
    if (searching := search.thresholds[basis]) is not None:
        lines.append(
            f"In a search of all {len(search.samples):,} subjects: {searching:.4g} "
            f"for {percent(outcome.calibration.fpir)} FPIR."
        )
    if line := made.likelihood:
        lines.append(
            f"Likelihood ratios from {_ratio(10**line.lowest)} to {_ratio(10**line.highest)}; "
            f"Cllr {made.cllr:.3f}, cross-validated by subject (0 is perfect, 1 is no use)."
        )
    for text in [f"On {basis}:", *(f"  {each}" for each in lines)] if basis else lines:
        output.show(text)


def _ratio(value: float) -> str:
    """Two digits, which is as much as any calibration knows."""
    return f"{float(f'{value:.2g}'):,.12g}"


@commands.command()
def verify(
    gallery: options.GalleryPath,
    subject: Annotated[str, typer.Argument(metavar="SUBJECT", help="The claimed subject.")],
    inputs: options.InputPaths,
    ppi: options.Ppi = None,
    view: options.View = None,
    json: options.Json = False,
) -> None:
    """Say whether each probe matches a claimed subject."""
    opened = vestigia.Gallery(gallery)
    with output.progress_bars() as progress:
        results = opened.verify(subject, inputs, ppi=ppi, view=view, progress=progress)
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
