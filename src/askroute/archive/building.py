"""Making an archive: from a reading of the user's files, or as a copy of another."""

import shutil
import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from askroute import formats
from askroute.archive.fitting import Basis, stored_settings, switching
from askroute.archive.live import damaged
from askroute.archive.sync import remember
from askroute.errors import ArchiveError
from askroute.progress import task
from askroute.records import Entry, Ticket
from askroute.settings import Settings
from askroute.store import Store, Transaction


def known_columns(store: Store) -> dict[str, Any]:
    """The column names that the archive about to be replaced was read with."""
    if not store.exists():
        return {}
    with store.read() as transaction:
        return transaction.get("columns")


def build(
    store: Store, reading: "formats.Reading", settings: Settings, tickets: Sequence[Ticket], *, force: bool
) -> Path | None:
    """Make or replace the archive in one transaction. Gives the export of any edits that `force` dropped."""
    entries, backup = reading.entries, None
    with store.fit_lock(wait=True):
        basis = Basis(settings, entries)
        if store.exists():
            with store.read() as transaction:
                if not force:
                    _refuse_to_lose_edits(store, transaction, entries)
                basis = replace(Basis.read(transaction, entries), settings=settings)
        basis.add_tickets(tickets)

        with switching(store, basis) as (transaction, generation), task("Storing the entries"):
            # Checked again, for edits made during the fit.
            if not force:
                _refuse_to_lose_edits(store, transaction, entries)
            elif transaction.entries.count_changes(since=0):
                backup = _export(store, transaction)
            transaction.entries.replace_all(entries)
            transaction.snapshots.clear()
            remember(transaction, reading)
            transaction.set("columns", reading.columns)
            transaction.switch_to(replace(generation, revision=transaction.revision, build=uuid.uuid4().hex))
    return backup


def _export(store: Store, transaction: Transaction) -> Path:
    store.backups.mkdir(parents=True, exist_ok=True)
    path = store.backups / f"entries-{datetime.now(UTC):%Y%m%d-%H%M%S}-{transaction.revision}.jsonl"
    formats.write_entries(
        list(transaction.entries.scan()), path, stored_settings(transaction).category_separator
    )
    return path


def _lost_edits(transaction: Transaction, entries: Sequence[Entry]) -> list[str]:
    """The changes since the last build that `entries` would undo, in words."""
    put, dropped = transaction.entries.changed_since(0)
    if not put and not dropped:
        return []
    # By content, since a file with no answer_id column gives a reworded answer a new id.
    coming = {(e.question, e.answer or e.answer_id, e.category): e for e in entries}
    lost = []
    for entry in put:
        twin = coming.get((entry.question, entry.answer or entry.answer_id, entry.category))
        if twin is None or not all(twin.metadata.get(key) == value for key, value in entry.metadata.items()):
            lost.append(f"{entry.question[:60]!r} was added or changed")
    gone = set(dropped)
    asked = {e.question for snapshot in transaction.snapshots.all() for e in snapshot.entries if e.id in gone}
    if asked:
        asked -= {entry.question for entry in transaction.entries.scan()}
    return lost + [f"{e.question[:60]!r} was removed" for e in entries if e.id in gone or e.question in asked]


def _refuse_to_lose_edits(store: Store, transaction: Transaction, entries: Sequence[Entry]) -> None:
    if lost := _lost_edits(transaction, entries):
        raise ArchiveError(
            f"Building over {store.location} would lose edits made since its last build: "
            f"{lost[0]}{f', and {len(lost) - 1:,} more' if lost[1:] else ''}. "
            f"To apply the file's changes and keep those edits, run: askroute sync {store.location} FILE. "
            "Or add --force, which exports the old entries first."
        )


def copy(source: Store, target: Store) -> None:
    """Copy every table, and the current model, to a place that holds no archive yet."""
    with target.creating(), target.fit_lock(wait=True), task("Copying the archive"):
        if target.exists():
            raise ArchiveError(
                f"{target.location} is already an archive, so nothing was copied. Name a new place."
            )
        while not _copied(source, target):
            pass


def _copied(source: Store, target: Store) -> bool:
    """False if the source was refitted while its model was being copied."""
    with source.read() as transaction:
        generation = transaction.generation
    problem = source.fetch(generation, thorough=True)
    if problem is None:
        lease = source.shelf.lease(generation)
        with target.shelf.staging() as staged:
            for name in generation.files:
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source.shelf.folder(generation) / name, staged / name)
            target.keep(staged, generation)
        del lease
    with source.read() as original:
        if original.generation != generation:
            return False
        if problem is not None:
            raise damaged(source, problem)
        with target.write(create=True) as duplicate:
            duplicate.copy_from(original)
    return True
