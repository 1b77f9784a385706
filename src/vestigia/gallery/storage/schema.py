"""The catalogue's tables.

SQLite notices damage to its own structure but not to values, so they carry checksums.
"""

import zlib
from pathlib import Path

from vestigia.gallery.storage.files import DamagedError

FORMAT_VERSION = 2
RESTORE = "restore it from a copy (the folder 'originals' still holds every enrolled file)"

# As in format 1.
LASTING_TABLES = (
    # One row. It lists the gallery's segments, so a lost row of that table is noticed too.
    "CREATE TABLE settings (value BLOB NOT NULL, checksum INTEGER NOT NULL)",
    """CREATE TABLE history (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, action TEXT NOT NULL, detail TEXT NOT NULL)""",
)
COLLECTION_TABLES = (
    # Subjects that share a `pattern` take one place in a ranking.
    """CREATE TABLE subjects (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, pattern INTEGER,
        checksum INTEGER NOT NULL)""",
    "CREATE INDEX subjects_by_pattern ON subjects (pattern) WHERE pattern IS NOT NULL",
    # A sample's checksum also covers its images and its cells.
    """CREATE TABLE samples (
        id INTEGER PRIMARY KEY, subject INTEGER NOT NULL, name TEXT NOT NULL,
        content TEXT NOT NULL, checksum INTEGER NOT NULL)""",
    "CREATE INDEX samples_by_subject ON samples (subject, name)",
    "CREATE INDEX samples_by_content ON samples (content)",
    """CREATE TABLE images (
        sample INTEGER NOT NULL, position INTEGER NOT NULL, sha256 TEXT NOT NULL, ppi REAL,
        metadata TEXT NOT NULL, PRIMARY KEY (sample, position)) WITHOUT ROWID""",
    "CREATE INDEX images_by_sha256 ON images (sha256)",
    # `total` is the sum of `cell_weight` over a column, which verifies it when a filter reads it.
    """CREATE TABLE columns (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, total INTEGER NOT NULL,
        checksum INTEGER NOT NULL)""",
    """CREATE TABLE cells (
        sample INTEGER NOT NULL, field INTEGER NOT NULL, text TEXT NOT NULL,
        PRIMARY KEY (sample, field)) WITHOUT ROWID""",
    "CREATE INDEX cells_by_text ON cells (field, text)",
    """CREATE TABLE segments (
        file TEXT PRIMARY KEY, checksum INTEGER NOT NULL, members BLOB NOT NULL,
        layout BLOB NOT NULL)""",
)
# `case_index` derives these from the history, and `check` derives them again.
CASE_INDEX_TABLES = (
    """CREATE TABLE cases (
        key TEXT PRIMARY KEY, number TEXT NOT NULL, closed INTEGER NOT NULL,
        last_event INTEGER NOT NULL) WITHOUT ROWID""",
    "CREATE INDEX cases_by_event ON cases (last_event)",
    """CREATE TABLE searches (
        event INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, case_key TEXT NOT NULL,
        probe TEXT NOT NULL, time TEXT NOT NULL)""",
    "CREATE INDEX searches_by_case ON searches (case_key)",
    """CREATE TABLE search_events (
        search TEXT, event INTEGER, PRIMARY KEY (search, event)) WITHOUT ROWID""",
    """CREATE TABLE case_events (
        case_key TEXT, event INTEGER, PRIMARY KEY (case_key, event)) WITHOUT ROWID""",
    """CREATE TABLE case_terms (
        text TEXT, case_key TEXT, PRIMARY KEY (text, case_key)) WITHOUT ROWID""",
    """CREATE TABLE terms (
        field TEXT, text TEXT, search_event INTEGER,
        PRIMARY KEY (field, text, search_event DESC)) WITHOUT ROWID""",
    "CREATE TABLE probes (file TEXT, search TEXT, PRIMARY KEY (file, search)) WITHOUT ROWID",
    "CREATE INDEX probes_by_search ON probes (search)",
    """CREATE TABLE plates (
        source TEXT, file TEXT, search TEXT NOT NULL, PRIMARY KEY (source, file)) WITHOUT ROWID""",
)
CASEWORK_TABLES = (
    "CREATE TABLE chain (event INTEGER PRIMARY KEY, digest TEXT NOT NULL, link TEXT NOT NULL)",
    # Work in hand, which is no part of the record.
    """CREATE TABLE drafts (
        search TEXT, name TEXT, revision INTEGER NOT NULL, value TEXT NOT NULL,
        PRIMARY KEY (search, name))""",
    *CASE_INDEX_TABLES,
)
TOTAL_MODULUS = 2**61 - 1  # A prime that SQLite's integers hold


def checksum(*values: bytes) -> int:
    found = 0
    for value in values:
        found = zlib.crc32(value, found)
    return found


def row_checksum(*fields: object) -> int:
    return zlib.crc32(ascii(fields).encode())


def cell_weight(text: str, sample: int) -> int:
    return (zlib.crc32(text.encode()) + 1) * sample


def verified(path: Path, row: tuple[object, ...] | None, key: bytes = b"") -> list[bytes]:
    """The blobs that follow a row's checksum."""
    stored, *values = row or (None,)
    blobs = [value for value in values if isinstance(value, bytes)]
    if not blobs or blobs != values or checksum(key, *blobs) != stored:
        raise DamagedError(path, RESTORE)
    return blobs
