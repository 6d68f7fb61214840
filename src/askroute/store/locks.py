"""Locks between processes, which end when their holder does.

SQLite takes them on an empty file. That gives shared as well as exclusive locks, between threads as
well as processes, on every system.
"""

import sqlite3
import weakref
from pathlib import Path


def sqlite_code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, or 0 for an error that Python's wrapper raised."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class FileLock:
    """A lock that is held, until `release` or until the object is dropped."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.release = weakref.finalize(self, connection.close)


def try_lock(path: Path, *, shared: bool = False, seconds: float = 0) -> FileLock | None:
    """Lock a file, or give `None` if others keep it locked for that long."""
    uri = f"{path.as_uri()}?mode={'ro' if shared else 'rwc'}"
    connection = sqlite3.connect(
        uri, uri=True, timeout=seconds, isolation_level=None, check_same_thread=False
    )
    lock = FileLock(connection)
    try:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN" if shared else "BEGIN EXCLUSIVE")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except sqlite3.Error as error:
        lock.release()
        if sqlite_code(error) == sqlite3.SQLITE_BUSY:
            return None
        raise
    return lock
