"""Opening the SQLite catalogue: the one place where a change to a gallery becomes visible."""

import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from vestigia.errors import VestigiaError
from vestigia.gallery.storage.access import make_file
from vestigia.gallery.storage.files import DamagedError
from vestigia.gallery.storage.migration import migrate_from_format_1
from vestigia.gallery.storage.schema import (
    CASEWORK_TABLES,
    COLLECTION_TABLES,
    FORMAT_VERSION,
    LASTING_TABLES,
    RESTORE,
)
from vestigia.gallery.storage.tables import Tables

FILE_NAME = "catalogue.sqlite"
BUSY_TIMEOUT_S = 60
SHA256_DIGITS = 64
# How many read-only galleries of an earlier format stay converted in memory.
COPIES_KEPT = 16


class NoGalleryError(VestigiaError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"there is no gallery at {folder}; make one with 'vestigia enroll'")


class UnavailableError(VestigiaError):
    """The catalogue is sound, but its disk is full, read-only or failing, or it is locked."""


@contextmanager
def transaction(
    folder: Path, *, write: bool = False, create: bool = False, migrate: bool = True
) -> Iterator[Tables]:
    """Committed on leaving, and rolled back on an exception.

    An earlier format is migrated first: in memory only, if `migrate` is off or the file cannot be
    written.
    """
    path = folder / FILE_NAME
    if not path.is_file():
        if _holds_originals(folder) and not path.is_file():
            raise DamagedError(path, RESTORE)
        if not create:
            raise NoGalleryError(folder)
        make_file(path)  # Its journal is given the same permissions.
    address = _address(path)
    with _begun(address, path, write) as tables:
        if (version := _format(tables)) == 0:
            _set_up(tables, create)
        if version in (0, FORMAT_VERSION):
            yield tables
            return
    try:
        if migrate:
            _migrate(address, path)
    except UnavailableError:
        if write:
            raise
        migrate = False
    if not migrate:
        status = path.stat()
        address, _ = _migrated_copy(address, path, (status.st_size, status.st_mtime_ns))
    with _begun(address, path, write) as tables:
        yield tables


def vacuum(folder: Path) -> None:
    """Write the catalogue afresh. `secure_delete` misses copies that a page's split left behind."""
    path = folder / FILE_NAME
    with _explained(path), closing(_connect(_address(path), write=True)) as connection:
        connection.execute("VACUUM")


def _address(path: Path) -> str:
    """Slashes are quoted too, or SQLite would refuse a share's server as the address's host."""
    quoted = quote(os.fsencode(path.absolute()), safe="")
    return f"file:{quoted}?mode=rw"  # Read-only, if the file is protected


@contextmanager
def _begun(address: str, path: Path, write: bool) -> Iterator[Tables]:
    with _explained(path), closing(_connect(address, write)) as connection:
        connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield Tables(connection, path)
        connection.execute("COMMIT")


def _connect(address: str, write: bool = False) -> sqlite3.Connection:
    connection = sqlite3.connect(address, timeout=BUSY_TIMEOUT_S, isolation_level=None, uri=True)
    try:
        connection.execute("PRAGMA temp_store = MEMORY")  # No names in the temporary folder
        if write:
            # The one mode that SQLite advises on a network drive. Another tool may have changed it.
            connection.execute("PRAGMA journal_mode = DELETE")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA synchronous = EXTRA")
    except BaseException:
        connection.close()
        raise
    return connection


def _holds_originals(folder: Path) -> bool:
    """A catalogue is set up before any is stored, so without one this is no new gallery."""
    return any(folder.glob("originals/" + "[0-9a-f]" * SHA256_DIGITS))


def _format(tables: Tables) -> int:
    """0 if it has no tables yet."""
    (version,) = tables.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise VestigiaError(
            f"{tables.path.parent} was made by a newer Vestigia (gallery format {version}); "
            "upgrade to open it"
        )
    return max(version, 0)


def _set_up(tables: Tables, create: bool) -> None:
    if _holds_originals(tables.path.parent):
        raise DamagedError(tables.path, RESTORE)
    if not create:
        raise NoGalleryError(tables.path.parent)
    for statement in (*LASTING_TABLES, *COLLECTION_TABLES, *CASEWORK_TABLES):
        tables.execute(statement)
    tables.replace_settings({})
    tables.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _migrate(address: str, path: Path) -> None:
    """One transaction that touches no other file, so a kill leaves the old format or the new."""
    with _begun(address, path, write=True) as tables:
        if _format(tables) < FORMAT_VERSION:  # Unless another process was first
            migrate_from_format_1(tables)
            tables.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


@lru_cache(maxsize=COPIES_KEPT)
def _migrated_copy(address: str, path: Path, _stamp: object) -> tuple[str, sqlite3.Connection]:
    """The address of a copy in memory, and the connection that keeps it there."""
    copy = f"file:{uuid.uuid4().hex}?mode=memory&cache=shared"
    keeper = sqlite3.connect(copy, uri=True, check_same_thread=False)
    with _explained(path), closing(_connect(address)) as original:
        original.backup(keeper)
    _migrate(copy, path)
    return copy, keeper


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:  # The latter from a damaged schema
        primary_code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        # Our statements are fixed, so a plain error means that a table or column has gone.
        if primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise DamagedError(path, RESTORE) from error
        raise UnavailableError(f"cannot use {path}: {error}") from error
