"""Takes questions for the review queue at no cost to the asker, and writes them in batches."""

import logging
import threading
import time
from collections import Counter, deque
from typing import Any

from askroute.errors import AskrouteError, UnavailableError
from askroute.store import Store, Transaction
from askroute.store.lessons import question_id
from askroute.store.queue import QueuedQuestion
from askroute.text.normal import normalise
from askroute.text.privacy import mask

DEFAULT_LIMITS = {"enabled": True, "max_size": 5000, "max_age_days": 90}
MAX_QUEUED_LENGTH = 2000
_MAX_WAITING = 5000
_DELAY_SECONDS = 0.5

_log = logging.getLogger("askroute")


def queue_limits(transaction: Transaction) -> dict[str, Any]:
    return DEFAULT_LIMITS | transaction.get("review", {})


def oldest_kept(transaction: Transaction) -> int:
    return max(0, int(time.time()) - 86_400 * queue_limits(transaction)["max_age_days"])


def trim_queue(transaction: Transaction) -> None:
    transaction.queue.trim(queue_limits(transaction)["max_size"], oldest_kept(transaction))


class Recorder:
    """Holds the latest questions only, if they come faster than the store takes them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: deque[tuple[str, str]] = deque(maxlen=_MAX_WAITING)
        self._timer: threading.Timer | None = None
        self._scheduling = threading.Lock()
        self._writing = threading.Lock()

    def record(self, question: str, reason: str) -> None:
        self._waiting.append((question, reason))
        with self._scheduling:
            if self._timer is None:
                # Not a daemon, so that a program that ends without closing its archive loses none.
                self._timer = threading.Timer(_DELAY_SECONDS, self.flush)
                self._timer.daemon = False
                self._timer.start()

    def flush(self) -> None:
        """Write what is waiting. If the store is unavailable it waits for the next batch."""
        with self._scheduling:
            if self._timer is not None:
                self._timer.cancel()
                self._timer = None
        with self._writing:
            batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
            try:
                if batch:
                    self._write(batch)
            except AskrouteError as error:
                _log.warning("Questions could not be queued for review. %s", error)
                if isinstance(error, UnavailableError):
                    self._waiting.extend(batch)

    def _write(self, batch: list[tuple[str, str]]) -> None:
        counts: Counter[str] = Counter()
        latest = {}
        for (question, reason), count in Counter(batch).items():
            # Masked before it is cut, since half a number would not be recognised.
            if text := mask(normalise(question))[:MAX_QUEUED_LENGTH].strip():
                key = question_id(text)
                counts[key] += count
                latest[key] = text, reason
        with self._store.write() as transaction:
            if queue_limits(transaction)["enabled"]:
                settled = transaction.traffic.unanswerable_among(counts)
                new = (
                    QueuedQuestion(key, *latest[key], n) for key, n in counts.items() if key not in settled
                )
                transaction.queue.add(new, int(time.time()))
                trim_queue(transaction)
