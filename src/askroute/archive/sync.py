"""Applying a file's changes since it was last read, and keeping what that needs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from askroute import formats
from askroute.archive.edits import rewrite
from askroute.archive.fitting import stored_settings
from askroute.archive.merge import Merge
from askroute.archive.results import SyncResult
from askroute.archive.values import content, identified
from askroute.errors import InputError
from askroute.records import Entry
from askroute.store import Transaction
from askroute.store.snapshots import Snapshot

ROWS = "(rows)"
"""The name of a source that is not a file."""


def _by_source(reading: "formats.Reading") -> dict[str, list[Entry]]:
    if len(reading.files) <= 1:
        return {next((str(Path(name).resolve()) for name in reading.files), ROWS): reading.entries}
    entries = {entry.id: entry for entry in reading.entries}
    return {str(Path(name).resolve()): [entries[key] for key in keys] for name, keys in reading.files.items()}


def remember(transaction: Transaction, reading: "formats.Reading") -> None:
    """Keep a reading as the base of later syncs."""
    for source, entries in _by_source(reading).items():
        transaction.snapshots.save(Snapshot(source, source, entries))


def _followed(entries: Sequence[Entry], became: dict[str, str]) -> list[Entry]:
    return [replace(entry, id=became[entry.id]) if entry.id in became else entry for entry in entries]


def _earlier(source: str, entries: Sequence[Entry], snapshots: Sequence[Snapshot]) -> Snapshot:
    """The last reading of this file. Under a new path it is known by holding most of the same questions."""
    for snapshot in snapshots:
        if snapshot.source == source:
            return snapshot
    questions = {entry.question for entry in entries}
    best, most = Snapshot(source, source, []), 0
    for snapshot in snapshots:
        shared = sum(entry.question in questions for entry in snapshot.entries)
        alike = 2 * shared >= len(snapshot.entries) or Path(snapshot.source).name == Path(source).name
        if alike and shared > most:
            best, most = snapshot, shared
    return best


def sync(
    transaction: Transaction, reading: "formats.Reading", *, complete: bool, dry_run: bool
) -> SyncResult:
    if not reading.entries:
        raise InputError("There are no rows to sync, so nothing was changed. Give the whole table.")
    files, became = _by_source(reading), transaction.entries.successors()
    snapshots = [old._replace(entries=_followed(old.entries, became)) for old in transaction.snapshots.all()]
    bases = {source: _earlier(source, entries, snapshots) for source, entries in files.items()}
    origins = {base.origin for base in bases.values()}
    others = {other.origin: other for other in reversed(snapshots) if other.origin not in origins}
    merge = Merge(
        list({content(entry): entry for base in bases.values() for entry in base.entries}.values()),
        reading.entries,
        list(transaction.entries.scan()),
        separator=stored_settings(transaction).category_separator,
        purged=transaction.entries.removed(purged=True),
        elsewhere={entry.id for other in others.values() for entry in other.entries},
        complete=complete,
    )
    result = replace(merge.result, reading=reading, updated=list(map(identified, merge.result.updated)))
    if dry_run:
        return result

    rewrite(transaction, [*merge.result.updated, *result.added], result.removed)
    became = {old.id: new.id for old, new in zip(merge.result.updated, result.updated, strict=True)}
    for source, entries in files.items():
        had = {entry.id for entry in bases[source].entries}
        rows = [merge.rows[entry.id] for entry in entries if entry.id in merge.rows]
        rows += [entry for entry in merge.kept if entry.id in had]
        transaction.snapshots.save(Snapshot(source, bases[source].origin, _followed(rows, became)))
    transaction.set("columns", transaction.get("columns") | reading.columns)
    return result
