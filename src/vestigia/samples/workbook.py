"""An XLSX, XLS or ODS workbook's visible worksheets, as rows of text."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from vestigia import limits
from vestigia.errors import InputError, VestigiaError

# The reader holds every cell up to the last filled one, so one stray value far away would
# exhaust memory. Each cell is counted against the limit on sheets at its size in XML.
BYTES_PER_CELL = 16
CELL_ADDRESS = re.compile(rb"""\br=["']([A-Za-z]{0,9})(\d{1,18})["'][^<>]*(?<!/)>""")
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

# Of merged cells: the top row, the left column and the bottom row.
Merge = tuple[int, int, int]


def worksheets(content: bytes) -> list[tuple[str, Iterator[list[str]]]]:
    try:
        ods_merges = _look_inside(content) if content.startswith(b"PK") else None
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        return [(name, _rows(book, name, ods_merges)) for name in names]
    except (VestigiaError, KeyboardInterrupt):
        raise
    except PasswordError as error:
        raise InputError("the workbook has a password; save a copy without one") from error
    except BaseException as error:  # The reader is in Rust, whose panics are no `Exception`
        raise InputError(f"not a readable workbook ({error})") from error


def _look_inside(content: bytes) -> dict[str, list[Merge]] | None:
    """Checks a zipped workbook's size. Gives an ODS's merged cells, which calamine does not."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if "/media/" not in part.filename]
        limits.SHEET_BYTES.check(sum(part.file_size for part in parts), "the unpacked workbook")
        if "content.xml" in archive.namelist():
            if b"encryption-data" in archive.read("META-INF/manifest.xml"):
                raise PasswordError
            return _ods_merges(archive.read("content.xml"))
        for part in parts:
            columns, height = {b""}, 0
            for found in CELL_ADDRESS.finditer(archive.read(part)):
                if letters := found[1]:
                    columns.add(letters)
                    height = max(height, int(found[2]))
            _check_extent(height, max(map(_column_number, columns)))
    return None


def _check_extent(height: int, width: int) -> None:
    what = f"a worksheet filled as far as row {height:,} and column {width:,}"
    limits.SHEET_BYTES.check(height * width * BYTES_PER_CELL, what)


def _column_number(letters: bytes) -> int:
    return sum(26**n * (code - ord("A") + 1) for n, code in enumerate(letters.upper()[::-1]))


def _ods_merges(document: bytes) -> dict[str, list[Merge]]:
    def count(element: ElementTree.Element, of: str) -> int:
        return int(element.get(f"{ODS_TABLE}number-{of}", 1))

    by_table: dict[str, list[Merge]] = {}
    merges: list[Merge] = []
    top = width = 0
    for _, element in ElementTree.iterparse(io.BytesIO(document)):
        if element.tag == f"{ODS_TABLE}table-row":
            left, below = 0, top + count(element, "rows-repeated")
            for cell in element:
                if (spanned := count(cell, "rows-spanned")) > 1:
                    merges.append((top, left, top + spanned - 1))
                left += count(cell, "columns-repeated")
                if len(cell) or any(name.endswith("value-type") for name in cell.attrib):
                    _check_extent(below, width := max(width, left))
            top = below
            element.clear()
        elif element.tag == f"{ODS_TABLE}table":
            by_table[element.get(f"{ODS_TABLE}name", "")], merges, top, width = merges, [], 0, 0
    return by_table


def _rows(
    book: CalamineWorkbook, name: str, ods_merges: dict[str, list[Merge]] | None
) -> Iterator[list[str]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=ods_merges is None)
    last_row, last_column = sheet.end or (0, 0)
    _check_extent(last_row + 1, last_column + 1)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if ods_merges is None:
        merges = [(top, left, bottom) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
    else:
        merges = ods_merges.get(name, [])
    # A subject merged down over its samples' rows belongs to each of them.
    for top, left, bottom in merges:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return ([_text(cell) for cell in row] for row in rows)


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
