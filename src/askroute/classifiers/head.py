"""The linear layer that every trained classifier ends in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from askroute.arrays import Floats, Ints, load_array, save_arrays


@dataclass(frozen=True)
class Head:
    weights: Floats
    """A row a feature and a column a category."""
    bias: Floats

    @classmethod
    def spread(cls, weights: Floats, bias: Floats, learned: Ints, categories: int) -> Self:
        """From the columns of the categories that had rows. The others get no probability."""
        head = cls(np.zeros((len(weights), categories), np.float32), np.full(categories, -np.inf))
        head.weights[:, learned], head.bias[learned] = weights, bias
        return head

    def probabilities(self, features: Floats) -> Floats:
        """A softmax over the categories. The features may be a sparse array."""
        scores = features @ self.weights + self.bias
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        return (scores / scores.sum(axis=1, keepdims=True)).astype(np.float32)

    def save(self, folder: Path) -> None:
        save_arrays(folder, head_weights=self.weights, head_bias=self.bias)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_array(folder, "head_weights"), load_array(folder, "head_bias"))
