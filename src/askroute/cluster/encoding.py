"""Encoding a build's texts on a Ray cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from askroute.cluster.connection import connected
from askroute.cluster.spreading import Parcel, spread
from askroute.encoder import Encoder
from askroute.progress import task

_CHUNK = 1024


def _encode(method: str, options: dict[str, Any], encoder: Encoder, texts: Sequence[str]) -> Any:
    return getattr(encoder, method)(texts, **options)


def _encode_on_workers(
    parcels: dict[str, Parcel], encoder: Encoder, method: str, texts: Sequence[str], **options: Any
) -> Any:
    if encoder.fingerprint not in parcels:
        parcels[encoder.fingerprint] = Parcel.of(encoder)
    chunks = (list(texts[start : start + _CHUNK]) for start in range(0, len(texts), _CHUNK))
    whole: list[Any] = []
    done = 0
    with task("Encoding on Ray", len(texts)) as advance:
        for result in spread(parcels[encoder.fingerprint], partial(_encode, method, options), chunks):
            parts = result if isinstance(result, tuple) else (result,)
            whole = whole or [np.empty((len(texts), part.shape[1]), part.dtype) for part in parts]
            for array, part in zip(whole, parts, strict=True):
                array[done : done + len(part)] = part
            done += len(parts[0])
            advance(len(parts[0]))
    return tuple(whole) if len(whole) > 1 else whole[0]


@contextmanager
def encoding_on(address: str) -> Iterator[None]:
    """In this block, encoders hand their large inputs to the cluster at `address`."""
    from askroute.encoder import bulk_runner

    with connected(address):
        token = bulk_runner.set(partial(_encode_on_workers, {}))
        try:
            yield
        finally:
            bulk_runner.reset(token)
