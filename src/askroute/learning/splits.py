"""Seeded choices of rows by their labels. Rows labelled -1 are never chosen."""

import numpy as np

from askroute.arrays import Ints


def _shuffled(labels: Ints, seed: int) -> tuple[Ints, Ints]:
    """The labelled rows in a random order, and how many of its label come before each."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
    order = np.argsort(labels[rows], kind="stable")
    ordered = labels[rows][order]
    turns = np.empty(len(rows), np.intp)
    turns[order] = np.arange(len(rows)) - ordered.searchsorted(ordered)
    return rows, turns


def label_sizes(labels: Ints) -> Ints:
    """For each row, the number of rows that have its label; 0 if it has none."""
    return np.where(labels >= 0, np.bincount(labels + 1)[labels + 1], 0)


def even_sample(labels: Ints, size: int, seed: int) -> Ints:
    """Up to `size` rows, taken from the labels in turn, so that a large label cannot crowd out the rest."""
    rows, turns = _shuffled(labels, seed)
    return np.sort(rows[np.argsort(turns, kind="stable")[:size]])


def grouped_sample(labels: Ints, size: int, seed: int) -> Ints:
    """Up to `size` rows that keep company: a random set of labels, with several rows of each."""
    rows, turns = _shuffled(labels, seed)
    place = np.random.default_rng(seed).permutation(labels.max() + 1)[labels[rows]]
    return np.sort(rows[np.lexsort((place, turns // 8))[:size]])


def validation_rows(labels: Ints, share: float, most: int, seed: int) -> Ints:
    """A random `share` of the rows, but no more than `most`, and never the last row of a label."""
    rows, turns = _shuffled(labels, seed)
    return np.sort(rows[turns > 0][: min(most, round(share * len(rows)))])
