"""From scores to probabilities, and from probabilities to a decision."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from askroute.arrays import Floats
from askroute.learning.logistic import sigmoid
from askroute.parts import EVIDENCE, Matches
from askroute.records import Decision

MOST_OFFERED = 3
_WORTH_OFFERING = 0.08
_PROBABLY = 0.6
_USUAL_RIVAL = 0.2
"""Stands in for the second score where there is one answer alone, whose lead would say nothing."""


def features(matches: Matches) -> Floats:
    """For each answer: its score, that of its strongest rival, and the matcher's evidence."""
    scores = matches.scores
    result = np.empty((*scores.shape, 2 + EVIDENCE))
    result[:, :, 0] = scores
    result[:, :, 1] = scores[:, :1]
    result[:, 0, 1] = np.where(matches.answers[:, 1] < 0, _USUAL_RIVAL, np.maximum(scores[:, 1], 0))
    result[:, :, 2:] = matches.evidence
    return result


@dataclass(frozen=True)
class Calibration:
    """Logistic coefficients over `features`, intercept last, for one way of answering."""

    first: Sequence[float]
    later: Sequence[float]
    threshold: float = 0.5
    """The confidence from which the decision is `answer`."""

    @cached_property
    def _coefficients(self) -> Floats:
        return np.array([self.first, self.later]).T

    def probabilities(self, matches: Matches) -> Floats:
        """That each answer is right. They descend strictly, and none takes what the first has."""
        odds = features(matches) @ self._coefficients[:-1] + self._coefficients[-1]
        odds[:, 1:, 0] = odds[:, 1:, 1]
        chances = sigmoid(odds[:, :, 0])
        chances[:, 1] = np.minimum(chances[:, 1], 1 - chances[:, 0])
        return (
            np.minimum.accumulate(chances, axis=1)
            * 0.999 ** np.arange(chances.shape[1])
            * (matches.answers >= 0)
        )


@dataclass(frozen=True)
class Decider:
    """Everything that calibration settled."""

    stages: dict[str, Calibration]
    """Those that the model has of: `first`; `full`; `second`, the full engine on what the first stage
    leaves; and `local`, the solve over neighbours where it stands in for the one over all rows."""
    gate: float
    """The confidence from which the first stage settles a question."""
    category: Sequence[float]
    """Logistic coefficients over the chosen category's score and the best other's."""
    estimate: dict[str, Any]
    """The share of questions answered at the target precision, and what that rests on."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        stages = {name: Calibration(**stage) for name, stage in saved["stages"].items()}
        return cls(stages, saved["gate"], saved["category"], saved["estimate"])


def decide(chances: Sequence[float], threshold: float) -> tuple[Decision, int]:
    """The decision, and how many answers to offer."""
    if chances[0] >= threshold:
        return "answer", 1
    offer = max(2, sum(chance >= _WORTH_OFFERING for chance in chances[:MOST_OFFERED]))
    return ("clarify", offer) if sum(chances[:offer]) >= _PROBABLY else ("unknown", 0)
