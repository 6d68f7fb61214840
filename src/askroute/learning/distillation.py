"""A linear map from a text's n-grams to a guess at its encoder's vector."""

import numpy as np
from scipy import sparse

from askroute.arrays import Floats
from askroute.encoder.pooling import unit_length

_WIDTH = 64
_RIDGE = np.float32(0.3)
_STEPS = 12


def principal_parts(vectors: Floats, seed: int) -> Floats:
    """The vectors along the few directions in which they differ most, at unit length."""
    centred = vectors - vectors.mean(axis=0)
    width = min(_WIDTH, vectors.shape[1])
    basis = np.random.default_rng(seed).standard_normal((vectors.shape[1], width), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    return unit_length(centred @ basis)


def least_squares(features: sparse.csr_array, targets: Floats) -> Floats:
    """Ridge weights by conjugate gradients. scipy's solvers would take the columns one at a time."""
    transposed = features.T.tocsr()
    scales = ((features.power(2).sum(axis=0) + _RIDGE) ** -0.5)[:, None]
    weights, residual = np.zeros((features.shape[1], targets.shape[1]), np.float32), transposed @ targets
    direction = residual * scales
    size = np.vdot(residual, direction)
    for _ in range(_STEPS if size else 0):
        change = transposed @ (features @ direction) + _RIDGE * direction
        step = size / np.vdot(direction, change)
        weights += step * direction
        residual -= step * change
        scaled = residual * scales
        size, before = np.vdot(residual, scaled), size
        direction = scaled + size / before * direction
    return weights
