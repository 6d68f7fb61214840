"""The model that answers now: the current generation, with the edits since laid over it."""

import logging
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from askroute.engine import Model
from askroute.errors import ArchiveError, AskrouteError, InputError
from askroute.store import Store
from askroute.store.generations import Generation
from askroute.store.locks import FileLock

T = TypeVar("T")
_log = logging.getLogger("askroute")
_RETRY_SECONDS = 2
BULK_ENTRIES = 2500
"""A warm model takes in more entries than this in the background, since each has to be encoded."""


@dataclass(frozen=True)
class _View:
    model: Model
    generation: Generation
    revision: int
    lease: FileLock | None
    mark: bytes | None = None
    whole: bool = True
    """False while it lacks the entries of a bulk edit."""

    def is_final(self, latest: Generation) -> bool:
        return self.whole and self.generation == latest


def _leased(model: Model, lease: FileLock | None) -> Model:
    """Whoever holds the model keeps its files, even after the archive has moved on or closed."""
    weakref.finalize(model, lambda held: None, lease)
    return model


def damaged(store: Store, problem: str) -> ArchiveError:
    return ArchiveError(
        f"The model files of {store.location} are damaged: {problem}. The entries are safe. "
        f"Restore the model from them with: askroute refit {store.location}"
    )


class LiveModel:
    """Loads on first use, so that an archive with a damaged model can still be edited and refitted."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._view: _View | None = None
        self._lock = threading.Lock()
        self._preparing = threading.Lock()
        self._warm = False
        self._switching: threading.Thread | None = None
        self._closed = threading.Event()

    def _current(self) -> _View:
        view = self._view
        if view is None or view.mark is None or view.mark != self._store.mark():
            return self._refresh()
        return view

    @property
    def model(self) -> Model:
        return self._current().model

    def use(self, work: Callable[[Model], T]) -> T:
        """`work(model)`, with a failure traced to the model's files if they are its cause."""
        view = self._current()
        try:
            return work(view.model)
        except InputError:
            raise
        except Exception as error:
            # A purge deletes a generation even while it is in use.
            if (latest := self._refresh(at_once=True)).generation != view.generation:
                return work(latest.model)
            if problem := self._store.fetch(view.generation, thorough=True):
                raise damaged(self._store, problem) from error
            raise

    def warm(self) -> None:
        """Open every file now. From here on, new generations are made ready in the background."""
        self.use(Model.warm)
        self._warm = True

    def catch_up(self, *, at_once: bool = False) -> None:
        """Take in what has been committed. A failure is left for the next question or poll to meet."""
        if self._view is not None:
            try:
                if not self._refresh(at_once=at_once).whole:
                    self._prepare()
            except AskrouteError as error:
                _log.warning("%s", error)

    def _on_revision(self, revision: int) -> None:
        if (view := self._view) is not None and view.revision != revision:
            self.catch_up()

    def _refresh(self, *, at_once: bool = False, loaded: _View | None = None) -> _View:
        with self._lock:
            if self._closed.is_set():
                raise ArchiveError(f"{self._store.location} has been closed. Open it again.")
            before = self._view and self._view.generation
            patient = self._view is not None and (self._warm or self._store.remote) and not at_once
            view, latest = self._caught_up(loaded or self._view, patient)
            self._view = view
            if before is None:
                self._store.watch(self._on_revision)
            if not view.is_final(latest) and self._switching is None:
                self._switching = threading.Thread(target=self._switch, name="askroute-switch", daemon=True)
                self._switching.start()
        if view.generation != before:
            self._store.shelf.tidy(view.generation, sole_writer=False)
        return view

    def _caught_up(self, view: _View | None, patient: bool) -> tuple[_View, Generation]:
        """A view of the latest revision, and the latest generation. If `patient`, it may use an older one."""
        while True:
            with self._store.read() as transaction:
                latest, revision, mark = transaction.generation, transaction.revision, self._store.mark()
                usable = view is not None and (
                    view.generation == latest
                    or (patient and bool(latest.files) and view.generation.build == latest.build)
                )
                # A database restored from a backup can be behind the view.
                if view is not None and usable and view.revision <= revision:
                    put, dropped = transaction.entries.changed_since(view.revision)
                    break
            view = self._load(latest, warm=self._warm)
        # With a remote store, no question waits for this thread.
        if patient and not self._store.remote and len(put) > BULK_ENTRIES:
            view, put = replace(view, whole=False), []
        model = _leased(view.model.edited(put, dropped), view.lease) if put or dropped else view.model
        return replace(view, model=model, revision=revision, mark=mark), latest

    def _load(self, generation: Generation, *, warm: bool) -> _View | None:
        """The generation as it was fitted, or `None` if it was replaced and deleted meanwhile."""
        store = self._store
        if not generation.files:
            self._view = None
            raise ArchiveError(f"{store.location} has nothing to answer from. Add entries with askroute add.")
        problem = store.fetch(generation)
        lease = store.shelf.lease(generation)
        if problem is None:
            try:
                model = Model.load(store.shelf.folder(generation))
                if warm:
                    model.warm()
                return _View(_leased(model, lease), generation, generation.revision, lease)
            except Exception:  # each library has its own errors for a bad file
                if (problem := store.fetch(generation, thorough=True)) is None:
                    raise
        with store.read() as transaction:
            if transaction.generation != generation:
                return None
        raise damaged(store, problem)

    def _prepare(self) -> None:
        """Bring in the latest generation and any bulk edit, while the present view goes on answering."""
        with self._preparing:
            with self._store.read() as transaction:
                latest = transaction.generation
            if (view := self._view) is not None and not view.is_final(latest):
                self._refresh(loaded=self._caught_up(self._load(latest, warm=True), patient=False)[0])

    def _switch(self) -> None:
        while not self._closed.is_set():
            try:
                self._prepare()
                with self._lock, self._store.read() as transaction:
                    if self._view is None or self._view.is_final(transaction.generation):
                        self._switching = None
                        return
            except Exception as error:
                if not self._closed.is_set():
                    _log.warning("Still answering from the previous model. %s", error)
                self._closed.wait(_RETRY_SECONDS)

    def close(self) -> None:
        self._closed.set()
        if (switching := self._switching) is not None:
            switching.join()
        with self._lock:
            self._view = None
