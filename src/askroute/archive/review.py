"""The review queue: what the archive could not answer, grouped by meaning, and what a person makes of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from askroute.archive import edits
from askroute.archive.fitting import stored_settings
from askroute.archive.live import LiveModel
from askroute.archive.recorder import Recorder, oldest_kept, queue_limits, trim_queue
from askroute.archive.results import Change, ReviewGroup
from askroute.archive.values import (
    CategoryName,
    check_count,
    check_found,
    clean_category,
    clean_text,
    id_list,
)
from askroute.arrays import Floats
from askroute.engine import Model
from askroute.errors import InputError, NotFoundError
from askroute.formats.ids import entry_id
from askroute.learning.clusters import group_by_meaning
from askroute.records import Category, Entry, LabelledQuestion
from askroute.store import Store, Transaction
from askroute.store.queue import QueuedQuestion

REASONS = ("clarify", "unknown", "wrong")
SHOWN = 20
"""The most questions of a group that are listed, and the most tickets that one action learns from."""


class _Item(NamedTuple):
    """A queued question, or a topic of tickets, which its most typical one stands for."""

    ids: list[str]
    reason: str
    weight: int
    shown: list[QueuedQuestion]
    draft: str | None = None


class Review:
    """Recording changes no reply. Only `attach` and `write_answer` do, which a person calls."""

    def __init__(self, store: Store, live: LiveModel) -> None:
        self._store = store
        self._live = live
        self._recorder = Recorder(store)
        self._vectors: tuple[str, dict[str, Floats]] = "", {}

    def record(self, question: str, reason: str) -> None:
        """Queue a question, masked, within a second. Returns at once, whatever state the store is in."""
        if reason not in REASONS:
            raise InputError(f"The reason {reason!r} is not known. Choose from: {', '.join(REASONS)}.")
        if not isinstance(question, str):
            raise InputError(f"The question is a {type(question).__name__}. Give it as text.")
        self._recorder.record(question, reason)

    def flush(self) -> None:
        """Store the recorded questions now."""
        self._recorder.flush()

    def limits(self) -> dict[str, Any]:
        with self._store.read() as transaction:
            return queue_limits(transaction)

    def configure(
        self, *, enabled: bool | None = None, max_size: int | None = None, max_age_days: int | None = None
    ) -> None:
        """Set the limits for every process that uses the archive, and apply them at once."""
        chosen: dict[str, Any] = {} if enabled is None else {"enabled": bool(enabled)}
        for name, value in (("max_size", max_size), ("max_age_days", max_age_days)):
            if value is not None:
                check_count(name, value, least=1)
                chosen[name] = value
        with self._store.write() as transaction:
            transaction.set("review", queue_limits(transaction) | chosen)
            trim_queue(transaction)

    def groups(self, limit: int = 50) -> list[ReviewGroup]:
        """The most frequent subjects first, each with the stored answers nearest to it."""
        check_count("limit", limit)
        self.flush()
        with self._store.read() as transaction:
            queued = transaction.queue.asked_since(oldest_kept(transaction))
            items = [_Item([q.id], q.reason, q.count, [q]) for q in queued] + _topics(transaction, limit)
            generation = transaction.generation.name
        if not items:
            return []
        return self._live.use(lambda model: self._grouped(model, generation, items, limit))

    def _grouped(self, model: Model, generation: str, items: list[_Item], limit: int) -> list[ReviewGroup]:
        questions = [item.shown[0].question for item in items]
        known = self._vectors[1] if self._vectors[0] == generation else {}
        if new := list({question for question in questions if question not in known}):
            known = known | dict(zip(new, model.vectors(new), strict=True))
        self._vectors = generation, {question: known[question] for question in questions}

        vectors = np.array([known[question] for question in questions])
        leaders = group_by_meaning(vectors, np.array([item.weight for item in items], dtype=float))
        members = defaultdict(list)
        for item, leader in zip(items, leaders.tolist(), strict=True):
            members[leader].append(item)
        groups = [_group(questions[leader], found) for leader, found in members.items()]
        groups = sorted(groups, key=lambda group: -group.count)[:limit]
        for group, reply in zip(groups, model.ask_many([group.question for group in groups]), strict=True):
            group.suggestions = reply.answers
        return groups

    def attach(self, ids: Iterable[str], answer_id: str) -> Change:
        """Make the questions phrasings of a stored answer."""
        with self._store.write() as transaction:
            entries = transaction.entries.of_answers([answer_id])
            check_found("answer", [answer_id], {entry.answer_id for entry in entries})
            category = Counter(entry.category for entry in entries).most_common(1)[0][0]
            change = _learn(transaction, _take(transaction, ids), answer_id, entries[0].answer, category)
        self._live.catch_up()
        return change

    def write_answer(
        self,
        ids: Iterable[str],
        answer: str,
        *,
        category: CategoryName | None = None,
        question: str | None = None,
    ) -> Change:
        """Make the questions phrasings of a new answer. `question` is your own wording, stored first."""
        answer = clean_text(answer, "answer")
        own = [] if question is None else [clean_text(question, "question")]
        with self._store.write() as transaction:
            path = clean_category(category, stored_settings(transaction).category_separator)
            answer_id = edits.id_for_answer(transaction, answer)
            change = _learn(transaction, _take(transaction, ids), answer_id, answer, path, own)
        self._live.catch_up()
        return change

    def mark_unanswerable(self, ids: Iterable[str]) -> int:
        """Label the questions for the next refit, and queue them no more. Gives their number."""
        with self._store.write() as transaction:
            taken = _take(transaction, ids)
            _label(transaction, [LabelledQuestion(question) for question in taken.questions])
        return taken.total

    def dismiss(self, ids: Iterable[str]) -> int:
        """Take the questions off the queue and learn nothing. Gives their number."""
        with self._store.write() as transaction:
            return _take(transaction, ids).total


def _topics(transaction: Transaction, limit: int) -> list[_Item]:
    topics = transaction.tickets.largest_topics(limit)
    found = {t.id: t for t in transaction.tickets.with_ids(key for keys in topics for key in keys[:SHOWN])}
    items = []
    for keys in topics:
        tickets = [found[key] for key in keys[:SHOWN]]
        shown = [QueuedQuestion(ticket.id, ticket.question, "ticket", 1) for ticket in tickets]
        draft = next((ticket.reply for ticket in tickets if ticket.reply), None)
        items.append(_Item(keys, "ticket", len(keys), shown, draft))
    return items


def _group(question: str, items: list[_Item]) -> ReviewGroup:
    reasons: Counter[str] = Counter()
    for item in items:
        reasons[item.reason] += item.weight
    return ReviewGroup(
        ids=[key for item in items for key in item.ids],
        count=reasons.total(),
        question=question,
        questions=[shown for item in items for shown in item.shown][:SHOWN],
        reasons=dict(reasons),
        suggestions=[],
        draft=next((item.draft for item in items if item.draft), None),
    )


class _Taken(NamedTuple):
    questions: list[str]
    total: int


def _take(transaction: Transaction, ids: Iterable[str]) -> _Taken:
    """Remove these from the queue. The tickets past the first few are left for the next fit to link."""
    keys = id_list(ids)
    place = {key: number for number, key in enumerate(keys)}
    queued = sorted(transaction.queue.take(keys), key=lambda each: place[each.id])
    tickets = sorted(transaction.tickets.take_proposals(keys), key=lambda each: place[each.id])
    if not queued and not tickets:
        raise NotFoundError(
            "None of those questions is in the review queue. Someone may have just reviewed them."
        )
    questions = [q.question for q in queued] + [ticket.question for ticket in tickets[:SHOWN]]
    return _Taken(questions, len(queued) + len(tickets))


def _label(transaction: Transaction, labels: list[LabelledQuestion]) -> None:
    transaction.traffic.add(labels)
    transaction.set("labels", transaction.get("labels", 0) + len(labels))


def _learn(
    transaction: Transaction,
    taken: _Taken,
    answer_id: str,
    answer: str | None,
    category: Category,
    own: Sequence[str] = (),
) -> Change:
    _label(transaction, [LabelledQuestion(question, (answer_id,), category) for question in taken.questions])
    entries = [
        Entry(entry_id(question, answer_id, category), question, answer_id, answer, category)
        for question in dict.fromkeys([*own, *taken.questions])
    ]
    return edits.add(transaction, entries)
