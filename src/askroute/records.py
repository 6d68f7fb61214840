"""The plain values that pass between askroute's layers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Category = tuple[str, ...]
"""A category's levels, broadest first. Empty for no category."""

Decision = Literal["answer", "clarify", "unknown"]
Stage = Literal["verbatim", "first", "full", "local"]

MAX_QUESTION_LENGTH = 20_000
"""In characters, for stored and asked questions alike."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A stored question. An entry that has an answer always has its `answer_id`; the text may be missing."""

    id: str
    question: str
    answer_id: str | None = None
    answer: str | None = None
    category: Category = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)


def metadata_matches(metadata: Mapping[str, Any], where: Mapping[str, Any]) -> bool:
    """Whether each key has the wanted value, or a list with it. Values are compared as text."""

    def holds(value: Any, wanted: str) -> bool:
        if isinstance(value, list):
            return any(holds(item, wanted) for item in value)
        return str(value) == wanted or (isinstance(value, bool) and str(value).lower() == wanted)

    return all(key in metadata and holds(metadata[key], str(wanted)) for key, wanted in where.items())


@dataclass(frozen=True, slots=True)
class Ticket:
    """A past question, with personal details masked. Neither it nor its reply is ever served."""

    id: str
    question: str
    reply: str | None = None
    category: Category = ()


@dataclass(frozen=True, slots=True)
class LabelledQuestion:
    """A test or traffic question with what is right for it. With neither label it is unanswerable."""

    question: str
    answer_ids: tuple[str, ...] = ()
    category: Category = ()


@dataclass(slots=True)
class Answer:
    """A stored answer as it ranks for one question."""

    id: str
    text: str | None
    category: str | None
    score: float
    matched_question: str
    metadata: dict[str, Any]


@dataclass(slots=True)
class Reply:
    """What an archive says to one question. Show the first `offer` of its `answers`."""

    question: str
    decision: Decision
    confidence: float
    category: str | None
    category_confidence: float | None
    offer: int
    stage: Stage
    answers: list[Answer]

    def to_dict(self) -> dict[str, Any]:
        """The reply as JSON-ready values."""
        reply = {name: getattr(self, name) for name in self.__slots__}
        reply["answers"] = [{name: getattr(a, name) for name in a.__slots__} for a in self.answers]
        return reply
