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
    terminal, icon = os.environ["COMSPEC"], shutil.copyfile(HERE / "icon.ico", TARGET / "icon.ico")
    # Joined to ".", because the backslash that ends a drive or a share would swallow the quote
    where = f' --folder "{Path(galleries).absolute()}\\."' if galleries else ""
    serve = f'/c ""{COMMAND}" serve{where} || pause"'  # So that an error stays on the screen
    for link in menu / "Vestigia.lnk", known_folder(DESKTOP) / "Vestigia.lnk":
        if galleries or not link.exists():  # An upgrade keeps the folder that was named before
            make_shortcut(link, terminal, serve, documents, icon)
    with_command = f'/k set "PATH={COMMAND.parent};%PATH%"'
    make_shortcut(menu / "Vestigia terminal.lnk", terminal, with_command, documents)


if __name__ == "__main__":
    print(f"Installing Vestigia in {TARGET}. This takes a few minutes.", flush=True)
    try:
        install()
    except OSError as error:
        sys.exit(f"Vestigia was not installed: {error}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"Vestigia was not installed: a step ended with status {error.returncode}.")
    add_shortcuts(" ".join(sys.argv[1:]).rstrip('"'))  # Windows reads "S:\soles\" as S:\soles"
    print("Done. The Vestigia shortcut on your desktop opens the workbench.")
