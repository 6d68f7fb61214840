"""The way of a question through the stages: verbatim match, first stage, full engine, guards."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askroute.arrays import Bools, Floats, Ints
from askroute.engine.decision import MOST_OFFERED, Decider
from askroute.engine.first_stage import FirstStage
from askroute.engine.guards import is_negated, reverses
from askroute.engine.replies import Ranking, with_verbatim
from askroute.engine.routing import HeldOut, Router
from askroute.engine.scope import Scope
from askroute.learning.logistic import sigmoid
from askroute.learning.products import products
from askroute.matchers.kernel import KernelMatcher
from askroute.parts import Batch, Matches
from askroute.text.gist import gist
from askroute.text.hashing import hashes
from askroute.text.markup import plain_text
from askroute.text.normal import normalise, verbatim_key

_LIKE_AN_ADDITION = 0.3
"""A question whose n-grams are this like those of an entry added since fitting skips the first stage."""
_PHRASINGS_GUARDED = 40


@dataclass(frozen=True, eq=False)
class Cascade:
    router: Router
    first: FirstStage | None
    decider: Decider
    whole: Scope
    """Everything that is live, with no filter."""

    @property
    def kernel(self) -> KernelMatcher | None:
        return self.router.matcher if isinstance(self.router.matcher, KernelMatcher) else None

    def rank(
        self, texts: Sequence[str], scope: Scope, top: int, worded: Sequence[str] | None = None
    ) -> list[Ranking]:
        """`texts` are normalised and not blank. `worded` are the same as the matcher should read them."""
        top = max(top, MOST_OFFERED)
        batch = Batch([gist(text) for text in texts])
        verbatim = self._verbatim(texts, scope)
        staged = self.first is not None and scope is self.whole and worded is None
        unsettled: list[Ranking | None] = [None] * len(batch)
        rankings = self._first(batch, top, verbatim) if staged else unsettled
        if left := [question for question, ranking in enumerate(rankings) if ranking is None]:
            matcher_batch = Batch([gist(worded[question]) for question in left]) if worded else None
            batch = batch.take(np.array(left))
            matches = self.router.rank(batch, scope, top, worded=matcher_batch)
            full = "second" if staged and "second" in self.decider.stages else "full"
            for question, text, ranking in zip(
                left, batch.texts, self.judged(matches, scope, full), strict=True
            ):
                ranking.doubted = question not in verbatim and self._is_reversed(text, ranking, scope)
                rankings[question] = ranking
        settled = [ranking for ranking in rankings if ranking is not None]
        for question, rows in verbatim.items():
            with_verbatim(settled[question], rows, scope)
        return settled

    def rank_left_out(self, texts: Sequence[str], rows: Ints, top: int) -> list[Ranking]:
        batch = Batch([gist(text) for text in texts])
        return self.judged(
            self.router.rank(batch, self.whole, max(top, MOST_OFFERED), HeldOut(rows)), self.whole, "full"
        )

    def _verbatim(self, texts: Sequence[str], scope: Scope) -> dict[int, list[int]]:
        """The open rows that have each question's own words, for the questions that have any."""
        index = scope.catalog.row_index
        keys = hashes(map(verbatim_key, texts))
        found = {
            question: [row for row in index.find_all(keys[question]) if scope.entries[row] >= 0]
            for question in (index.find(keys) >= 0).nonzero()[0].tolist()
        }
        return {question: rows for question, rows in found.items() if rows}

    @cached_property
    def _since_fitting(self) -> tuple[list[list[bool]], tuple[Bools, Bools] | None]:
        """The first stage's `trusted`, less the labels that edits touched, and what is closed to it."""
        assert self.first is not None
        assert self.kernel is not None
        labels, fitted = self.whole.labels, self.kernel.answers
        changed = labels[: len(fitted)] != fitted
        touched = np.isin(
            np.arange(self.first.trusted.shape[1]), np.append(fitted[changed], labels[len(fitted) :])
        )
        return (self.first.trusted & ~touched).tolist(), self.first.closed(~changed)

    def _first(self, batch: Batch, top: int, verbatim: dict[int, list[int]]) -> list[Ranking | None]:
        first, kernel = self.first, self.kernel
        assert first is not None
        assert kernel is not None
        trusted, closed = self._since_fitting
        vectors = kernel.space.ngram_vectors(batch)
        matches = first.match(vectors, top, closed)
        calibration, gate = self.decider.stages["first"], self.decider.gate
        labels = matches.answers[:, 0]
        if kernel.added is not None:
            labels = np.where(
                products(vectors, kernel.added.postings).max(axis=1) < _LIKE_AN_ADDITION, labels, -1
            )
        columns = zip(
            labels.tolist(),
            matches.rows.tolist(),
            calibration.probabilities(matches).tolist(),
            self.whole.categories[matches.rows[:, 0]].tolist(),
            batch.words,
            strict=True,
        )
        return [
            Ranking("first", rows, chances, calibration.threshold, category, chances[0])
            if label >= 0
            and ((chances[0] >= gate and trusted[is_negated(words)][label]) or question in verbatim)
            else None
            for question, (label, rows, chances, category, words) in enumerate(columns)
        ]

    def judged(self, matches: Matches, scope: Scope, stage: str) -> list[Ranking]:
        """The rankings of the full engine's matches, by the calibration of `stage` or the local one."""
        full, near = self.decider.stages[stage], self.decider.stages.get("local", self.decider.stages[stage])
        local = np.zeros(len(matches.rows), bool) if matches.local is None else matches.local
        chances = full.probabilities(matches)
        if near is not full and local.any():
            chances[local] = near.probabilities(matches)[local]
        categories, scores = scope.choose_categories(matches.categories, len(chances))
        category_chances = sigmoid(scores @ self.decider.category[:-1] + self.decider.category[-1])
        if self.router.classifier is not None:
            # A trained classifier knows nothing of entries added since, so they speak for themselves.
            rows = matches.rows[:, 0]
            recent = (
                (rows >= self.router.fitted_rows) & (scope.categories[rows] >= 0) & (chances[:, 0] >= 0.5)
            )
            categories[recent], category_chances[recent] = scope.categories[rows[recent]], chances[recent, 0]
        if scope.plain:
            _put_first(categories, matches, chances)
        columns = (
            local,
            matches.rows,
            chances,
            np.where(local, near.threshold, full.threshold),
            categories,
            category_chances,
        )
        return [
            Ranking("local" if is_local else "full", *rest)
            for is_local, *rest in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def _is_reversed(self, text: str, ranking: Ranking, scope: Scope) -> bool:
        row, catalog = ranking.rows[0], scope.catalog
        if scope.plain or ranking.chances[0] < ranking.threshold:
            return False

        def phrasings() -> list[str]:
            entries = {
                scope.entries[row],
                *scope.entries[scope.rows_of(scope.labels[row])[:_PHRASINGS_GUARDED]],
            }
            texts = [catalog.questions[entry] for entry in entries]
            return [*map(normalise, [*texts, plain_text(catalog.answer_texts[catalog.row_answers[row]])])]

        encoder = self.kernel.space.encoder if self.kernel else None
        return reverses(text, normalise(catalog.questions[scope.entries[row]]), phrasings, encoder)


def _put_first(categories: Ints, matches: Matches, chances: Floats) -> None:
    """In a plain classifier the confidence is the chosen category's, which need not have scored best."""
    other = np.flatnonzero(matches.answers[:, 0] != categories)
    chances[other, 0] = (chances[other] * (matches.answers[other] == categories[other, None])).sum(axis=1)
