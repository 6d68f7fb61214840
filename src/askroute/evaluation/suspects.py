"""What comes of asking each stored question with itself hidden."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from askroute.evaluation.folds import Label, label_of
from askroute.progress import task
from askroute.records import Entry, Reply

if TYPE_CHECKING:
    from askroute.engine import Model

Finding = dict[str, Any]

_TOP = 10
_CHUNK = 2048
_TINY = 1e-6


def left_out_replies(model: "Model", entries: Sequence[Entry]) -> Iterator[tuple[Entry, Reply]]:
    with task("Checking labels", len(entries)) as advance:
        for start in range(0, len(entries), _CHUNK):
            chunk = entries[start : start + _CHUNK]
            yield from zip(chunk, model.ask_left_out([entry.id for entry in chunk], top=_TOP), strict=True)
            advance(len(chunk))


def _doubt(entry: Entry, reply: Reply, separator: str) -> tuple[str, str, str, float, float] | None:
    """Where the rest of the archive disagrees: the kind of label, it, the other, and each one's score."""
    if entry.answer_id and reply.answers and reply.answers[0].id != entry.answer_id:
        best = reply.answers[0]
        own = next((answer.score for answer in reply.answers if answer.id == entry.answer_id), 0.0)
        return "answer", entry.answer_id, best.id, own, best.score
    stored = separator.join(entry.category)
    if stored and reply.category and not (reply.category + separator).startswith(stored + separator):
        sure = reply.category_confidence or 0.0
        return "category", stored, reply.category, 1 - sure, sure
    return None


class Suspects:
    """Collects the entries whose label the rest of the archive disagrees with."""

    def __init__(self, wordings: Mapping[Label, int], separator: str) -> None:
        self._wordings = wordings
        self._separator = separator
        self._found: list[Finding] = []

    def consider(self, entry: Entry, reply: Reply) -> None:
        # With its only question hidden, a label has no way to be found.
        if self._wordings.get(label_of(entry), 0) < 2 or not (doubt := _doubt(entry, reply, self._separator)):
            return
        kind, label, suggested, own, other = doubt
        self._found.append(
            {
                "entry": entry.id,
                "question": entry.question,
                "kind": kind,
                "label": label,
                "suggested": suggested,
                "suspicion": math.log((other + _TINY) / (own + _TINY)),
                "confidence": other,
                "matched_question": reply.answers[0].matched_question if kind == "answer" else None,
            }
        )

    def wrong_labels(self) -> list[Finding]:
        """The likeliest first."""
        return sorted(self._found, key=lambda found: (-found["suspicion"], found["entry"]))

    def confused(self) -> list[Finding]:
        """The pairs of labels that more than one question falls between, the commonest first."""
        pairs = [(found["kind"], *sorted([found["label"], found["suggested"]])) for found in self._found]
        examples = dict(zip(pairs, (found["question"] for found in self._found), strict=True))
        return [
            {
                "kind": pair[0],
                "first": pair[1],
                "second": pair[2],
                "questions": count,
                "example": examples[pair],
            }
            for pair, count in Counter(pairs).most_common()
            if count > 1
        ]
