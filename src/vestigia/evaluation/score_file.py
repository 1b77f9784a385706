"""Score tables in the CSV that bob.bio reads and writes."""

import csv
import math
import os
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import TextIO

import numpy as np

from vestigia.errors import VestigiaError
from vestigia.evaluation.table import ScoreTable
from vestigia.outputs import Output, Sort
from vestigia.samples.sheets import DELIMITERS, TITLE_ROWS, text_encoding

COLUMNS = (
    "probe_template_id",
    "probe_subject_id",
    "bio_ref_template_id",
    "bio_ref_subject_id",
    "score",
)
NEEDED_COLUMNS = tuple(name for name in COLUMNS if name != "bio_ref_template_id")
# A spreadsheet runs a cell that starts like a formula, and bob.bio reads with pandas, for which
# some words are missing values that never equal each other. An apostrophe in front keeps both as
# text. Apostrophes already there get one more, so that reading can undo it.
MISSING_TO_PANDAS = r"NA|N/A|n/a|#N/A|#N/A N/A|#NA|<NA>|NULL|null|None|NaN|nan|1\.#IND|1\.#QNAN"
MISREAD = re.compile(rf"'*(?:[=+\-@\t\r\n]|(?:{MISSING_TO_PANDAS})\Z)")
# Room for a header with many columns of metadata.
HEADER_CHARACTERS = 1 << 16
ROWS_AT_A_TIME = 1 << 16


def write_scores(table: ScoreTable, path: str | os.PathLike[str]) -> None:
    """One row for each probe and subject, with digits enough to read back the same scores."""
    probes = zip(_distinct(table.probes), table.probe_subjects, strict=True)
    starts = [f"{_cell(probe)},{_cell(subject)}," for probe, subject in probes]
    middles = [f"{_cell(subject)}," * 2 for subject in table.subjects]
    with Output.at(path, SCORE_FILE).writing() as file:
        file.write(f"{','.join(COLUMNS)}\n".encode())
        for start in range(0, len(table.scores), ROWS_AT_A_TIME):
            part = slice(start, start + ROWS_AT_A_TIME)
            fields = (a[part].tolist() for a in (table.rows, table.columns, table.scores))
            lines = [
                f"{starts[row]}{middles[column]}{score!r}\n"
                for row, column, score in zip(*fields, strict=True)
            ]
            file.write("".join(lines).encode(errors="backslashreplace"))


def _distinct(names: Sequence[str]) -> Iterator[str]:
    """Readers take rows with one ID for one probe, but two samples may share a name."""
    taken, seen = set(names), Counter[str]()
    for name in names:
        seen[name] += 1
        if seen[name] > 1:
            while (numbered := f"{name}#{seen[name]}") in taken:
                seen[name] += 1
            name = numbered
        yield name


def _cell(text: str) -> str:
    text = f"'{text}" if MISREAD.match(text) else text
    # A spreadsheet set to another country splits at semicolons or tabs.
    return '"' + text.replace('"', '""') + '"' if re.search(r'^ |[",;\t\r\n]', text) else text


def _text(cell: str) -> str:
    return cell.removeprefix("'") if MISREAD.match(cell) else cell


def _open(path: Path, errors: str = "strict") -> TextIO:
    with path.open("rb") as file:
        encoding = text_encoding(file.read(4))
    return path.open(encoding=encoding, errors=errors, newline="")


def _header_line(file: TextIO) -> tuple[int, str]:
    """The header, below any title, and its number; else the first line."""
    first = ""
    for number in range(1, TITLE_ROWS + 1):
        line = file.readline(HEADER_CHARACTERS)
        if COLUMNS[1] in line.casefold():
            return number, line
        first = first or line
    return 1, first


def is_score_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with _open(path, errors="replace") as file:
        return COLUMNS[1] in _header_line(file)[1].casefold()


def _has_score_columns(path: Path) -> bool:
    """Stricter than `is_score_file`, which lets a faulty one through to be explained."""
    with _open(path, errors="replace") as file:
        return set(NEEDED_COLUMNS) <= set(re.findall(r"\w+", _header_line(file)[1].casefold()))


SCORE_FILE = Sort("a score file", _has_score_columns)


def read_scores(path: str | os.PathLike[str]) -> ScoreTable:
    """A subject with several templates gets the best of their scores. Other columns are ignored."""
    with _reading(Path(path)) as file:
        return _best_of_repeats(_parse(file, path))


@contextmanager
def _reading(path: Path) -> Iterator[TextIO]:
    try:
        with _open(path) as file:
            yield file
    except OSError as error:
        raise VestigiaError(f"cannot read {path}: {error.strerror}") from error
    except (UnicodeError, csv.Error) as error:
        raise VestigiaError(f"{path} is not a CSV file in UTF-8 ({error})") from error


def read_score_lists(
    genuine: str | os.PathLike[str], impostor: str | os.PathLike[str]
) -> ScoreTable:
    """From pyeer's two files, in which the last word of each line is a score."""
    return ScoreTable.from_lists(_read_list(Path(genuine)), _read_list(Path(impostor)))


def _read_list(path: Path) -> list[float]:
    scores = []
    with _reading(path) as file:
        for number, line in enumerate(file, start=1):
            if words := re.findall(r"[^\s;]+", line):
                try:
                    scores.append(float(words[-1].replace(",", ".")))
                except ValueError:
                    if number > 1:  # The first may be a heading
                        raise VestigiaError(f"{path} line {number} ends with no score") from None
    if not scores:
        raise VestigiaError(f"{path} holds no scores")
    return scores


def _parse(file: TextIO, path: object) -> ScoreTable:
    header_number, line = _header_line(file)
    reading = partial(csv.reader, delimiter=max(DELIMITERS, key=line.count), skipinitialspace=True)
    header = [name.strip().casefold() for name in next(reading([line]), [])]
    if missing := [name for name in NEEDED_COLUMNS if name not in header]:
        raise VestigiaError(
            f"{path} is not a score file: it has no column {', '.join(missing)}. "
            "Bare lists of scores are given with --genuine and --impostor"
        )
    pick, width = itemgetter(*map(header.index, NEEDED_COLUMNS)), len(header)
    probes: dict[tuple[str, str], int] = {}
    subjects: dict[str, int] = {}
    rows, columns, scores = array("i"), array("i"), array("d")
    reader = reading(file, strict=True)
    for cells in filter(any, reader):
        try:
            probe, truth, subject, written = pick(cells)
            score = float(written.replace(",", ".") or "nan")
            # An unquoted decimal comma makes one cell too many, and would leave a whole number.
            is_too_long = len(cells) > width and any(cells[width:])
            if math.isinf(score) or is_too_long or not (truth and subject):
                raise ValueError
        except (IndexError, ValueError):
            raise VestigiaError(
                f"{path} line {reader.line_num + header_number}: a row needs both subjects and a "
                "score, which is a finite number or nan, and no more cells than the header"
            ) from None
        rows.append(probes.setdefault((probe, truth), len(probes)))
        columns.append(subjects.setdefault(subject, len(subjects)))
        scores.append(score)
    if not scores:
        raise VestigiaError(f"{path} holds no scores")
    return ScoreTable(
        [_text(probe) for probe, _ in probes],
        [_text(truth) for _, truth in probes],
        [_text(subject) for subject in subjects],
        np.asarray(rows),
        np.asarray(columns),
        np.asarray(scores),
    )


def _best_of_repeats(table: ScoreTable) -> ScoreTable:
    pairs = table.rows.astype(np.int64) * len(table.subjects) + table.columns
    if np.diff(np.sort(pairs)).all():
        return table
    order = pairs.argsort()
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    best, kept = np.fmax.reduceat(table.scores[order], starts), order[starts]
    names = table.probes, table.probe_subjects, table.subjects
    return ScoreTable(*names, table.rows[kept], table.columns[kept], best)
