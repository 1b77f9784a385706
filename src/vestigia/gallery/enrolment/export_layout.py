"""What is in an export, for those who write one and those who read it."""

import re
import zipfile
from pathlib import Path

from vestigia.outputs import Sort

EXPORT_FORMAT = 1
MANIFEST = "manifest.csv"
# The same as the manifest, but exact: a sheet cannot hold every name as it is.
INDEX = "vestigia.json"
# A spreadsheet runs a cell that starts like a formula, unless it is a plain number.
FORMULA = re.compile(r"'*(?![+-]\d+([.,]\d+)?\Z)[=+\-@\t\r\n]")


def guarded(text: str) -> str:
    """An apostrophe in front keeps it as text. Any that are there get one more."""
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def is_export(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                return False
            with zipfile.ZipFile(file) as archive:
                return INDEX in archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


EXPORT = Sort("a Vestigia export", is_export)
