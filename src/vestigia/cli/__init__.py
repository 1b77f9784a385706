"""The `vestigia` command. Its modules import the library only inside a command, for speed."""

import ctypes
import os
import re
import sys
import traceback
import warnings
from contextlib import suppress
from typing import Annotated

import typer

from vestigia import __version__
from vestigia.cli import (
    capturing,
    cases,
    casework,
    console,
    deciding,
    demo,
    editing,
    enrolling,
    evaluating,
    intelligence,
    maintaining,
    searching,
    serving,
    validating,
)
from vestigia.cli.output import INTERRUPTED, NOTHING_DONE, SAID_NO, SaidNo, say
from vestigia.errors import VestigiaError

# As OpenCV, onnxruntime, the loader and Python's threads put it.
OUT_OF_MEMORY = re.compile(
    "Insufficient memory|bad_alloc|Failed to allocate|failed to map segment|can't start new thread"
)

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.add_typer(demo.commands)
app.add_typer(enrolling.commands)
app.add_typer(editing.commands)
app.add_typer(searching.commands)
app.add_typer(intelligence.commands)
app.add_typer(serving.commands)
app.add_typer(cases.commands)
app.add_typer(casework.commands)
app.add_typer(evaluating.commands)
app.add_typer(deciding.commands)
app.add_typer(validating.commands)
app.add_typer(maintaining.commands)
app.add_typer(capturing.commands)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"vestigia {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find which known subject left a trace."""


def main(arguments: list[str] | None = None) -> None:
    sys.exit(_run(arguments))


def run_as_process() -> None:
    """`main`, for a process that is the command's own."""
    _fix_exit_status(NOTHING_DONE)
    console.set_up()
    status = _run(None)
    _fix_exit_status(status)
    sys.exit(status)


def _run(arguments: list[str] | None) -> int:
    warnings.filterwarnings("ignore", module=r"PIL\.")  # Odd metadata does not spoil the pixels
    try:
        app(arguments, prog_name="vestigia")
    except SaidNo:
        return SAID_NO
    except SystemExit as stop:  # Typer's own status for a closed pipe is 1
        return NOTHING_DONE if stop.code == SAID_NO else int(stop.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        with suppress(OSError, MemoryError):  # The terminal may be what failed
            _explain(error)
    return NOTHING_DONE


def _fix_exit_status(status: int) -> None:
    """Whoever calls C's `exit` from now on, as OpenBLAS does with 1 when memory runs out."""
    if os.name == "posix":
        libc = ctypes.CDLL(None)
        libc.__cxa_atexit(
            libc._exit, ctypes.c_void_p(status), None
        )  # The last one added runs first


def _explain(error: Exception) -> None:
    if isinstance(error, VestigiaError | OSError):
        say(f"error: {error}")
    elif isinstance(error, MemoryError) or OUT_OF_MEMORY.search(str(error)):
        say("error: there is not enough memory; close other programs, or lower VESTIGIA_THREADS")
    else:
        traceback.print_exception(error)
        say("error: Vestigia failed unexpectedly; the lines above say where")
