"""Results to stdout, progress and messages to stderr. Users' text stays text."""

import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import typer
from rich.cells import cell_len

SAID_NO = 1
NOTHING_DONE = 2
PARTLY_DONE = 3
INTERRUPTED = 130  # As shells report Ctrl-C


class SaidNo(Exception):
    """The command did its job, and the answer is no. Nothing else may exit with `SAID_NO`."""


def printable(text: str) -> str:
    """Control characters spelt out, so that a name cannot drive the terminal."""
    if text.isprintable():
        return text
    spaces = {c for c in text if unicodedata.category(c) == "Zs"}
    return "".join(c if c.isprintable() or c in spaces else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def show(line: str = "") -> None:
    _print(printable(line))


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def show_json(fields: Mapping[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False), flush=True)


def show_table(rows: Iterable[Mapping[str, str]]) -> None:
    """Aligned columns, in order of first appearance. Nothing is wrapped or cut."""
    records = list(rows)
    names = list(dict.fromkeys(name for record in records for name in record))
    lines = [names, *([record.get(name, "") for name in names] for record in records)]
    cells = [[printable(cell) for cell in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def aligned(line: list[str]) -> str:
        padded = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
        return "  ".join(padded).rstrip()

    _print("\n".join(map(aligned, cells)))


def show_fields(fields: Mapping[str, Any], indent: str = "") -> None:
    """A JSON object as indented lines, for people."""
    for name, value in fields.items():
        if isinstance(value, Mapping):
            show(f"{indent}{name}:")
            show_fields(value, indent + "  ")
        elif isinstance(value, list) and value and isinstance(value[0], Mapping | str):
            show(f"{indent}{name}:")
            for item in value:
                show(f"{indent}  {_in_a_line(item)}")
        else:
            show(f"{indent}{name}: {_in_a_line(value)}")


def _in_a_line(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_in_a_line(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return " ".join(map(_in_a_line, value)) or "none"
    return (
        f"{value:.4g}" if isinstance(value, float) else "unknown" if value is None else str(value)
    )


def counted(things: Sequence[object], noun: str) -> str:
    return f"{len(things):,} {noun}{'' if len(things) == 1 else 's'}"


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    tasks: dict[str, TaskID] = {}
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bars:

        def update(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield update


@contextmanager
def resumable(kept: Callable[[], str] = lambda: "The gallery is whole") -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say(f"Interrupted. {kept()}; repeat the command to do the rest.")
        raise typer.Exit(INTERRUPTED) from None


def finish(done: int, failed: int) -> None:
    """Leave with the status that a batch has earned."""
    if failed:
        raise typer.Exit(PARTLY_DONE if done else NOTHING_DONE)
