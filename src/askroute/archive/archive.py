"""`Archive`: a thin layer over the other modules of this package."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from askroute import formats
from askroute.archive import building, edits, fitting, summary, values
from askroute.archive import sync as syncing
from askroute.archive.live import LiveModel
from askroute.archive.purge import purge as purge_entries
from askroute.archive.results import Change, SyncResult
from askroute.archive.review import Review
from askroute.archive.values import CategoryName
from askroute.engine import Model
from askroute.errors import AskrouteError, InputError
from askroute.records import Category, Entry, LabelledQuestion, Reply, Ticket
from askroute.settings import Settings
from askroute.store import Location, Store, Transaction, store_at
from askroute.store.entries import Filter

if TYPE_CHECKING:
    from askroute.formats import Kept, Reading, ReadOptions, SkippedRow, Source

_log = logging.getLogger("askroute")
_READ_OPTIONS = ("column", "no_header", "encoding", "skip_bad_rows", "allow_personal_details")


def _read_options(separator: str, remembered: Mapping[str, Any], options: Mapping[str, Any]) -> ReadOptions:
    for name in options.keys() - {*_READ_OPTIONS, "category_separator"}:
        raise InputError(f"There is no option {name!r}. Files are read with: {', '.join(_READ_OPTIONS)}.")
    given = {name: value for name, value in options.items() if value is not None}
    return replace(formats.ReadOptions(category_separator=separator, remembered=remembered), **given)


def _read_history(history: Source | None, options: ReadOptions, *, alone: bool) -> Kept[Ticket]:
    if history is None or (isinstance(history, list | tuple) and not history):
        return formats.Kept([], [])
    return formats.read_tickets(history, options if alone else options.for_another_file())


class Archive:
    """Entries, and the model fitted to them. One object may be shared between threads.

    Every edit is durable when its call returns. Methods that read a file take its options as keywords:
    `column`, `no_header`, `encoding`, `skip_bad_rows` and `allow_personal_details`.
    """

    reading: Reading | None = None
    """After `build`: the counts and skipped rows of what it read."""
    skipped_tickets: Sequence[SkippedRow] = ()
    """After `build`: the rows of the history that were left out."""
    backup: Path | None = None
    """After `build`: where `force` exported the entries that it replaced, if any had been edited."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._live = LiveModel(store)
        self.review = Review(store, self._live)
        with store.read():  # fails unless this is an archive of a known format
            pass

    @classmethod
    def open(cls, path: Location) -> Self:
        """Open a folder or a `postgresql://` URL. The model is loaded by the first question."""
        return cls(store_at(path))

    @classmethod
    def build(
        cls,
        source: Source,
        path: Location,
        *,
        history: Source | None = (),
        force: bool = False,
        ray: str | None = None,
        **options: Any,
    ) -> Self:
        """Make an archive, or replace one atomically. `options` are those of `askroute build`."""
        read = {name: options.pop(name, None) for name in _READ_OPTIONS}
        settings = Settings.from_options(**options)
        store = store_at(path)
        with store.creating(), _encoding_on(ray):
            read_options = _read_options(settings.category_separator, building.known_columns(store), read)
            reading = formats.read_entries(source, read_options)
            tickets = _read_history(history, read_options, alone=False)
            backup = building.build(store, reading, settings, tickets, force=force)
        archive = cls(store)
        archive.reading, archive.skipped_tickets, archive.backup = reading, tickets.skipped, backup
        return archive

    def close(self) -> None:
        self.review.flush()
        self._live.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Archive {self.location}>"

    def ask(
        self,
        question: str,
        *,
        top: int = 3,
        category: CategoryName | None = None,
        where: Mapping[str, str] | None = None,
    ) -> Reply:
        """The `top` best answers among entries in `category` whose metadata matches `where`."""
        return self.ask_many([question], top=top, category=category, where=where)[0]

    def ask_many(
        self,
        questions: Iterable[str],
        *,
        top: int = 3,
        category: CategoryName | None = None,
        where: Mapping[str, str] | None = None,
    ) -> list[Reply]:
        """A reply a question, in order. Each is the same as if it had been asked alone."""
        asked = list(questions) if isinstance(questions, Iterator) else questions  # it may be asked twice
        return self._live.use(lambda model: model.ask_many(asked, top=top, category=category, where=where))

    def warm(self) -> None:
        """Open all of the model now, and prepare each later one in the background, as a server should."""
        self._live.warm()

    @property
    def model(self) -> Model:
        """The model with every edit so far. It does not change, and stays usable while it is held."""
        return self._live.model

    @property
    def location(self) -> str:
        """The path, or the URL without its password."""
        return self._store.location

    @property
    def available(self) -> bool:
        """False while the database was last seen to be down. Touches nothing."""
        return self._store.available

    @property
    def revision(self) -> int:
        """Rises with every edit and refit."""
        with self._store.read() as transaction:
            return transaction.revision

    @property
    def settings(self) -> Settings:
        with self._store.read() as transaction:
            return fitting.stored_settings(transaction)

    def read_options(self, **options: Any) -> ReadOptions:
        """The given options, with the archive's separator and the column names that it remembers."""
        with self._store.read() as transaction:
            return _read_options(_separator(transaction), transaction.get("columns"), options)

    def info(self) -> dict[str, Any]:
        """Counts, settings and the model's description. Also checks every model file against its hash."""
        return summary.info(self._store, self._live)

    def counts(self) -> dict[str, int]:
        with self._store.read() as transaction:
            return summary.counts(transaction)

    def entries(
        self,
        text: str | None = None,
        *,
        category: CategoryName | None = None,
        answer_id: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Entry]:
        """Entries in their order of arrival. `text` is sought in questions and answers, in any case."""
        values.check_count("limit", limit or 0)
        values.check_count("offset", offset)
        with self._store.read() as transaction:
            return list(
                transaction.entries.scan(_filter(transaction, text, category, answer_id), limit, offset)
            )

    def count(
        self, text: str | None = None, *, category: CategoryName | None = None, answer_id: str | None = None
    ) -> int:
        with self._store.read() as transaction:
            return transaction.entries.count(_filter(transaction, text, category, answer_id))

    def categories(self) -> dict[str, int]:
        """Each category's path, with its number of entries."""
        with self._store.read() as transaction:
            separator = _separator(transaction)
            return {separator.join(path): count for path, count in transaction.entries.categories().items()}

    def answers(self) -> dict[str, str | None]:
        """Each answer's text, by id."""
        with self._store.read() as transaction:
            return transaction.entries.answers()

    def tickets(self) -> list[Ticket]:
        with self._store.read() as transaction:
            return transaction.tickets.all()

    def traffic(self) -> list[LabelledQuestion]:
        with self._store.read() as transaction:
            return transaction.traffic.all()

    def labelled(self, source: Source, **options: Any) -> Kept[LabelledQuestion]:
        """Read a test or traffic file, whose right answers are this archive's by id or by text."""
        return formats.read_labelled(source, self.read_options(**options), self.answers())

    def add(
        self, source: Source | None = None, *, history: Source | None = (), refit: bool = True, **options: Any
    ) -> Change:
        """Add entries, which join stored answers by id or text, or past tickets, which cause a refit.

        Many entries at once cause one too, if it is then due and `refit` allows it.
        """
        read_options = self.read_options(**options)
        reading = None if source is None else formats.read_entries(source, read_options, self.answers())
        tickets = _read_history(history, read_options, alone=source is None)
        if reading is None and not tickets:
            raise InputError("There is nothing to add. Give a file of entries, or --history FILE.")
        with self._store.write() as transaction:
            change = edits.add(transaction, reading.entries if reading else [])
            if reading and reading.files:
                syncing.remember(transaction, reading)
            unfitted = bool(change.added) and not transaction.generation.files
        if tickets or unfitted:
            change.tickets = self._refit(tickets=tickets)
        else:
            self._take_in(len(change.entries), refit)
        change.reading, change.skipped_tickets = reading, tickets.skipped
        return change

    def edit(
        self,
        answer_id: str | None = None,
        *,
        entry: str | None = None,
        answer: str | None = None,
        question: str | None = None,
        category: CategoryName | None = None,
    ) -> Change:
        """Change an answer, or one entry. Naming both moves that entry to that answer.

        An answer's id never changes. An entry's comes from its question, answer id and category.
        """
        with self._store.write() as transaction:
            change = edits.edit(
                transaction,
                answer_id,
                entry,
                answer=None if answer is None else values.clean_text(answer, "answer"),
                question=None if question is None else values.clean_text(question, "question"),
                category=None if category is None else _category(transaction, category),
            )
        self._live.catch_up()
        return change

    def remove(
        self,
        answer_ids: Iterable[str] = (),
        *,
        entry: Iterable[str] = (),
        where: Mapping[str, str] | None = None,
        mentioning: str | None = None,
        purge: bool = False,
    ) -> Change:
        """Remove answers or single entries. `purge` also erases every copy of their text, and refits."""
        selection = edits.Selection(answer_ids, entry, where, mentioning)
        if purge:
            self.review.flush()
            change = purge_entries(self._store, selection)
        else:
            with self._store.write() as transaction:
                change = edits.remove(transaction, selection)
        self._live.catch_up(at_once=purge)
        return change

    def sync(
        self, source: Source, *, dry_run: bool = False, refit: bool = True, **options: Any
    ) -> SyncResult:
        """Apply a file's changes since it was last read. Other edits stay, and win any conflict.

        It refits when `add` would.
        """
        read_options = self.read_options(**options)
        reading = formats.read_entries(source, read_options)
        complete = not (read_options.skip_bad_rows and reading.skipped)
        with self._store.read() if dry_run else self._store.write() as transaction:
            result = syncing.sync(transaction, reading, complete=complete, dry_run=dry_run)
        self._take_in(len(result.added) + len(result.updated), refit and not dry_run)
        return result

    def export(self, path: str | os.PathLike[str]) -> int:
        """Write the entries as CSV, TSV, xlsx or JSON Lines, and give their number."""
        entries = self.entries()
        formats.write_entries(entries, path, self.settings.category_separator)
        return len(entries)

    def copy(self, to: Location) -> str:
        """Copy everything to a place that holds no archive yet. Gives that place, without any password."""
        target = store_at(to)
        building.copy(self._store, target)
        return target.location

    def refit(
        self,
        *,
        precision: float | None = None,
        traffic: Source | None = None,
        forget: Iterable[str] = (),
        **options: Any,
    ) -> Sequence[SkippedRow]:
        """Fit a new model and switch to it. Questions and edits go on meanwhile; other refits wait.

        `forget` drops the stored "history" or "traffic" first. Gives the skipped rows of `traffic`.
        """
        labels = formats.Kept([], []) if traffic is None else self.labelled(traffic, **options)
        self._refit(precision=precision, traffic=labels, forget=values.id_list(forget))
        return labels.skipped

    def needs_refit(self) -> bool:
        with self._store.read() as transaction:
            return fitting.needs_refit(transaction)

    def refit_if_needed(self) -> bool:
        """Refit if enough has changed and no other process is refitting. Gives whether it did."""
        if not self.needs_refit():
            return False
        with self._store.fit_lock(wait=False) as held:
            if not (held and self.needs_refit()):
                return False
            fitting.refit(self._store)
        self._live.catch_up(at_once=True)
        return True

    def _take_in(self, entries: int, refit: bool) -> None:
        """Until a refit, every process that opens the archive has to encode those entries for itself."""
        if refit and entries >= fitting.LARGE_EDIT:
            try:
                self.refit_if_needed()
            except AskrouteError as error:
                _log.warning("The entries are stored and can be found, but the refit failed. %s", error)
        self._live.catch_up()

    def _refit(self, **lessons: Any) -> int:
        with self._store.fit_lock(wait=True):
            new_tickets = fitting.refit(self._store, **lessons)
        self._live.catch_up(at_once=True)
        return new_tickets


def _separator(transaction: Transaction) -> str:
    return fitting.stored_settings(transaction).category_separator


def _category(transaction: Transaction, name: CategoryName | None) -> Category:
    return values.clean_category(name, _separator(transaction))


def _filter(
    transaction: Transaction, text: str | None, category: CategoryName | None, answer_id: str | None
) -> Filter:
    return Filter(values.clean_search(text), _category(transaction, category), answer_id)


def _encoding_on(ray: str | None) -> AbstractContextManager[None]:
    if ray is None:
        return nullcontext()
    from askroute.cluster import encoding_on

    return encoding_on(ray)
