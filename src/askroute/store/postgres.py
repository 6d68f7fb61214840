"""An archive in a schema of a PostgreSQL database. This machine keeps only a cache of the model files."""

import hashlib
import logging
import shutil
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg

from askroute.encoder.encoder import cache_folder
from askroute.errors import ArchiveError, AskrouteError, InputError, UnavailableError
from askroute.store import postgres_url
from askroute.store.base import LOCK_SECONDS, Store, disk_error
from askroute.store.generations import Generation, Shelf, list_files
from askroute.store.sql import Row, Sql
from askroute.store.transaction import Transaction

POLL_SECONDS = 0.1
_PART_BYTES = 4 * 2**20
_WRITE_LOCK, _FIT_LOCK = 1, 2
_log = logging.getLogger("askroute")


class _Postgres(Sql):
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def run(self, statement: str, *values: Any) -> list[Row]:
        cursor = self._connection.execute(statement.replace("?", "%s"), values)
        return cursor.fetchall() if cursor.description else []

    def scan(self, query: str, *values: Any) -> Iterable[Row]:
        # Rows wait in libpq's compact form, and become Python objects as they are taken.
        return self._connection.execute(query.replace("?", "%s"), values)

    def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        self._connection.cursor().executemany(statement.replace("?", "%s"), rows)

    def load(self, table: str, rows: Iterable[Row]) -> None:
        with self._connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def has_table(self, name: str) -> bool:
        return self.value("SELECT to_regclass(?) IS NOT NULL", name)


class PostgresStore(Store):
    remote = True

    def __init__(self, url: str) -> None:
        self._address = postgres_url.parse(url)
        self.location = self._address.shown
        name = hashlib.sha256(self.location.encode()).hexdigest()[:16]
        self.shelf = Shelf(cache_folder().parent.resolve() / "replicas" / name)
        self.backups = Path("askroute-replaced")
        digest = hashlib.sha256(f"askroute {self._address.schema}".encode()).digest()
        self._lock_space = int.from_bytes(digest[:4], signed=True)
        self._closed = threading.Event()

    @contextmanager
    def _connection(self) -> Iterator[psycopg.Connection[Any]]:
        """In autocommit mode. Errors lose their cause, whose text and attributes may hold the password."""
        failure: AskrouteError
        try:
            parameters: dict[str, Any] = self._address.parameters | {"client_encoding": "utf8"}
            with closing(psycopg.connect(autocommit=True, **parameters)) as connection:
                connection.execute(
                    f'SET search_path = "{self._address.schema}"; SET lock_timeout = {LOCK_SECONDS * 1000}'
                )
                yield connection
            return
        except psycopg.Error as error:
            failure = self._advice(error)
        except OSError as error:
            raise disk_error(error.filename or self.shelf.root, error) from error
        raise failure from None

    def _advice(self, error: psycopg.Error) -> AskrouteError:
        said = self._address.scrub(error.diag.message_primary or str(error)).rstrip(".")
        if isinstance(error, psycopg.DataError | psycopg.errors.ProgramLimitExceeded):
            return InputError(f"{self.location} cannot take that value: {said}.")
        if isinstance(error, psycopg.OperationalError | psycopg.errors.ReadOnlySqlTransaction):
            return UnavailableError(
                f"{self.location} is unavailable: {said}. Check the server and the URL, and try again."
            )
        return ArchiveError(f"{self.location} cannot be used: {said}. Check the URL and the user's rights.")

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[Sql]:
        with self._connection() as connection:
            if write:
                # The lock makes revisions commit in order. No setting may acknowledge an edit too early.
                connection.execute(
                    f"""BEGIN ISOLATION LEVEL READ COMMITTED;
                    SELECT set_config('synchronous_commit', 'on', true)
                        WHERE current_setting('synchronous_commit') = 'off';
                    SELECT pg_advisory_xact_lock({self._lock_space}, {_WRITE_LOCK})"""
                )
            else:
                connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield _Postgres(connection)
            connection.execute("COMMIT")

    def _absent(self) -> ArchiveError:
        return ArchiveError(
            f"{self.location} holds no archive. Make one with askroute build or askroute copy."
        )

    def _tables(self, sql: Sql) -> list[str]:
        return [
            row[0]
            for row in sql.run("SELECT tablename FROM pg_tables WHERE schemaname = ?", self._address.schema)
        ]

    def _committing(self, transaction: Transaction) -> None:
        if transaction.switched:
            hashes = list({digest for digest, _ in transaction.generation.files.values()})
            transaction.sql.run("DELETE FROM askroute_files WHERE hash <> ALL(?)", hashes)
            # Another refit may have deleted them, if a restart of the server released the fit lock.
            if transaction.sql.value("SELECT count(DISTINCT hash) FROM askroute_files") != len(hashes):
                raise UnavailableError(f"Another process refitted {self.location} meanwhile. Try again.")

    @contextmanager
    def creating(self) -> Iterator[None]:
        with self._transaction(write=False) as sql:
            tables = self._tables(sql)
        if tables and "askroute_files" not in tables:
            raise ArchiveError(
                f"{self.location} has other tables in schema {self._address.schema}, so nothing was written. "
                "Name an unused one by adding ?schema=NAME to the URL."
            )
        yield

    @contextmanager
    def fit_lock(self, *, wait: bool) -> Iterator[bool]:
        with self._connection() as connection:
            key = f"({self._lock_space}, {_FIT_LOCK})"
            while not (held := _Postgres(connection).value(f"SELECT pg_try_advisory_lock{key}")) and wait:
                time.sleep(0.2)
            yield held
            with suppress(psycopg.Error):  # closing releases it too, but a moment later
                connection.execute(f"SELECT pg_advisory_unlock{key}")

    def mark(self) -> bytes | None:
        return b""

    def watch(self, on_revision: Callable[[int], None]) -> None:
        # Held weakly, so that the thread ends with an archive that is dropped without being closed.
        listener = weakref.WeakMethod(on_revision)
        threading.Thread(target=self._poll, args=(listener,), name="askroute-watch", daemon=True).start()

    def _poll(self, listener: "weakref.WeakMethod[Callable[[int], None]]") -> None:
        def wanted(after: float) -> bool:
            return not self._closed.wait(after) and listener() is not None

        while wanted(0 if self.available else 3 * POLL_SECONDS):
            try:
                with self._connection() as connection:
                    while wanted(POLL_SECONDS):
                        revision = _Postgres(connection).value(
                            "SELECT value FROM meta WHERE name = 'revision'"
                        )
                        if not self.available:
                            _log.warning("%s is available again.", self.location)
                        self.available = True
                        if tell := listener():
                            tell(int(revision))
                        del tell
            except Exception as error:  # whatever it was, a replica must not stop following the database
                if self.available:
                    _log.warning("Answering from the cached model. %s", error)
                self.available = False

    def keep(self, staged: Path, generation: Generation) -> None:
        with self._transaction(write=True) as sql:
            if not sql.has_table("askroute_files"):
                if sql.value("SELECT to_regnamespace(?) IS NULL", f'"{self._address.schema}"'):
                    sql.run(f'CREATE SCHEMA "{self._address.schema}"')
                sql.run(
                    """CREATE TABLE askroute_files
                    (hash TEXT, part INTEGER, data BYTEA, PRIMARY KEY (hash, part))"""
                )
                # Weights do not compress.
                sql.run("ALTER TABLE askroute_files ALTER data SET STORAGE EXTERNAL")
        # Outside the write lock, so that edits go on during the upload.
        with self._connection() as connection, connection.transaction():
            sql = _Postgres(connection)
            sound = {
                (row[0], row[1]): row[2]
                for row in sql.run("SELECT hash, part, sha256(data) FROM askroute_files")
            }
            for name, (digest, size) in generation.files.items():
                with (staged / name).open("rb") as file:
                    for part in range(size // _PART_BYTES + 1):
                        data = file.read(_PART_BYTES)
                        if sound.get((digest, part)) != hashlib.sha256(data).digest():
                            upsert = "ON CONFLICT (hash, part) DO UPDATE SET data = excluded.data"
                            sql.run(
                                f"INSERT INTO askroute_files VALUES (?, ?, ?) {upsert}", digest, part, data
                            )
            self.shelf.place(staged, generation)

    def fetch(self, generation: Generation, *, thorough: bool = False) -> str | None:
        folder = self.shelf.folder(generation)
        if folder.exists():
            if self.shelf.damage(generation, thorough=thorough) is None:
                return None
            shutil.rmtree(folder, ignore_errors=True)
        with self._connection() as connection, self.shelf.staging() as staged:
            for name, (digest, size) in generation.files.items():
                if not (staged / name).resolve().is_relative_to(staged):
                    return f"{name!r} is not a path inside the model"
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                with (staged / name).open("wb") as file:
                    query = "SELECT data FROM askroute_files WHERE hash = %s AND part = %s"
                    for part in range(size // _PART_BYTES + 1):
                        file.writelines(
                            row[0] for row in connection.execute(query, (digest, part), binary=True)
                        )
            for name, found in list_files(staged).items():
                if found != generation.files.get(name):
                    return f"{name} has changed"
            self.shelf.place(staged, generation)
        return None

    def compact(self) -> None:
        with self._connection() as connection:
            # ANALYZE, because the planner's statistics hold sample values.
            for table in self._tables(_Postgres(connection)):
                connection.execute(f'VACUUM (FULL, ANALYZE) "{table}"')

    def close(self) -> None:
        self._closed.set()
