"""Turning one question's ranked rows into its reply."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from askroute.engine.decision import decide
from askroute.engine.scope import Scope
from askroute.records import Answer, Decision, Reply, Stage
from askroute.text.normal import is_korean

_DOUBTED = 0.5
"""The most confidence that a question gets when a guard doubts its answer."""


@dataclass(slots=True)
class Ranking:
    """What a stage found for one question."""

    stage: Stage
    rows: list[int]
    """Of distinct labels, best first; -1 where they run out."""
    chances: list[float]
    threshold: float
    category: int
    category_chance: float
    doubted: bool = False


def with_verbatim(ranking: Ranking, rows: Sequence[int], scope: Scope) -> None:
    """Put first the rows that have the question's own words. Their labels share the certainty."""
    by_label = {int(scope.labels[row]): row for row in reversed(rows)}
    by_label.pop(-1, None)
    leading = [by_label[label] for label in sorted(by_label)]
    categories = [int(scope.categories[row]) for row in (*leading, *rows) if scope.categories[row] >= 0]
    if categories:
        ranking.category, ranking.category_chance = categories[0], 1 / len(set(categories))
    if leading:
        rest = [row for row in ranking.rows if row >= 0 and scope.labels[row] not in by_label]
        ranking.stage, ranking.rows, ranking.threshold = "verbatim", leading + rest, 1.0
        ranking.chances = [1 / len(leading)] * len(leading) + [
            1e-3 * 0.9**place for place in range(len(rest))
        ]


def reply(question: str, ranking: Ranking, scope: Scope, top: int) -> Reply:
    chances = ranking.chances
    decision: Decision
    if ranking.stage == "verbatim" and chances[0] < 1:
        decision, offer = "clarify", chances.count(chances[0])
    elif ranking.doubted:
        chances = [chance * min(1, _DOUBTED / chances[0]) for chance in chances]
        decision, offer = "clarify", 2
    else:
        decision, offer = decide(chances, ranking.threshold)
    name = scope.catalog.category_names[ranking.category]
    if scope.plain:
        return Reply(question, decision, chances[0], name, chances[0] if name else None, 0, ranking.stage, [])

    entry_of = scope.entries.data
    entries = [entry_of[row] for row in ranking.rows[:top] if row >= 0]
    if scope.twins:
        entries, chances = _with_twins(question, ranking.rows[: len(entries)], chances, scope, top)
    if len(entries) < top:
        chances = chances[: len(entries)] + [0.0] * (top - len(entries))
        entries += _unranked(entries, scope, top)
    answers = []
    for entry, chance in zip(entries, chances, strict=False):
        answer_id, text, category, matched, metadata = scope.catalog.shown(entry)
        answers.append(
            Answer(answer_id, text, category, chance, matched, json.loads(metadata) if metadata else {})
        )
    category_chance = ranking.category_chance if name else None
    return Reply(
        question,
        decision,
        chances[0],
        name,
        category_chance,
        min(offer, len(answers)),
        ranking.stage,
        answers,
    )


def _answer_of(entry: int, scope: Scope) -> int:
    return int(scope.catalog.row_answers[scope.catalog.entry_rows[entry]])


def _with_twins(
    question: str, rows: list[int], chances: list[float], scope: Scope, top: int
) -> tuple[list[int], list[float]]:
    """Of answers that say the same, the one in the asker's language takes the rank. The rest come last."""
    korean = is_korean(question)
    leading, trailing = [], []
    for row in rows:
        entry = int(scope.entries[row])
        twins = [
            answer
            for answer in scope.twins.get(int(scope.labels[row]), ())
            if answer != _answer_of(entry, scope)
        ]
        choices = [entry, *scope.answer_entries[twins].tolist()]
        choices.sort(key=lambda choice: is_korean(scope.catalog.questions[choice]) != korean)
        leading.append(choices[0])
        trailing += choices[1:]
    entries = (leading + trailing)[:top]
    return entries, chances[: len(leading)] + [0.0] * (len(entries) - len(leading))


def _unranked(entries: list[int], scope: Scope, top: int) -> list[int]:
    """Entries of answers that the stage did not consider, to make up the number."""
    ranked = {_answer_of(entry, scope) for entry in entries}
    spare = [answer for answer in scope.open_answers[:top].tolist() if answer not in ranked]
    return scope.answer_entries[spare[: top - len(entries)]].tolist()
