"""The `serve` command."""

import signal
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from vestigia.cli import options, output

commands = typer.Typer()


@commands.command()
def serve(
    galleries: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[GALLERY]...", help="Their folders, which need not exist yet."),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(help="Open every gallery in this folder, and make new ones there."),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    laboratory: options.LaboratoryPath = None,
) -> None:
    """Open the workbench, a page on this computer for working a whole case."""
    from platformdirs import user_data_path

    from vestigia.web.server import listening
    from vestigia.web.shelf import galleries_in

    paths = galleries or []
    if not paths:
        folder = folder or user_data_path("vestigia", appauthor=False) / "galleries"
    if folder:
        paths += galleries_in(folder)
    _end_tidily_on_signals()
    with (
        suppress(KeyboardInterrupt),
        listening(paths, folder or paths[0].resolve().parent, port, laboratory) as server,
    ):
        output.show(server.address)
        output.say("The workbench is at that address, on this computer only. Ctrl-C stops it.")
        for path in paths:
            if not path.exists():
                output.say(f"{path} does not exist yet; adding images in the page creates it.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.run()


def _end_tidily_on_signals() -> None:
    """Being told to end, or losing the terminal, must erase the uploads as Ctrl-C does."""

    def as_sigterm(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # The terminal and its shell each send one
        signal.raise_signal(signal.SIGTERM)  # On which the server finishes its requests

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for number in signal.Signals:
        # One that is ignored, as under nohup, stays so.
        if number.name in ("SIGHUP", "SIGQUIT") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, as_sigterm)
