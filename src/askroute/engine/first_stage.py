"""The cascade's first stage: a small network over n-grams, which settles the questions it is sure of.

The network picks the answer. To tell a familiar question from one that only shares its key words, the stage
also guesses the encoder's vector from the n-grams, and compares that guess with the answer's true vectors.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from askroute.arrays import Bools, Floats, Ints, load_array, save_arrays
from askroute.encoder.pooling import unit_length
from askroute.engine.guards import is_negated
from askroute.learning.distillation import least_squares, principal_parts
from askroute.learning.network import Network
from askroute.learning.splits import even_sample
from askroute.matchers.kernel.space import Space
from askroute.matchers.ranking import top_columns
from askroute.parts import EVIDENCE, Corpus, Matches
from askroute.text.ngrams import lengths

_LEAST_ROWS, _MOST_ROWS = 1000, 60_000
_MOST_LABELS = 2000
_LEAST_QUESTIONS = 5
"""What a label needs for the network to know it."""
_SCORE_RANGE = 16
"""Brings the network's log-odds to about the range of other matchers' scores."""


def suits(labels: Ints) -> bool:
    """Whether the archive has enough questions, for few enough labels."""
    sizes = np.bincount(labels + 1)[1:]
    known = sizes[sizes >= _LEAST_QUESTIONS]
    return (
        2 < len(sizes) <= _MOST_LABELS and known.sum() >= _LEAST_ROWS and 2 * len(known) >= (sizes > 0).sum()
    )


def training_rows(labels: Ints, seed: int) -> Ints:
    return even_sample(labels, _MOST_ROWS, seed)


@dataclass(frozen=True, eq=False)
class FirstStage:
    network: Network
    to_meaning: Floats
    """From n-grams to the guess. It has no columns where there is no encoder."""
    met: Ints
    """For each n-gram, a bit for each label: whether a question of that label has it."""
    rows: Ints
    """The rows that it learned from, sorted by label."""
    starts: Ints
    """Where each label's rows begin, and where the last one's end."""
    states: Floats
    """Those rows' hidden states and true vectors, side by side."""
    trusted: Bools
    """`[negated, label]`: whether it may settle a question on that label. It does not check guards."""

    @classmethod
    def fit(cls, corpus: Corpus, space: Space, rows: Ints, seed: int) -> Self:
        """Learn the answers of those rows."""
        count, labels = int(corpus.answers.max()) + 1, corpus.answers[rows]
        sentences = corpus.questions.take(rows).words
        vectors = space.ngram_vectors(corpus.questions)[rows]
        network = Network.fit(vectors, labels, count, seed)
        meanings = principal_parts(space.points(rows).dense, seed)
        met = np.zeros((vectors.shape[1], count // 8 + 1), np.uint8)
        owners = labels.repeat(np.diff(vectors.indptr))
        np.bitwise_or.at(met, (vectors.indices, owners >> 3), (1 << (owners & 7)).astype(np.uint8))
        order = np.argsort(labels, kind="stable")
        starts = labels[order].searchsorted(np.arange(count + 1))
        states = _side_by_side(network.hidden(vectors), meanings)[order]

        trusted = np.zeros((2, count), bool)
        trusted[[int(is_negated(sentence)) for sentence in sentences], labels] = True
        # It gives a question the category of its answer, so the answer must have just one.
        kinds = np.bincount(np.unique([labels, corpus.categories[rows]], axis=1)[0], minlength=count)
        trusted &= (np.diff(starts) >= _LEAST_QUESTIONS) & (kinds == 1)
        return cls(network, least_squares(vectors, meanings), met, rows[order], starts, states, trusted)

    @cached_property
    def _bounds(self) -> list[int]:
        return self.starts.tolist()

    def closed(self, open_rows: Bools) -> tuple[Bools, Bools] | None:
        """The labels with no open row here, and the places in `rows` that are not open. None if all are."""
        is_open = open_rows[self.rows]
        labels = np.diff(np.append(0, is_open.cumsum())[self.starts]) == 0
        return None if is_open.all() and not labels.any() else (labels, ~is_open)

    def match(
        self, vectors: sparse.csr_array, top: int, closed: tuple[Bools, Bools] | None = None
    ) -> Matches:
        """The evidence: the nearest row's similarity, how much is new to the best label, and the length."""
        states = self.network.hidden(vectors)
        scores = states @ self.network.outputs
        if closed is not None:
            scores[:, closed[0]] = -np.inf
        labels = top_columns(scores, min(top, scores.shape[1]))
        scores = scores[np.arange(len(labels))[:, None], labels]
        evidence = np.empty((*labels.shape, EVIDENCE), np.float32)
        states = _side_by_side(states, vectors @ self.to_meaning)
        places, evidence[:, :, 0] = self._nearest(states, labels, closed[1] if closed else None)
        bounds = vectors.indptr
        best = labels[:, 0].repeat(bounds[1:] - bounds[:-1])
        is_new = self.met[vectors.indices, best >> 3] >> (best & 7) & 1 == 0
        evidence[:, :, 1] = np.add.reduceat(vectors.data**2 * is_new, bounds[:-1])[:, None]
        evidence[:, :, 2] = lengths(vectors)[:, None]
        rows = self.rows[places]
        if closed is not None:
            gone = np.isinf(scores)
            labels[gone], rows[gone], scores[gone] = -1, -1, 0
        return Matches(labels, scores / _SCORE_RANGE + 0.25, rows, evidence)

    def _nearest(self, states: Floats, labels: Ints, closed: Bools | None) -> tuple[Ints, Floats]:
        """For each question and label, the place of the most similar row, and the similarity."""
        flat = labels.ravel()
        order = flat.argsort(kind="stable")
        asking = states[order // labels.shape[1]]
        places, nearness = np.zeros(len(flat), np.intp), np.zeros(len(flat), np.float32)
        first = 0
        counts = np.bincount(flat)
        for label in counts.nonzero()[0].tolist():
            start, end, last = self._bounds[label], self._bounds[label + 1], first + counts[label]
            if end > start:
                similarities = asking[first:last] @ self.states[start:end].T
                if closed is not None:
                    similarities[:, closed[start:end]] = -1
                asked = order[first:last]
                places[asked] = similarities.argmax(axis=1) + start
                nearness[asked] = similarities.max(axis=1)
            first = last
        return places.reshape(labels.shape), nearness.reshape(labels.shape)

    def save(self, folder: Path) -> None:
        save_arrays(folder, **vars(self.network), **{name: getattr(self, name) for name in _ARRAYS})

    @classmethod
    def load(cls, folder: Path) -> Self:
        network = Network(load_array(folder, "inputs"), load_array(folder, "outputs"))
        return cls(network, *(load_array(folder, name) for name in _ARRAYS))


_ARRAYS = ("to_meaning", "met", "rows", "starts", "states", "trusted")


def _side_by_side(hidden: Floats, meanings: Floats) -> Floats:
    if not meanings.size:
        return unit_length(hidden)
    return np.concatenate([unit_length(hidden), unit_length(meanings)], axis=1) * np.float32(0.5**0.5)
