"""What the engine hands to a classifier or a matcher, and what it expects back."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from askroute.arrays import Bools, Floats, Ints
from askroute.learning.ridge import evening_powers
from askroute.records import Category
from askroute.settings import Settings
from askroute.text.normal import Language
from askroute.text.words import words

T = TypeVar("T")
EVIDENCE = 3


class Batch:
    """Normalised texts, with the features computed from them so far, so that parts share that work."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._features: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.texts)

    def feature(self, key: Hashable, compute: Callable[[Sequence[str]], T]) -> T:
        """`compute(texts)`, run once for each key. It returns a list or an array with a row a text."""
        if key not in self._features:
            self._features[key] = compute(self.texts)
        return self._features[key]

    @property
    def words(self) -> list[list[str]]:
        return self.feature("words", lambda texts: [words(text) for text in texts])

    def take(self, rows: Ints) -> "Batch":
        """Those rows, with their features."""
        chosen = rows.tolist()
        if chosen == list(range(len(self))):
            return self
        batch = Batch([self.texts[row] for row in chosen])
        for key, value in self._features.items():
            batch._features[key] = [value[row] for row in chosen] if isinstance(value, list) else value[rows]
        return batch


@dataclass(frozen=True)
class Corpus:
    """Stored questions, a row each. `answers` and `categories` index the tables below, with -1 for none."""

    questions: Batch
    answers: Ints
    categories: Ints
    answer_texts: Sequence[str]
    """Normalised plain text, empty for an answer that has only an id."""
    category_paths: Sequence[Category]
    language: Language

    def __len__(self) -> int:
        return len(self.questions)

    def __add__(self, other: "Corpus") -> "Corpus":
        if not len(other):
            return self
        return self.with_rows(
            Batch([*self.questions.texts, *other.questions.texts]),
            np.concatenate([self.answers, other.answers]),
            np.concatenate([self.categories, other.categories]),
        )

    def take(self, rows: Ints) -> "Corpus":
        return self.with_rows(self.questions.take(rows), self.answers[rows], self.categories[rows])

    def with_rows(self, questions: Batch, answers: Ints, categories: Ints) -> "Corpus":
        """Other rows over the same tables."""
        return replace(self, questions=questions, answers=answers, categories=categories)


@dataclass(frozen=True)
class Search:
    """What a matcher is to find, and where it may look."""

    top: int
    answers: Ints
    """The answer that each row leads to now: -1 if it has none, is removed, or is filtered or routed out."""
    categories: Ints | None = None
    """Likewise each row's category, for a matcher that also scores categories."""
    route: Category | None = None
    """Under hard routing, the category searched, cut to `Settings.route_level`."""
    held_out: Ints | None = None
    """In calibration the questions are stored ones. This is each one's own row, which it must not match."""
    hide_answers: bool = False
    """Each held-out question must not match any other row of its answer either."""

    @cached_property
    def by_answer(self) -> tuple[Ints, Ints]:
        """The rows that may match, sorted by answer, and where each answer's run starts."""
        rows = np.flatnonzero(self.answers >= 0)
        rows = rows[np.argsort(self.answers[rows], kind="stable")]
        return rows, np.flatnonzero(np.diff(self.answers[rows], prepend=-1))

    @cached_property
    def open_rows(self) -> Bools:
        """Which rows count as evidence: those with an answer or a category."""
        return self.answers >= 0 if self.categories is None else (self.answers >= 0) | (self.categories >= 0)

    @cached_property
    def searched(self) -> Ints:
        return np.flatnonzero(self.open_rows)

    @cached_property
    def powers(self) -> tuple[Floats | None, Floats | None]:
        """`evening_powers` for the answers, and for the categories."""
        categories = None if self.categories is None else evening_powers(self.categories)
        return evening_powers(self.answers), categories

    @cached_property
    def sizes(self) -> Ints:
        """How many rows lead to each answer."""
        return np.bincount(self.answers + 1, minlength=2)[1:]

    @cached_property
    def category_count(self) -> int:
        return 0 if self.categories is None else int(self.categories.max()) + 1

    def hidden(self, rows: Ints, questions: slice | list[int] = slice(None)) -> Bools:
        """For each of those held-out questions, which of these rows it must not match."""
        assert self.held_out is not None
        own = self.held_out[questions, None]
        if self.hide_answers:
            return (rows == own) | ((self.answers[rows] == self.answers[own]) & (self.answers[own] >= 0))
        return rows == own


@dataclass
class Matches:
    """For each question, its best `Search.top` distinct answers, best first. Ties go to the lower index."""

    answers: Ints
    """Padded with -1 where there are too few."""
    scores: Floats
    """Higher is better, about 0 to 1; padded with 0."""
    rows: Ints
    """The stored question of each answer that matched best."""
    evidence: Floats | None = None
    """`EVIDENCE` more numbers for each answer, which the calibration weighs beside its score."""
    categories: Floats | None = None
    """A column a category, where the matcher scores them too. A row sums to about 1."""
    local: Bools | None = None
    """Which questions were solved over their neighbours alone. They have a calibration of their own."""

    def take(self, questions: Ints) -> "Matches":
        return replace(
            self, **{name: value[questions] for name, value in vars(self).items() if value is not None}
        )


class Part(Protocol):
    def save(self, folder: Path) -> None:
        """Write JSON, `.npy`, safetensors or ONNX files into a folder that may not exist yet."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote, with no network, torch, gensim or scikit-learn."""


class Classifier(Part, Protocol):
    @classmethod
    def fit(cls, corpus: Corpus, validation: Corpus, settings: Settings) -> Self:
        """Learn from rows that all have a category. `validation`, which may be empty, is for stopping."""

    def probabilities(self, batch: Batch) -> Floats:
        """A row a question and a column for each of `category_paths`, summing to 1."""


class Matcher(Part, Protocol):
    @classmethod
    def fit(cls, corpus: Corpus, settings: Settings) -> Self:
        """Index every row of the corpus, in order."""

    def extended(self, added: Corpus) -> Self:
        """A matcher that also finds these rows, numbered after its own. Quick: nothing is fitted."""

    def match(self, batch: Batch, search: Search) -> Matches:
        """A question's matches do not depend on the rest of the batch."""
