"""Asking labelled questions, and judging each reply."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from askroute.errors import InputError, NotFoundError
from askroute.formats.cells import as_category
from askroute.progress import task
from askroute.records import Category, LabelledQuestion, Reply

if TYPE_CHECKING:
    from askroute.engine import Model

DEPTHS = (1, 3, 10, 15)
_CHUNK = 4096


@dataclass(frozen=True, slots=True)
class Outcome:
    """A reply beside what was right. It is judged by answer if the question names one, else by category."""

    labelled: LabelledQuestion
    reply: Reply
    """Cut to the answers that it offers, and at least the first."""
    rank: int | None
    """Of the first right answer, from 1; 0 if none was found; `None` if not judged by answer."""
    category: Category
    """The predicted category."""
    separator: str

    @property
    def answerable(self) -> bool:
        return bool(self.labelled.answer_ids or self.labelled.category)

    @property
    def right(self) -> bool:
        if self.rank is not None:
            return self.rank == 1
        return self.answerable and self._holds(self.category)

    @property
    def offered(self) -> bool:
        """Whether something right is among the answers that the reply offers."""
        if self.rank is not None:
            return 0 < self.rank <= self.reply.offer
        paths = [as_category(answer.category, self.separator) for answer in self.reply.answers]
        return self.answerable and any(map(self._holds, [self.category, *paths]))

    @property
    def mistaken(self) -> bool:
        return not self.right if self.answerable else self.reply.decision == "answer"

    def _holds(self, category: Category) -> bool:
        # A test file may label at a broader level than the archive does.
        return category[: len(self.labelled.category)] == self.labelled.category

    def to_dict(self) -> dict[str, Any]:
        by_answer = self.rank is not None or (not self.answerable and bool(self.reply.answers))
        if by_answer:
            expected = list(self.labelled.answer_ids)
            found = self.reply.answers[0].id if self.reply.answers else None
        else:
            expected = [self.separator.join(self.labelled.category)] if self.answerable else []
            found = self.reply.category
        return {
            "question": self.labelled.question,
            "expected": expected,
            "found": found,
            "right": self.right,
            "rank": self.rank or None,
            "decision": self.reply.decision,
            "confidence": self.reply.confidence,
        }


def _ask(model: "Model", labelled: Sequence[LabelledQuestion], give_category: int) -> list[Reply]:
    """The replies in order. Questions given the same category are asked together."""
    groups = defaultdict(list)
    for row, item in enumerate(labelled):
        groups[model.settings.category_separator.join(item.category[:give_category])].append(row)
    replies: dict[int, Reply] = {}
    with task("Asking", len(labelled)) as advance:
        for category, rows in groups.items():
            for start in range(0, len(rows), _CHUNK):
                chunk = rows[start : start + _CHUNK]
                questions = [labelled[row].question for row in chunk]
                try:
                    found = model.ask_many(questions, top=DEPTHS[-1], category=category or None)
                except NotFoundError:  # a category that the archive lacks: a mistake to count, not a fault
                    found = model.ask_many(questions, top=DEPTHS[-1])
                replies.update(zip(chunk, found, strict=True))
                advance(len(chunk))
    return [replies[row] for row in range(len(labelled))]


def ask_and_judge(
    model: "Model", labelled: Sequence[LabelledQuestion], give_category: int = 0
) -> list[Outcome]:
    """An outcome a question, in order. The model sees only the first `give_category` levels of a label."""
    replies = _ask(model, labelled, give_category)
    has_answers = any(reply.answers for reply in replies)
    has_categories = any(reply.category for reply in replies)
    separator = model.settings.category_separator
    # A level's name may hold the separator, so splitting a path is the last resort.
    paths = {
        separator.join(path[:depth]): path[:depth]
        for path in {item.category for item in labelled}
        for depth in range(1, len(path) + 1)
    }
    outcomes = []
    for item, reply in zip(labelled, replies, strict=True):
        rank = None
        if item.answer_ids and has_answers:
            rank = next((n for n, answer in enumerate(reply.answers, 1) if answer.id in item.answer_ids), 0)
        elif (item.answer_ids or item.category) and not (item.category and has_categories):
            lacking, wanted = ("categories", "an answer") if has_answers else ("answers", "a category")
            raise InputError(
                f"The test question {item.question[:80]!r} cannot be judged: the archive has no {lacking}. "
                f"Label it with {wanted}."
            )
        category = paths.get(reply.category or "") or as_category(reply.category, separator)
        shown = replace(reply, answers=reply.answers[: max(reply.offer, 1)])
        outcomes.append(Outcome(item, shown, rank, category, separator))
    return outcomes
