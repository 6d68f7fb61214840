"""The last step of fitting: ask questions whose outcome is known, and settle the model's decisions by them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askroute import progress
from askroute.arrays import Ints
from askroute.engine import calibration, first_stage, priors
from askroute.engine.calibration import Outcomes
from askroute.engine.decision import Calibration, Decider
from askroute.engine.first_stage import FirstStage
from askroute.engine.routing import PRIORS, HeldOut, Router, with_prior
from askroute.engine.scope import Scope
from askroute.engine.trials import TOP, Questions, fit_first_stage
from askroute.learning.logistic import fit_logistic
from askroute.learning.splits import even_sample, label_sizes
from askroute.matchers.kernel import KernelMatcher
from askroute.parts import Batch, Corpus, Matches
from askroute.records import LabelledQuestion
from askroute.settings import Settings
from askroute.text.gist import gist
from askroute.text.hashing import hashes
from askroute.text.normal import normalise, verbatim_key

_ASKED, _ASKED_LOCALLY = 1500, 500
_LEAST_ANSWERABLE = 60


@dataclass(frozen=True)
class Rehearsal:
    corpus: Corpus
    scope: Scope
    settings: Settings
    unseen: Ints
    """The rows that no trained part learned from."""
    traffic: Sequence[LabelledQuestion]
    most_coverage: float = 1.0
    """A cap on the share of answerable questions answered, for parts that make hidden answers look easy."""

    def run(self, router: Router) -> tuple[Router, FirstStage | None, Decider]:
        """The router as it should be kept, the first stage if one suits, and their calibration."""
        questions, real = self._stored_questions(router), self._real_questions()
        with progress.task("Calibrating"):
            ranked = questions.ranked(router, self.scope) if len(questions.weights) else None
            router = replace(router, prior=self._prior(router, questions, ranked))
            category = self._category_coefficients(router, questions, ranked)
            main = self._outcomes(
                router, questions, ranked and with_prior(ranked, self.scope, router.prior), real
            )
            prior = priors.prior_calibration(self._kind(router))
            stages = {"full": self._calibrated(main, prior)}
            stages["local"] = stages["full"]
            if isinstance(router.matcher, KernelMatcher):
                router = replace(router, matcher=replace(router.matcher, ridge=None))
                if ranked is not None and ranked.local is not None and not ranked.local.all():
                    some = questions.take(
                        np.arange(
                            0,
                            len(questions.weights),
                            _ASKED // _ASKED_LOCALLY if len(ranked.local) > _ASKED else 1,
                        )
                    )
                    local = self._outcomes(router, some, some.ranked(router, self.scope), real, local=True)
                    stages["local"] = self._calibrated(local, stages["full"])

        stage, gate = None, 1.0
        confidences = main.confidences(stages["full"])
        if self._has_first_stage(router):
            assert isinstance(router.matcher, KernelMatcher)
            ngrams = router.matcher.space.ngrams
            stage, matches = fit_first_stage(self.corpus, ngrams, questions, self.settings.seed)
            first = Outcomes.of(questions, matches)
            if real is not None:
                first = first.with_traffic(
                    Outcomes.of(real, stage.match(ngrams.vectors(real.batch.words), TOP))
                )
            stages["first"] = self._calibrated(first, priors.prior_calibration("first stage"))
            sure = first.confidences(stages["first"])
            if self.settings.effort == "fast":
                gate, main, confidences = 0.0, first, sure
            else:
                gate = calibration.first_stage_gate(
                    first, sure, main, confidences >= stages["full"].threshold
                )
                gate = max(gate, stages["full"].threshold)
                settled = sure >= gate
                # The full engine now sees only what is left, and the two together must reach the precision.
                left = calibration.fitted(main, stages["full"], np.where(settled, 0.05, 1))
                confidences = np.where(settled, sure, main.confidences(left))
                right = np.where(settled, first.right[:, 0], main.right[:, 0])
                threshold = self._threshold(confidences, right, main)
                gate = max(gate, threshold)
                stages["first"] = replace(stages["first"], threshold=gate)
                stages["after first"] = replace(left, threshold=threshold)
        threshold = stages.get("after first", stages.get("first", stages["full"])).threshold
        estimate = calibration.estimate(
            main, confidences >= threshold, self.settings.precision, self._informed(main)
        )
        return router, stage, Decider(stages, gate, category, estimate)

    def _stored_questions(self, router: Router) -> Questions:
        labels = np.full(len(self.corpus), -1)
        labels[self.unseen] = self.corpus.answers[self.unseen]
        # Tickets were linked by their likeness to the stored questions, so they are no test of each other.
        approved = np.ones(len(labels), bool)
        approved[self.scope.catalog.learned_rows] = False
        labels[~approved] = -1
        sizes = label_sizes(np.where(approved, self.corpus.answers, -1))
        left_out = even_sample(
            np.where(sizes > 1, labels, -1), min(_ASKED, max(600, len(labels) // 4)), self.settings.seed
        )
        hideable = router.matcher is not None and len(np.unique(self.corpus.answers[labels >= 0])) > 1
        hidden = even_sample(labels, _ASKED if hideable else 0, self.settings.seed + 1)
        return Questions.stored(self.corpus, left_out, hidden)

    def _real_questions(self) -> Questions | None:
        """The traffic, less what is stored word for word and so needs no judgement."""
        catalog = self.scope.catalog
        texts = [normalise(labelled.question) for labelled in self.traffic]
        new = catalog.row_index.find(hashes(map(verbatim_key, texts))) < 0
        numbers = {category: number for number, category in enumerate(catalog.categories)}
        asked, right = [], []
        for labelled, text, is_new in zip(self.traffic, texts, new, strict=True):
            if self.scope.plain:
                labels = [numbers.get(labelled.category, -2)]
            else:
                answers = catalog.answer_index.find(hashes(labelled.answer_ids))
                labels = catalog.labels[answers[answers >= 0]].tolist()
            if is_new and text:
                asked.append(gist(text))
                right.append(labels)
        if not asked:
            return None
        width = max(1, *map(len, right))
        return Questions(
            Batch(asked), np.array([row + [-2] * (width - len(row)) for row in right]), np.ones(len(asked))
        )

    def _outcomes(
        self,
        router: Router,
        questions: Questions,
        ranked: Matches | None,
        real: Questions | None,
        local: bool = False,
    ) -> Outcomes:
        outcomes = Outcomes.of(questions, ranked or _nothing())
        if real is None:
            return outcomes
        if local and isinstance(router.matcher, KernelMatcher):
            router = replace(router, matcher=router.matcher.without_full_solve())
        return outcomes.with_traffic(Outcomes.of(real, real.ranked(router, self.scope)))

    def _informed(self, outcomes: Outcomes) -> bool:
        """Whether enough answerable questions were tried, of enough of the answers, to measure precision."""
        sizes = np.bincount(self.corpus.answers + 1)[1:]
        repeated = (sizes > 1).sum() >= 0.15 * (sizes > 0).sum()
        real = (outcomes.answerable & outcomes.real).sum()
        return real >= _LEAST_ANSWERABLE / 2 or (repeated and outcomes.answerable.sum() >= _LEAST_ANSWERABLE)

    def _calibrated(self, outcomes: Outcomes, prior: Calibration) -> Calibration:
        if not self._informed(outcomes):
            return replace(
                prior, threshold=calibration.cautious_threshold(outcomes, prior, self.settings.precision)
            )
        fitted = calibration.fitted(outcomes, prior)
        return replace(
            fitted, threshold=self._threshold(outcomes.confidences(fitted), outcomes.right[:, 0], outcomes)
        )

    def _threshold(self, confidences: np.ndarray, right: np.ndarray, outcomes: Outcomes) -> float:
        threshold = calibration.precise_threshold(
            confidences, right, outcomes.weights, self.settings.precision
        )
        if self.most_coverage < 1 and not outcomes.real.any():
            return max(
                threshold, float(np.quantile(confidences[outcomes.answerable], 1 - self.most_coverage))
            )
        return threshold

    def _kind(self, router: Router) -> str:
        if not isinstance(router.matcher, KernelMatcher):
            return "classifier" if router.matcher is None else "similarity"
        if router.matcher.space.encoder is None:
            return "lexical"
        return "english" if self.corpus.language == "en" else "multilingual"

    def _prior(self, router: Router, questions: Questions, ranked: Matches | None) -> float:
        """How much soft routing should trust the classifier: no more than clearly helps."""
        if self.settings.routing != "soft" or router.matcher is None or ranked is None:
            return 0.0
        if questions.answerable.sum() < _LEAST_ANSWERABLE:
            return 0.0 if router.classifier is None else PRIORS[1]
        hits = {
            prior: questions.right(with_prior(ranked, self.scope, prior))[:, 0].astype(int)
            for prior in PRIORS
        }
        gains = {prior: hit - hits[0.0] for prior, hit in hits.items()}
        return max(gains, key=lambda prior: gains[prior].sum() - np.abs(gains[prior]).sum() ** 0.5)

    def _category_coefficients(
        self, router: Router, questions: Questions, ranked: Matches | None
    ) -> list[float]:
        categories = np.full(len(self.corpus), -1)
        categories[self.unseen] = self.corpus.categories[self.unseen]
        if (
            ranked is not None
            and questions.rows is not None
            and questions.answerable.sum() >= _LEAST_ANSWERABLE
        ):
            asked = np.flatnonzero(questions.answerable & (categories[questions.rows] >= 0))
            rows, scores = questions.rows[asked], ranked.take(asked).categories
        else:
            rows = even_sample(
                np.where(label_sizes(self.corpus.categories) > 1, categories, -1), _ASKED_LOCALLY, 0
            )
            batch = self.corpus.questions.take(rows)
            scores = router.rank(batch, self.scope, TOP, HeldOut(rows)).categories if len(rows) else None
        if scores is None or not len(rows):
            return list(priors.CATEGORY)
        chosen, values = self.scope.choose_categories(scores, len(rows))
        return fit_logistic(values, chosen == categories[rows], np.ones(len(rows)), priors.CATEGORY, 0.1)

    def _has_first_stage(self, router: Router) -> bool:
        default_parts = isinstance(router.matcher, KernelMatcher) and router.classifier is None
        return default_parts and router.hard_level is None and first_stage.suits(self.corpus.answers)


def _nothing() -> Matches:
    shape = (0, TOP)
    return Matches(np.zeros(shape, int), np.zeros(shape), np.zeros(shape, int), np.zeros((*shape, 2)))
