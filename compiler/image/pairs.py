"""Byte-pair coding: unused byte values encode the most frequent pairs of literals or of other codes."""

from collections.abc import Sequence

import numpy as np

MAX_PAIR_SIZE = 16  # bytes that one code may expand to; the depth of the runtime's expansion stack
_SAMPLE_SIZE = 1 << 18  # bytes to count pairs in
_MIN_PAIR_COUNT = 6  # a rarer pair saves less than its table entry costs


def encode_pairs(texts: Sequence[bytes]) -> tuple[bytes, list[bytes]]:
    """Return the pair table and the encoded `texts`, which must contain no NUL.

    The table has two bytes for each value up to the last pair code, and zeros for literal values.
    """
    joined = b"\0".join(texts)
    sample = b"\0".join(texts[:: len(joined) // _SAMPLE_SIZE + 1])
    lengths, table = np.ones(256, np.int64), bytearray()
    lengths[0] = MAX_PAIR_SIZE  # so that no pair contains the separator
    for code in sorted(set(range(1, 256)) - set(joined)):
        values = np.frombuffer(sample, np.uint8).astype(np.int32)
        counts = np.bincount(values[:-1] << 8 | values[1:], minlength=1 << 16)
        common = np.flatnonzero(counts >= _MIN_PAIR_COUNT)
        common = common[lengths[common >> 8] + lengths[common & 255] <= MAX_PAIR_SIZE]
        if not len(common):
            break
        pair = int(common[counts[common].argmax()]).to_bytes(2, "big")
        lengths[code] = lengths[[*pair]].sum()
        table += bytes(2 * code - len(table)) + pair
        joined, sample = joined.replace(pair, bytes([code])), sample.replace(pair, bytes([code]))
    return bytes(table), joined.split(b"\0") if texts else []


def expand_pairs(table: bytes) -> list[bytes]:
    """Return the expansion of each byte value under `table`. A pair contains only literals and lower codes."""
    expansions = [bytes([value]) for value in range(256)]
    for code, (first, second) in enumerate(zip(table[::2], table[1::2], strict=True)):
        if first:
            expansions[code] = expansions[first] + expansions[second]
    return expansions
