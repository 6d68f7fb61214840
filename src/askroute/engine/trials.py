"""Questions with known outcomes, ranked by each stage: the evidence that calibration rests on.

An archive holds no unanswerable questions, so some are made: a stored question with its answer hidden.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from askroute import progress
from askroute.arrays import Bools, Floats, Ints
from askroute.encoder.runtime import on_cores
from askroute.engine.decision import MOST_OFFERED
from askroute.engine.first_stage import FirstStage, training_rows
from askroute.engine.routing import HeldOut, Router
from askroute.engine.scope import Scope
from askroute.matchers.kernel.space import Space
from askroute.matchers.ranking import joined, no_matches
from askroute.parts import EVIDENCE, Batch, Corpus, Matches
from askroute.records import LabelledQuestion
from askroute.text.gist import gist
from askroute.text.hashing import hashes
from askroute.text.normal import normalise, verbatim_key

UNANSWERABLE_WEIGHT = 0.2
"""The made-up unanswerable questions' weight, against the answerable ones'."""
_HIDING_FOLDS = 4
_NO_LABEL = -2


@dataclass(frozen=True)
class Questions:
    batch: Batch
    labels: Ints
    """A row a question: its right labels, padded."""
    weights: Floats
    rows: Ints | None = None
    """Their own rows, if they are stored: first those to leave out, then those to hide the answer of."""

    def __len__(self) -> int:
        return len(self.batch)

    @classmethod
    def stored(cls, corpus: Corpus, left_out: Ints, hidden: Ints) -> Self:
        rows = np.concatenate([left_out, hidden])
        labels = np.concatenate([corpus.answers[left_out], np.full(len(hidden), _NO_LABEL)])
        answerable, unanswerable = _evened(corpus.answers[left_out]), _evened(corpus.answers[hidden])
        if len(left_out) and len(hidden):
            unanswerable *= UNANSWERABLE_WEIGHT * answerable.sum() / unanswerable.sum()
        weights = np.concatenate([answerable, unanswerable])
        return cls(corpus.questions.take(rows), labels[:, None], weights, rows)

    @classmethod
    def real(cls, traffic: Sequence[LabelledQuestion], scope: Scope) -> Self:
        """The traffic, less what is stored word for word and so needs no judgement."""
        catalog = scope.catalog
        numbers = {category: [number] for number, category in enumerate(catalog.categories)}
        texts = [normalise(labelled.question) for labelled in traffic]
        is_new = catalog.row_index.find(hashes(map(verbatim_key, texts))) < 0
        asked = [number for number, text in enumerate(texts) if text and is_new[number]]
        width = max((len(labelled.answer_ids) for labelled in traffic), default=0)
        labels = np.full((len(asked), max(width, 1)), _NO_LABEL)
        for row, number in zip(labels, asked, strict=True):
            answers = catalog.answer_index.find(hashes(traffic[number].answer_ids))
            right = (
                numbers.get(traffic[number].category, [])
                if scope.plain
                else catalog.labels[answers[answers >= 0]]
            )
            row[: len(right)] = right
        return cls(Batch([gist(texts[number]) for number in asked]), labels, np.ones(len(asked)))

    @property
    def answerable(self) -> Bools:
        return self.labels[:, 0] >= 0

    def take(self, chosen: Ints) -> Self:
        rows = None if self.rows is None else self.rows[chosen]
        return type(self)(self.batch.take(chosen), self.labels[chosen], self.weights[chosen], rows)

    def among(self, labels: int, matches: Matches) -> Self:
        """Weighted for an archive with that many labels.

        A few labels may cover all that is asked, as "good" and "bad" do. A question whose label is hidden
        then stands for an unanswerable one only if it is also unlike the other stored questions.
        """
        assert matches.evidence is not None
        if not self.answerable.any():
            return self
        nearest = matches.evidence[:, 0, 0]
        counted = self.answerable | (nearest <= np.quantile(nearest[self.answerable], 0.1))
        return replace(self, weights=self.weights * np.where(counted, 1, np.clip((labels - 3) / 12, 0, 1)))

    def ranked(self, router: Router, scope: Scope) -> Matches:
        if not len(self):
            return replace(no_matches(0, MOST_OFFERED), evidence=np.zeros((0, MOST_OFFERED, EVIDENCE)))
        if self.rows is None:
            return router.rank(self.batch, scope, MOST_OFFERED)
        parts = []
        for hide in (False, True):
            if len(chosen := np.flatnonzero(self.answerable != hide)):
                held_out = HeldOut(self.rows[chosen], hide)
                parts.append(router.rank(self.batch.take(chosen), scope, MOST_OFFERED, held_out))
        return joined(parts)

    def outcomes(self, matches: Matches) -> "Outcomes":
        assert matches.evidence is not None
        columns = matches.answers, matches.scores, matches.rows, matches.evidence
        top = Matches(*(column[:, :MOST_OFFERED] for column in columns))  # type: ignore[arg-type]
        right = (top.answers[:, :, None] == self.labels[:, None, :]).any(axis=2)
        weights = self.weights * (top.answers[:, 0] >= 0)
        return Outcomes(top, right, weights, self.answerable, np.full(len(self), self.rows is None))


def _evened(labels: Ints) -> Floats:
    """Weights that keep one label with very many questions from speaking for the whole archive."""
    if not len(labels):
        return np.zeros(0)
    _, places, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return np.minimum(1, 5 * np.median(counts) / counts)[places]


@dataclass(frozen=True)
class Outcomes:
    """How one stage did on some questions."""

    matches: Matches
    right: Bools
    weights: Floats
    answerable: Bools
    real: Bools
    """Which came from traffic."""

    def with_traffic(self, traffic: "Outcomes") -> "Outcomes":
        """The archive's own questions count for less the more real ones there are."""
        if not len(traffic.real):
            return self
        share = max(10, 300 - 3 * traffic.answerable.sum()) / max(self.weights.sum(), 1)
        return Outcomes(
            joined([self.matches, traffic.matches]),
            np.concatenate([self.right, traffic.right]),
            np.concatenate([self.weights * min(share, 1), traffic.weights]),
            np.concatenate([self.answerable, traffic.answerable]),
            np.concatenate([self.real, traffic.real]),
        )


def try_first_stage(
    corpus: Corpus, space: Space, stored: Questions, real: Questions, seed: int
) -> tuple[FirstStage, Outcomes]:
    """Train the first stage. Stored questions are put to others like it that lack them or their answers."""
    assert stored.rows is not None
    rows = training_rows(corpus.answers, seed)
    fold_of = np.random.default_rng(seed).permutation(corpus.answers.max() + 1) % _HIDING_FOLDS
    folds = np.where(stored.answerable, -1, fold_of[corpus.answers[stored.rows]])
    numbers = np.unique(folds).tolist()
    unseen = [
        np.isin(rows, stored.rows[folds < 0]) if fold < 0 else fold_of[corpus.answers[rows]] == fold
        for fold in numbers
    ]
    vectors = space.ngram_vectors(corpus.questions)[stored.rows]
    with threadpool_limits(1), progress.task("Training the first stage"):
        kept = [rows, *(rows[~mask] for mask in unseen)]
        stage, *others = on_cores(lambda chosen: FirstStage.fit(corpus, space, chosen, seed), kept)

    everything = np.ones(len(corpus), bool)
    parts = [
        other.match(vectors[np.flatnonzero(folds == fold)], MOST_OFFERED, other.closed(everything))
        for other, fold in zip(others, numbers, strict=True)
    ]
    outcomes = stored.outcomes(joined(parts).take(np.argsort(np.argsort(folds, kind="stable"))))
    if len(real):
        matches = stage.match(space.ngram_vectors(real.batch), MOST_OFFERED, stage.closed(everything))
        outcomes = outcomes.with_traffic(real.outcomes(matches))
    return stage, outcomes
