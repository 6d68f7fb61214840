"""Groups of texts that mean much the same."""

import numpy as np

from askroute.arrays import Floats, Ints

CANDIDATES = 4000
"""The most rows that are compared with one another. Any others are compared with the leaders only."""


def group_by_meaning(vectors: Floats, weights: Floats | None = None, *, similarity: float = 0.7) -> Ints:
    """For each unit vector, the row of its group's leader. A row that is near no leader leads itself.

    Leaders are taken from the densest places first, counting each row `weights` times. Every member is
    within `similarity` of its leader, so a group cannot drift from one subject to another.
    """
    count = len(vectors)
    groups = np.arange(count)
    if count == 0:
        return groups
    weights = np.ones(count) if weights is None else np.asarray(weights)
    shuffled = np.random.default_rng(0).permutation(count)
    candidates = np.sort(shuffled[np.argsort(-weights[shuffled], kind="stable")[:CANDIDATES]])
    leaders = candidates[_leaders(vectors[candidates], weights[candidates], similarity)]

    leading = vectors[leaders].T
    for start in range(0, count, CANDIDATES):
        block = slice(start, start + CANDIDATES)
        cosines = vectors[block] @ leading
        groups[block] = np.where(
            cosines.max(axis=1) >= similarity, leaders[cosines.argmax(axis=1)], groups[block]
        )
    groups[leaders] = leaders
    return groups


def _leaders(vectors: Floats, weights: Floats, similarity: float) -> list[int]:
    cosines = vectors @ vectors.T
    cosines[cosines < similarity] = 0
    covered = np.zeros(len(vectors), dtype=bool)
    leaders = []
    for row in np.argsort(-(cosines @ weights.astype(cosines.dtype)), kind="stable").tolist():
        if not covered[row]:
            leaders.append(row)
            covered |= cosines[row] > 0
    return leaders
