"""The space in which questions are compared: a weighted sum of cosines, dense and lexical."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from askroute.arrays import (
    Floats,
    Ints,
    load_array,
    load_json,
    load_sparse,
    save_arrays,
    save_json,
    save_sparse,
)
from askroute.encoder import Encoder
from askroute.encoder.pooling import unit_length
from askroute.learning.products import products, unit_gram, unit_rows
from askroute.matchers.kernel.encodings import Encodings
from askroute.parts import Batch, Corpus
from askroute.text.ngrams import Ngrams
from askroute.text.words import words

_ENCODED_CHARACTERS = 700
_INDEXED_CHARACTERS = 2000
_INDEXED_CHARACTERS_IN_ALL = 60_000_000


@dataclass(frozen=True)
class Recipe:
    """The weight of each kind of evidence. The first four sum to 1."""

    sentence: float
    """The encoder's sentence vector."""
    peaks: float
    """The largest value of each unit of an inner layer, which keeps the key words."""
    opening: float
    """That layer's mean and first three tokens, which tell the kind of question."""
    lexical: float
    answer_text: float
    """How much of its answer is mixed into a stored question."""
    nearest: float
    """How much an answer's most similar question adds to its score from the solve."""

    @property
    def inner(self) -> bool:
        return self.peaks + self.opening > 0


@dataclass(frozen=True)
class Points:
    """Texts in the space. `dense` holds the weights of its parts; `lexical` has unit length."""

    dense: Floats
    lexical: sparse.csr_array

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: slice | Ints) -> "Points":
        if isinstance(rows, slice) and range(len(self))[rows] == range(len(self)):
            return self
        return Points(self.dense[rows], self.lexical[rows])

    def __add__(self, other: "Points") -> "Points":
        return Points(
            np.vstack([self.dense, other.dense]), sparse.vstack([self.lexical, other.lexical], "csr")
        )

    @cached_property
    def postings(self) -> sparse.csr_array:
        return self.lexical.T.tocsr()


@dataclass(frozen=True, eq=False)
class Space:
    """The stored rows, and the means to place a new question among them."""

    recipe: Recipe
    encoder: Encoder | None
    ngrams: Ngrams
    questions: Encodings
    answers: Encodings
    answer_of: Ints
    """Each row's place in `answers`, or -1."""
    moments: Floats
    """The mean and spread of each inner summary."""
    lexical: sparse.csr_array

    @classmethod
    def fit(
        cls, corpus: Corpus, recipe: Recipe, encoder: Encoder | None, lenders: Sequence[Encodings]
    ) -> Self:
        texts, answer_of = _answer_texts(corpus, recipe)
        answer_words = [words(text) for text in texts]
        ngrams = Ngrams.fit(corpus.questions.words + answer_words)
        questions = Encodings.of(corpus.questions.texts, encoder, inner=recipe.inner, lenders=lenders)
        inner = questions.inner.astype(np.float32)
        spread = inner.std(axis=0)
        moments = np.stack([inner.mean(axis=0), spread + 0.05 * spread.sum() / max(len(spread), 1) + 1e-6])
        lexical = _with_answers(ngrams, corpus.questions.words, answer_words, answer_of, recipe)
        return cls(
            recipe, encoder, ngrams, questions, _encoded(texts, encoder, lenders), answer_of, moments, lexical
        )

    def as_stored(self, added: Corpus) -> Points:
        """Rows that came after fitting."""
        texts, answer_of = _answer_texts(added, self.recipe)
        questions = self._encode(added.questions.texts, [self.questions])
        answers = _encoded(texts, self.encoder, [self.answers])
        return Points(
            self._dense(questions, slice(None), answers, answer_of),
            _with_answers(self.ngrams, added.questions.words, [*map(words, texts)], answer_of, self.recipe),
        )

    def _encode(self, texts: Sequence[str], lenders: Sequence[Encodings]) -> Encodings:
        return Encodings.of(texts, self.encoder, inner=self.recipe.inner, lenders=lenders)

    def _dense(
        self, questions: Encodings, rows: Ints | slice, answers: Encodings | None, answer_of: Ints | None
    ) -> Floats:
        sentences = questions.sentences(rows)
        if answers is not None and answer_of is not None and len(answers.keys):
            weights = np.float32(self.recipe.answer_text) * (answer_of >= 0)
            sentences = unit_length(sentences + weights[:, None] * answers.sentences(answer_of))
        parts = [(self.recipe.sentence, sentences)]
        if self.recipe.inner:
            inner = (questions.inner[rows] - self.moments[0]) / self.moments[1]
            mean, peaks, *tokens = np.split(inner, 5, axis=1)
            parts += [(self.recipe.peaks, unit_length(peaks))]
            parts += [(self.recipe.opening, unit_length(np.hstack([mean, *tokens])))]
        return np.hstack(
            [part * np.float32(weight**0.5) for weight, part in parts if weight or part is sentences]
        )

    def sentence_vectors(self, texts: Sequence[str]) -> Floats:
        return Encodings.of(texts, self.encoder, lenders=[self.questions]).sentences()

    def ngram_vectors(self, batch: Batch) -> sparse.csr_array:
        return batch.feature(self.ngrams, lambda _: self.ngrams.vectors(batch.words))

    def place(self, batch: Batch, *, stored: bool = False) -> Points:
        """New questions. `stored` says that the encoder has probably seen them."""

        def dense(texts: Sequence[str]) -> Floats:
            return self._dense(
                self._encode(texts, [self.questions] if stored else []), slice(None), None, None
            )

        return Points(batch.feature(self, dense), self.ngram_vectors(batch))

    def points(self, rows: Ints, added: Points | None = None) -> Points:
        """The rows with these ascending numbers. Those of `added` follow the fitted ones."""
        fitted = rows[: rows.searchsorted(len(self.answer_of))]
        cached = self.__dict__.get("fitted")
        dense = (
            cached.dense[fitted]
            if cached
            else self._dense(self.questions, fitted, self.answers, self.answer_of[fitted])
        )
        points = Points(dense, self.lexical[fitted])
        if len(fitted) == len(rows) or added is None:
            return points
        return points + added[rows[len(fitted) :] - len(self.answer_of)]

    @cached_property
    def fitted(self) -> Points:
        """Every fitted row, in memory."""
        return Points(self._dense(self.questions, slice(None), self.answers, self.answer_of), self.lexical)

    def similarities(self, questions: Points, stored: Points) -> Floats:
        result = products(questions.lexical, stored.postings)
        result *= self.recipe.lexical
        result += questions.dense @ stored.dense.T
        return result

    def gram(self, points: Points) -> Floats:
        """The similarities among a few points."""
        return points.dense @ points.dense.T + np.float32(self.recipe.lexical) * unit_gram(points.lexical)

    def save(self, folder: Path) -> None:
        save_json(folder / "recipe.json", asdict(self.recipe))
        save_arrays(folder, answer_of=self.answer_of, moments=self.moments)
        save_sparse(folder / "lexical", self.lexical)
        for name in ("encoder", "ngrams", "questions", "answers"):
            if (part := getattr(self, name)) is not None:
                part.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        recipe = Recipe(**load_json(folder / "recipe.json"))
        return cls(
            recipe,
            Encoder.load(folder / "encoder") if recipe.lexical < 1 else None,
            Ngrams.load(folder / "ngrams"),
            Encodings.load(folder / "questions"),
            Encodings.load(folder / "answers"),
            load_array(folder, "answer_of"),
            load_array(folder, "moments"),
            load_sparse(folder / "lexical"),
        )


def _answer_texts(corpus: Corpus, recipe: Recipe) -> tuple[list[str], Ints]:
    """The openings of the answers that these rows have, and each row's place among them."""
    answers = np.unique(corpus.answers[corpus.answers >= 0]).tolist() if recipe.answer_text else []
    limit = min(_INDEXED_CHARACTERS, _INDEXED_CHARACTERS_IN_ALL // len(corpus))
    texts = {answer: text[:limit] for answer in answers if (text := corpus.answer_texts[answer])}
    places = {answer: place for place, answer in enumerate(texts)}
    return list(texts.values()), np.array(
        [places.get(answer, -1) for answer in corpus.answers.tolist()], np.int32
    )


def _encoded(answers: list[str], encoder: Encoder | None, lenders: Sequence[Encodings]) -> Encodings:
    return Encodings.of(
        [text[:_ENCODED_CHARACTERS] for text in answers], encoder, documents=True, lenders=lenders
    )


def _with_answers(
    ngrams: Ngrams, questions: list[list[str]], answers: list[list[str]], answer_of: Ints, recipe: Recipe
) -> sparse.csr_array:
    vectors = ngrams.vectors(questions)
    if answers:
        rows = np.flatnonzero(answer_of >= 0).astype(np.int32)
        weights = np.full(len(rows), recipe.answer_text, np.float32)
        mixing = sparse.csr_array((weights, (rows, answer_of[rows])), shape=(len(questions), len(answers)))
        vectors = vectors + mixing @ ngrams.vectors(answers)
    vectors.sum_duplicates()
    return unit_rows(vectors)
