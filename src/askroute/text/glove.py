"""GloVe (Pennington, Socher and Manning), published or fitted on an archive's own text."""

from itertools import chain

import numpy as np
from scipy.sparse import coo_array, csr_array

from askroute.errors import InputError
from askroute.text.vocabulary import Documents, Vocabulary
from askroute.text.word_vectors import ARCHIVE, WordVectors, read_vectors

_WIDTH = 100
_WINDOW = 10
# The published cap of 100 suits billions of words; in an archive few pairs would come near it.
_FULL_WEIGHT_COUNT = 10
_STEPS = 60
_RATE = 0.05
_PAIRS_AT_ONCE = 4096
_LEAST_KNOWN = 0.2


def glove_vectors(source: str, documents: Documents, seed: int) -> WordVectors:
    """The vectors that `--vectors` names, refused if they know hardly any of the documents' words."""
    if source == ARCHIVE:
        return fit_glove(documents, seed)
    words = list(chain.from_iterable(documents))
    table = read_vectors(source, set(words))
    known = sum(word in table.vocabulary.index for word in words)
    if known < _LEAST_KNOWN * len(words):
        raise InputError(
            f"--vectors {source} knows only {known / len(words):.0%} of the archive's words. "
            "Name vectors for its language, or use --vectors archive."
        )
    return table


def cooccurrences(vocabulary: Vocabulary, documents: Documents) -> csr_array:
    """For each pair of words, the sum of 1/distance over their meetings within a document's window."""
    numbers, offsets = vocabulary.numbered(documents)
    document = np.repeat(np.arange(len(documents)), np.diff(offsets))
    counts = csr_array((len(vocabulary), len(vocabulary)))
    for gap in range(1, _WINDOW + 1):
        left = np.flatnonzero(document[:-gap] == document[gap:])
        pairs = numbers[left], numbers[left + gap]
        counts = counts + coo_array((np.full(len(left), 1 / gap), pairs), shape=counts.shape)
    return csr_array(counts + counts.T)


def fit_glove(documents: Documents, seed: int) -> WordVectors:
    """Minimise GloVe's weighted squared error on log co-occurrence, by AdaGrad over all pairs at once."""
    vocabulary = Vocabulary.of(documents)
    counts = cooccurrences(vocabulary, documents).astype(np.float32)
    rows, columns = counts.tocoo().coords
    targets = np.log(counts.data)
    weights = np.minimum(counts.data / _FULL_WEIGHT_COUNT, 1) ** 0.75

    # A side is the words or their contexts. The last column holds the bias.
    shape = 2, len(vocabulary), _WIDTH + 1
    sides = (np.random.default_rng(seed).random(shape, np.float32) - 0.5) / _WIDTH**0.5
    squares = np.full(shape, 1e-8, np.float32)
    errors = counts.copy()
    for _ in range(_STEPS):
        word, context = sides[:, :, :-1]
        for start in range(0, len(rows), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            errors.data[part] = np.einsum("ij,ij->i", word[rows[part]], context[columns[part]])
        errors.data = weights * (errors.data + sides[0, rows, -1] + sides[1, columns, -1] - targets)
        factors = sides.copy()
        factors[:, :, -1] = 1
        gradient = np.stack([errors @ factors[1], errors.T @ factors[0]])
        squares += gradient**2
        sides -= _RATE * gradient / np.sqrt(squares)
    return WordVectors(vocabulary, sides[:, :, :-1].sum(axis=0))
