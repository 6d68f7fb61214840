"""Finding texts by hash, in arrays that can be memory-mapped."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Self

import numpy as np

from askroute.arrays import Bools, Ints, load_array, save_arrays


def hashes(texts: Iterable[str], salt: str = "") -> Ints:
    """64 bits a text, the same in every process."""
    digests = [blake2b((salt + text).encode(), digest_size=8).digest() for text in texts]
    return np.frombuffer(b"".join(digests), "<i8")


@dataclass(frozen=True)
class HashIndex:
    keys: Ints
    """Ascending."""
    rows: Ints

    @classmethod
    def of(cls, keys: Ints) -> Self:
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], order)

    def find(self, keys: Ints) -> Ints:
        """The first row that has each key, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        places = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.rows[places], -1)

    def find_all(self, key: int) -> list[int]:
        return self.rows[self.keys.searchsorted(key) : self.keys.searchsorted(key, "right")].tolist()

    def shared(self) -> Bools:
        """For each row, whether another has its key."""
        same, result = self.keys[1:] == self.keys[:-1], np.zeros(len(self.rows), bool)
        result[self.rows[1:][same]] = result[self.rows[:-1][same]] = True
        return result

    def extended(self, keys: Ints) -> Self:
        """With further rows, numbered after those here."""
        order = np.argsort(keys, kind="stable")
        places = self.keys.searchsorted(keys[order], "right")
        rows = np.insert(self.rows, places, order + len(self.rows))
        return type(self)(np.insert(self.keys, places, keys[order]), rows)

    def save(self, folder: Path) -> None:
        save_arrays(folder, keys=self.keys, rows=self.rows)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_array(folder, "keys"), load_array(folder, "rows"))
