"""A trained LSTM over word vectors, run in numpy. `training.lstm` is its twin in torch."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from askroute.arrays import Floats, load_array, save_arrays
from askroute.text.gist import without_middle
from askroute.text.vocabulary import Documents, Vocabulary

UNKNOWN = 1
RESERVED = ("<padding>", "<unknown>")
"""The first words of an LSTM's vocabulary."""
CONVOLUTION_SPAN = 3
_MOST_WORDS = 128
_WORDS_AT_ONCE = 4096


def word_numbers(vocabulary: Vocabulary, documents: Documents) -> list[list[int]]:
    """What an LSTM reads of each document. One without words reads as an unknown word."""
    index = vocabulary.index
    return [
        [index.get(word, UNKNOWN) for word in without_middle(text, _MOST_WORDS)] or [UNKNOWN]
        for text in documents
    ]


@dataclass(frozen=True)
class Lstm:
    """The last row of each matrix is its bias. Gates are in torch's order: input, forget, cell, output."""

    vocabulary: Vocabulary
    table: Floats
    convolution: Floats
    """Maps `CONVOLUTION_SPAN` neighbouring word vectors, joined, to the LSTM's input. Empty for none."""
    from_input: Floats
    """A matrix for each direction."""
    from_state: Floats

    @property
    def width(self) -> int:
        return 2 * self.from_state.shape[1]

    def features(self, documents: Documents) -> Floats:
        """Each unit's highest state over a document, for both directions."""
        numbers = word_numbers(self.vocabulary, documents)
        by_length = defaultdict(list)
        for row, sequence in enumerate(numbers):
            by_length[len(sequence)].append(row)
        features = np.empty((len(documents), self.width))
        for length, rows in by_length.items():
            for start in range(0, len(rows), _WORDS_AT_ONCE // length):
                part = rows[start : start + _WORDS_AT_ONCE // length]
                features[part] = self._read(self.table[np.array([numbers[row] for row in part]).T])
        return features

    def _read(self, inputs: Floats) -> Floats:
        """`inputs` is `[words, texts, width]`."""
        if self.convolution.size:
            edged = np.pad(inputs, [(CONVOLUTION_SPAN // 2,) * 2, (0, 0), (0, 0)])
            spans = np.dstack([edged[shift : shift + len(inputs)] for shift in range(CONVOLUTION_SPAN)])
            inputs = np.maximum(_affine(spans, self.convolution), 0)
        drives = [
            _affine(words, matrix)
            for words, matrix in zip((inputs, inputs[::-1]), self.from_input, strict=True)
        ]
        state = cell = np.zeros((2, inputs.shape[1], self.width // 2), np.float32)
        highest = state - 1
        for drive in np.stack(drives, axis=1):
            admit, keep, new, show = np.split(drive + state @ self.from_state, 4, axis=2)
            cell = _sigmoid(keep) * cell + _sigmoid(admit) * np.tanh(new)
            state = _sigmoid(show) * np.tanh(cell)
            np.maximum(highest, state, out=highest)
        return np.hstack(list(highest))

    def save(self, folder: Path) -> None:
        save_arrays(folder, **vars(self) | {"vocabulary": self.vocabulary.to_array()})

    @classmethod
    def load(cls, folder: Path) -> Self:
        matrices = [load_array(folder, name) for name in ("table", "convolution", "from_input", "from_state")]
        return cls(Vocabulary.from_array(load_array(folder, "vocabulary")), *matrices)


def _affine(inputs: Floats, matrix: Floats) -> Floats:
    return np.tensordot(inputs, matrix[:-1], 1) + matrix[-1]


def _sigmoid(values: Floats) -> Floats:
    return (1 + np.tanh(values / 2)) / 2
