"""Make the folder that installs Vestigia on 64-bit Windows with no network and no Python.

python tools/windows/make_folder.py WHEEL FOLDER
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
PYTHON = "3.13"
EXTRAS = "heic,raw"
# Of conda-forge's Python: what only conda, compilers and debuggers need.
UNNEEDED = ("Library", "Scripts", "Tools", "bin", "conda-meta", "etc", "include", "lib", "libs")


def run(*words, **options):
    subprocess.run(list(map(str, words)), check=True, **options)


def add_python(folder, scratch):
    """conda-forge's build runs from any folder, and brings Microsoft's C++ runtime."""
    run("micromamba", "create", "--quiet", "--yes", "--prefix", scratch, "--platform", "win-64",
        "--channel", "conda-forge", f"python={PYTHON}", "pip")  # fmt: skip
    shutil.copytree(
        scratch, folder, ignore=shutil.ignore_patterns(*UNNEEDED, "*.pdb", "__pycache__")
    )
    for library in scratch.glob("Library/bin/*.dll"):  # Beside Python, they need no PATH
        shutil.copy(library, folder)
    # With this file, Python ignores the settings and packages of any other on the computer.
    (folder / f"python{PYTHON.replace('.', '')}._pth").write_text("Lib\nDLLs\n.\nimport site\n")


def add_wheels(wheel, folder):
    """uv chooses them, because pip would judge each dependency's conditions by this system."""
    chosen = folder / "requirements.txt"
    folder.mkdir()
    run(sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--output-file", chosen,
        "--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON,
        "--only-binary", ":all:", "--no-header", "--no-annotate", "--no-emit-package", "vestigia",
        input=f"vestigia[{EXTRAS}] @ {wheel.resolve().as_uri()}".encode())  # fmt: skip
    run(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder,
        "--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:",
        "--requirement", chosen)  # fmt: skip
    shutil.copy(wheel, folder)


def make(wheel, folder):
    if folder.exists():
        if not (folder / "install.cmd").exists():
            sys.exit(f"{folder} exists, and is not an earlier build")
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    (folder / "install.cmd").write_text((HERE / "install.cmd").read_text(), newline="\r\n")
    for name in ("icon.ico", "install.py", "shortcuts.py"):
        shutil.copy(HERE / name, folder)
    with tempfile.TemporaryDirectory() as scratch:
        add_python(folder / "python", Path(scratch, "python"))
    add_wheels(wheel, folder / "wheels")
    print(f"Copy {folder} to the Windows computer, and run its install.cmd there.")


if __name__ == "__main__":
    make(*map(Path, sys.argv[1:]))
