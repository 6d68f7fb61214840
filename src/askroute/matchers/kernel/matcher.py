"""Scores answers and categories by kernel ridge regression, over all rows or a question's neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from askroute import progress
from askroute.arrays import Bools, Floats, Ints, load_array, save_arrays
from askroute.encoder import Encoder, default_encoder
from askroute.learning.ridge import Ridge, evened, kernel, neighbour_weights
from askroute.matchers.kernel.encodings import Encodings
from askroute.matchers.kernel.space import Points, Recipe, Space
from askroute.matchers.ranking import best_answers, joined
from askroute.parts import Batch, Corpus, Matches, Search
from askroute.settings import Settings
from askroute.text.ngrams import lengths

if TYPE_CHECKING:
    from askroute.matchers.kernel.narrowing import Narrowing

FULL_SOLVE_ROWS = 20_000
"""The solve over all rows takes their square in memory. Larger archives are solved locally, and indexed."""
FULL_SOLVE_CELLS = 16_000_000
"""The most rows times labels that it may keep."""
EXACT_SEARCH_ROWS = 20_000
"""With more rows to search than this, an index narrows them first."""

_NEIGHBOURS = 128
_WATCHED = 12
"""The full solve stands while this many nearest rows are as they were fitted."""
_GUESS_DISCOUNT = 0.5
"""Taken off a guessed row's similarity, so that an answer's nearest row is a known one."""
_SPARE_ANSWERS = 64
_CELLS_AT_ONCE = 4_000_000


def choose_encoder(corpus: Corpus, settings: Settings, known: Encoder | None = None) -> Encoder | None:
    """None for `--effort fast`. `known` spares a copied archive the download."""
    if settings.effort == "fast":
        return None
    name = settings.encoder or default_encoder(corpus.language)
    if known is not None and known.name == name and not Path(name).expanduser().is_dir():
        return known
    return Encoder.from_checkpoint(name)


@dataclass(frozen=True, eq=False)
class KernelMatcher:
    space: Space
    answers: Ints
    categories: Ints
    """Both as fitted."""
    answer_weights: Floats
    category_weights: Floats
    """Both from the full solve, and without columns where that is too large."""
    guessed: Ints
    """The rows whose answers were inferred, and not given."""
    narrowing: "Narrowing | None"
    added: Points | None = None
    ridge: Ridge | None = field(default=None, repr=False)
    """Only just after fitting, when it lets rows be held out of the full solve."""

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        settings: Settings,
        encoder: Encoder | None = None,
        lenders: Sequence[Encodings] = (),
        recipe: Recipe | None = None,
        guessed: int = 0,
    ) -> Self:
        """The last `guessed` rows have inferred answers. Without a `recipe`, one is chosen on the others."""
        from askroute.matchers.kernel.tuning import choose_recipe

        encoder, lenders = encoder or choose_encoder(corpus, settings), list(lenders)
        small = len(corpus) <= FULL_SOLVE_ROWS
        if recipe is None or (recipe.inner and not small):
            known = corpus.take(np.arange(len(corpus) - guessed))
            recipe = choose_recipe(known, encoder, lenders, layers=small, seed=settings.seed)
        space = Space.fit(corpus, recipe, encoder, lenders)
        labels = corpus.answers, corpus.categories
        wanted = [small and 0 < (label.max() + 1) * len(corpus) <= FULL_SOLVE_CELLS for label in labels]
        ridge = _solve(space) if any(wanted) else None
        answer_weights, category_weights = (
            ridge.weights(label) if ridge and kept else np.zeros((len(corpus), 0), np.float32)
            for label, kept in zip(labels, wanted, strict=True)
        )
        narrowing = None if small else _narrowing().fit(space)
        last = np.arange(len(corpus) - guessed, len(corpus))
        return cls(space, *labels, answer_weights, category_weights, last, narrowing, ridge=ridge)

    def extended(self, added: Corpus) -> Self:
        points = self.space.as_stored(added)
        return replace(self, added=points if self.added is None else self.added + points)

    def without_full_solve(self) -> Self:
        nothing = self.answer_weights[:, :0]
        return replace(self, answer_weights=nothing, category_weights=nothing, ridge=None)

    def match(self, batch: Batch, search: Search) -> Matches:
        questions = self.space.place(batch, stored=search.held_out is not None)
        rows = search.searched
        if self.narrowing is not None and len(rows) > EXACT_SEARCH_ROWS:
            return joined(self._match_narrowed(questions, search, self.narrowing))
        if self.narrowing is None:
            rows, stored = np.arange(len(search.answers)), [self.space.fitted, self.added]
        else:
            stored = [self.space.points(rows, self.added)]
        size = max(1, _CELLS_AT_ONCE // len(rows))
        chunks = [slice(start, start + size) for start in range(0, len(batch), size)]
        return joined([self._match_among(questions[at], rows, stored, search, at) for at in chunks])

    def _match_narrowed(self, questions: Points, search: Search, narrowing: "Narrowing") -> list[Matches]:
        fitted = len(self.answers)
        found = narrowing.candidates(questions, search.open_rows, len(search.searched) / len(search.answers))
        # A question's neighbours may all share one answer, so others are always in the running.
        rows, starts = search.by_answer
        always = [rows[starts[:_SPARE_ANSWERS]]]
        matches = []
        for number, candidates in enumerate(found):
            question = questions[number : number + 1]
            recent = []
            if self.added is not None:
                closeness = self.space.similarities(question, self.added)[0] * search.open_rows[fitted:]
                recent = [fitted + np.argsort(-closeness, kind="stable")[:_NEIGHBOURS]]
            rows = np.unique(np.concatenate([candidates, *always, *recent]))
            stored = [self.space.points(rows, self.added)]
            matches.append(self._match_among(question, rows, stored, search, slice(number, number + 1)))
        return matches

    def _match_among(
        self, questions: Points, rows: Ints, stored: Sequence[Points | None], search: Search, at: slice
    ) -> Matches:
        """`stored` holds the points of `rows`, and `at` says which of the search's questions these are."""
        similarities = np.hstack([self.space.similarities(questions, part) for part in stored if part])
        if self.narrowing is None:
            among, answers = search, np.arange(len(search.sizes))
        else:
            answers, numbers = np.unique(np.append(search.answers[rows], -1), return_inverse=True)
            among, answers = Search(search.top, numbers[:-1] - 1), answers[1:]
        scores = np.zeros((len(questions), max(len(answers), self.answer_weights.shape[1], 1)), np.float32)
        categories = np.zeros((len(questions), search.category_count), np.float32)

        hidden = None if search.held_out is None else search.hidden(rows, at)
        unchanged = self._unchanged(similarities, search, hidden)
        self._solve_fully(similarities, unchanged, hidden, scores, categories)
        similarities[:, ~search.open_rows[rows]] = -np.inf
        if hidden is not None:
            similarities[hidden] = -np.inf
        local = ~unchanged | (len(search.by_answer[0]) > 0 and not self.answer_weights.size)
        local_categories = ~unchanged | (not self.category_weights.size)
        for question in np.flatnonzero(local | (local_categories & bool(search.category_count))).tolist():
            near, weights = self._solve_locally(similarities[question], rows, stored)
            if local[question]:
                scores[question] = _sums(among.answers[near], weights, scores.shape[1])
            if search.categories is not None and local_categories[question]:
                categories[question] = _sums(search.categories[rows[near]], weights, search.category_count)

        if len(self.guessed):
            similarities[:, (rows >= self.guessed[0]) & (rows <= self.guessed[-1])] -= _GUESS_DISCOUNT
        nearest = np.float32(self.space.recipe.nearest)
        answer_powers, category_powers = search.powers
        if answer_powers is not None:
            scores[:, : len(answers)] = evened(scores[:, : len(answers)], answer_powers[answers])
        if category_powers is not None:
            categories = evened(categories, category_powers)
        scores /= nearest
        matches = best_answers(
            similarities, among if hidden is None else replace(among, held_out=None), scores
        )
        found = matches.answers >= 0
        evidence = np.stack(
            [
                np.take_along_axis(similarities, matches.rows, axis=1),
                self._agreement(questions, stored, matches.rows),
                np.broadcast_to(lengths(questions.lexical)[:, None], found.shape),
            ],
            axis=2,
        )
        labels = np.where(found, search.answers[rows[matches.rows]], -1)
        return Matches(
            labels,
            matches.scores * nearest * self._trust(labels[:, :1], evidence[:, :1, 0]),
            np.where(found, rows[matches.rows], -1),
            np.where(found[:, :, None], evidence, 0),
            categories,
            local,
        )

    @cached_property
    def _guessed_shares(self) -> Floats:
        """Of each answer's rows. One more 0 follows, for the answers added since."""
        sizes = np.bincount(self.answers + 1, minlength=self.answers.max() + 3)[1:]
        return np.bincount(self.answers[self.guessed], minlength=len(sizes)) / (sizes + 3)

    def _trust(self, answers: Ints, similarities: Floats) -> Floats | float:
        """Guessed rows vote in the solve, but a score that rests on them needs a known row that is alike."""
        if not len(self.guessed):
            return 1.0
        # The same meaning in other words is less similar the more that spelling counts.
        alike = max(0.6, 1.25 - self.space.recipe.lexical)
        shares = self._guessed_shares
        return (similarities / alike).clip(0.05, 1) ** (2 * shares[np.minimum(answers, len(shares) - 1)])

    def _unchanged(self, similarities: Floats, search: Search, hidden: Bools | None) -> Bools:
        """Which questions lie where nothing was added, removed or filtered out since the full solve."""
        if self.narrowing is not None or (hidden is not None and self.ridge is None):
            return np.zeros(len(similarities), bool)
        fitted = len(self.answers)
        changed = search.open_rows.copy()
        changed[:fitted] = search.answers[:fitted] != self.answers
        if search.categories is not None:
            changed[:fitted] |= search.categories[:fitted] != self.categories
        if not changed.any():
            return np.ones(len(similarities), bool)
        nearest_change = similarities[:, changed].max(axis=1, keepdims=True)
        return (similarities > nearest_change).sum(axis=1) >= _WATCHED

    def _solve_fully(
        self, similarities: Floats, wanted: Bools, hidden: Bools | None, scores: Floats, categories: Floats
    ) -> None:
        if not wanted.any():
            return
        values = kernel(similarities[:, : len(self.answers)])
        left_out = [] if hidden is None else [np.flatnonzero(row) for row in hidden]
        corrections = self.ridge.corrections(values, left_out) if self.ridge and left_out else []
        for result, weights in ((scores, self.answer_weights), (categories, self.category_weights)):
            width = min(result.shape[1], weights.shape[1])
            result[:, :width] = (values @ weights)[:, :width]
            for question, (rows, correction) in enumerate(zip(left_out, corrections, strict=True)):
                result[question, :width] -= correction @ weights[rows, :width]

    def _solve_locally(
        self, similarities: Floats, rows: Ints, stored: Sequence[Points | None]
    ) -> tuple[Ints, Floats]:
        """The places in `rows` of a question's neighbours, and the weight of each."""
        count = min(_NEIGHBOURS, int(np.isfinite(similarities).sum()))
        if not count:
            return np.zeros(0, int), np.zeros(0)
        near = np.sort(np.argpartition(-similarities, count - 1)[:count])
        points = (
            stored[0][near] if len(stored) == 1 and stored[0] else self.space.points(rows[near], self.added)
        )
        return near, neighbour_weights(self.space.gram(points), similarities[near])

    def _agreement(self, questions: Points, stored: Sequence[Points | None], places: Ints) -> Floats:
        """The cosine of sentence vectors between each question and the rows at its `places`."""
        width = self.space.questions.quantised.shape[1]
        cosines, first = np.zeros(places.shape, np.float32), 0
        for part in filter(None, stored):
            asked, rank = np.nonzero((places >= first) & (places < first + len(part)))
            vectors = part.dense[places[asked, rank] - first, :width]
            cosines[asked, rank] = np.einsum("ij,ij->i", questions.dense[asked, :width], vectors)
            first += len(part)
        return cosines / np.float32(self.space.recipe.sentence or 1)

    def save(self, folder: Path) -> None:
        self.space.save(folder / "space")
        save_arrays(folder, **{name: getattr(self, name) for name in _ARRAYS})
        if self.narrowing is not None:
            self.narrowing.save(folder / "narrowing")

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays: dict[str, Any] = {name: load_array(folder, name) for name in _ARRAYS}
        narrowing = _narrowing().load(folder / "narrowing") if (folder / "narrowing").exists() else None
        return cls(Space.load(folder / "space"), narrowing=narrowing, **arrays)


_ARRAYS = ("answers", "categories", "answer_weights", "category_weights", "guessed")


def _narrowing() -> type["Narrowing"]:
    from askroute.matchers.kernel.narrowing import Narrowing

    return Narrowing


def _solve(space: Space) -> Ridge:
    count = len(space.fitted)
    gram = np.empty((count, count), np.float32)
    with progress.task("Comparing the questions", count) as advance:
        for start in range(0, count, 512):
            gram[start : start + 512] = space.similarities(space.fitted[start : start + 512], space.fitted)
            advance(min(512, count - start))
    with progress.task("Solving"):
        return Ridge(gram)


def _sums(labels: Ints, weights: Floats, count: int) -> Floats:
    return np.bincount(labels + 1, weights, count + 1)[1:].astype(np.float32)
