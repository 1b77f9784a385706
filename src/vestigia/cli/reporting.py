"""The `--report` option, which several commands share."""

from collections.abc import Iterable
from pathlib import Path

from vestigia.cli import output
from vestigia.outputs import Output


def report_at(path: Path | None, inputs: Iterable[str | Path] = ()) -> Output | None:
    """Call it first: `--report *.jpg` must be refused before anything is done."""
    if path is None:
        return None
    from vestigia.report.page import REPORT

    return Output.at(path, REPORT, map(Path, inputs))


def save_report(page: str, report: Output) -> None:
    report.write(page.encode(errors="replace"))
    output.say(f"Report: {report.path}")
