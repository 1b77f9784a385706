"""The `--report` option, which several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from vestigia.cli import output
from vestigia.errors import VestigiaError
from vestigia.outputs import Output

if TYPE_CHECKING:
    from vestigia.report.case import Reported


def report_at(path: Path | None, inputs: Iterable[str | Path] = ()) -> Output | None:
    """Call it first: `--report *.jpg` must be refused before anything is done."""
    if path is None:
        return None
    from vestigia.report.page import REPORT

    if path.suffix.lower() == ".pdf":
        raise VestigiaError("this report is an HTML page; 'case' and 'history' also write a PDF")
    return Output.at(path, REPORT, map(Path, inputs))


def save_report(page: str | bytes, report: Output) -> None:
    report.write(page.encode(errors="replace") if isinstance(page, str) else page)
    output.say(f"Report: {report.path}")


def case_report_at(path: Path | None) -> Output | None:
    """A PDF if the name says so, or else a page."""
    if path is None or path.suffix.lower() != ".pdf":
        return report_at(path)
    from vestigia.report.page import PDF_REPORT

    return Output.at(path, PDF_REPORT)


def save_case_report(reported: "Reported", report: Output) -> None:
    from vestigia.report.case import case_page, case_pdf
    from vestigia.report.page import PDF_REPORT

    save_report(case_pdf(reported) if report.sort is PDF_REPORT else case_page(reported), report)
