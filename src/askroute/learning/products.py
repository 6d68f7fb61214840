"""Dot products of sparse vectors, as dense arrays. Both ways are several times quicker than `a @ b.T`."""

import numpy as np
from scipy import sparse

from askroute.arrays import Floats
from askroute.encoder.runtime import on_cores

_BLOCK = 32


def products(queries: sparse.csr_array, postings: sparse.csr_array) -> Floats:
    """Each query's product with each stored vector. `postings` holds those vectors as columns."""
    result = np.empty((queries.shape[0], postings.shape[1]), np.float32)

    def fill(start: int) -> None:
        bounds = queries.indptr[start : start + _BLOCK + 1]
        cells = slice(bounds[0], bounds[-1])
        used, places = np.unique(queries.indices[cells], return_inverse=True)
        block = np.zeros((len(used), len(bounds) - 1), np.float32)
        np.add.at(block, (places, np.arange(len(bounds) - 1).repeat(np.diff(bounds))), queries.data[cells])
        result[start : start + _BLOCK] = (postings[used].T @ block).T

    list(on_cores(fill, range(0, len(result), _BLOCK)))
    return result


def unit_gram(vectors: sparse.csr_array) -> Floats:
    """The products of a few unit vectors with each other."""
    count = vectors.shape[0]
    _, places, uses = np.unique(vectors.indices, return_inverse=True, return_counts=True)
    # A column that only one vector has adds to the diagonal alone, and that is known to be 1.
    shared = uses > 1
    columns = np.where(shared, shared.cumsum(), 0)[places]
    dense = np.zeros((count, shared.sum() + 1), np.float32)
    dense[np.arange(count).repeat(np.diff(vectors.indptr)), columns] = vectors.data
    dense[:, 0] = 0
    gram = dense @ dense.T
    np.fill_diagonal(gram, 1)
    return gram


def unit_rows(vectors: sparse.csr_array) -> sparse.csr_array:
    """The same vectors, none of them empty, brought to unit length in place."""
    lengths = np.sqrt(np.add.reduceat(vectors.data**2, vectors.indptr[:-1]))
    vectors.data /= lengths.repeat(np.diff(vectors.indptr))
    return vectors
