"""Fitting each stage's probabilities, and the thresholds at which they give the target precision."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askroute.arrays import Bools, Floats
from askroute.engine.decision import Calibration, features
from askroute.engine.trials import TOP, Questions
from askroute.learning.logistic import fit_logistic
from askroute.matchers.ranking import joined
from askroute.parts import Matches

_PULL = 0.05
_LEAST_THRESHOLD = 0.5
_NEAR_COPY = 0.93
"""A hidden question this like another stored one is not really unanswerable."""
_EXTRA_MISTAKES = 0.0015
_EXTRA_LEAK = 0.04


@dataclass(frozen=True)
class Outcomes:
    """How one stage did on some questions."""

    matches: Matches
    right: Bools
    weights: Floats
    answerable: Bools
    real: Bools
    """Which came from traffic."""

    @classmethod
    def of(cls, questions: Questions, matches: Matches) -> "Outcomes":
        assert matches.evidence is not None
        top = Matches(
            *(column[:, :TOP] for column in (matches.answers, matches.scores, matches.rows, matches.evidence))
        )
        real = np.full(len(questions.weights), questions.rows is None)
        return cls(
            top,
            questions.right(top),
            questions.weights * (top.answers[:, 0] >= 0),
            questions.answerable,
            real,
        )

    def with_traffic(self, traffic: "Outcomes") -> "Outcomes":
        """The archive's own questions count for less the more real ones there are."""
        share = max(10, 300 - 3 * traffic.answerable.sum()) / max(self.weights.sum(), 1)
        return Outcomes(
            joined([self.matches, traffic.matches]),
            np.concatenate([self.right, traffic.right]),
            np.concatenate([self.weights * min(share, 1), traffic.weights]),
            np.concatenate([self.answerable, traffic.answerable]),
            np.concatenate([self.real, traffic.real]),
        )

    def confidences(self, calibration: Calibration) -> Floats:
        return calibration.probabilities(self.matches)[:, 0]


def fitted(outcomes: Outcomes, prior: Calibration, emphasis: Floats | float = 1.0) -> Calibration:
    """The coefficients. With no answerable questions there is nothing to learn them from."""
    if not outcomes.answerable.any():
        return prior
    values, weights = features(outcomes.matches), outcomes.weights * emphasis
    first = fit_logistic(values[:, 0], outcomes.right[:, 0], weights, prior.first, _PULL)
    questions, ranks = np.nonzero(outcomes.matches.answers[:, 1:] >= 0)
    at = questions, ranks + 1
    later = fit_logistic(values[at], outcomes.right[at], weights[questions], prior.later, _PULL)
    return replace(prior, first=first, later=later)


def precise_threshold(confidences: Floats, right: Bools, weights: Floats, precision: float) -> float:
    """The lowest confidence from which that share of answers is right."""
    order = np.argsort(-confidences, kind="stable")
    # A few hundred outcomes are noisy, and their probabilities smooth but trusting, so both have a say.
    gains = (weights * ((right + confidences) / 2 - precision))[order]
    enough = np.flatnonzero(gains.cumsum() >= 0.5)
    return max(float(confidences[order][enough[-1]]) if len(enough) else precision, _LEAST_THRESHOLD)


def cautious_threshold(outcomes: Outcomes, calibration: Calibration, precision: float) -> float:
    """Without answerable examples: the confidence that few of the hidden questions reach."""
    assert outcomes.matches.evidence is not None
    unanswerable = (
        ~outcomes.answerable & (outcomes.weights > 0) & (outcomes.matches.evidence[:, 0, 1] < _NEAR_COPY)
    )
    usual = 1 - 4 * (1 - precision)
    weights = np.append(outcomes.weights[unanswerable], 1e-9)
    confidences = np.append(outcomes.confidences(calibration)[unanswerable], 0)
    reached = np.quantile(confidences, precision, weights=weights, method="inverted_cdf")
    trust = weights.sum() / (weights.sum() + 30)
    return float(
        np.clip(
            trust * reached + (1 - trust) * usual, max(usual - 0.15, _LEAST_THRESHOLD), max(precision, 0.5)
        )
    )


def first_stage_gate(first: Outcomes, sure: Floats, full: Outcomes, answered: Bools) -> float:
    """The lowest confidence at which settling early costs next to nothing.

    It may add few mistakes to the full engine's, and settle few unanswerable questions that the full engine,
    which `answered` these, would have withheld.
    """
    order = np.argsort(-sure, kind="stable")
    weights, answerable = first.weights, first.answerable
    mistakes = weights * (full.right[:, 0].astype(float) - first.right[:, 0])
    leaks = weights * (~answerable & ~answered)
    fine = (mistakes[order].cumsum() <= _EXTRA_MISTAKES * weights[answerable].sum()) & (
        leaks[order].cumsum() <= _EXTRA_LEAK * weights[~answerable].sum()
    )
    return float(sure[order][np.flatnonzero(fine)[-1]]) if fine.any() else 1.0


def estimate(outcomes: Outcomes, answered: Bools, precision: float, informed: bool) -> dict[str, Any]:
    """What share of questions gets an answer, and what that figure rests on."""
    real = int(outcomes.real.sum())
    if not informed:
        basis = "public data sets, since too few answers here have a second question to test with"
        return {"precision": precision, "coverage": None, "basis": basis, "from_traffic": False}
    from_traffic = (outcomes.real & outcomes.answerable).sum() >= 30
    counted = outcomes.real if from_traffic else outcomes.answerable
    basis = (
        f"{real:,} labelled questions from real traffic"
        if from_traffic
        else f"{counted.sum():,} stored questions, each left out in turn. It is the share of answerable questions, "
        "and supposes that a fifth of all questions have no answer"
    )
    coverage = float(np.average(answered[counted], weights=outcomes.weights[counted] + 1e-9))
    return {"precision": precision, "coverage": coverage, "basis": basis, "from_traffic": bool(from_traffic)}
