"""Erasing entries for good, with every copy of their text that an archive keeps."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from askroute import formats
from askroute.archive.edits import Selection, folded, nothing_matches
from askroute.archive.fitting import refit
from askroute.archive.results import Change
from askroute.errors import ArchiveError, AskrouteError
from askroute.formats import ids
from askroute.records import Entry
from askroute.store import Store, Transaction
from askroute.store.entries import answer_texts
from askroute.text.privacy import mask

QUOTED_FROM = 16
"""A purged text of this many bytes is sought inside other texts. A shorter one, like "Yes.", only whole."""


@dataclass
class _Erased:
    """What is to go, and the test for a copy of it."""

    entry_ids: set[str]
    answer_ids: set[str]
    whole: set[str]
    quoted: set[str]

    def is_entry(self, entry: Entry) -> bool:
        """By text too, since an earlier build may have given it other ids."""
        named = entry.id in self.entry_ids or entry.answer_id in self.answer_ids
        return named or not self.whole.isdisjoint(map(folded, (entry.question, entry.answer)))

    def is_in(self, *texts: str | None) -> bool:
        return any(
            text in self.whole or any(part in text for part in self.quoted) for text in map(folded, texts)
        )


def _erased(
    transaction: Transaction, selection: Selection, chosen: list[Entry], past: list[Entry]
) -> _Erased:
    """Called once the chosen entries have gone. An answer that still has other questions stays."""
    answers = set(answer_texts(chosen))
    erased = _Erased(
        {e.id for e in chosen}, answers - transaction.entries.answers(answers).keys(), set(), set()
    )
    erased.entry_ids |= {
        old for old, new in transaction.entries.successors().items() if new in erased.entry_ids
    }
    versions = [*chosen, *filter(erased.is_entry, past)]
    texts = {entry.question for entry in versions}
    texts |= {entry.answer for entry in versions if entry.answer and entry.answer_id in erased.answer_ids}
    erased.whole = {folded(form) for text in texts if text for form in (text, mask(text))}
    erased.quoted = {text for text in erased.whole if len(text.encode()) >= QUOTED_FROM}
    if selection.mentioning:
        erased.quoted.add(selection.mentioning)
    return erased


def _erase_lessons(transaction: Transaction, erased: _Erased) -> tuple[int, int]:
    """Gives the number of tickets erased, and that of labelled and queued questions."""
    tickets = [t.id for t in transaction.tickets.all() if erased.is_in(t.question, t.reply)]
    transaction.tickets.delete(tickets)
    labels = [
        label.question
        for label in transaction.traffic.all()
        if erased.is_in(label.question) or not erased.answer_ids.isdisjoint(label.answer_ids)
    ]
    transaction.traffic.delete(labels)
    queued = transaction.queue.take(
        [q.id for q in transaction.queue.asked_since(0) if erased.is_in(q.question)]
    )
    return len(tickets), len(labels) + len(queued)


def _tombstones(entries: Iterable[Entry]) -> Iterable[Entry]:
    """Each entry under its own ids and those that a file would give it, so that sync leaves it out."""
    for entry in entries:
        yield entry
        if entry.answer:
            yield Entry(ids.entry_id(entry.question, ids.answer_id(entry.answer), entry.category), "")


def purge(store: Store, selection: Selection) -> Change:
    """Erase what is selected, also if it was removed earlier. If cut short, it can be run again."""
    with store.fit_lock(wait=True):
        # A folder's own exports. Those of a database went to the user's directory, and are theirs.
        paths: list[Path] = [] if store.remote else sorted(store.backups.glob("*.jsonl"))
        exports = {
            path: formats.read_entries(path, formats.ReadOptions(allow_personal_details=True)).entries
            for path in paths
            if path.stat().st_size
        }
        with store.write() as transaction:
            change, erased = _erase(transaction, selection, [e for each in exports.values() for e in each])
            for path, entries in exports.items():
                if kept := [e for e in entries if not erased.is_entry(e)]:
                    formats.write_entries(kept, path)
                else:
                    path.unlink()
        try:
            refit(store)
            store.compact()
        except AskrouteError as error:
            raise ArchiveError(
                f"The entries were removed, but the model files of {store.location} may still hold their "
                f"text. {error} Then purge them again."
            ) from error
    return change


def _erase(transaction: Transaction, selection: Selection, exported: list[Entry]) -> tuple[Change, _Erased]:
    table = transaction.entries
    past = [entry for snapshot in transaction.snapshots.all() for entry in snapshot.entries] + exported
    candidates, removed = selection.candidates(transaction), table.removed()
    selection.check_ids([*candidates, *past, *removed])
    live = [entry for entry in candidates if entry in selection]
    table.apply([], live)

    # An old version of an entry goes too, but not the entry itself if it has since been edited clean.
    old = [entry for entry in (*past, *removed) if entry in selection]
    erased = _erased(transaction, selection, [*live, *old], past)
    tickets, others = _erase_lessons(transaction, erased)
    unfinished = transaction.get("purged_at", 0) > transaction.generation.revision
    if not (live or old or tickets or others or unfinished or selection.mentioning):
        raise nothing_matches()
    transaction.snapshots.forget(erased.is_entry)
    table.mark_purged(_tombstones([*old, *live]))
    transaction.set("purged_at", transaction.revision)
    return Change(removed=len(live), tickets=tickets), erased
