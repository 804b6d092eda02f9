"""Bit vectors, with the samples that the runtime's select operation uses."""

import numpy as np
from numpy.typing import NDArray

from .packed import pack_integers

SELECT_STEP = 64  # the position of every 64th one is stored


def write_bits(ones: NDArray[np.int64], length: int) -> tuple[bytes, bytes]:
    """Return a vector of `length` bits that are set at the positions `ones`, and its select samples."""
    bits = np.zeros(length, bool)
    bits[ones] = True
    return np.packbits(bits, bitorder="little").tobytes(), pack_integers(ones[::SELECT_STEP])


def read_ones(bits: bytes) -> NDArray[np.int64]:
    """Return the positions of the set bits in `bits`."""
    return np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little"))
