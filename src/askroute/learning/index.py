"""Approximate nearest neighbours by cosine, for archives too large to compare with in full.

Vectors are sorted into clusters and compressed to four bits for each two dimensions. A search scans the
clusters nearest to the query. Unlike a graph index, this builds in a small share of the encoding time.
"""

import math
from pathlib import Path
from typing import Any, Self

import numpy as np

from askroute import progress
from askroute.arrays import Floats, Ints, load_array, save_arrays
from askroute.encoder.pooling import unit_length
from askroute.encoder.runtime import on_cores, usable_cores

CLUSTERS_SEARCHED = 384
TRAINING_ROWS_A_CLUSTER = 40
ROWS_AT_ONCE = 50_000
QUERIES_A_JOB = 32


def _prepared(vectors: Floats | Ints) -> Floats:
    """Unit float32 rows of an even width."""
    rows = unit_length(np.asarray(vectors, np.float32))
    return np.pad(rows, ((0, 0), (0, 1))) if rows.shape[1] % 2 else rows


class VectorIndex:
    """Holds a quarter of a byte for each dimension of each row. Threads may share an index."""

    def __init__(self, index: Any) -> None:
        self._index = index

    @classmethod
    def build(cls, vectors: Floats | Ints) -> Self:
        """Index one or more rows, float or int8, of any length. The same rows give the same index."""
        import faiss

        count = len(vectors)
        clusters = max(1, min(round(2 * math.sqrt(count)), count // TRAINING_ROWS_A_CLUSTER))
        # Repeating rows gives a tiny input enough of them to train each code.
        chosen = np.resize(np.random.default_rng(0).permutation(count), clusters * TRAINING_ROWS_A_CLUSTER)
        training = _prepared(vectors[np.sort(chosen)])
        width = training.shape[1]
        layout = f"IVF{clusters},PQ{width // 2}x4fs"
        index: Any = faiss.index_factory(width, layout, faiss.METRIC_INNER_PRODUCT)
        index.pq.cp.min_points_per_centroid = 1  # or it warns on standard error
        index.nprobe = min(CLUSTERS_SEARCHED, clusters)
        faiss.omp_set_num_threads(usable_cores())
        with progress.task("Indexing", count) as advance:
            index.train(training)
            for start in range(0, count, ROWS_AT_ONCE):
                rows = _prepared(vectors[start : start + ROWS_AT_ONCE])
                index.add(rows)
                advance(len(rows))
        return cls(index)

    def save(self, folder: Path) -> None:
        import faiss

        save_arrays(folder, index=faiss.serialize_index(self._index))

    @classmethod
    def load(cls, folder: Path) -> Self:
        import faiss

        return cls(faiss.deserialize_index(load_array(folder, "index")))

    def search(self, queries: Floats, k: int) -> Ints:
        """About the `k` nearest rows to each query, `[queries, k]`, padded with -1.

        They are ranked by compressed vectors. For the true nearest `n`, ask for `2 * n` and rescore them.
        """
        import faiss

        queries = _prepared(queries)
        rows = np.empty((len(queries), k), np.int64)

        def run(start: int) -> None:
            faiss.omp_set_num_threads(1)  # for this thread alone
            # One at a time: faiss takes another path for batches, which rounds differently.
            for query in range(start, min(start + QUERIES_A_JOB, len(queries))):
                rows[query] = self._index.search(queries[query : query + 1], k)[1]

        list(on_cores(run, range(0, len(queries), QUERIES_A_JOB)))
        return rows
