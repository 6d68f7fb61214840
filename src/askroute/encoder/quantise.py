"""Float weights to int8, in a form that every processor multiplies exactly."""

import numpy as np

from askroute.arrays import Floats, Ints

_TINY = np.float32(1e-12)


def quantise_table(table: Floats) -> tuple[Ints, Floats]:
    """Integers and a scale for each row, whose product is close to `table`."""
    scales = np.maximum(np.maximum(table.max(axis=1), -table.min(axis=1)) / 127, _TINY)
    scaled = table / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales


def quantise_matrix(weight: Floats) -> tuple[Ints, Floats]:
    """Like `quantise_table` for an `[outputs, inputs]` matrix, but safe from saturation.

    Without VNNI, x86 adds the products of each two neighbouring inputs in 16 bits, and clips the sum.
    Activations reach 255, so two neighbouring weights may add up to 128 at most. Bounding the pairs
    keeps about half a bit more than the usual remedy of 7-bit weights.
    """
    pairs = np.add.reduceat(weight, np.arange(0, weight.shape[1], 2), axis=1)
    # 127, since rounding can add 1 to a pair.
    scales = np.maximum(np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1)) / 127, _TINY)
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


def outlier_damping(states: Floats) -> Floats:
    """What to divide each channel of `[texts, tokens, width]` by, and multiply the next weights by.

    A few channels of a layer norm's output are many times larger than the rest, and would leave the rest few
    steps. The square root shares that difficulty between activations and weights, as SmoothQuant does.
    """
    peaks = np.abs(states).max(axis=(0, 1))
    return np.sqrt(np.maximum(peaks / max(np.median(peaks), _TINY), 1))
