"""The questions that wait for review."""

from collections.abc import Iterable
from dataclasses import dataclass

from askroute.store.sql import Sql

_SELECT = "SELECT id, question, reason, times FROM queue"
_MOST_WANTED = "ORDER BY times DESC, last_asked DESC, id"


@dataclass(frozen=True, slots=True)
class QueuedQuestion:
    """A question, with personal details masked, that was asked `count` times and not answered well."""

    id: str
    question: str
    reason: str
    count: int


class Queue:
    """Times are in seconds since 1970."""

    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    def asked_since(self, time: int) -> list[QueuedQuestion]:
        """Most frequent first."""
        return [
            QueuedQuestion(*r) for r in self._sql.run(f"{_SELECT} WHERE last_asked >= ? {_MOST_WANTED}", time)
        ]

    def count(self) -> int:
        return self._sql.value("SELECT count(*) FROM queue")

    def add(self, questions: Iterable[QueuedQuestion], time: int) -> None:
        self._sql.run_many(
            """INSERT INTO queue VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
            SET times = queue.times + excluded.times, reason = excluded.reason,
                last_asked = excluded.last_asked""",
            ((q.id, q.question, q.reason, q.count, time) for q in questions),
        )

    def trim(self, size: int, oldest: int) -> None:
        """Drop the questions last asked before `oldest`, and then the rarest beyond `size`."""
        self._sql.run("DELETE FROM queue WHERE last_asked < ?", oldest)
        if (excess := self.count() - size) > 0:
            rarest = "SELECT id FROM queue ORDER BY times, last_asked, id LIMIT ?"
            self._sql.run(f"DELETE FROM queue WHERE id IN ({rarest})", excess)

    def take(self, ids: list[str]) -> list[QueuedQuestion]:
        """Remove those of these questions that are queued, and give them."""
        rows = self._sql.run_among(f"{_SELECT} WHERE id IN (...)", ids)
        self._sql.run_among("DELETE FROM queue WHERE id IN (...)", ids)
        return [QueuedQuestion(*row) for row in rows]
