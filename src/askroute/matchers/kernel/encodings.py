"""What the encoder made of some texts, kept so that no text is encoded twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from askroute.arrays import Floats, Ints, load_array, save_arrays
from askroute.encoder import Encoder
from askroute.encoder.pooling import unit_length
from askroute.text.hashing import HashIndex, hashes

_AT_ONCE = 65_536


def quantise(vectors: Floats) -> Ints:
    """Each vector's direction in int8."""
    return np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)


@dataclass(frozen=True)
class Encodings:
    """A row a text. The texts themselves are not kept."""

    keys: Ints
    quantised: Ints
    inner: Floats
    """Summaries of an inner layer in float16; no columns unless they were asked for."""

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        encoder: Encoder | None,
        *,
        inner: bool = False,
        documents: bool = False,
        lenders: Sequence["Encodings"] = (),
    ) -> Self:
        """Encode the texts that no lender has. With no encoder the vectors have no columns."""
        keys = cls.keys_of(texts, encoder, documents)
        quantised = np.zeros((len(texts), encoder.dimension if encoder else 0), np.int8)
        summaries = np.zeros((len(texts), encoder.inner_width if encoder and inner else 0), np.float16)
        if encoder is None:
            return cls(keys, quantised, summaries)
        missing = np.arange(len(texts))
        for lender in lenders:
            if lender.inner.size or not inner:
                rows = lender._index.find(keys[missing])
                if (lent := rows >= 0).any():
                    quantised[missing[lent]] = lender.quantised[rows[lent]]
                    summaries[missing[lent]] = lender.inner[rows[lent], : summaries.shape[1]]
                    missing = missing[~lent]
        for start in range(0, len(missing), _AT_ONCE):
            rows = missing[start : start + _AT_ONCE]
            chunk = [texts[row] for row in rows.tolist()]
            if inner:
                vectors, summaries[rows] = encoder.encode_layers(chunk)
            else:
                vectors = encoder.encode(chunk, documents=documents)
            quantised[rows] = quantise(vectors)
        return cls(keys, quantised, summaries)

    @staticmethod
    def keys_of(texts: Sequence[str], encoder: Encoder | None, documents: bool = False) -> Ints:
        return hashes(texts, salt=f"{encoder.fingerprint if encoder else ''}{documents}")

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex.of(self.keys)

    def sentences(self, rows: Ints | slice = slice(None)) -> Floats:
        """Unit vectors."""
        return unit_length(self.quantised[rows].astype(np.float32))

    def save(self, folder: Path) -> None:
        save_arrays(folder, keys=self.keys, quantised=self.quantised, inner=self.inner)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(load_array(folder, name) for name in ("keys", "quantised", "inner")))
