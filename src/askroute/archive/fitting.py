"""Making the next generation: fit with no lock on the entries, store the files, then switch."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial

import numpy as np

from askroute.engine import Model, fit
from askroute.errors import ModelError, UnavailableError
from askroute.learning.clusters import group_by_meaning
from askroute.progress import task
from askroute.records import Entry, LabelledQuestion, Ticket
from askroute.settings import Settings, check_choice
from askroute.store import Store, Transaction
from askroute.store.generations import Files, Generation, list_files
from askroute.store.lessons import question_id
from askroute.text.privacy import mask

REFIT_SHARE = 0.1
"""A refit is due once this share of the entries has changed, or this many have:"""
REFIT_CHANGES = 2000
REFIT_LABELS = 20
"""Or once this many questions have been labelled in the review queue."""
LARGE_EDIT = 100
"""An add or sync of this many entries runs a refit that is due, before it returns."""


@dataclass
class Basis:
    """All that a fit starts from, as of one revision."""

    settings: Settings
    entries: Sequence[Entry]
    tickets: Sequence[Ticket] = ()
    traffic: Sequence[LabelledQuestion] = ()
    generation: Generation | None = None
    revision: int = 0
    purged_at: int = 0
    labels: int = 0
    new_tickets: list[Ticket] = field(default_factory=list)
    new_traffic: Sequence[LabelledQuestion] = ()

    @classmethod
    def read(cls, transaction: Transaction, entries: Sequence[Entry] | None = None) -> "Basis":
        """What the store holds, with `entries` in place of its own if they are given."""
        return cls(
            stored_settings(transaction),
            list(transaction.entries.scan()) if entries is None else entries,
            transaction.tickets.all(),
            transaction.traffic.all(),
            transaction.generation,
            transaction.revision,
            transaction.get("purged_at", 0),
            transaction.get("labels", 0),
        )

    @property
    def follows_purge(self) -> bool:
        return self.generation is not None and self.purged_at > self.generation.revision

    def add_tickets(self, tickets: Sequence[Ticket]) -> None:
        known = {ticket.id for ticket in self.tickets}
        self.new_tickets = list({t.id: t for t in tickets if t.id not in known}.values())

    def usable_traffic(self) -> list[LabelledQuestion]:
        """The labels that still hold. One whose answer has gone says nothing, not "unanswerable"."""
        relabelled = {question_id(label.question) for label in self.new_traffic}
        labels = [label for label in self.traffic if question_id(label.question) not in relabelled]
        labels += self.new_traffic
        if not labels:
            return []
        answers = {entry.answer_id for entry in self.entries}
        questions = {entry.question for entry in self.entries}
        usable = []
        for label in labels:
            if ids := tuple(key for key in label.answer_ids if key in answers):
                usable.append(replace(label, answer_ids=ids))
            elif not label.answer_ids and (label.category or label.question not in questions):
                usable.append(label)
        return sorted(usable, key=lambda label: label.question)


def stored_settings(transaction: Transaction) -> Settings:
    return Settings.from_options(**transaction.get("settings"))


def needs_refit(transaction: Transaction) -> bool:
    generation = transaction.generation
    changes = transaction.entries.count_changes(since=generation.revision)
    return (
        transaction.get("purged_at", 0) > generation.revision
        or transaction.get("labels", 0) - transaction.get("labels_fitted", 0) >= REFIT_LABELS
        or changes >= min(REFIT_CHANGES, max(1, REFIT_SHARE * transaction.get("entries_fitted")))
    )


def _previous(store: Store, generation: Generation | None) -> Model | None:
    """That generation's model, if it is sound."""
    if generation is None or not generation.files or store.fetch(generation, thorough=True):
        return None
    return Model.load(store.shelf.folder(generation))


def _fit(store: Store, basis: Basis) -> Model:
    tickets = sorted([*basis.tickets, *basis.new_tickets], key=lambda ticket: ticket.id)
    fitted = partial(fit, basis.entries, basis.settings, traffic=basis.usable_traffic(), tickets=tickets)
    if basis.follows_purge:
        # Nothing is borrowed from a model that holds purged text, unless its encoder is the only copy here.
        with suppress(ModelError):
            return fitted()
    return fitted(previous=_previous(store, basis.generation))


def _topics(model: Model) -> dict[str, str]:
    """For each ticket that links to no answer, the most typical ticket of those that mean the same."""
    ids = list(model.unlinked_tickets)
    leaders = group_by_meaning(np.array(list(model.unlinked_tickets.values())))
    return {key: ids[leader] for key, leader in zip(ids, leaders.tolist(), strict=True)}


def _next_generation(basis: Basis, files: Files) -> Generation:
    old = basis.generation or Generation(0, {}, 0, "", 0, "")
    number = old.number + 1
    oldest_kept = number if basis.follows_purge else old.oldest_kept
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return Generation(number, files, basis.revision, old.build, oldest_kept, now)


@contextmanager
def switching(store: Store, basis: Basis) -> Iterator[tuple[Transaction, Generation]]:
    """Fit and store a model, then yield the transaction that is to switch to it. Needs the fit lock."""
    topics = {}
    with store.shelf.staging() as staged:
        if basis.entries or not basis.follows_purge:
            model = _fit(store, basis)
            topics = _topics(model)
            model.save(staged)
            del model
        with task("Storing the model"):
            generation = _next_generation(basis, list_files(staged))
            store.keep(staged, generation)

    with store.write(create=True) as transaction:
        current = transaction.generation if transaction.get("generation") else None
        # A database restart releases the fit lock.
        if current != basis.generation:
            raise UnavailableError(f"Another process refitted {store.location} meanwhile. Try again.")
        yield transaction, generation
        transaction.set("settings", basis.settings.to_dict())
        transaction.set("entries_fitted", len(basis.entries))
        transaction.set("labels_fitted", basis.labels)
        transaction.tickets.add(basis.new_tickets)
        transaction.tickets.propose(topics)
        transaction.traffic.add(basis.new_traffic)
    store.shelf.tidy(generation, sole_writer=False)


def refit(
    store: Store,
    *,
    precision: float | None = None,
    traffic: Sequence[LabelledQuestion] = (),
    tickets: Sequence[Ticket] = (),
    forget: Collection[str] = (),
) -> int:
    """Fit to the entries as they are now, and give the number of new tickets. Needs the fit lock.

    Edits made meanwhile have later revisions, so they are laid over the new generation in turn.
    """
    for name in forget:
        check_choice("forget", name, ("history", "traffic"))
    with store.read() as transaction:
        basis = Basis.read(transaction)
    forgotten = Basis(basis.settings, ())
    if "history" in forget:
        forgotten.tickets, basis.tickets = basis.tickets, ()
    if "traffic" in forget:
        forgotten.traffic, basis.traffic = basis.traffic, ()
    if precision is not None:
        basis.settings = replace(basis.settings, precision=precision)
    basis.new_traffic = [replace(label, question=mask(label.question)) for label in traffic]
    basis.add_tickets(tickets)
    with switching(store, basis) as (transaction, generation):
        transaction.tickets.delete([ticket.id for ticket in forgotten.tickets])
        transaction.traffic.delete(label.question for label in forgotten.traffic)
        transaction.switch_to(generation)
    return len(basis.new_tickets)
