"""In a large archive, the few hundred rows that are worth comparing with a question."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from askroute import progress
from askroute.arrays import Bools, Ints, load_sparse, save_sparse
from askroute.learning.index import VectorIndex
from askroute.matchers.kernel.encodings import quantise
from askroute.matchers.kernel.space import Points, Space

_BY_MEANING, _BY_WORDS = 160, 96
_MOST_FETCHED = 16_384
_COMMON = 3000
"""An n-gram that more rows than this have is not worth looking up."""


@dataclass(frozen=True)
class Narrowing:
    """An approximate index of the sentence vectors, and an inverted index of the rarer n-grams."""

    index: VectorIndex | None
    postings: sparse.csr_array

    @classmethod
    def fit(cls, space: Space) -> Self:
        with progress.task("Indexing"):
            rare = space.lexical.copy()
            rare.data[(np.bincount(rare.indices) > _COMMON)[rare.indices]] = 0
            rare.eliminate_zeros()
            if space.encoder is None:
                return cls(None, rare.T.tocsr())
            chunks = np.array_split(np.arange(rare.shape[0]), rare.shape[0] // 20_000 + 1)
            vectors = np.vstack([quantise(space.points(rows).dense) for rows in chunks])
            return cls(VectorIndex.build(vectors), rare.T.tocsr())

    def candidates(self, questions: Points, allowed: Bools, share: float) -> list[Ints]:
        """For each question, likely rows among those allowed, which are that `share` of all."""
        found: list[list[Ints]] = [[] for _ in range(len(questions))]
        if self.index is not None:
            fetched = self.index.search(questions.dense, min(round(_BY_MEANING / share), _MOST_FETCHED))
            for rows, nearest in zip(found, fetched, strict=True):
                rows.append(nearest[(nearest >= 0) & allowed[nearest]][:_BY_MEANING])
        lexical = questions.lexical
        for rows, start, end in zip(found, lexical.indptr[:-1], lexical.indptr[1:], strict=True):
            hits = self.postings[lexical.indices[start:end]]
            sharing, places = np.unique(hits.indices, return_inverse=True)
            totals = np.bincount(places, hits.data * lexical.data[start:end].repeat(np.diff(hits.indptr)))
            totals = totals * allowed[sharing]
            best = np.argpartition(-totals, _BY_WORDS)[:_BY_WORDS] if len(totals) > _BY_WORDS else slice(None)
            rows.append(sharing[best][totals[best] > 0])
        return [np.concatenate(rows) for rows in found]

    def save(self, folder: Path) -> None:
        save_sparse(folder / "postings", self.postings)
        if self.index is not None:
            self.index.save(folder / "index")

    @classmethod
    def load(cls, folder: Path) -> Self:
        index = VectorIndex.load(folder / "index") if (folder / "index").exists() else None
        return cls(index, load_sparse(folder / "postings"))
