"""Low-memory locality-sensitive hashing: a word's row of the projection is a strided sequence in one small array.

Hughes, Nothman and Curran, "Trading accuracy for faster entity linking" (2014).
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...image.signatures import project_words
from ...model.parameters import LSH_WEIGHT

LSH_TOTAL_BITS = 21


class LshContext:
    """The pre-filter compares signs; the ranking weighs each by the size of the context's sum."""

    def __init__(self, words: Sequence[int], array: NDArray[np.int8], bits: int) -> None:
        sums = project_words(array, words, bits)
        self._signs, self._magnitudes = sums >= 0, np.abs(sums)
        self._magnitudes >>= max(int(self._magnitudes.max()).bit_length() + bits.bit_length() - LSH_TOTAL_BITS, 0)

    def exclude_mention(self, key: str) -> "LshContext":
        return self

    def _get_agreeing_bits(self, signature: bytes) -> NDArray[np.bool_]:
        agrees: NDArray[np.bool_] = np.unpackbits(np.frombuffer(signature, np.uint8), bitorder="little") == self._signs
        return agrees

    def compute_similarity(self, signature: bytes) -> int:
        return int(self._get_agreeing_bits(signature).sum())

    def compute_evidence(self, signature: bytes) -> int:
        total = int(self._magnitudes.sum())
        return (
            2 * LSH_WEIGHT * int(self._magnitudes[self._get_agreeing_bits(signature)].sum()) // total - LSH_WEIGHT
            if total
            else 0
        )
