"""TF-IDF of words, word pairs and runs of three letters, hashed a batch at a time in numpy.

Hangul is decomposed into its letters first, so one typo spoils a few n-grams and not a whole syllable's.
"""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from askroute.arrays import Floats, Ints, load_array, save_arrays

_BITS = 20
BUCKETS = 1 << _BITS
# The first half of the buckets holds runs of letters, the third quarter words and the last word pairs.
_WORDS, _PAIRS = BUCKETS // 2, 3 * BUCKETS // 4
SKETCH_WIDTH = 1024
_SPARE_COLUMNS = 4096
_IDF_POWER = 0.6
_FAMILY_WEIGHTS = np.array([1.0, 1.0, 1.2, 0.6])
_CHUNK = 1024
_ODD = np.uint64(0x9E3779B97F4A7C15)


def _buckets(sentences: Sequence[Sequence[str]]) -> tuple[Ints, Ints]:
    """The distinct (sentence, bucket) pairs, in order."""
    lines = [unicodedata.normalize("NFD", f" ^ {' '.join(words)} $ ") for words in sentences]
    codes = np.frombuffer("".join(lines).encode("utf-32-le"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(lines), dtype=np.uint64) << _BITS, [len(line) for line in lines])

    runs = ((codes[:-2] << 42) + (codes[1:-1] << 21) + codes[2:]) * _ODD
    runs = (runs ^ runs >> 29) * _ODD
    keys = [(owners[2:] + (runs >> 65 - _BITS))[owners[:-2] == owners[2:]]]

    # A word hashes to the sum of its runs, from the space before it to the space after.
    sums = np.concatenate((np.zeros(1, np.uint64), runs.cumsum()))
    spaces = np.flatnonzero(codes == 32)
    for count, offset in ((1, _WORDS), (2, _PAIRS)):
        first, last = spaces[:-count], spaces[count:]
        hashes = (sums[last - 1] - sums[first]) * _ODD >> 66 - _BITS
        starts = owners[first]
        keys.append((starts + hashes + offset)[starts == owners[last]])

    pairs = np.concatenate(keys).view(np.int64)
    pairs.sort()
    pairs = pairs[np.concatenate(([True], pairs[1:] != pairs[:-1]))]
    return pairs >> _BITS, pairs & BUCKETS - 1


def lengths(vectors: sparse.csr_array) -> Floats:
    """Each text's length on a log scale, 0 for a usual one. A similarity says more the longer the text."""
    counts = vectors.indptr[1:] - vectors.indptr[:-1]
    return np.log(np.minimum(np.maximum(counts, 25), 150) / 60)


class Ngrams:
    """Turns lists of words into sparse unit vectors.

    N-grams unseen in fitting share a few spare columns. They count toward a vector's length, so a
    question full of new words resembles nothing, and they still match an entry that is added later.
    """

    def __init__(self, buckets: Ints, weights: Floats) -> None:
        self.buckets, self.weights = buckets, weights
        spare = np.arange(len(buckets), len(weights), dtype=np.int32)
        self._columns = np.tile(spare, BUCKETS // _SPARE_COLUMNS)
        self._columns[buckets] = np.arange(len(buckets))

    @classmethod
    def fit(cls, sentences: Sequence[Sequence[str]]) -> Self:
        counts = np.zeros(BUCKETS, np.int64)
        for start in range(0, len(sentences), _CHUNK):
            np.add.at(counts, _buckets(sentences[start : start + _CHUNK])[1], 1)
        buckets = np.flatnonzero(counts).astype(np.int32)
        counts = np.concatenate((counts[buckets], np.zeros(_SPARE_COLUMNS)))
        weights = (np.log((1 + len(sentences)) / (1 + counts)) + 1) ** _IDF_POWER
        weights[: len(buckets)] *= _FAMILY_WEIGHTS[buckets >> _BITS - 2]
        return cls(buckets, weights.astype(np.float32))

    def vectors(self, sentences: Sequence[Sequence[str]]) -> sparse.csr_array:
        """A row for each of one or more sentences."""
        if len(sentences) > _CHUNK:
            chunks = [self.vectors(sentences[at : at + _CHUNK]) for at in range(0, len(sentences), _CHUNK)]
            return sparse.vstack(chunks, "csr")
        rows, buckets = _buckets(sentences)
        columns = self._columns[buckets]
        values = self.weights[columns]
        starts = rows.searchsorted(np.arange(len(sentences) + 1)).astype(np.int32)
        values /= np.sqrt(np.add.reduceat(values * values, starts[:-1]))[rows]
        return sparse.csr_array((values, columns, starts), shape=(len(sentences), len(self.weights)))

    def sketch(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """Dense unit vectors whose products are close to those of `vectors`."""
        vectors = self.vectors(sentences)
        signed = np.where(vectors.indices // SKETCH_WIDTH % 2, vectors.data, -vectors.data)
        folded = signed, vectors.indices % SKETCH_WIDTH, vectors.indptr
        dense = sparse.csr_array(folded, shape=(len(sentences), SKETCH_WIDTH)).toarray()
        return dense / np.maximum(np.linalg.norm(dense, axis=1, keepdims=True), 1e-9)

    def save(self, folder: Path) -> None:
        save_arrays(folder, buckets=self.buckets, weights=self.weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_array(folder, "buckets"), load_array(folder, "weights"))
