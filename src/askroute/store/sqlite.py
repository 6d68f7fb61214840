"""An archive in a folder.

SQLite keeps a rollback journal here, not a write-ahead log. At rest the database is then one file,
which can be read from a read-only or a full disk and holds no old pages. Askers do not wait for
writers all the same, because they watch a few memory-mapped bytes and not the database.
"""

import mmap
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from askroute.errors import ArchiveError, AskrouteError, UnavailableError
from askroute.store.base import LOCK_SECONDS, Store, disk_error
from askroute.store.generations import Generation, Shelf
from askroute.store.locks import sqlite_code, try_lock
from askroute.store.sql import Row, Sql
from askroute.store.transaction import Transaction

DATABASE = "askroute.sqlite"
_MARK = "changed"
_FIT_LOCK = "fit.lock"


class _Sqlite(Sql):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._scans: list[sqlite3.Cursor] = []

    def run(self, statement: str, *values: Any) -> list[Row]:
        return self._connection.execute(statement, values).fetchall()

    def scan(self, query: str, *values: Any) -> Iterable[Row]:
        self._scans.append(self._connection.execute(query, values))
        return self._scans[-1]

    def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        self._connection.executemany(statement, rows)

    def load(self, table: str, rows: Iterable[Row]) -> None:
        rest = iter(rows)
        if (first := next(rest, None)) is not None:
            self.run_many(f"INSERT INTO {table} VALUES ({','.join('?' * len(first))})", chain([first], rest))

    def has_table(self, name: str) -> bool:
        return bool(self.run("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def lower_for(self, sought: str) -> str:
        # SQLite's own is quick but knows only ASCII, which is enough for English and Korean.
        if all(letter.isascii() or letter.lower() == letter.upper() for letter in sought):
            return "lower"
        self._connection.create_function("unicode_lower", 1, str.lower)
        return "unicode_lower"

    def close(self) -> None:
        # A scan that was left unfinished would keep the file locked after its connection had closed.
        for cursor in self._scans:
            cursor.close()


class FolderStore(Store):
    def __init__(self, path: Path) -> None:
        self.location = str(path)
        self._folder = Path(os.path.realpath(path.expanduser()))
        self._database = self._folder / DATABASE
        self.shelf = Shelf(self._folder / "models")
        self.backups = self._folder / "replaced"
        self._mark: mmap.mmap | None = None
        self._map_again_at = 0.0

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn what the disk or SQLite reports into advice."""
        try:
            yield
        except OSError as error:
            raise disk_error(self.location, error) from error
        except sqlite3.Error as error:
            raise self._advice(error) from error

    def _advice(self, error: sqlite3.Error) -> ArchiveError:
        code = sqlite_code(error)
        if code == sqlite3.SQLITE_BUSY:
            return UnavailableError(f"{self.location} was locked by another process for too long. Try again.")
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return UnavailableError(
                f"{self.location} cannot be written: {error}. Free some disk space and try again."
            )
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            return ArchiveError(
                f"{self.location} is read-only or cannot be opened: {error}. "
                "Check the folder's permissions and the disk's free space."
            )
        return ArchiveError(
            f"The database of {self.location} is damaged: {error}. "
            "Restore the folder from a backup, or build again into a new folder."
        )

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._explained():
            if not self._database.is_file():
                raise self._not_an_archive()
            uri = f"{self._database.as_uri()}?mode=rw"  # SQLite falls back to reading a protected file
            with closing(
                sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None)
            ) as opened:
                yield opened

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[Sql]:
        with self._connection() as connection:
            if write:
                for pragma in ("synchronous = EXTRA", "secure_delete = ON", "cache_size = -200000"):
                    connection.execute(f"PRAGMA {pragma}")
            # Exclusive from the start, so that a writer has done its waiting before it changes the mark.
            connection.execute("BEGIN EXCLUSIVE" if write else "BEGIN")
            with closing(_Sqlite(connection)) as sql:
                yield sql
            connection.execute("COMMIT")

    def _not_an_archive(self) -> ArchiveError:
        if not self._folder.exists():
            found = "does not exist"
        elif self._folder.is_dir():
            found = f"is not an askroute archive: it has no {DATABASE}"
        else:
            found = "is not an askroute archive: it is a file, and an archive is a folder"
        return ArchiveError(f"{self.location} {found}. Make an archive with: askroute build FILE -o ARCHIVE")

    def _absent(self) -> ArchiveError:
        return ArchiveError(
            f"{self.location} is not an archive yet: its first build has not finished. "
            "Wait for that build, or run it again."
        )

    def _committing(self, transaction: Transaction) -> None:
        # Before the commit, so that a crash can only make askers look when they need not.
        path = self._folder / _MARK
        with path.open("r+b" if path.exists() else "wb") as file:  # never truncated: askers have it mapped
            file.write(os.urandom(8))

    def mark(self) -> bytes | None:
        # Mapped afresh each second, in case another archive has been moved into this one's place.
        if self._mark is None or time.monotonic() > self._map_again_at:
            self._map_again_at = time.monotonic() + 1
            # If the file was lost in copying, askers read the database until an edit restores it.
            with suppress(OSError, ValueError), (self._folder / _MARK).open("rb") as file:
                self._mark = mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ)
        mapped = self._mark
        return None if mapped is None else mapped[:]

    def watch(self, on_revision: Callable[[int], None]) -> None:
        """The mark follows every edit."""

    @contextmanager
    def creating(self) -> Iterator[None]:
        with self._explained():
            made = [path for path in (self._folder, *self._folder.parents) if not path.exists()]
            if (
                not made
                and not self._database.is_file()
                and (self._folder.is_file() or any(self._folder.iterdir()))
            ):
                raise ArchiveError(
                    f"{self.location} exists and is not an askroute archive, so nothing was written. "
                    "Name a new or empty folder."
                )
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._database.exists():
                sqlite3.connect(self._database).close()
        try:
            yield
        except BaseException:
            with suppress(OSError, AskrouteError, sqlite3.Error):
                self._abandon(made)
            raise

    def _abandon(self, made: list[Path]) -> None:
        """Undo `creating`, unless there is an archive here or another process is making one."""
        lock = None if self.exists() else try_lock(self._folder / _FIT_LOCK)
        if lock is None or self.exists():
            return
        shutil.rmtree(self.shelf.root, ignore_errors=True)
        lock.release()
        for name in (_MARK, _FIT_LOCK, DATABASE):
            (self._folder / name).unlink(missing_ok=True)
        for folder in made:
            folder.rmdir()

    @contextmanager
    def fit_lock(self, *, wait: bool) -> Iterator[bool]:
        with self._explained():
            self._current()  # a newer format is refused before anything is written
            # Short waits, since Ctrl-C cannot interrupt SQLite's.
            while not (lock := try_lock(self._folder / _FIT_LOCK, seconds=0.2 if wait else 0.02)) and wait:
                pass
            if lock is None:
                yield False
                return
            try:
                self.shelf.tidy(self._current(), sole_writer=True)
                yield True
            finally:
                with suppress(AskrouteError):
                    self.shelf.tidy(self._current(), sole_writer=True)
                lock.release()

    def _current(self) -> Generation | None:
        if not self.exists():
            return None
        with self.read() as transaction:
            return transaction.generation

    def keep(self, staged: Path, generation: Generation) -> None:
        self.shelf.place(staged, generation)

    def fetch(self, generation: Generation, *, thorough: bool = False) -> str | None:
        with self._explained():
            return self.shelf.damage(generation, thorough=thorough)

    def compact(self) -> None:
        with self._connection() as connection:
            connection.execute("VACUUM")

    def close(self) -> None:
        self._mark = None
