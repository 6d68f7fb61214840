"""A numbered list of words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np

from askroute.arrays import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Documents = Sequence[list[str]]
"""Texts, each as its words."""


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def of(cls, documents: Documents) -> Self:
        """Every word of the documents, commonest first."""
        return cls(word for word, _ in Counter(chain.from_iterable(documents)).most_common())

    @classmethod
    def from_array(cls, array: Ints) -> Self:
        return cls(array.tobytes().decode().split("\n")[:-1])

    def to_array(self) -> Ints:
        """The words as bytes, to be stored beside their numbers."""
        return np.frombuffer("".join(f"{word}\n" for word in self.words).encode(), np.uint8)

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def numbered(self, documents: Documents) -> tuple[Ints, Ints]:
        """The numbers of all known words in order, and the offsets at which documents start and end."""
        index = self.index
        numbers = [[index[word] for word in words if word in index] for words in documents]
        offsets = np.cumsum([0, *map(len, numbers)])
        return np.fromiter(chain.from_iterable(numbers), np.int64, offsets[-1]), offsets

    def counts(self, documents: Documents) -> "csr_array":
        """How often each document holds each known word."""
        from scipy.sparse import csr_array

        numbers, offsets = self.numbered(documents)
        counts = csr_array((np.ones(len(numbers)), numbers, offsets), shape=(len(documents), len(self)))
        counts.sum_duplicates()
        return counts
