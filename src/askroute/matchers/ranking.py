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


def joined(parts: list[Matches]) -> Matches:
    """The matches of several batches as those of one."""
    if len(parts) == 1:
        return parts[0]
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Matches(*(None if column[0] is None else np.concatenate(column) for column in columns))  # type: ignore[arg-type]


def best_answers(similarities: Floats, search: Search, bonus: Floats | None = None) -> Matches:
    """Score each answer by its most similar stored question, plus its column of `bonus`.

    `similarities` has a column for each stored question.
    """
    matches = no_matches(len(similarities), search.top)
    rows, starts = search.by_answer
    if not len(rows):
        return matches
    similarities = similarities.take(rows, axis=1)
    if search.held_out is not None:
        similarities[search.hidden(rows)] = -np.inf
    nearest = np.maximum.reduceat(similarities, starts, axis=1)
    scores = nearest if bonus is None else nearest + bonus[:, search.answers[rows[starts]]]
    # Rounding lets equal scores tie, whatever order a batch summed them in.
    columns = top_columns(scores.round(5), search.top)
    chosen = np.arange(len(columns))[:, None], columns
    scores, nearest = scores[chosen], nearest[chosen]

    # Lay the runs of the chosen answers end to end, and take the first best row of each.
    sizes = np.diff(starts, append=len(rows))[columns].ravel()
    offsets = np.cumsum(sizes) - sizes
    run = np.repeat(np.arange(len(sizes)), sizes)
    places = np.arange(len(run)) + (starts[columns].ravel() - offsets)[run]
    is_best = similarities[run // columns.shape[1], places] >= nearest.ravel()[run] - 1e-6
    best = rows[np.minimum.reduceat(np.where(is_best, places, len(rows)), offsets)].reshape(columns.shape)

    found, width = np.isfinite(scores), columns.shape[1]
    matches.answers[:, :width] = np.where(found, search.answers[best], -1)
    matches.scores[:, :width] = np.where(found, scores, 0)
    matches.rows[:, :width] = np.where(found, best, -1)
    return matches
