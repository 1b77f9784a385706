"""Rendering a page. Everything that comes from a user is escaped."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from vestigia import __version__
from vestigia.outputs import Sort
from vestigia.pictures import data_uri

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


def render(template: str, **values: Any) -> str:
    made = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    return _environment.get_template(template).render(version=__version__, made=made, **values)


def _is_report(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        return _REPORT_START.match(file.read(HEAD_CHARACTERS)) is not None


REPORT = Sort("a Vestigia report", _is_report)
