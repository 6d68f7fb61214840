"""The last step of fitting: ask questions whose outcome is known, and settle the decisions by them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askroute import progress
from askroute.arrays import Ints
from askroute.engine import first_stage, priors
from askroute.engine.calibration import LEAST_ANSWERABLE, Calibrator
from askroute.engine.decision import MOST_OFFERED, Calibration, Decider
from askroute.engine.routing import PRIORS, HeldOut, Router, with_prior
from askroute.engine.scope import Scope
from askroute.engine.trials import Outcomes, Questions, try_first_stage
from askroute.learning.logistic import fit_logistic
from askroute.learning.splits import even_sample, label_sizes
from askroute.matchers.kernel import KernelMatcher
from askroute.parts import Corpus, Matches
from askroute.records import LabelledQuestion
from askroute.settings import Settings
from askroute.text.normal import Language

_ASKED, _ASKED_SLOWLY = 1500, 600
"""Of each kind; the second where each question takes a solve of its own."""


@dataclass(frozen=True)
class Rehearsal:
    corpus: Corpus
    scope: Scope
    settings: Settings
    unseen: Ints | None = None
    """The rows that no trained part learned from, if one was trained."""
    traffic: Sequence[LabelledQuestion] = ()
    most_coverage: float = 1.0

    def run(self, router: Router) -> tuple[Router, first_stage.FirstStage | None, Decider]:
        """The router as it should be kept, the first stage if one suits, and their calibration."""
        with progress.task("Calibrating"):
            stored = self._stored_questions(router)
            ranked = stored.ranked(router, self.scope)
            stored = stored.among(len(np.unique(self.corpus.answers)), ranked)
            router = replace(router, prior=self._category_prior(router, stored, ranked))
            category = self._category_coefficients(router, stored, ranked)
            main = self._outcomes(router, stored, with_prior(ranked, self.scope, router.prior))
            stages = {"full": self._calibrator.stage(main, prior_for(router, self.corpus.language))}
            if isinstance(router.matcher, KernelMatcher):
                if router.matcher.answer_weights.size:
                    local = replace(router, matcher=router.matcher.without_full_solve())
                    some = stored.take(np.arange(0, len(stored), len(stored) // (2 * _ASKED_SLOWLY) + 1))
                    outcomes = self._outcomes(local, some, some.ranked(local, self.scope))
                    stages["local"] = self._calibrator.stage(outcomes, stages["full"])
                router = replace(router, matcher=replace(router.matcher, ridge=None))

        stage, answered = None, self._calibrator.answered(main, stages["full"])
        default_parts = router.classifier is None and router.hard_level is None
        if default_parts and isinstance(router.matcher, KernelMatcher) and self._suits_first_stage(stored):
            space = router.matcher.space
            stage, first = try_first_stage(self.corpus, space, stored, self._real, self.settings.seed)
            stages["first"] = self._calibrator.stage(first, priors.FIRST_STAGE)
            if self.settings.effort == "fast":
                answered = self._calibrator.answered(first, stages["first"])
            else:
                both = self._calibrator.cascade(first, main, stages["first"], stages["full"])
                stages["first"], stages["second"], answered = both
        gate = stages["first"].threshold if "second" in stages else 0.0
        return router, stage, Decider(stages, gate, category, self._calibrator.estimate(main, answered))

    def coverage(self, router: Router) -> float:
        """The share of answerable questions that this router would answer on its own."""
        stored = self._stored_questions(router)
        outcomes = stored.outcomes(stored.ranked(router, self.scope))
        answered = self._calibrator.answered(
            outcomes, self._calibrator.stage(outcomes, prior_for(router, self.corpus.language))
        )
        return float(answered[stored.answerable].mean())

    @cached_property
    def _approved(self) -> Ints:
        """Each row's label, or -1 for a ticket: those were linked by likeness, so they are no test."""
        labels = self.corpus.answers.copy()
        labels[self.scope.catalog.learned_rows] = -1
        return labels

    @cached_property
    def _calibrator(self) -> Calibrator:
        sizes = np.bincount(self._approved + 1)[1:]
        representative = bool((sizes > 1).sum() >= max(2, 0.15 * (sizes > 0).sum()))
        return Calibrator(self.settings.precision, representative, self.most_coverage)

    @cached_property
    def _real(self) -> Questions:
        return Questions.real(self.traffic, self.scope)

    def _only_unseen(self, labels: Ints) -> Ints:
        return (
            labels
            if self.unseen is None
            else np.where(np.isin(np.arange(len(labels)), self.unseen), labels, -1)
        )

    def _asks_all(self, router: Router) -> bool:
        """Whether to ask rows that the classifier learned from: the others are few, and it has little say."""
        few = self.unseen is not None and len(self.unseen) < _ASKED_SLOWLY and self.settings.effort != "best"
        return few and isinstance(router.matcher, KernelMatcher) and router.hard_level is None

    def _stored_questions(self, router: Router) -> Questions:
        labels = self._approved if self._asks_all(router) else self._only_unseen(self._approved)
        # Words that are stored twice would be settled as verbatim, and never judged.
        labels = np.where(self.scope.catalog.row_index.shared(), -1, labels)
        slow = isinstance(router.matcher, KernelMatcher) and not router.matcher.answer_weights.size
        size, seed = _ASKED_SLOWLY if slow else _ASKED, self.settings.seed
        repeated = np.where(label_sizes(self._approved) > 1, labels, -1)
        # The first stage is tried without them all at once, so they must leave it most of the archive.
        left_out = even_sample(repeated, min(size, max(_ASKED_SLOWLY, len(self.corpus) // 5)), seed)
        hideable = router.matcher is not None and len(np.unique(labels[labels >= 0])) > 1
        return Questions.stored(self.corpus, left_out, even_sample(labels, size * hideable, seed + 1))

    def _outcomes(self, router: Router, stored: Questions, ranked: Matches) -> Outcomes:
        real = self._real.outcomes(self._real.ranked(router, self.scope))
        return stored.outcomes(ranked).with_traffic(real)

    def _suits_first_stage(self, stored: Questions) -> bool:
        return stored.answerable.sum() >= _ASKED_SLOWLY / 2 and first_stage.suits(self._approved)

    def _category_prior(self, router: Router, stored: Questions, ranked: Matches) -> float:
        """How much soft routing should trust the classifier: no more than clearly helps."""
        if self.settings.routing != "soft" or router.matcher is None:
            return 0.0
        if stored.answerable.sum() < LEAST_ANSWERABLE or self._asks_all(router):
            return 0.0 if router.classifier is None else PRIORS[1]
        hits = {prior: stored.outcomes(with_prior(ranked, self.scope, prior)).right[:, 0] for prior in PRIORS}
        gains = {prior: hit.astype(int) - hits[0.0] for prior, hit in hits.items()}
        return max(gains, key=lambda prior: gains[prior].sum() - 2 * np.abs(gains[prior]).sum() ** 0.5)

    def _category_coefficients(self, router: Router, stored: Questions, ranked: Matches) -> list[float]:
        categories = self._only_unseen(self.corpus.categories).copy()
        categories[self.scope.catalog.learned_rows] = -1
        assert stored.rows is not None
        asked = np.flatnonzero(stored.answerable & (categories[stored.rows] >= 0))
        if len(asked) >= LEAST_ANSWERABLE:
            rows, scores = stored.rows[asked], ranked.take(asked).categories
        else:
            repeated = np.where(label_sizes(self.corpus.categories) > 1, categories, -1)
            if not len(rows := even_sample(repeated, _ASKED_SLOWLY, self.settings.seed)):
                return list(priors.CATEGORY)
            batch = self.corpus.questions.take(rows)
            scores = router.rank(batch, self.scope, MOST_OFFERED, HeldOut(rows)).categories
        chosen, values = self.scope.choose_categories(scores, len(rows))
        return fit_logistic(values, chosen == categories[rows], np.ones(len(rows)), priors.CATEGORY, 0.1)


def prior_for(router: Router, language: Language) -> Calibration:
    if not isinstance(router.matcher, KernelMatcher):
        return priors.CLASSIFIER if router.matcher is None else priors.SIMILARITY
    if router.matcher.space.encoder is None:
        return priors.LEXICAL
    return priors.ENGLISH if language == "en" else priors.MULTILINGUAL
