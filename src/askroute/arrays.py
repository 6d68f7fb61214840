"""Names for the kinds of array in use, and their form on disk."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy import sparse

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def save_arrays(folder: Path, **arrays: NDArray[Any]) -> None:
    """Write each array to `NAME.npy`, making the folder if need be."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def load_array(folder: Path, name: str) -> NDArray[Any]:
    """Map an array read-only. The plain view skips `np.memmap`'s slow indexing."""
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))


def save_sparse(folder: Path, matrix: "sparse.csr_array") -> None:
    save_arrays(
        folder, data=matrix.data, indices=matrix.indices, indptr=matrix.indptr, shape=np.array(matrix.shape)
    )


def load_sparse(folder: Path) -> "sparse.csr_array":
    from scipy import sparse

    *parts, shape = (load_array(folder, name) for name in ("data", "indices", "indptr", "shape"))
    return sparse.csr_array(tuple(parts), shape=tuple(shape))


def save_json(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")


def load_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
