"""Kernel ridge regression onto one-hot labels, with exact predictions for rows that are held out."""

import math
from collections.abc import Sequence

import numpy as np

from askroute.arrays import Floats, Ints

_SHARPNESS = 2.0
_FLOOR = math.exp(-_SHARPNESS)
"""Taken off, so that a question like no stored one scores nothing, however few the labels are."""
_RIDGE = 0.05
_CROWDING = 20


def kernel(similarities: Floats, out: Floats | None = None) -> Floats:
    """The kernel values of cosine similarities."""
    values = np.subtract(similarities, 1, out=out)
    values *= _SHARPNESS
    np.exp(values, out=values)
    return np.subtract(values, _FLOOR, out=values)


def evening_powers(labels: Ints) -> Floats | None:
    """What to raise each label's score to, or None if no label has far more rows than is usual.

    Such a label surrounds its small neighbours, and scores fairly high on their questions too. A power
    brings those scores down, and spares the score of about 1 that its own questions get.
    """
    sizes = np.bincount(labels + 1)[1:]
    if not sizes.any():
        return None
    excess = sizes / (_CROWDING * np.quantile(sizes[sizes > 0], 0.5, method="lower"))
    return 1 + 3 * np.log(np.maximum(excess, 1), dtype=np.float32) if excess.max() > 1 else None


def evened(scores: Floats, powers: Floats) -> Floats:
    return np.where(powers > 1, scores.clip(0, 1) ** powers, scores)


def _regularised(gram: Floats) -> Floats:
    matrix = kernel(gram, out=gram)
    matrix.flat[:: len(matrix) + 1] += _RIDGE
    return matrix.T  # the same matrix, in the order that LAPACK works on in place


def neighbour_weights(gram: Floats, similarities: Floats) -> Floats:
    """How much each of a question's neighbours speaks for its label. `gram` is overwritten."""
    # Not scipy's Cholesky: its BLAS has threads of its own, which fight numpy's when calls alternate.
    return np.linalg.solve(_regularised(gram), kernel(similarities))


class Ridge:
    """The solve over all rows. It takes over the memory of `gram`, their float32 similarities."""

    def __init__(self, gram: Floats) -> None:
        from scipy.linalg import lapack

        factor, failed = lapack.spotrf(_regularised(gram), lower=1, overwrite_a=1)
        if failed:
            raise np.linalg.LinAlgError("The similarities are not those of any set of vectors.")
        self._root = lapack.strtri(factor, lower=1, overwrite_c=1)[0]  # root.T @ root inverts the kernel

    def _times_root(self, matrix: Floats, *, transposed: bool = False) -> Floats:
        from scipy.linalg import blas

        return blas.strmm(1.0, self._root, matrix, lower=1, trans_a=transposed)

    def weights(self, labels: Ints) -> Floats:
        """`kernel(similarities) @ weights` scores each label. A row labelled -1 speaks for none."""
        targets = (labels[:, None] == np.arange(labels.max() + 1)).astype(np.float32)
        return np.ascontiguousarray(self._times_root(self._times_root(targets), transposed=True))

    def corrections(self, values: Floats, hidden: Sequence[Ints]) -> list[Floats]:
        """For each row of kernel values, what to do so that its `hidden` rows were never fitted.

        Subtracting `correction @ weights[hidden]` from its scores gives those of a solve without them.
        """
        projected = self._times_root(values.T)
        solvers: dict[bytes, Floats] = {}
        corrections = []
        for column, rows in zip(projected.T, hidden, strict=True):
            key = rows.tobytes()
            if key not in solvers:
                block = self._root[:, rows]
                solvers[key] = np.linalg.inv(block.T @ block) @ block.T
            corrections.append(solvers[key] @ column)
        return corrections
