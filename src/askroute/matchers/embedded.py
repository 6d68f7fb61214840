"""Stored questions as the vectors of one embedding, and a new question's similarity to each."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from askroute.arrays import Floats, Ints
from askroute.matchers.embeddings import Arrays, Embedding, Vectors
from askroute.parts import Batch
from askroute.text.vocabulary import Documents


def _lengths(vectors: Vectors) -> Floats:
    return np.sqrt((vectors * vectors).sum(axis=1))


def _scaled(vectors: Vectors, factors: Floats) -> Vectors:
    return sparse.diags_array(factors) @ vectors if sparse.issparse(vectors) else vectors * factors[:, None]


def _unit(vectors: Vectors, length: float = 1) -> Vectors:
    return _scaled(vectors, length / np.maximum(_lengths(vectors), 1e-30))


def _products(questions: Vectors, columns: Vectors) -> Floats:
    products = questions @ columns
    return products if isinstance(products, np.ndarray) else products.toarray()


def _columns(vectors: Vectors) -> Vectors:
    return vectors.T if isinstance(vectors, np.ndarray) else sparse.csr_array(vectors.T)


@dataclass(frozen=True)
class Embedded:
    """Sums are in double precision. These embeddings give many questions equal vectors, and in single
    precision the size of the batch would decide such ties."""

    embedding: Embedding
    rows: Ints
    """The matcher's row of each vector, ascending."""
    vectors: Vectors

    @cached_property
    def _for_cosine(self) -> Vectors:
        return _columns(_unit(self.vectors.astype(np.float64)))

    @cached_property
    def _for_distance(self) -> tuple[Vectors, Floats]:
        vectors = self.vectors.astype(np.float64)
        return _columns(-2 * vectors), _lengths(vectors) ** 2

    def similarities(self, questions: Vectors, distance: str, weight: float) -> Floats:
        """`weight` times the cosine, or over 1 + the Euclidean distance. 0 for a text with no known word."""
        questions = questions.astype(np.float64)
        if distance == "cosine":
            return _products(_unit(questions, weight), self._for_cosine)
        columns, stored_squares = self._for_distance
        squares = _lengths(questions)[:, None] ** 2
        result = _products(questions, columns)
        result += stored_squares
        result += squares
        np.sqrt(result.clip(min=0, out=result), out=result)
        result += 1
        np.divide(weight * (squares > 0), result, out=result)
        result[:, stored_squares == 0] = 0
        return result

    def extended(self, rows: Ints, batch: Batch, documents: Documents) -> Self:
        embedding = self.embedding.extended(documents)
        added = embedding.embed(batch, documents)
        if isinstance(self.vectors, np.ndarray):
            vectors = np.concatenate([self.vectors, added])
        else:
            widened = self.vectors.copy()
            widened.resize((len(self.rows), added.shape[1]))
            vectors = sparse.vstack([widened, added], format="csr")
        return type(self)(embedding, np.concatenate([self.rows, rows]), vectors)

    def save(self, folder: Path) -> Arrays:
        arrays = {"rows": self.rows, **self.embedding.save(folder)}
        vectors = self.vectors
        if isinstance(vectors, np.ndarray):
            return arrays | {"vectors": vectors}
        shape = np.array(vectors.shape)
        return arrays | {
            "data": vectors.data,
            "indices": vectors.indices,
            "indptr": vectors.indptr,
            "shape": shape,
        }

    @classmethod
    def load(cls, kind: type[Embedding], folder: Path, arrays: Arrays) -> Self:
        vectors = arrays.get("vectors")
        if vectors is None:
            parts = arrays["data"], arrays["indices"], arrays["indptr"]
            vectors = sparse.csr_array(parts, shape=tuple(arrays["shape"]))
        return cls(kind.load(folder, arrays), arrays["rows"], vectors)
