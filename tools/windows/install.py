"""Install Vestigia for this user from the files beside this one. `install.cmd` runs it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
TARGET = Path(os.environ["LOCALAPPDATA"], "Programs", "Vestigia")
EARLIER = TARGET.with_name("Vestigia (earlier)")
COMMAND = TARGET / "Scripts" / "vestigia.exe"


def install():
    """An earlier version stays until this one has run. Galleries are never in `TARGET`."""
    if TARGET.exists():
        try:
            if COMMAND.exists():
                COMMAND.open("r+b").close()  # Refused while it runs
            shutil.rmtree(EARLIER, ignore_errors=True)
            TARGET.rename(EARLIER)
        except OSError:
            sys.exit("Vestigia is in use. Close its windows, and run this again.")
    try:
        # Without the files' attributes, which on a disc say read-only
        shutil.copytree(HERE / "python", TARGET, copy_function=shutil.copyfile)
        wheels = sorted(HERE.glob("wheels/*.whl"))
        options = "--isolated", "--quiet", "--no-index", "--no-warn-script-location"
        subprocess.run(
            [TARGET / "python.exe", "-m", "pip", "install", *options, *wheels], check=True
        )
        subprocess.run([COMMAND, "--version"], check=True)
    except BaseException:
        shutil.rmtree(TARGET, ignore_errors=True)
        if EARLIER.exists():
            EARLIER.rename(TARGET)
        raise
    shutil.rmtree(EARLIER, ignore_errors=True)


def add_shortcuts(galleries):
    sys.path.append(str(HERE))  # An isolated Python leaves its script's folder out
    from shortcuts import DESKTOP, DOCUMENTS, START_MENU, known_folder, make_shortcut

    menu, documents = known_folder(START_MENU) / "Vestigia", known_folder(DOCUMENTS)
    menu.mkdir(parents=True, exist_ok=True)
    serve = ["serve", "--folder", str(Path(galleries).absolute())] if galleries else ["serve"]
    for folder in menu, known_folder(DESKTOP):
        make_shortcut(folder / "Vestigia.lnk", COMMAND, subprocess.list2cmdline(serve), documents)
    with_command = f'/k set "PATH={COMMAND.parent};%PATH%"'
    make_shortcut(menu / "Vestigia terminal.lnk", os.environ["COMSPEC"], with_command, documents)
    manual = TARGET / "Lib/site-packages/vestigia/web/manual/index.html"
    make_shortcut(menu / "Vestigia manual.lnk", manual, "", documents)


if __name__ == "__main__":
    print(f"Installing Vestigia in {TARGET}. This takes a few minutes.", flush=True)
    try:
        install()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Vestigia was not installed: {error}")
    add_shortcuts(*sys.argv[1:2] or [None])
    print("Done. The Vestigia shortcut on your desktop opens the workbench.")
