"""A list of strings that opens at once at any size, because it stays on disk as one run of bytes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from askroute.arrays import Ints, load_array, save_arrays


class Strings(Sequence[str]):
    def __init__(self, data: Ints, offsets: Ints, changes: Mapping[int, str] | None = None) -> None:
        self._data, self._offsets, self._changes = data, offsets, changes or {}
        self._length = max(len(offsets) - 1, max(self._changes, default=-1) + 1)
        # Memory views index several times faster than arrays.
        self._bytes, self._starts = data.data, offsets.data

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        encoded = [string.encode() for string in strings]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if index in self._changes:
            return self._changes[index]
        return str(self._bytes[self._starts[index] : self._starts[index + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(self._length))

    def edited(self, appended: Iterable[str], replaced: Mapping[int, str] | None = None) -> Self:
        """A view with those changes, which stay in memory and are not saved."""
        if not self._length:
            return self.of(appended)
        changes = {**self._changes, **(replaced or {}), **dict(enumerate(appended, self._length))}
        return type(self)(self._data, self._offsets, changes)

    def save(self, folder: Path) -> None:
        save_arrays(folder, data=self._data, offsets=self._offsets)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_array(folder, "data"), load_array(folder, "offsets"))
