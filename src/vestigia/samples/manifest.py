"""A manifest's rows as sample sources."""

import math
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from vestigia.errors import InputError
from vestigia.samples.capture import CAPTURE_COLUMN, tidy_capture
from vestigia.samples.columns import header_likeness, known_columns
from vestigia.samples.gathered import Gathered
from vestigia.samples.names import canonical, showable
from vestigia.samples.sheets import Table, read_table
from vestigia.samples.source import ImageSource, SampleSource

# From a file's name as a sheet spells it, with forward slashes, to that file. Raises `InputError`.
Resolver = Callable[[str], Path]

SIDES = {"": None, "l": "left", "left": "left", "r": "right", "right": "right"}
# From a pressure plate's cells to a microscope's pixels.
MIN_PPI, MAX_PPI = 0.1, 100_000
# 1,200 and 1.200 are each a usual resolution in one country, and 1.2 in another.
THOUSANDS_OR_DECIMAL = re.compile(r"[1-9][.,]\d{3}")
# What a failed formula leaves, in Excel's and LibreOffice's usual languages.
FORMULA_ERROR = re.compile(r"#[¡¿]?[A-ZÀ-Þ][A-ZÀ-Þ/.0]+[!?]|#N/[ABD]|#NV|Err:5\d\d")


class NoManifestError(InputError):
    """The file has no column that names images, so it may be no manifest at all."""


def read_manifest(sheet: Path, resolve: Resolver | None = None, name: str = "") -> Gathered:
    """Without `resolve`, files are looked for beside the sheet. `name` is for messages."""
    table = _table(sheet)
    reader = _RowReader(
        canonical(name or sheet.name), table.header, resolve or partial(_beside, sheet.parent)
    )
    samples: dict[object, list[SampleSource]] = defaultdict(list)
    for number, cells in table.rows:
        sample, sources = reader.read(number, cells)
        for place, source in enumerate(sources):
            samples[(source.subject, sample) if sample else (number, place)].append(source)
    if not samples:
        raise InputError("the manifest has no rows")
    sources = [rows[0] if len(rows) == 1 else _joined(rows) for rows in samples.values()]
    return Gathered(sources, remarks=reader.remarks)


def files_named_in(sheet: Path) -> set[str]:
    """All that `read_manifest` may ask its resolver for."""
    table = _table(sheet)
    known = known_columns(table.header)
    places = [table.header.index(known[name]) for name in ("path", "recipe") if name in known]
    cells = (cell for _, row in table.rows for place in places for cell in row[place : place + 1])
    return {_as_path(cell) for cell in cells if cell}


def _table(sheet: Path) -> Table:
    if table := read_table(sheet, header_likeness):
        return table
    raise NoManifestError("no 'path' column was found (nor 'file', 'filename' or 'image')")


def _as_path(written: str) -> str:
    return written.strip('"').replace("\\", "/")  # Windows' "Copy as path" adds the quotes


class _RowReader:
    def __init__(self, name: str, header: Sequence[str], resolve: Resolver) -> None:
        self.name, self.header, self.resolve = name, header, resolve
        self.known = known_columns(header)
        self.recipe_at = cache(lambda written: _recipe(resolve(_as_path(written))))
        self.remarks: list[str] = []
        extras = [heading for heading in header if heading and heading not in self.known.values()]
        if extras and not {"subject", "sample"} & self.known.keys():
            self.remarks.append(
                f"{name}: it has no 'subject' column, so each file's name is its subject; "
                f"if one of {', '.join(map(repr, extras))} holds the subjects, call it 'subject'"
            )

    def read(self, number: int, cells: Sequence[str]) -> tuple[str | None, list[SampleSource]]:
        """The row's `sample`, and a source for each page that it names."""
        where = f"{self.name} row {number}"
        columns = {name: text for name, text in zip(self.header, cells, strict=False) if text}
        columns.pop("", None)
        errors = {name: text for name, text in columns.items() if FORMULA_ERROR.fullmatch(text)}
        row = {column: columns.pop(name) for column, name in self.known.items() if name in columns}
        sample, subject = (row.get(name) and canonical(row[name]) for name in ("sample", "subject"))
        try:
            if any(cells[len(self.header) :]):
                raise InputError("it has more cells than the header; put quotes round a comma")
            for name, text in errors.items():
                cause = f"{name} holds the spreadsheet's error {text}"
                if columns.pop(name, None) is None:
                    raise InputError(f"{cause}; mend the formula")
                self.remarks.append(f"{where}: {cause}, so it is left empty")
            images = _chosen_pages(self._image(row), columns)
        except InputError as error:
            name, problem = sample or canonical(row.get("path", where)), f"{where}: {error}"
            return sample, [SampleSource(name, subject, (), problem=showable(problem))]
        columns = {name: canonical(text) for name, text in columns.items()}
        # It stays a column too, so that it can be seen, tested and edited like any other.
        for name, text in columns.items():
            if name.casefold() == CAPTURE_COLUMN:
                images = [replace(image, capture=tidy_capture(text)) for image in images]
        return sample, [SampleSource(sample or i.label, subject, (i,), columns) for i in images]

    def _image(self, row: Mapping[str, str]) -> ImageSource:
        if "path" not in row:
            raise InputError("the path is empty")
        file, side = self.resolve(_as_path(row["path"])), _plain(row.get("side", ""))
        if side not in SIDES:
            raise InputError(f"side must be left or right, not {row['side']!r}")
        ppi = parse_ppi(row["ppi"]) if "ppi" in row else None
        recipe = self.recipe_at(row["recipe"]) if "recipe" in row else None
        name, view = canonical(row["path"]), canonical(row.get("view", "")) or None
        source = "manifest" if ppi else "unknown"
        return ImageSource(file, name, ppi, source, SIDES[side], view, recipe)


def _chosen_pages(image: ImageSource, columns: dict[str, str]) -> list[ImageSource]:
    """Takes `page` out of `columns` only where the file has pages: it may be a catalogue's."""
    pages = image.pages()
    heading = next((name for name in columns if name.casefold() == "page"), None)
    if len(pages) == 1 or heading is None:
        return pages
    written = columns.pop(heading)
    if not (written.isdecimal() and len(written) < 10 and 1 <= int(written) <= len(pages)):
        raise InputError(f"page must be from 1 to {len(pages)}, not {written!r}")
    return [pages[int(written) - 1]]


def _beside(folder: Path, relative: str) -> Path:
    # macOS spells accents in two code points.
    for spelling in (relative, *(unicodedata.normalize(f, relative) for f in ("NFC", "NFD"))):
        if os.path.isfile(file := folder / spelling):  # noqa: PTH113 (Path's raises at long names)
            return file
    raise InputError(f"there is no file {folder / relative}")


def _recipe(path: Path) -> dict[str, Any]:
    from vestigia.samples.recipe import read_recipe

    return read_recipe(path)


def _plain(text: str) -> str:
    """A word or number without its case, spaces or full-width forms."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def parse_ppi(text: str) -> float:
    number = _plain(text).removesuffix("ppi").removesuffix("dpi")
    if THOUSANDS_OR_DECIMAL.fullmatch(number):
        thousands, decimal = number[0] + number[2:], f"{number[0]}.{number[2:]}0"
        raise InputError(f"ppi {text!r} can be read two ways; write {thousands} or {decimal}")
    try:
        ppi = float(number.replace(",", "."))
    except ValueError:
        ppi = math.nan
    check_ppi(ppi, text)
    return ppi


def check_ppi(ppi: float, written: object) -> None:
    if not MIN_PPI <= ppi <= MAX_PPI:
        raise InputError(
            f"ppi must be a positive number from {MIN_PPI} to {MAX_PPI:,}, not {written!r}"
        )


def _joined(rows: Sequence[SampleSource]) -> SampleSource:
    """One sample of several images. Where its rows disagree on a column, the first holds."""
    columns: dict[str, str] = {}
    for row in rows:
        columns |= {name: text for name, text in row.columns.items() if name not in columns}
    images = tuple(image for row in rows for image in row.images)
    problem = next((row.problem for row in rows if row.problem), None)
    return SampleSource(rows[0].id, rows[0].subject, images, columns, problem)
