"""Scores for labels, rankings and confidences. Labels are indices from 0."""

from dataclasses import dataclass

import numpy as np

from askroute.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class ClassScores:
    """A value for each label index. A score with nothing to divide by is 0."""

    support: Ints
    predicted: Ints
    precision: Floats
    recall: Floats
    f1: Floats


def class_scores(true: Ints, predicted: Ints) -> ClassScores:
    classes = int(max(true.max(), predicted.max())) + 1
    support, chosen = np.bincount(true, minlength=classes), np.bincount(predicted, minlength=classes)
    hits = np.bincount(true[true == predicted], minlength=classes)
    return ClassScores(
        support,
        chosen,
        precision=hits / np.maximum(chosen, 1),
        recall=hits / np.maximum(support, 1),
        f1=2 * hits / np.maximum(support + chosen, 1),
    )


def classification_scores(true: Ints, predicted: Ints) -> dict[str, float]:
    """`accuracy`; macro `precision`, `recall` and `f1` over the labels that occur; `weighted_f1`; `mse`.

    `mse` is Aburass and Dorgham's mean squared error over label indices, so it depends on the labels' order.
    """
    scores = class_scores(true, predicted)
    occurs = scores.support + scores.predicted > 0
    return {
        "accuracy": float(np.mean(true == predicted)),
        "precision": float(scores.precision[occurs].mean()),
        "recall": float(scores.recall[occurs].mean()),
        "f1": float(scores.f1[occurs].mean()),
        "weighted_f1": float(np.average(scores.f1, weights=scores.support)),
        "mse": float(np.mean((true.astype(np.float64) - predicted) ** 2)),
    }


def hit_at(ranks: Ints, depth: int) -> float:
    """The share of ranks within `depth`. Ranks count from 1, and 0 is for not found."""
    return float(np.mean((ranks > 0) & (ranks <= depth)))


def mean_reciprocal_rank(ranks: Ints) -> float:
    return float(np.sum(1 / ranks[ranks > 0]) / len(ranks))


def precision_coverage(confidence: Floats, right: Bools) -> tuple[Floats, Floats, Floats]:
    """Each distinct confidence, descending, with the coverage and precision of answering at or above it."""
    order = np.argsort(-confidence, kind="stable")
    ranked = confidence[order]
    ends = np.flatnonzero(np.diff(ranked, append=-np.inf))
    return ranked[ends], (ends + 1) / len(ranked), np.cumsum(right[order])[ends] / (ends + 1)


def reliability(confidence: Floats, right: Bools, bins: int = 10) -> tuple[Floats, Floats, Ints]:
    """The mean confidence, share right and count in each equal-width bin that is not empty."""
    index = np.minimum((confidence * bins).astype(np.intp), bins - 1)
    counts = np.bincount(index)
    used = counts > 0
    stated, actual = (np.bincount(index, weights)[used] / counts[used] for weights in (confidence, right))
    return stated, actual, counts[used]


def calibration_error(confidence: Floats, right: Bools, bins: int = 10) -> float:
    """The expected calibration error: the mean gap between confidence and share right, bin by bin."""
    stated, actual, counts = reliability(confidence, right, bins)
    return float(np.average(np.abs(stated - actual), weights=counts))
