"""A sheet of corrections as edits. It may be the manifest that was enrolled, or an export's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from vestigia.errors import InputError, VestigiaError
from vestigia.gallery.enrolment.edits import PATTERN_COLUMN, Edit
from vestigia.gallery.enrolment.export_layout import unguarded
from vestigia.gallery.identity import folded
from vestigia.samples.columns import known_columns
from vestigia.samples.manifest import FORMULA_ERROR, Resolver, parse_ppi
from vestigia.samples.recipe import read_recipe
from vestigia.samples.sheets import read_table

OWN_HEADINGS = {
    "rename": "rename",
    "new subject": "rename",
    PATTERN_COLUMN: PATTERN_COLUMN,
    "same pattern as": PATTERN_COLUMN,
}


def read_edits(sheet: Path, resolve: Resolver | None = None, name: str = "") -> list[Edit]:
    """An empty cell changes nothing. `resolve` and `name` are as in `read_manifest`."""
    resolve, name = resolve or sheet.parent.joinpath, name or sheet.name
    try:
        table = read_table(sheet, _header_likeness)
        if table is None:
            raise InputError("no 'subject' column was found")
        meanings = {heading: column for column, heading in known_columns(table.header).items()}
        meanings |= {h: OWN_HEADINGS[folded(h)] for h in table.header if folded(h) in OWN_HEADINGS}
        edits = [
            _edit(name, resolve, number, table.header, cells, meanings)
            for number, cells in table.rows
        ]
    except OSError as error:
        raise VestigiaError(f"cannot read {sheet}: {error.strerror}") from error
    except InputError as error:
        raise VestigiaError(f"{name}: {error}; nothing was changed") from error
    if not edits:
        raise VestigiaError(f"{name} has no rows")
    return _image_by_image(edits)


def _header_likeness(row: Sequence[str]) -> int:
    known = {name for cell in row for name in known_columns([cell])}
    return len(known) + sum(map(bool, row)) if "subject" in known else 0


def _edit(
    sheet: str,
    resolve: Resolver,
    number: int,
    header: Sequence[str],
    cells: Sequence[str],
    meanings: Mapping[str, str],
) -> Edit:
    filled = {name: text for name, text in zip(header, cells, strict=False) if name and text}
    row = {meanings[name]: unguarded(text) for name, text in filled.items() if name in meanings}
    columns = {name: unguarded(text) for name, text in filled.items() if name not in meanings}
    try:
        if any(cells[len(header) :]):
            raise InputError("it has more cells than the header; put quotes round a comma")
        for name, text in filled.items():
            if FORMULA_ERROR.fullmatch(text):
                raise InputError(f"{name} holds the spreadsheet's error {text}")
        if "subject" not in row:
            raise InputError("the subject is empty")
        sample = row.get("sample")
        recipe = row.get("recipe", "").strip('"').replace("\\", "/")
        return Edit(
            row["subject"],
            sample or row.get("path"),
            row.get("rename"),
            columns,
            parse_ppi(row["ppi"]) if "ppi" in row else None,
            read_recipe(resolve(recipe)) if recipe else None,
            row.get(PATTERN_COLUMN),
            image=0 if sample and "path" in row else None,
            origin=f"{sheet} row {number}",
        )
    except InputError as error:
        raise InputError(f"row {number}: {error}") from error


def _image_by_image(edits: Sequence[Edit]) -> list[Edit]:
    """As in a manifest, rows that give one sample and each a path are its images, in order."""
    seen, numbered = Counter[tuple[str, str | None]](), []
    for edit in edits:
        if edit.image is not None:
            edit = replace(edit, image=seen[edit.subject, edit.sample])
            seen[edit.subject, edit.sample] += 1
        numbered.append(edit)
    return numbered
