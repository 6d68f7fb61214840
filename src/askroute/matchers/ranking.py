"""From scores of stored questions to ranked answers."""

import numpy as np

from askroute.arrays import Floats, Ints
from askroute.parts import Matches, Search


def top_columns(scores: Floats, top: int) -> Ints:
    """Each row's `top` highest columns, best first. Ties go to the lower column."""
    if scores.shape[1] <= max(4 * top, 48):
        return np.argsort(-scores, axis=1, kind="stable")[:, :top]
    # For a few of many, repeated argmax beats a partition, and breaks ties as promised.
    scores = np.maximum(scores, np.finfo(scores.dtype).min)
    rows = np.arange(len(scores))
    columns = np.empty((len(scores), top), np.intp)
    for place in range(top):
        columns[:, place] = best = scores.argmax(axis=1)
        scores[rows, best] = -np.inf
    return columns


def no_matches(questions: int, top: int) -> Matches:
    shape = (questions, top)
    return Matches(np.full(shape, -1), np.zeros(shape, np.float32), np.full(shape, -1))


def best_answers(similarities: Floats, search: Search) -> Matches:
    """Score each answer by its most similar stored question. `similarities` has a column a row."""
    matches = no_matches(len(similarities), search.top)
    rows, starts = search.by_answer
    if not len(rows):
        return matches
    similarities = similarities[:, rows]
    if search.held_out is not None:
        labels = search.answers if search.hide_answers else np.arange(len(search.answers))
        similarities[labels[rows] == labels[search.held_out, None]] = -np.inf
    scores = np.maximum.reduceat(similarities, starts, axis=1)
    columns = top_columns(scores, search.top)
    scores = np.take_along_axis(scores, columns, axis=1)

    # Lay the runs of the chosen answers end to end, and take the first best row of each.
    sizes = np.diff(starts, append=len(rows))[columns].ravel()
    offsets = np.cumsum(sizes) - sizes
    run = np.repeat(np.arange(len(sizes)), sizes)
    places = np.arange(len(run)) + (starts[columns].ravel() - offsets)[run]
    is_best = similarities[run // columns.shape[1], places] == scores.ravel()[run]
    best = rows[np.minimum.reduceat(np.where(is_best, places, len(rows)), offsets)].reshape(columns.shape)

    found, width = np.isfinite(scores), columns.shape[1]
    matches.answers[:, :width] = np.where(found, search.answers[best], -1)
    matches.scores[:, :width] = np.where(found, scores, 0)
    matches.rows[:, :width] = np.where(found, best, -1)
    return matches
