"""Questions with known outcomes, ranked by each stage: the evidence that calibration rests on.

An archive holds no unanswerable questions, so some are made: a stored question with its answer hidden.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from askroute import progress
from askroute.arrays import Bools, Floats, Ints
from askroute.encoder.runtime import on_cores
from askroute.engine.first_stage import FirstStage, training_rows
from askroute.engine.routing import HeldOut, Router
from askroute.engine.scope import Scope
from askroute.matchers.ranking import joined
from askroute.parts import Batch, Corpus, Matches
from askroute.text.ngrams import Ngrams

TOP = 3
_UNANSWERABLE_WEIGHT = 0.25
"""Against the answerable ones: a fifth of all questions are taken to have no answer."""
_HIDING_FOLDS = 4


@dataclass(frozen=True)
class Questions:
    batch: Batch
    labels: Ints
    """A row a question: its right labels, padded with -2."""
    weights: Floats
    rows: Ints | None = None
    """Their own rows, if they are stored questions: first those to leave out, then those to hide the answer of."""

    @property
    def answerable(self) -> Bools:
        return self.labels[:, 0] >= 0

    def right(self, matches: Matches) -> Bools:
        return (matches.answers[:, :, None] == self.labels[:, None, :]).any(axis=2)

    @classmethod
    def stored(cls, corpus: Corpus, left_out: Ints, hidden: Ints) -> Self:
        rows = np.concatenate([left_out, hidden])
        labels = np.concatenate([corpus.answers[left_out], np.full(len(hidden), -2)])
        answerable, unanswerable = _evened(corpus.answers[left_out]), _evened(corpus.answers[hidden])
        if len(left_out) and len(hidden):
            # Hiding one of very few answers leaves an archive unlike the real one.
            likeness = np.clip((len(np.unique(corpus.answers)) - 3) / 12, 0, 1)
            unanswerable *= _UNANSWERABLE_WEIGHT * likeness * answerable.sum() / unanswerable.sum()
        return cls(
            corpus.questions.take(rows), labels[:, None], np.concatenate([answerable, unanswerable]), rows
        )

    def take(self, chosen: Ints) -> Self:
        rows = None if self.rows is None else self.rows[chosen]
        return replace(
            self,
            batch=self.batch.take(chosen),
            labels=self.labels[chosen],
            weights=self.weights[chosen],
            rows=rows,
        )

    def ranked(self, router: Router, scope: Scope) -> Matches:
        if self.rows is None:
            return router.rank(self.batch, scope, TOP)
        kinds = [(np.flatnonzero(self.answerable != hide), hide) for hide in (False, True)]
        return joined(
            [
                router.rank(self.batch.take(at), scope, TOP, HeldOut(self.rows[at], hide))
                for at, hide in kinds
                if len(at)
            ]
        )


def _evened(labels: Ints) -> Floats:
    """Weights that keep one label with very many questions from speaking for the whole archive."""
    if not len(labels):
        return np.zeros(0)
    _, places, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return np.minimum(1, 5 * np.median(counts) / counts)[places]


def fit_first_stage(
    corpus: Corpus, ngrams: Ngrams, questions: Questions, seed: int
) -> tuple[FirstStage, Matches]:
    """The first stage, and the stored questions as ranked by others like it that never saw them or their answers."""
    assert questions.rows is not None
    rows = training_rows(corpus.answers, seed)
    fold_of = np.random.default_rng(seed).permutation(corpus.answers.max() + 1) % _HIDING_FOLDS
    folds = np.where(questions.answerable, -1, fold_of[corpus.answers[questions.rows]])
    vectors = ngrams.vectors(questions.batch.words)

    numbers = np.unique(folds).tolist()
    unseen = [
        np.isin(rows, questions.rows[folds < 0]) if fold < 0 else fold_of[corpus.answers[rows]] == fold
        for fold in numbers
    ]
    with threadpool_limits(1), progress.task("Training the first stage"):
        kept = [rows, *(rows[~mask] for mask in unseen)]
        stage, *others = on_cores(lambda chosen: FirstStage.fit(corpus, ngrams, chosen, seed), kept)
    everything = np.ones(len(corpus), bool)
    parts = [
        other.match(vectors[np.flatnonzero(folds == fold)], TOP, other.closed(everything))
        for other, fold in zip(others, numbers, strict=True)
    ]
    return stage, joined(parts).take(np.argsort(np.argsort(folds, kind="stable")))
