"""Fitting each stage's probabilities, and the thresholds at which they give the target precision."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askroute.arrays import Bools, Floats
from askroute.engine.decision import Calibration, features
from askroute.engine.trials import Outcomes
from askroute.learning.logistic import fit_logistic, sigmoid

_PULL = 0.05
_LEAST_THRESHOLD = 0.5
_STANDARD_ERRORS = 0.7
LEAST_ANSWERABLE, _LEAST_REAL = 60, 30
_NEAR_COPY = 0.93
"""A hidden question this like another stored one is not really unanswerable."""
_CAUTIOUS_LEAK = 1.5
"""How many hidden questions may be answered, as a multiple of the share of answers that may be wrong."""
_EXTRA_MISTAKES = 0.0015
_EXTRA_LEAK = 0.04


def fitted(outcomes: Outcomes, prior: Calibration, emphasis: Floats | float = 1.0) -> Calibration:
    """The prior with its coefficients fitted to the outcomes."""
    values, weights = features(outcomes.matches), outcomes.weights * emphasis
    first = fit_logistic(values[:, 0], outcomes.right[:, 0], weights, prior.first, _PULL)
    questions, ranks = np.nonzero(outcomes.matches.answers[:, 1:] >= 0)
    at = questions, ranks + 1
    later = fit_logistic(values[at], outcomes.right[at], weights[questions], prior.later, _PULL)
    return replace(prior, first=first, later=later)


def _confidences(outcomes: Outcomes, calibration: Calibration) -> Floats:
    return calibration.probabilities(outcomes.matches)[:, 0]


@dataclass(frozen=True)
class Calibrator:
    precision: float
    representative: bool
    """Whether enough answers have a second question for leave-one-out to speak for them all."""
    most_coverage: float = 1.0
    """A cap on the share of answerable questions answered, for parts that make hidden answers look easy."""

    def stage(self, outcomes: Outcomes, prior: Calibration) -> Calibration:
        """The calibration of a stage that answers every question."""
        if not self._informed(outcomes):
            return self._cautious(outcomes, prior)
        calibration = fitted(outcomes, prior)
        confidences = _confidences(outcomes, calibration)
        return replace(calibration, threshold=self._threshold(confidences, outcomes.right[:, 0], outcomes))

    def cascade(
        self, first: Outcomes, full: Outcomes, first_alone: Calibration, full_alone: Calibration
    ) -> tuple[Calibration, Calibration, Bools]:
        """Both stages' calibrations when one follows the other, and which questions they answer together.

        The first stage's threshold is the confidence from which it settles a question.
        """
        sure = _confidences(first, first_alone)
        gate = _gate(first, sure, full, _confidences(full, full_alone) >= full_alone.threshold)
        settled = sure >= max(gate, full_alone.threshold)
        second = fitted(full, full_alone, np.where(settled, 0.05, 1))
        confidences = np.where(settled, sure, _confidences(full, second))
        threshold = self._threshold(confidences, np.where(settled, first.right[:, 0], full.right[:, 0]), full)
        return (
            replace(first_alone, threshold=max(gate, full_alone.threshold, threshold)),
            replace(second, threshold=threshold),
            confidences >= threshold,
        )

    def answered(self, outcomes: Outcomes, calibration: Calibration) -> Bools:
        return _confidences(outcomes, calibration) >= calibration.threshold

    def estimate(self, outcomes: Outcomes, answered: Bools) -> dict[str, Any]:
        """What share of questions gets an answer, and what that figure rests on."""
        from_traffic = bool((outcomes.real & outcomes.answerable).sum() >= _LEAST_REAL)
        counted = outcomes.real if from_traffic else outcomes.answerable
        coverage = None
        if not self._informed(outcomes):
            basis = "public data sets, since too few of this archive's questions can be held out as a test"
        else:
            coverage = float(np.average(answered[counted], weights=outcomes.weights[counted] + 1e-9))
            basis = f"{counted.sum():,} " + (
                "labelled questions from real traffic"
                if from_traffic
                else "stored questions, each asked as if new, and others asked with their answer hidden"
            )
        return {
            "precision": self.precision,
            "coverage": coverage,
            "basis": basis,
            "from_traffic": from_traffic,
        }

    def _informed(self, outcomes: Outcomes) -> bool:
        """Whether enough answerable questions were tried to measure precision."""
        if (outcomes.answerable & outcomes.real).sum() >= _LEAST_REAL:
            return True
        return self.representative and outcomes.answerable.sum() >= LEAST_ANSWERABLE

    def _threshold(self, confidences: Floats, right: Bools, outcomes: Outcomes) -> float:
        """The lowest confidence from which the target share of answers is right."""
        order = np.argsort(-confidences, kind="stable")
        # A few hundred outcomes are noisy, and their probabilities smooth but trusting, so both have a say.
        gains = (outcomes.weights * ((right + confidences) / 2 - self.precision))[order]
        # The last point at which a sample reaches the target is a lucky one, so real questions must clear it.
        noise = np.sqrt(self.precision * (1 - self.precision) * outcomes.real[order].cumsum())
        margin = np.maximum(min(0.5, 10 * (1 - self.precision)), _STANDARD_ERRORS * noise)
        enough = np.flatnonzero(gains.cumsum() >= margin)
        threshold = confidences[order][enough[-1]] if len(enough) else self.precision
        if self.most_coverage < 1 and not outcomes.real.any():
            threshold = max(threshold, np.quantile(confidences[outcomes.answerable], 1 - self.most_coverage))
        return max(float(threshold), _LEAST_THRESHOLD)

    def _cautious(self, outcomes: Outcomes, prior: Calibration) -> Calibration:
        """Without answerable examples: the prior, with a threshold that few unanswerable questions reach."""
        assert outcomes.matches.evidence is not None
        counted = ~outcomes.answerable & (outcomes.matches.evidence[:, 0, 1] < _NEAR_COPY)
        weights = np.append(outcomes.weights[counted], 1e-9)
        odds = np.append(features(outcomes.matches)[counted, 0] @ prior.first[:-1] + prior.first[-1], -9)
        share = max(1 - _CAUTIOUS_LEAK * (1 - self.precision), 0)
        reached = np.quantile(odds, share, weights=weights, method="inverted_cdf")
        usual = _log_odds(max(1 - 4 * (1 - self.precision), _LEAST_THRESHOLD))
        # A few hidden questions are enough to raise the threshold, but it takes many to lower it.
        trust = weights.sum() / (weights.sum() + (5 if reached > usual else 30))
        threshold = max(usual + trust * (reached - usual), usual - 0.5, 0)
        # Where they reach far past what is usual, the prior's confidence does not suit this archive.
        excess = max(0, threshold - usual - 1)
        first = [*prior.first[:-1], float(prior.first[-1] - excess)]
        return replace(prior, first=first, threshold=float(sigmoid(np.array(threshold - excess))))


def _log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def _gate(first: Outcomes, sure: Floats, full: Outcomes, answered: Bools) -> float:
    """The lowest confidence at which settling early costs next to nothing.

    It may add few mistakes to the full engine's, and settle few unanswerable questions that the full
    engine, which `answered` these, would have withheld.
    """
    order = np.argsort(-sure, kind="stable")
    weights, answerable = first.weights, first.answerable
    mistakes = (weights * (full.right[:, 0].astype(float) - first.right[:, 0]))[order].cumsum()
    leaks = (weights * (~answerable & ~answered))[order].cumsum()
    accurate = mistakes <= _EXTRA_MISTAKES * weights[answerable].sum()
    fine = np.flatnonzero(accurate & (leaks <= _EXTRA_LEAK * weights[~answerable].sum()))
    return float(sure[order][fine[-1]]) if len(fine) else 1.0
