"""The `demo` command: a whole case on drawn samples."""

from pathlib import Path
from typing import Annotated

import typer

import vestigia
from vestigia.cli import options, output
from vestigia.cli.intelligence import hits, link
from vestigia.cli.searching import search

commands = typer.Typer()

DEMO_SEED = 0


@commands.command()
def demo(
    kind: Annotated[
        str, typer.Argument(metavar="[KIND]", help="shoeprint, trail, vein or fusion.")
    ] = "shoeprint",
    out: Annotated[
        Path | None, typer.Option(help="The folder to write, by default vestigia-demo/KIND.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Draw simulated samples, enrol them, search and write a report. For shoes, link too."""
    from vestigia.registry import draw, find_kind
    from vestigia.synthetic.export import write_samples

    drawn = draw(find_kind(kind), DEMO_SEED)
    out = out or Path("vestigia-demo", kind)
    references = write_samples(drawn.references, out, "references")
    probes = write_samples(drawn.probes, out, "probes")
    with output.progress_bars() as progress:
        gallery = vestigia.Gallery(out / "gallery", kind)
        if gallery.exists and gallery.facts().needs_rebuild:  # An earlier release's demo
            gallery.rebuild(progress=progress)
        gallery.enroll(references, progress=progress)
    output.say(
        f"Drew and enrolled {output.counted(drawn.references, 'simulated sample')} in {out}."
    )
    for probe in drawn.probes:
        output.say(f"The probe {probe.id} was drawn from subject {probe.subject}.")
    search(out / "gallery", [str(probes)], top=5, report=out / "report.html", json=json)
    if kind == "shoeprint":
        _show_intelligence(out, quietly=json)


def _show_intelligence(out: Path, quietly: bool) -> None:
    from vestigia.synthetic.export import write_samples
    from vestigia.synthetic.marks import SERIES, draw_series

    drawn, soles, marks = draw_series(DEMO_SEED), out / "gallery", out / "marks"
    scenes = write_samples(drawn.probes, out, "scenes")
    with output.progress_bars() as progress:
        gallery = vestigia.Gallery(marks)
        if gallery.exists and gallery.facts().needs_rebuild:
            gallery.rebuild(progress=progress)
        gallery.enroll(scenes, marks=True, references=soles, progress=progress)
        custody = write_samples(drawn.references, out, "custody")
        vestigia.Gallery(soles).enroll(custody, progress=progress)
    series = [scene.id for scene, sole in zip(drawn.probes, SERIES, strict=True) if sole == 0]
    output.say(
        f"Enrolled {output.counted(drawn.probes, 'simulated scene mark')} in {marks}, and then "
        f"the custody shoe {drawn.references[0].id}, from which {', '.join(series)} were drawn. "
        "Any other hit is a look-alike, for an examiner to dismiss."
    )
    if not quietly:
        output.show(f"vestigia hits {marks}")
        hits(marks)
        output.show()
        output.show(f"vestigia link {marks} --top 3")
        link(marks, top=3)
