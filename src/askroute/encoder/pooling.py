"""From token states, `[texts, tokens, width]`, to one row for each text."""

from collections.abc import Callable

import numpy as np

from askroute.arrays import Floats

LEADING_TOKENS = 3


def _weighted_mean(states: Floats) -> Floats:
    weights = np.arange(1, states.shape[1] + 1, dtype=np.float32)
    return (states * weights[:, None]).sum(axis=1) / weights.sum()


# The names and their order are sentence-transformers'.
POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "mean": lambda states: states.sum(axis=1) / states.shape[1],
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=1) / states.shape[1] ** 0.5,
    "weightedmean": _weighted_mean,
    "lasttoken": lambda states: states[:, -1],
}

DENSE_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "Identity": lambda rows: rows,
    "Tanh": np.tanh,
    "ReLU": lambda rows: np.maximum(rows, 0),
}


def layer_summary(states: Floats) -> list[Floats]:
    """The mean, the maximum and the leading tokens' states. A text too short for them repeats its last."""
    leading = [states[:, min(token, states.shape[1] - 1)] for token in range(LEADING_TOKENS)]
    return [POOLINGS["mean"](states), POOLINGS["max"](states), *leading]


def unit_length(rows: Floats) -> Floats:
    return rows / np.maximum(np.sqrt((rows * rows).sum(axis=1, keepdims=True)), 1e-12)
