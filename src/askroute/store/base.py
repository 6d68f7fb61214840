"""The contract that both stores keep."""

import errno
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from askroute.errors import ArchiveError, InputError, UnavailableError
from askroute.store.generations import Generation, Shelf
from askroute.store.sql import Sql
from askroute.store.transaction import FORMAT_VERSION, Transaction

LOCK_SECONDS = 60
"""How long a transaction waits for another."""


def disk_error(place: object, error: OSError) -> ArchiveError:
    found = f"{place} cannot be written or read: {error.strerror or error}."
    # numpy reports a short write with no error number.
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, None):
        return UnavailableError(f"{found} Free some disk space and try again.")
    return ArchiveError(f"{found} Check the path and its permissions.")


class Store(ABC):
    """Safe to share between threads. Each transaction has its own connection, so none can go stale."""

    location: str
    """For messages: it holds no password."""
    shelf: Shelf
    backups: Path
    """Where a forced rebuild exports the entries that it replaces."""
    remote = False
    available = True

    @abstractmethod
    def _transaction(self, *, write: bool) -> AbstractContextManager[Sql]:
        """Commit durably on leaving, or roll back on an error. Writers take turns."""

    @contextmanager
    def _checked(self, *, write: bool, create: bool = False) -> Iterator[Transaction]:
        try:
            with self._transaction(write=write) as sql:
                transaction = Transaction(sql)
                if sql.has_table("meta"):
                    self._check_version(transaction.get("format_version"))
                elif create:
                    transaction.create_tables()
                else:
                    raise self._absent()
                yield transaction
                if transaction.advanced:
                    self._committing(transaction)
        except UnicodeEncodeError as error:
            text = error.object[max(0, error.start - 20) : error.end + 20]
            raise InputError(
                f"The text {text!a} is not valid Unicode. Remove the broken character."
            ) from None

    def _check_version(self, version: object) -> None:
        if not isinstance(version, int):
            raise ArchiveError(f"{self.location} is not an askroute archive: it states no format version.")
        if version != FORMAT_VERSION:
            raise ArchiveError(
                f"{self.location} has archive format {version}, and this askroute reads format "
                f"{FORMAT_VERSION}. A newer format needs a newer askroute."
            )

    def read(self) -> AbstractContextManager[Transaction]:
        """One consistent view of the archive. Keep it short: in a folder, writers wait for it."""
        return self._checked(write=False)

    def write(self, *, create: bool = False) -> AbstractContextManager[Transaction]:
        """All of the block or none of it, durable on leaving. `create` makes the tables if need be."""
        return self._checked(write=True, create=create)

    def exists(self) -> bool:
        """Whether a build has finished here. For use inside `creating`."""
        with self._transaction(write=False) as sql:
            return sql.has_table("meta")

    @abstractmethod
    def _absent(self) -> ArchiveError:
        """The error for a database that has no tables."""

    @abstractmethod
    def _committing(self, transaction: Transaction) -> None:
        """The last step of a transaction that makes a new revision."""

    @abstractmethod
    def creating(self) -> AbstractContextManager[None]:
        """Claim a place that is free or already an archive. If the block fails, leave nothing new."""

    @abstractmethod
    def fit_lock(self, *, wait: bool) -> AbstractContextManager[bool]:
        """The right to make the next generation, among all processes. Yields whether it was had."""

    @abstractmethod
    def mark(self) -> bytes | None:
        """Stays the same until askers should read the store again. `None` if they always should.

        It never waits. Taken inside `read`, it belongs to that transaction's revision.
        """

    @abstractmethod
    def watch(self, on_revision: Callable[[int], None]) -> None:
        """If `mark` does not follow edits, keep reporting the revision from another thread until `close`."""

    @abstractmethod
    def keep(self, staged: Path, generation: Generation) -> None:
        """Store a model's files, ready for a transaction to switch to them. Needs the fit lock."""

    @abstractmethod
    def fetch(self, generation: Generation, *, thorough: bool = False) -> str | None:
        """See that a generation's files are on the shelf. Gives what is wrong with them, if anything."""

    @abstractmethod
    def compact(self) -> None:
        """Rewrite the database, so that no deleted text lingers in its free space."""

    @abstractmethod
    def close(self) -> None: ...
