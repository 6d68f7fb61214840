import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from askroute.learning import metrics


@pytest.mark.parametrize("seed", range(5))
def test_classification_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    # Some labels are never true, some never predicted, and some neither.
    true = random.choice([0, 1, 2, 5, 9], 60, p=[0.5, 0.3, 0.1, 0.08, 0.02])
    predicted = np.where(random.random(60) < 0.6, np.minimum(true, 5), random.choice([0, 1, 7], 60))
    precision, recall, f1, _ = reference.precision_recall_fscore_support(
        true, predicted, average="macro", zero_division=0
    )
    assert metrics.classification_scores(true, predicted) == pytest.approx(
        {
            "accuracy": reference.accuracy_score(true, predicted),
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "weighted_f1": reference.f1_score(true, predicted, average="weighted", zero_division=0),
            "mse": reference.mean_squared_error(true, predicted),
        }
    )


def test_a_rank_of_zero_is_a_miss():
    ranks = np.array([1, 2, 0, 4])
    assert [metrics.hit_at(ranks, depth) for depth in (1, 3, 15)] == [0.25, 0.5, 0.75]
    assert metrics.mean_reciprocal_rank(ranks) == pytest.approx((1 + 1 / 2 + 1 / 4) / 4)


def test_equal_confidences_are_answered_together():
    confidence, right = np.array([0.5, 0.9, 0.5, 0.1]), np.array([True, True, False, False])
    thresholds, coverage, precision = metrics.precision_coverage(confidence, right)
    assert thresholds.tolist() == [0.9, 0.5, 0.1]
    assert coverage.tolist() == [0.25, 0.75, 1]
    assert precision == pytest.approx([1, 2 / 3, 0.5])


def test_reliability_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    confidence = np.append(random.uniform(0.3, 1, 200), 1.0)
    right = random.random(201) < confidence
    stated, actual, counts = metrics.reliability(confidence, right)
    assert np.allclose([actual, stated], calibration_curve(right, confidence, n_bins=10))
    assert counts.sum() == 201


def test_calibration_error_weighs_bins_by_their_size():
    confidence, right = np.array([0.95, 0.95, 0.95, 0.25]), np.array([True, True, False, False])
    assert metrics.calibration_error(confidence, right) == pytest.approx(0.75 * (0.95 - 2 / 3) + 0.25 * 0.25)
