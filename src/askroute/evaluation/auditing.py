"""What in an archive probably needs mending."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from askroute.evaluation.blocks import Answers, Cell, Table, first_rows, named
from askroute.evaluation.folds import Label, by_wording, label_of, labels_in, wordings_per_label
from askroute.evaluation.suspects import Finding, Suspects, left_out_replies
from askroute.evaluation.topics import name_topics
from askroute.formats.cells import as_category
from askroute.records import Entry
from askroute.text.display import excerpt
from askroute.text.markup import plain_text
from askroute.text.normal import normalise
from askroute.text.words import words

if TYPE_CHECKING:
    from askroute.engine import Model

ENOUGH_QUESTIONS = 3
"""An answer with fewer wordings than this is thin."""

_ALIKE_IN_MEANING = 0.9
_ALIKE_IN_WORDS = 0.6
_SIMILARITIES_AT_ONCE = 1 << 24

# For each kind of finding: its title, its advice, and the keys shown as columns.
_LAYOUT = {
    "conflicts": (
        "Conflicts",
        "One question has several labels, so its asker may have to choose between them.",
        {"Question": "question", "Labels": "labels", "Categories": "categories"},
    ),
    "duplicates": (
        "Near-duplicate answers",
        "If they mean the same, move the questions to one and remove the other.",
        {"Answer": "first", "Is like": "second", "Similarity": "similarity"},
    ),
    "wrong_labels": (
        "Likely wrong labels",
        "The rest of the archive points elsewhere. Mend one with `askroute edit --entry`.",
        {
            "Entry": "entry",
            "Question": "question",
            "Has": "label",
            "Suggested": "suggested",
            "Score": "confidence",
        },
    ),
    "confused": (
        "Often confused",
        "Merge them, or add questions that tell them apart.",
        {"This": "first", "With": "second", "Questions": "questions", "Example": "example"},
    ),
    "thin": (
        "Thin answers",
        f"They have fewer than {ENOUGH_QUESTIONS} wordings. Add some, or learn them with --history.",
        {"Label": "label", "Questions": "questions", "Question": "question"},
    ),
}


@dataclass(frozen=True)
class Audit:
    """Lists of findings, the most pressing first. An entry without an answer is labelled by its category."""

    conflicts: list[Finding]
    duplicates: list[Finding]
    wrong_labels: list[Finding]
    confused: list[Finding]
    thin: list[Finding]
    proposed_categories: list[Finding]
    """One for each entry without a category. A cluster's name has no `confidence`."""
    answers: Answers
    """Each answer's text, for `tables`."""

    def to_dict(self) -> dict[str, Any]:
        return {kind: getattr(self, kind) for kind in (*_LAYOUT, "proposed_categories")}

    def with_proposals(self, entries: Sequence[Entry]) -> list[Entry]:
        """The entries, each in its proposed category if it had none."""
        proposed = {found["entry"]: tuple(found["levels"]) for found in self.proposed_categories}
        return [replace(entry, category=proposed.get(entry.id, entry.category)) for entry in entries]

    def tables(self, limit: int = 200) -> list[Table]:
        tables = []
        for kind, (title, advice, columns) in _LAYOUT.items():
            findings = getattr(self, kind)
            rows = [[self._cell(found, key) for key in columns.values()] for found in findings[:limit]]
            note = f"{advice} {first_rows(limit, len(findings))}".strip() if findings else "None found."
            tables.append(Table(f"{title} ({len(findings):,})", list(columns), rows, note))
        if self.proposed_categories:
            sizes = Counter(found["category"] for found in self.proposed_categories)
            examples = {found["category"]: found["question"] for found in reversed(self.proposed_categories)}
            rows = [[name, size, excerpt(examples[name], 120)] for name, size in sizes.most_common(limit)]
            note = (
                f"`askroute audit -o FILE` writes a file to check and build. {first_rows(limit, len(sizes))}"
            )
            title = f"Proposed categories ({len(sizes):,})"
            tables.append(Table(title, ["Category", "Questions", "Example"], rows, note.strip()))
        return tables

    def _cell(self, found: Finding, key: str) -> Cell:
        value = found[key]
        if key in ("label", "labels", "suggested", "first", "second"):
            return "\n".join(named(label, self.answers) for label in (value if key == "labels" else [value]))
        if isinstance(value, list):
            return "\n".join(value)
        return excerpt(value, 120) if isinstance(value, str) else value


def _name(label: Label, separator: str) -> str:
    return label if isinstance(label, str) else separator.join(label)


def _conflicts(groups: Sequence[Sequence[Entry]], separator: str) -> Iterator[Finding]:
    for group in groups:
        # A row with only a category does not contradict a row with an answer.
        labels = labels_in([entry for entry in group if entry.answer_id] or group)
        if len(labels) > 1:
            yield {
                "question": group[0].question,
                "labels": [_name(label, separator) for label in labels],
                "categories": sorted({separator.join(entry.category) for entry in group if entry.category}),
                "entries": [entry.id for entry in group],
            }


def _duplicates(model: "Model", answers: dict[str, str]) -> Iterator[Finding]:
    """Each answer beside the earlier one most like it, so that n copies make n findings and not n²."""
    ids, texts = list(answers), [plain_text(text) for text in answers.values()]
    if len(ids) < 2:
        return
    vectors = model.vectors(texts)
    step = max(1, _SIMILARITIES_AT_ONCE // len(ids))
    for start in range(0, len(ids), step):
        block = np.tril(vectors[start : start + step] @ vectors[: start + step].T, start - 1)
        for row in np.flatnonzero(block.max(axis=1) >= _ALIKE_IN_MEANING):
            first, second = int(block[row].argmax()), start + int(row)
            ours, theirs = (set(words(normalise(texts[index]))) for index in (first, second))
            # The encoder reads only the ends of a long text, and blurs short ones.
            if 2 * len(ours & theirs) >= _ALIKE_IN_WORDS * (len(ours) + len(theirs)):
                yield {
                    "first": ids[first],
                    "second": ids[second],
                    "first_text": texts[first],
                    "second_text": texts[second],
                    "similarity": min(1.0, float(block[row, first])),
                }


def _proposal(entry: Entry, levels: Sequence[str], confidence: float | None, separator: str) -> Finding:
    return {
        "entry": entry.id,
        "question": entry.question,
        "category": separator.join(levels),
        "levels": list(levels),
        "confidence": confidence,
    }


def audit(model: "Model", entries: Sequence[Entry]) -> Audit:
    """Examine the entries that `model` holds. Nothing is changed."""
    separator = model.settings.category_separator
    groups = by_wording(entries)
    wordings = wordings_per_label(groups)
    paths = {separator.join(entry.category): entry.category for entry in entries if entry.category}
    suspects, proposed = Suspects(wordings, separator), []
    for entry, reply in left_out_replies(model, entries):
        suspects.consider(entry, reply)
        if reply.category and not entry.category:
            levels = paths.get(reply.category) or as_category(reply.category, separator)
            proposed.append(_proposal(entry, levels, reply.category_confidence, separator))
    if entries and not paths:
        named = zip(entries, name_topics(model, entries), strict=True)
        proposed = [_proposal(entry, [name], None, separator) for entry, name in named]
    examples = {label_of(entry): entry.question for entry in reversed(entries)}
    thin = [
        {"label": _name(label, separator), "questions": count, "question": examples[label]}
        for label, count in sorted(wordings.items(), key=lambda item: item[1])
        if count < ENOUGH_QUESTIONS
    ]
    answers = {entry.answer_id: entry.answer for entry in entries if entry.answer_id and entry.answer}
    return Audit(
        conflicts=list(_conflicts(groups, separator)),
        duplicates=sorted(_duplicates(model, answers), key=lambda found: -found["similarity"]),
        wrong_labels=suspects.wrong_labels(),
        confused=suspects.confused(),
        thin=thin,
        proposed_categories=proposed,
        answers=answers,
    )
