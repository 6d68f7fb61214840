"""The figures that sum up a model's replies to labelled questions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from askroute.arrays import Bools, Floats, Ints
from askroute.errors import InputError
from askroute.evaluation.outcomes import DEPTHS, Outcome, ask_and_judge
from askroute.learning import metrics
from askroute.records import LabelledQuestion

if TYPE_CHECKING:
    from askroute.engine import Model

_CURVE_POINTS = 100


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return sum(listed) / len(listed) if listed else None


@dataclass(frozen=True)
class Level:
    """True and predicted categories cut to one depth, as indices into the sorted `names`."""

    depth: int
    names: list[str]
    true: Ints
    predicted: Ints


@dataclass(frozen=True)
class Evaluation:
    """Shares are fractions, and `None` where no question bears on them."""

    outcomes: Sequence[Outcome]
    target_precision: float
    method: dict[str, Any] = field(default_factory=dict)
    """How the questions were chosen and asked."""

    @cached_property
    def _ranks(self) -> Ints:
        return np.array([outcome.rank for outcome in self.outcomes if outcome.rank is not None])

    @cached_property
    def _confidence(self) -> tuple[Floats, Bools]:
        confidence = np.array([outcome.reply.confidence for outcome in self.outcomes])
        return confidence, np.array([outcome.right for outcome in self.outcomes])

    @property
    def accuracy(self) -> float | None:
        """The answerable questions whose first answer (or category) is right, whatever the decision."""
        return _mean(outcome.right for outcome in self.outcomes if outcome.answerable)

    @property
    def hit_at(self) -> dict[str, float] | None:
        return {str(k): metrics.hit_at(self._ranks, k) for k in DEPTHS} if len(self._ranks) else None

    @property
    def mrr(self) -> float | None:
        return metrics.mean_reciprocal_rank(self._ranks) if len(self._ranks) else None

    @cached_property
    def levels(self) -> list[Level]:
        """Each level holds the questions labelled at least that deep."""
        if not any(outcome.category for outcome in self.outcomes):
            return []
        levels = []
        for depth in range(1, max(len(outcome.labelled.category) for outcome in self.outcomes) + 1):
            pairs = [
                [
                    outcome.separator.join(path[:depth])
                    for path in (outcome.labelled.category, outcome.category)
                ]
                for outcome in self.outcomes
                if len(outcome.labelled.category) >= depth
            ]
            names = sorted({name for pair in pairs for name in pair})
            index = {name: number for number, name in enumerate(names)}
            true, predicted = np.array([[index[name] for name in pair] for pair in pairs]).T
            levels.append(Level(depth, names, true, predicted))
        return levels

    @property
    def category(self) -> list[dict[str, Any]]:
        return [
            {"level": level.depth, "questions": len(level.true), "categories": len(level.names)}
            | metrics.classification_scores(level.true, level.predicted)
            for level in self.levels
        ]

    @property
    def decisions(self) -> dict[str, Any]:
        counts = Counter(outcome.reply.decision for outcome in self.outcomes)
        answerable = [outcome for outcome in self.outcomes if outcome.answerable]
        unanswerable = [outcome.reply.decision for outcome in self.outcomes if not outcome.answerable]
        clarified = [outcome for outcome in self.outcomes if outcome.reply.decision == "clarify"]
        return {
            "answer": counts["answer"],
            "clarify": counts["clarify"],
            "unknown": counts["unknown"],
            "target_precision": self.target_precision,
            "precision": _mean(o.right for o in self.outcomes if o.reply.decision == "answer"),
            "coverage": counts["answer"] / len(self.outcomes),
            "answered_rightly": _mean(o.right and o.reply.decision == "answer" for o in answerable),
            "unanswerable_answered": _mean(decision == "answer" for decision in unanswerable),
            "unanswerable_recall": _mean(decision == "unknown" for decision in unanswerable),
            "clarify_hit": _mean(outcome.offered for outcome in clarified),
            "clarify_offer": _mean(outcome.reply.offer for outcome in clarified),
            "calibration_error": metrics.calibration_error(*self._confidence),
        }

    @property
    def precision_coverage(self) -> list[dict[str, float]]:
        """What answering by confidence alone would give, at about each hundredth of coverage."""
        thresholds, coverage, precision = metrics.precision_coverage(*self._confidence)
        steps = np.arange(1, _CURVE_POINTS + 1) / _CURVE_POINTS
        return [
            {
                "confidence": float(thresholds[n]),
                "coverage": float(coverage[n]),
                "precision": float(precision[n]),
            }
            for n in np.unique(np.searchsorted(coverage, steps))
        ]

    @property
    def reliability(self) -> list[dict[str, float]]:
        return [
            {"confidence": float(stated), "right": float(actual), "questions": int(count)}
            for stated, actual, count in zip(*metrics.reliability(*self._confidence), strict=True)
        ]

    @property
    def mistakes(self) -> list[Outcome]:
        """Those that an asker would have been given as the answer first, the most confident at the top."""
        wrong = [outcome for outcome in self.outcomes if outcome.mistaken]
        return sorted(
            wrong, key=lambda outcome: (outcome.reply.decision != "answer", -outcome.reply.confidence)
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "questions": len(self.outcomes),
            "unanswerable": sum(not outcome.answerable for outcome in self.outcomes),
            **self.method,
            "accuracy": self.accuracy,
            "hit_at": self.hit_at,
            "mrr": self.mrr,
            "category": self.category,
            "decisions": self.decisions,
            "precision_coverage": self.precision_coverage,
            "reliability": self.reliability,
            "mistakes": [outcome.to_dict() for outcome in self.mistakes],
        }

    def changes_from(self, other: "Evaluation") -> list[dict[str, Any]]:
        """The questions whose first answer or decision differs in `other`, a run on the same questions.

        Each has `before`, `after` and a `verdict`. Those that got worse come first.
        """
        changes = []
        for old, new in zip(other.outcomes, self.outcomes, strict=True):
            before, after = _served(old), _served(new)
            if before != after and (new.answerable or "answer" in (before["decision"], after["decision"])):
                gain = _worth(new) - _worth(old)
                verdict = "worse" if gain < 0 else "better" if gain > 0 else "changed"
                change = {
                    key: value for key, value in new.to_dict().items() if key in ("question", "expected")
                }
                changes.append(change | {"verdict": verdict, "before": before, "after": after})
        return sorted(changes, key=lambda change: ("worse", "changed", "better").index(change["verdict"]))


def _served(outcome: Outcome) -> dict[str, Any]:
    return {key: value for key, value in outcome.to_dict().items() if key in ("found", "decision", "right")}


def _worth(outcome: Outcome) -> int:
    """From best to worst: answered rightly, right but held back, wrong but held back, answered wrongly."""
    return (1 if outcome.right else -1) * (2 if outcome.reply.decision == "answer" else 1)


def evaluate(model: "Model", labelled: Sequence[LabelledQuestion], *, give_category: int = 0) -> Evaluation:
    """Ask the questions and score the replies. A question with no label is one that has no answer.

    The model is told nothing but the question, unless `give_category` says how many levels of its true
    category to pass along, as an asker who picked them from a menu would.
    """
    if not labelled:
        raise InputError(
            "There are no test questions. Give a file with a question and its label on each row."
        )
    outcomes = ask_and_judge(model, labelled, give_category)
    return Evaluation(outcomes, model.settings.precision, {"given_category_levels": give_category})
