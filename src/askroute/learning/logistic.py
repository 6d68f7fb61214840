"""Logistic regression that starts from known weights, so that a handful of examples cannot mislead it."""

from collections.abc import Sequence

import numpy as np

from askroute.arrays import Bools, Floats


def sigmoid(values: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-values, 60)))


def fit_logistic(
    features: Floats, right: Bools, weights: Floats, prior: Sequence[float], pull: float
) -> list[float]:
    """The coefficients, intercept last. `pull` is the precision of a normal prior around `prior`.

    Each slope keeps its prior's sign. Otherwise two correlated features can take opposite signs, which
    fits the examples and goes wild on a question unlike any of them.
    """
    from scipy.optimize import minimize

    design, start = np.column_stack([features, np.ones(len(features))]), np.array(prior, float)

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        odds, shift = design @ coefficients, coefficients - start
        value = weights @ (np.logaddexp(0, odds) - right * odds) + pull * (shift @ shift) / 2
        return value, design.T @ (weights * (sigmoid(odds) - right)) + pull * shift

    bounds = [(None, 0) if slope < 0 else (0, None) for slope in prior[:-1]]
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[*bounds, (None, None)]).x.tolist()
