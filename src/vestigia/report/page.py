"""Rendering a page. Everything that comes from a user is escaped."""

import re
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from vestigia import __version__
from vestigia.outputs import Sort
from vestigia.pictures import data_uri

PDF_CREATOR = "Vestigia case report"
HEAD_CHARACTERS = 2**16
# As `base.html` has begun in every release.
_REPORT_START = re.compile(
    r"<!doctype html>\n<html.*\n<head>\n(<meta.*\n)+<title>[^<]* · Vestigia</title>\n<style>"
)

_environment = Environment(
    loader=PackageLoader("vestigia.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters["data_uri"] = data_uri


def made_by() -> str:
    return f"Made by Vestigia {__version__} on {datetime.now(UTC):%Y-%m-%d %H:%M} UTC."


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(made_by=made_by(), **values)


def _is_report(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        return _REPORT_START.match(file.read(HEAD_CHARACTERS)) is not None


def _is_pdf_report(path: Path) -> bool:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(path)) as pdf:
            return pdf.get_metadata_value("Creator") == PDF_CREATOR
    except pypdfium2.PdfiumError:
        return False


REPORT = Sort("a Vestigia report", _is_report)
PDF_REPORT = Sort("a Vestigia report", _is_pdf_report)
