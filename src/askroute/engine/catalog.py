"""A model's own copy of the entries, as columns.

Entries that share their words, answer and category make one *row*, and the parts learn from rows. Edits only
append entries, rows, answers and categories, so the numbers that the parts were fitted with stay valid.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from askroute.arrays import Ints, load_array, load_json, save_arrays, save_json
from askroute.engine.strings import Strings
from askroute.records import Category, Entry
from askroute.text.hashing import HashIndex, hashes
from askroute.text.normal import normalise, verbatim_key


def _no_strings() -> Strings:
    return Strings.of([])


def _no_numbers() -> Ints:
    return np.zeros(0, np.int32)


def _no_index() -> HashIndex:
    return HashIndex.of(np.zeros(0, np.int64))


def _appended(array: Ints, values: Iterable[int]) -> Ints:
    return np.concatenate([array, np.fromiter(values, array.dtype)])


@dataclass(frozen=True, eq=False)
class Catalog:
    separator: str
    categories: tuple[Category, ...] = ()

    entry_index: HashIndex = field(default_factory=_no_index)
    questions: Strings = field(default_factory=_no_strings)
    metadata: Strings = field(default_factory=_no_strings)
    entry_rows: Ints = field(default_factory=_no_numbers)
    """-1 once the entry is removed."""

    row_index: HashIndex = field(default_factory=_no_index)
    """By verbatim key."""
    row_answers: Ints = field(default_factory=_no_numbers)
    row_categories: Ints = field(default_factory=_no_numbers)
    learned_rows: Ints = field(default_factory=_no_numbers)
    """Rows made of past tickets. They have no entry, and their text is not kept."""

    answer_index: HashIndex = field(default_factory=_no_index)
    answer_ids: Strings = field(default_factory=_no_strings)
    answer_texts: Strings = field(default_factory=_no_strings)
    labels: Ints = field(default_factory=_no_numbers)
    """What the parts know each answer by: its own number, or that of an earlier one that says the same."""

    def edited(self, put: Sequence[Entry], dropped: Iterable[str] = ()) -> tuple[Self, list[str]]:
        """The catalog after those changes, and the normalised question of each new row."""
        put = sorted(put, key=lambda entry: (entry.answer_id or "", entry.category, entry.question, entry.id))
        entry_rows = self.entry_rows.copy()
        ids = hashes(entry.id for entry in put)
        for key in [*hashes(dropped), *ids[self.entry_index.find(ids) >= 0]]:
            entry_rows[self.entry_index.find_all(key)] = -1
        catalog, answers = self._with_answers(put)
        categories = (*self.categories, *sorted({entry.category for entry in put} - {(), *self.categories}))
        numbers = {category: number for number, category in enumerate(categories)}

        texts = [normalise(entry.question) for entry in put]
        keys = hashes(map(verbatim_key, texts))
        rows = {
            (key, int(self.row_answers[row]), int(self.row_categories[row])): row
            for key in keys[self.row_index.find(keys) >= 0].tolist()
            for row in self.row_index.find_all(key)
        }
        new: dict[tuple[int, int, int], str] = {}
        placed = []
        for entry, text, key in zip(put, texts, keys.tolist(), strict=True):
            row = key, answers.get(entry.answer_id, -1), numbers.get(entry.category, -1)
            if row not in rows:
                rows[row] = len(self.row_answers) + len(new)
                new[row] = text
            placed.append(rows[row])
        catalog = replace(
            catalog._with_rows(list(new)),
            categories=categories,
            entry_index=self.entry_index.extended(ids),
            questions=self.questions.edited(entry.question for entry in put),
            metadata=self.metadata.edited(
                json.dumps(dict(entry.metadata), ensure_ascii=False) if entry.metadata else ""
                for entry in put
            ),
            entry_rows=_appended(entry_rows, placed),
        )
        return catalog, list(new.values())

    def _with_answers(self, put: Sequence[Entry]) -> tuple[Self, dict[str | None, int]]:
        texts = {entry.answer_id: entry.answer or "" for entry in put if entry.answer_id is not None}
        keys = hashes(texts)
        found = self.answer_index.find(keys)
        numbers: dict[str | None, int] = dict(zip(texts, found.tolist(), strict=True))
        new = [answer for answer in texts if numbers[answer] < 0]
        rewritten = {numbers[answer]: text for answer, text in texts.items() if numbers[answer] >= 0}
        numbers |= {answer: number for number, answer in enumerate(new, len(self.labels))}
        catalog = replace(
            self,
            answer_index=self.answer_index.extended(keys[found < 0]),
            answer_ids=self.answer_ids.edited(new),
            answer_texts=self.answer_texts.edited((texts[answer] for answer in new), rewritten),
            labels=_appended(self.labels, (numbers[answer] for answer in new)),
        )
        return catalog, numbers

    def _with_rows(self, rows: Sequence[tuple[int, int, int]]) -> Self:
        return replace(
            self,
            row_index=self.row_index.extended(np.array([row[0] for row in rows], np.int64)),
            row_answers=_appended(self.row_answers, (row[1] for row in rows)),
            row_categories=_appended(self.row_categories, (row[2] for row in rows)),
        )

    def with_learned(self, answers: Ints, categories: Ints) -> Self:
        """With a row for each past ticket that teaches one of these answers or categories."""
        rows = [(0, answer, category) for answer, category in zip(answers, categories, strict=True)]
        first = len(self.row_answers)
        return replace(self._with_rows(rows), learned_rows=np.arange(first, first + len(rows)))

    @cached_property
    def category_names(self) -> list[str | None]:
        """Ends with None, which -1 picks."""
        return [*map(self.separator.join, self.categories), None]

    @cached_property
    def shown(self) -> Any:
        """From an entry's number to its answer's id and text, category, question, and metadata as JSON."""
        rows, answers, categories = self.entry_rows.data, self.row_answers.data, self.row_categories.data
        ids, texts, names = self.answer_ids, self.answer_texts, self.category_names
        questions, metadata = self.questions, self.metadata

        @lru_cache(maxsize=4096)
        def answer(number: int) -> tuple[str, str | None]:
            return ids[number], texts[number] or None

        @lru_cache(maxsize=16_384)
        def entry(number: int) -> tuple[str, str | None, str | None, str, str]:
            row = rows[number]
            return *answer(answers[row]), names[categories[row]], questions[number], metadata[number]

        return entry

    def save(self, folder: Path) -> None:
        save_json(folder / "categories.json", {"separator": self.separator, "categories": self.categories})
        for column in fields(self)[2:]:
            value = getattr(self, column.name)
            if isinstance(value, np.ndarray):
                save_arrays(folder, **{column.name: value})
            else:
                value.save(folder / column.name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = load_json(folder / "categories.json")
        columns: list[Any] = [
            column.type.load(folder / column.name)
            if column.type in (Strings, HashIndex)
            else load_array(folder, column.name)
            for column in fields(cls)[2:]
        ]
        return cls(saved["separator"], tuple(map(tuple, saved["categories"])), *columns)
