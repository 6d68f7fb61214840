"""A network of one hidden layer over sparse features, trained in numpy in a second or two."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from askroute.arrays import Floats, Ints
from askroute.learning.logistic import sigmoid

WIDTH = 128
_BATCH = 128
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 10, 400, 4000
_INPUT_DROPOUT, _HIDDEN_DROPOUT = 0.35, 0.2
_INPUT_RATE, _OUTPUT_RATE = 2.0, 0.15


@dataclass(frozen=True)
class Network:
    """Each label has a yes-or-no output of its own, so that an unfamiliar input can get a no from all."""

    inputs: Floats
    outputs: Floats

    def hidden(self, features: sparse.csr_array) -> Floats:
        states = features @ self.inputs
        return np.maximum(states, 0, out=states)

    @classmethod
    def fit(cls, features: sparse.csr_array, labels: Ints, count: int, seed: int) -> Self:
        """Adagrad with dropout. Features that no row has keep weights of zero."""
        chance = np.random.default_rng(seed)
        inputs = np.zeros((features.shape[1], WIDTH), np.float32)
        present = np.flatnonzero(np.bincount(features.indices))
        inputs[present] = 0.02 * chance.standard_normal((len(present), WIDTH), np.float32)
        outputs = chance.standard_normal((WIDTH, count), np.float32) / np.float32(WIDTH**0.5)
        input_squares, output_squares = np.ones(len(inputs), np.float32), np.ones_like(outputs)
        # An input that says nothing should give each label about its share.
        offset = np.float32(np.log(count))

        def kept(shape: tuple[int, ...], dropout: float) -> Floats:
            return (chance.random(shape, np.float32) > dropout) / np.float32(1 - dropout)

        steps = int(np.clip(_EPOCHS * len(labels) / _BATCH, _LEAST_STEPS, _MOST_STEPS))
        epochs = [chance.permutation(len(labels)) for _ in range(steps * _BATCH // len(labels) + 1)]
        for step, rows in enumerate(np.concatenate(epochs)[: steps * _BATCH].reshape(steps, _BATCH)):
            batch = features[rows]
            used, columns = np.unique(batch.indices, return_inverse=True)
            values = batch.data * kept(batch.data.shape, _INPUT_DROPOUT)
            batch = sparse.csr_array((values, columns, batch.indptr), shape=(_BATCH, len(used)))
            weights = inputs[used]
            states = batch @ weights
            gates = (states > 0) * kept(states.shape, _HIDDEN_DROPOUT)
            states *= gates
            errors = sigmoid(states @ outputs - offset)
            errors[np.arange(_BATCH), labels[rows]] -= 1

            pace = 1 - 0.9 * step / steps
            gradient = batch.T @ (errors @ outputs.T * gates)
            input_squares[used] += np.einsum("ij,ij->i", gradient, gradient)
            gradient *= (pace * _INPUT_RATE / np.sqrt(input_squares[used]))[:, None]
            inputs[used] = weights - gradient
            gradient = states.T @ errors
            output_squares += gradient * gradient
            outputs -= pace * _OUTPUT_RATE * gradient / np.sqrt(output_squares)
        return cls(inputs, outputs)
