"""CSV, XLSX, XLS and ODS sheets as rows of text, however they were saved."""

import csv
import io
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from vestigia import limits
from vestigia.errors import InputError
from vestigia.samples.names import canonical

SHEET_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods"})
DELIMITERS = ",;\t|"
# How far down a header is looked for, below titles and notes.
TITLE_ROWS, TITLE_CHARACTERS = 100, 2**18

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# How much a row looks like the header: 0 if it cannot be.
Likeness = Callable[[Sequence[str]], int]
Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: Rows  # Each filled row below the header, with its number as a spreadsheet shows it


def read_table(path: Path, likeness: Likeness) -> Table | None:
    """The table below the likeliest header, if any. Cells are stripped of surrounding space."""
    limits.SHEET_BYTES.check(path.stat().st_size, "the sheet")
    content = path.read_bytes()
    if not content.startswith(WORKBOOK_STARTS):
        return _csv_table(content, likeness)
    from vestigia.samples.workbook import worksheets

    tables = {name: _table(rows, likeness) for name, rows in worksheets(content)}
    found = {name: table for name, table in tables.items() if table}
    if len(found) > 1:
        names = ", ".join(map(repr, found))
        raise InputError(f"several worksheets list files ({names}); save each as a file of its own")
    return next(iter(found.values()), None)


def text_encoding(start: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    return json.detect_encoding(start)


def _text(content: bytes) -> str:
    try:
        return content.decode(text_encoding(content))
    except UnicodeDecodeError as error:
        # A code page does not say which it is, and a wrong guess would change subjects' names.
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line} is not UTF-8; save the sheet as 'CSV UTF-8' or as XLSX"
        ) from error


def _csv_table(content: bytes, likeness: Likeness) -> Table | None:
    """Split at whichever delimiter gives the likeliest header, and then the widest."""
    # A note in any encoding is simply no table.
    start = content[:TITLE_CHARACTERS].decode(text_encoding(content), errors="replace")

    def fit(delimiter: str) -> tuple[int, int]:
        table = _table(_csv_rows(start, delimiter, strict=False), likeness)
        return (likeness(table.header), len(table.header)) if table else (0, 0)

    delimiter = max(DELIMITERS, key=fit)
    if not any(fit(delimiter)):
        return None
    return _table(_csv_rows(_text(content), delimiter, strict=True), likeness)


def _csv_rows(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    """`strict` notices a quote that is never closed, which would swallow the rows below it."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    done = 0
    try:
        for cells in reader:
            done = reader.line_num
            yield cells
    except csv.Error as error:
        if strict:
            raise InputError(f"line {done + 1} has a stray quotation mark ({error})") from error


def _table(cells: Iterable[list[str]], likeness: Likeness) -> Table | None:
    rows = enumerate(([cell.strip() for cell in row] for row in cells), start=1)
    top = list(islice(rows, TITLE_ROWS))
    number, written = max(top, key=lambda numbered: likeness(numbered[1]), default=(0, []))
    if not likeness(written):
        return None
    header = list(map(canonical, written))
    for name, count in Counter(map(str.casefold, filter(None, header))).items():
        if count > 1:
            raise InputError(f"{count} columns are called '{name}'; give each its own name")
    below = chain(top[number:], rows)
    return Table(header, ((number, row) for number, row in below if any(row) and row != written))
