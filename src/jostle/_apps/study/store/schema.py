"""Opening the file: its tables, its version, and the settings that make a commit last."""

import sqlite3
from pathlib import Path

from jostle._core.errors import FormatError

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"JSTL", "big")

_TABLES = (
    # Each state of the design's file that was served, and what of it the answers depend on.
    """CREATE TABLE revisions (
        number INTEGER PRIMARY KEY, file BLOB NOT NULL, outline TEXT NOT NULL, served REAL NOT NULL
    )""",
    # AUTOINCREMENT, so that a deleted participant's name is never given to another.
    """CREATE TABLE participants (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        source TEXT NOT NULL CHECK (source IN ('person', 'preview', 'simulated')),
        steps INTEGER NOT NULL, slot INTEGER NOT NULL, levels TEXT NOT NULL, draft INTEGER NOT NULL,
        external_id TEXT, external_study TEXT, external_session TEXT,
        done INTEGER NOT NULL DEFAULT 0, started REAL NOT NULL, seen REAL NOT NULL,
        UNIQUE (source, external_id)
    )""",
    # The SHA-256 of each secret by which a browser is known.
    """CREATE TABLE keys (
        digest TEXT PRIMARY KEY,
        participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE
    )""",
    """CREATE TABLE steps (
        participant INTEGER NOT NULL REFERENCES participants ON DELETE CASCADE,
        step INTEGER NOT NULL, received REAL NOT NULL, revision INTEGER REFERENCES revisions,
        frames INTEGER, dropped_frames INTEGER, plays INTEGER, sync_error_ms REAL, hidden_ms REAL,
        video_px INTEGER,
        PRIMARY KEY (participant, step)
    )""",
    """CREATE TABLE answers (
        participant INTEGER NOT NULL, step INTEGER NOT NULL, position INTEGER NOT NULL,
        question TEXT NOT NULL, kind TEXT NOT NULL, response TEXT NOT NULL, value REAL,
        phase TEXT NOT NULL, task TEXT NOT NULL, block INTEGER, trial INTEGER, repetition INTEGER,
        factors TEXT NOT NULL, item TEXT NOT NULL, place INTEGER, stimulus TEXT NOT NULL,
        correct INTEGER, rt_ms REAL,
        PRIMARY KEY (participant, step, position),
        FOREIGN KEY (participant, step) REFERENCES steps ON DELETE CASCADE
    )""",
    "CREATE INDEX failed_checks ON answers (participant) WHERE correct = 0",
    "CREATE INDEX keys_of ON keys (participant)",
)


def is_database(path: Path) -> bool:
    """Whether a file starts as SQLite's do."""
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    """A connection on which transactions are explicit. Raises sqlite3's errors, and ours."""
    if not create and not path.is_file():
        raise FormatError(f"{path}: there is no such file; `jostle study serve` makes it")
    connection = sqlite3.connect(path, timeout=20, isolation_level=None, check_same_thread=False)
    try:
        connection.row_factory = sqlite3.Row
        # macOS flushes a drive's own cache only with fullfsync.
        for setting in ("synchronous=FULL", "fullfsync=ON", "secure_delete=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {setting}")
        if create:
            _create_if_empty(connection)
        _check_version(connection, path)
        if create:  # each time, as a restored backup has no log
            connection.execute("PRAGMA journal_mode=WAL")
    except BaseException:
        connection.close()
        raise
    return connection


def _create_if_empty(connection: sqlite3.Connection) -> None:
    if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for table in _TABLES:
            connection.execute(table)
        connection.execute(f"PRAGMA application_id={_APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version={VERSION}")


def _check_version(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise FormatError(f"{path}: it is not the database of a jostle study; check the path")
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        raise FormatError(
            f"{path}: it has schema version {version}, and this jostle reads up to {VERSION}; "
            "update jostle"
        )
