"""Who may use a gallery's files: its owner alone, unless it lies in a shared folder.

On Windows everything inherits its folder's access list. Elsewhere a folder is shared if its group
may write to it and it passes that group on (`chmod g+ws`).
"""

import os
import stat
from contextlib import suppress
from pathlib import Path

INHERITS = os.name == "nt"
SHARING_BITS = stat.S_ISGID | stat.S_IWGRP


def _is_shared(folder: Path) -> bool:
    return folder.stat().st_mode & SHARING_BITS == SHARING_BITS


def file_mode(folder: Path) -> int:
    return 0o660 if _is_shared(folder) else 0o600


def make_file(path: Path) -> None:
    """Unless it exists."""
    mode = file_mode(path.parent)
    with suppress(FileExistsError):
        path.touch(mode, exist_ok=False)
        _set_mode(path, mode)


def make_folder(path: Path) -> None:
    """Unless it exists."""
    if path.is_dir():
        return
    if path.parent != path:  # A drive that is not there
        make_folder(path.parent)
    # On Windows, Python takes 0o700 to mean an access list that shuts colleagues out.
    path.mkdir(0o777 if INHERITS else 0o700, exist_ok=True)
    _set_mode(path, _folder_mode(_is_shared(path.parent)))


def take_over(folder: Path) -> None:
    """An empty folder that is to become a gallery."""
    is_open = folder.stat().st_mode & stat.S_IRGRP
    _set_mode(
        folder, _folder_mode(_is_shared(folder) or bool(is_open and _is_shared(folder / "..")))
    )


def _folder_mode(is_shared: bool) -> int:
    return 0o2770 if is_shared else 0o700


def _set_mode(path: Path, mode: int) -> None:
    """Whatever the umask. Another user's folder, or a disk without modes, refuses."""
    if not INHERITS:
        with suppress(OSError):
            path.chmod(mode)
