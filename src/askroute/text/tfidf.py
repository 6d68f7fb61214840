"""TF-IDF with the defaults of scikit-learn's `TfidfVectorizer`, which asking must not have to import."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from askroute.arrays import Floats
from askroute.text.vocabulary import Documents, Vocabulary


@dataclass(frozen=True)
class Tfidf:
    vocabulary: Vocabulary
    idf: Floats

    @classmethod
    def fit(cls, documents: Documents) -> Self:
        vocabulary = Vocabulary.of(documents)
        holding = np.bincount(vocabulary.counts(documents).indices, minlength=len(vocabulary))
        return cls(vocabulary, np.log((1 + len(documents)) / (1 + holding)) + 1)

    def transform(self, documents: Documents) -> csr_array:
        """A row of unit length for each document, or of zeros if none of its words is known."""
        matrix = self.vocabulary.counts(documents)
        matrix.data *= self.idf[matrix.indices]
        rows = np.repeat(np.arange(len(documents)), np.diff(matrix.indptr))
        matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2))[rows]
        return matrix
