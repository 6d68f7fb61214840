"""Adding, changing and selecting entries, each inside the caller's transaction."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from askroute.archive.results import Change
from askroute.archive.values import check_found, free_answer_id, id_list, identified
from askroute.errors import InputError, NotFoundError
from askroute.formats import ids
from askroute.records import Category, Entry, metadata_matches
from askroute.store import Transaction
from askroute.store.entries import answer_texts
from askroute.text.normal import normalise


def folded(text: str | None) -> str:
    return normalise(text or "").casefold()


def add(transaction: Transaction, entries: Sequence[Entry]) -> Change:
    """Store the entries that are new, and any new metadata of the others."""
    table = transaction.entries
    texts = table.answers(answer_texts(entries))
    stored = {entry.id: entry for entry in table.with_ids(entry.id for entry in entries)}
    change = Change()
    for entry in entries:
        twin = stored.get(entry.id)
        # The stored text wins: it may have been edited since these rows were read.
        answer = texts.get(entry.answer_id or "") or entry.answer
        new = replace(entry, answer=answer, metadata={**(twin or entry).metadata, **entry.metadata})
        if new == twin:
            change.unchanged += 1
        else:
            change.added += twin is None
            change.updated += twin is not None
            change.entries.append(new)
    table.apply(change.entries)
    return change


def rewrite(transaction: Transaction, edited: Sequence[Entry], removed: Sequence[Entry] = ()) -> list[Entry]:
    """Store entries that come under their old ids, and give them under their new. Repeats merge."""
    became = {entry.id: identified(entry) for entry in edited}
    put = {entry.id: entry for entry in became.values()}
    moved = {old: new.id for old, new in became.items() if old not in put}
    dropped = [*transaction.entries.with_ids(moved), *(entry for entry in removed if entry.id not in put)]
    transaction.entries.apply(list(put.values()), dropped, moved)
    return list(put.values())


def id_for_answer(transaction: Transaction, text: str) -> str:
    """That of the stored answer with this text, or else a new one."""
    answers = transaction.entries.answers()
    same = (key for key, stored in answers.items() if stored == text)
    return min(same, default=None) or free_answer_id(ids.answer_id(text), answers)


def edit(
    transaction: Transaction,
    answer_id: str | None,
    entry_id: str | None,
    *,
    answer: str | None,
    question: str | None,
    category: Category | None,
) -> Change:
    """Change one entry, or with no `entry_id` all those of an answer. `None` leaves a field as it is."""
    table = transaction.entries
    changes: dict[str, Any] = {"answer": answer, "question": question, "category": category}
    changes = {name: value for name, value in changes.items() if value is not None}
    texts = table.answers([answer_id] if answer_id is not None else [])
    if answer_id is not None:
        check_found("answer", [answer_id], texts)
    if entry_id is not None:
        before = table.with_ids([entry_id])
        check_found("entry", [entry_id], [entry.id for entry in before])
        if answer_id is not None:
            changes = {"answer_id": answer_id, "answer": texts[answer_id]} | changes
        elif answer is not None and before[0].answer_id is None:
            changes["answer_id"] = id_for_answer(transaction, answer)
    elif answer_id is not None:
        before = table.of_answers([answer_id])
        if question is not None and len(before) > 1:
            raise InputError(f"Answer {answer_id!r} has {len(before)} questions. Name one with --entry ID.")
    else:
        raise InputError("Nothing was named to edit. Give an answer id, or --entry ID.")
    if not changes:
        raise InputError("No change was given. Give --answer, --question or --category.")

    after = [new for old in before if (new := replace(old, **changes)) != old]
    stored = rewrite(transaction, after)
    return Change(updated=len(after), unchanged=len(before) - len(after), entries=stored)


class Selection:
    """The entries that a removal names: those with any of the ids, if given, that meet every condition."""

    def __init__(
        self,
        answer_ids: Iterable[str],
        entry_ids: Iterable[str],
        where: Mapping[str, Any] | None,
        mentioning: str | None,
    ) -> None:
        self.answer_ids, self.entry_ids = set(id_list(answer_ids)), set(id_list(entry_ids))
        self.where, self.mentioning = where, folded(mentioning)
        if not (self.answer_ids or self.entry_ids or self.where or self.mentioning):
            raise InputError(
                "Nothing was named to remove. Give answer ids, --entry, --where or --mentioning."
            )

    def __contains__(self, entry: Entry) -> bool:
        if self.answer_ids or self.entry_ids:
            named = entry.answer_id in self.answer_ids or entry.id in self.entry_ids
            if not named:
                return False
        if self.where and not metadata_matches(entry.metadata, self.where):
            return False
        return not self.mentioning or any(
            self.mentioning in folded(text) for text in (entry.question, entry.answer)
        )

    def candidates(self, transaction: Transaction) -> list[Entry]:
        """The stored entries that have one of the ids, or with no ids all that are selected."""
        table = transaction.entries
        if not (self.answer_ids or self.entry_ids):
            return [entry for entry in table.scan() if entry in self]
        named = table.of_answers(self.answer_ids) + table.with_ids(self.entry_ids)
        return list({entry.id: entry for entry in named}.values())

    def check_ids(self, known: Sequence[Entry]) -> None:
        check_found("answer", sorted(self.answer_ids), {entry.answer_id for entry in known})
        check_found("entry", sorted(self.entry_ids), {entry.id for entry in known})


def nothing_matches() -> NotFoundError:
    return NotFoundError("No entry matches, so nothing was removed. See what there is with askroute list.")


def remove(transaction: Transaction, selection: Selection) -> Change:
    candidates = selection.candidates(transaction)
    selection.check_ids(candidates)
    if not (chosen := [entry for entry in candidates if entry in selection]):
        raise nothing_matches()
    transaction.entries.apply([], chosen)
    return Change(removed=len(chosen))
