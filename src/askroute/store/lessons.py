"""What a fit learns from besides entries: past tickets and labelled traffic. Both outlive a rebuild."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping

from askroute.records import LabelledQuestion, Ticket
from askroute.store.entries import category_json, read_category
from askroute.store.sql import Row, Sql, to_json
from askroute.text.normal import normalise

_TICKETS = "SELECT id, question, reply, category FROM tickets"


def question_id(question: str) -> str:
    """The same for two questions that differ only in case and spacing."""
    return hashlib.blake2b(normalise(question).casefold().encode(), digest_size=8).hexdigest()


def _tickets(rows: Iterable[Row]) -> list[Ticket]:
    return [Ticket(key, question, reply, read_category(category)) for key, question, reply, category in rows]


class Tickets:
    """A ticket that the last fit linked to no answer is a proposal, until someone has reviewed it."""

    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    def all(self) -> list[Ticket]:
        return _tickets(self._sql.scan(_TICKETS))

    def with_ids(self, ids: Iterable[str]) -> list[Ticket]:
        return _tickets(self._sql.run_among(f"{_TICKETS} WHERE id IN (...)", ids))

    def count(self) -> int:
        return self._sql.value("SELECT count(*) FROM tickets")

    def add(self, tickets: Iterable[Ticket]) -> None:
        self._sql.run_many(
            "INSERT INTO tickets VALUES (?, ?, ?, ?, 0) ON CONFLICT (id) DO NOTHING",
            ((t.id, t.question, t.reply, category_json(t.category)) for t in tickets),
        )

    def delete(self, ids: list[str]) -> None:
        for table in ("tickets", "proposals"):
            self._sql.run_among(f"DELETE FROM {table} WHERE id IN (...)", ids)

    def propose(self, topics: Mapping[str, str]) -> None:
        """Replace the proposals. A topic is named by the id of its most typical ticket."""
        self._sql.run("DELETE FROM proposals")
        open_ids = (row[0] for row in self._sql.run("SELECT id FROM tickets WHERE reviewed = 0"))
        self._sql.load("proposals", ((key, topics[key]) for key in open_ids if key in topics))

    def largest_topics(self, limit: int) -> list[list[str]]:
        """The ticket ids of each, its most typical first."""
        query = "SELECT topic FROM proposals GROUP BY topic ORDER BY count(*) DESC, topic LIMIT ?"
        topics: dict[str, list[str]] = {row[0]: [] for row in self._sql.run(query, limit)}
        members = "SELECT topic, id FROM proposals WHERE topic IN (...) ORDER BY id <> topic, id"
        for topic, key in self._sql.run_among(members, topics):
            topics[topic].append(key)
        return list(topics.values())

    def count_proposals(self) -> int:
        return self._sql.value("SELECT count(*) FROM proposals")

    def take_proposals(self, ids: Iterable[str]) -> list[Ticket]:
        """Mark as reviewed those of these tickets that are proposals, and give them."""
        taken = [row[0] for row in self._sql.run_among("SELECT id FROM proposals WHERE id IN (...)", ids)]
        self._sql.run_among("DELETE FROM proposals WHERE id IN (...)", taken)
        self._sql.run_among("UPDATE tickets SET reviewed = 1 WHERE id IN (...)", taken)
        return self.with_ids(taken)


class Traffic:
    """One label a question. A later label replaces an earlier, so a file read twice counts once."""

    def __init__(self, sql: Sql) -> None:
        self._sql = sql

    def all(self) -> list[LabelledQuestion]:
        """Each question as many times as it was asked."""
        rows = self._sql.run("SELECT question, answer_ids, category, times FROM traffic ORDER BY id")
        return [
            label
            for question, answer_ids, category, times in rows
            for label in [LabelledQuestion(question, tuple(json.loads(answer_ids)), read_category(category))]
            * times
        ]

    def count(self) -> int:
        return int(self._sql.value("SELECT coalesce(sum(times), 0) FROM traffic"))

    def add(self, labels: Iterable[LabelledQuestion]) -> None:
        keyed = [(question_id(label.question), label) for label in labels]
        times = Counter(key for key, _ in keyed)
        self._sql.run_among("DELETE FROM traffic WHERE id IN (...)", times)
        rows = (
            (key, label.question, to_json(label.answer_ids), category_json(label.category), times[key])
            for key, label in dict(keyed).items()
        )
        self._sql.load("traffic", rows)

    def delete(self, questions: Iterable[str]) -> None:
        self._sql.run_among("DELETE FROM traffic WHERE id IN (...)", map(question_id, questions))

    def unanswerable_among(self, ids: Iterable[str]) -> set[str]:
        query = "SELECT id FROM traffic WHERE id IN (...) AND answer_ids = '[]' AND category = '[]'"
        return {row[0] for row in self._sql.run_among(query, ids)}
