"""Arrays of unsigned integers, packed at the width of the largest."""

import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..core.errors import BynameError

MAX_WIDTH = 25  # so that any value lies within the four bytes that start where it does
_HEADER = struct.Struct("<I")  # count << 5 | width


def pack_integers(values: Sequence[int] | NDArray[np.integer], min_width: int = 0) -> bytes:
    """Return `values` as a packed section of at least `min_width` bits each; empty bytes if there are none."""
    array = np.asarray(values, np.uint32)
    if not len(array):
        return b""
    width = max(int(array.max()).bit_length(), min_width)
    if width > MAX_WIDTH:
        raise BynameError("the catalogs are too large for one image. Use fewer or shorter names and ids.")
    bits = np.unpackbits(array.astype("<u4").view(np.uint8).reshape(-1, 4), axis=1, bitorder="little")
    return _HEADER.pack(len(array) << 5 | width) + np.packbits(bits[:, :width], bitorder="little").tobytes()


def unpack_integers(data: bytes) -> NDArray[np.int64]:
    """Return the values of the packed section `data`."""
    if not data:
        return np.zeros(0, np.int64)
    count, width = divmod(_HEADER.unpack_from(data)[0], 32)
    starts = np.arange(count) * width
    words = np.ndarray((len(data) - _HEADER.size + 1,), "<u4", data + bytes(4), _HEADER.size, (1,))
    values: NDArray[np.int64] = words[starts >> 3] >> (starts & 7) & (1 << width) - 1
    return values
