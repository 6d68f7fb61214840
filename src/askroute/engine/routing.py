"""A classifier and a matcher as one: the first says where to look, and the second what is found there."""

from dataclasses import dataclass, replace

import numpy as np

from askroute.arrays import Floats, Ints
from askroute.engine.scope import Scope
from askroute.matchers.ranking import no_matches, top_columns
from askroute.parts import EVIDENCE, Batch, Classifier, Matcher, Matches, Search
from askroute.records import Category

PRIORS = (0.0, 0.05, 0.15, 0.4, 1.0)
_RERANKED = 10
"""Soft routing reorders this many answers, however many are asked for."""


@dataclass(frozen=True)
class HeldOut:
    """Stored rows asked as if new. `answers` hides their answers too, which makes them unanswerable."""

    rows: Ints
    answers: bool = False

    def applied(self, search: Search, questions: Ints | slice = slice(None)) -> Search:
        return replace(search, held_out=self.rows[questions], hide_answers=self.answers)


@dataclass(frozen=True)
class Router:
    classifier: Classifier | None
    """None where there are no categories, or the matcher scores them itself."""
    matcher: Matcher | None
    """None where a trained classifier is all that is needed."""
    fitted_rows: int
    hard_level: int | None = None
    prior: float = 0.0
    """Under soft routing, how much a category's probability adds to the scores of its answers."""

    def rank(
        self,
        batch: Batch,
        scope: Scope,
        top: int,
        held_out: HeldOut | None = None,
        worded: Batch | None = None,
    ) -> Matches:
        """At least `top` answers, with category scores. `worded` is the batch as the matcher reads it."""
        probabilities = self._probabilities(batch, scope)
        if self.matcher is None:
            assert probabilities is not None
            return _as_matches(probabilities, scope, top)
        worded = worded or batch
        if probabilities is None or self.hard_level is None:
            search = scope.search(max(top, _RERANKED) if self.prior or held_out else top)
            matches = self.matcher.match(worded, held_out.applied(search) if held_out else search)
            probabilities = matches.categories if probabilities is None else probabilities
        if probabilities is not None and probabilities.size and self.hard_level is not None:
            matches = self._routed(worded, scope, top, probabilities, held_out)
        matches.categories = probabilities
        if matches.evidence is None:
            matches.evidence = np.zeros((*matches.scores.shape, EVIDENCE))
            matches.evidence[:, :, 0] = category_support(matches, scope)
        return with_prior(matches, scope, self.prior)

    def _probabilities(self, batch: Batch, scope: Scope) -> Floats | None:
        if self.classifier is None:
            return None
        fitted = self.classifier.probabilities(batch)
        allowed = scope.category_rows[:-1] >= 0
        probabilities = (np.pad(fitted, ((0, 0), (0, len(allowed) - fitted.shape[1]))) + 1e-9) * allowed
        return probabilities / np.maximum(probabilities.sum(axis=1, keepdims=True), 1e-30)

    def _routed(
        self, batch: Batch, scope: Scope, top: int, probabilities: Floats, held_out: HeldOut | None
    ) -> Matches:
        """Search each question's likeliest category, and the next only while answers are missing."""
        assert self.matcher is not None
        numbers: dict[Category, int] = {}
        paths = scope.catalog.categories[: probabilities.shape[1]]
        route_of = np.array([numbers.setdefault(path[: self.hard_level], len(numbers)) for path in paths])
        routes = list(numbers)
        order = np.argsort(-(probabilities @ np.eye(len(routes))[route_of]), axis=1, kind="stable")
        result = no_matches(len(batch), top)
        wanted = min(top, len(scope.search(top).by_answer[1]))
        for turn in range(len(routes)):
            short = np.flatnonzero((result.answers >= 0).sum(axis=1) < wanted)
            for route in np.unique(order[short, turn]).tolist():
                questions = short[order[short, turn] == route]
                search = scope.search(top, routes[route], self.fitted_rows)
                if len(search.by_answer[0]):
                    search = held_out.applied(search, questions) if held_out else search
                    _append(result, questions, self.matcher.match(batch.take(questions), search))
        return result


def _append(result: Matches, questions: Ints, found: Matches) -> None:
    """Put newly found answers after those that the questions already have, and score them lower."""
    earlier = result.answers[questions]
    taken = (earlier >= 0).sum(axis=1, keepdims=True)
    fresh = (found.answers >= 0) & (found.answers[:, :, None] != earlier[:, None, :]).all(axis=2)
    places = taken + fresh.cumsum(axis=1) - 1
    source = np.nonzero(fresh & (places < earlier.shape[1]))
    target = questions[source[0]], places[source]
    result.answers[target], result.rows[target] = found.answers[source], found.rows[source]
    result.scores[target] = np.where(taken > 0, np.minimum(found.scores - 1, 0), found.scores)[source]
    if found.evidence is not None:
        if result.evidence is None:
            result.evidence = np.zeros((*result.scores.shape, EVIDENCE), np.float32)
        result.evidence[target] = found.evidence[source]


def _as_matches(probabilities: Floats, scope: Scope, top: int) -> Matches:
    matches = no_matches(len(probabilities), top)
    columns = top_columns(probabilities, top)
    width = columns.shape[1]
    matches.rows[:, :width] = scope.category_rows[columns]
    matches.answers[:, :width] = np.where(matches.rows[:, :width] >= 0, columns, -1)
    matches.scores[:, :width] = np.take_along_axis(probabilities, columns, axis=1)
    matches.evidence, matches.categories = np.zeros((*matches.scores.shape, EVIDENCE)), probabilities
    return matches


def category_support(matches: Matches, scope: Scope) -> Floats:
    """The probability of each answer's category. An answer without one is not held back."""
    if matches.categories is None or not matches.categories.size:
        return np.zeros(matches.scores.shape)
    scores = matches.categories.clip(0, 1)
    scores = np.column_stack([scores, scores.max(axis=1)])
    return np.take_along_axis(scores, scope.categories[matches.rows], axis=1) * (matches.answers >= 0)


def with_prior(matches: Matches, scope: Scope, prior: float) -> Matches:
    """The matches, reordered with `prior` times their categories' support added."""
    if not prior or not len(matches.answers):
        return matches
    assert matches.evidence is not None
    scores = matches.scores.copy()
    scores[:, :_RERANKED] += prior * category_support(matches, scope)[:, :_RERANKED]
    order = np.argsort(np.where(matches.answers >= 0, -scores.round(5), np.inf), axis=1, kind="stable")
    at = np.arange(len(order))[:, None], order
    return replace(
        matches,
        answers=matches.answers[at],
        scores=scores[at],
        rows=matches.rows[at],
        evidence=matches.evidence[at],
    )
