"""A map from phrases to texts that stores only a 32-bit hash of each phrase."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

IS_HEAD = 0x8000  # in a value: the phrase equals its record's text
MAX_PHRASE_WORDS = 3


class Sense(IntEnum):
    """The tag of a record in the thesaurus."""

    NONE = 0
    PLACE = 1
    THING = 2
    OTHER = 3
    FILLER = 4


@dataclass(frozen=True)
class PhraseTable:
    hashes: NDArray[np.uint32]  # ascending, and never empty
    values: NDArray[np.uint16]  # the offset of the phrase's record, and IS_HEAD; 0 means no record
    records: NDArray[np.uint8]  # each a tag, an ASCII text and a NUL

    @cached_property
    def values_by_hash(self) -> dict[int, int]:
        """The value of each phrase, by `hash_key` of the phrase."""
        return dict(zip(self.hashes.tolist(), self.values.tolist(), strict=True))

    @cached_property
    def _bytes(self) -> bytes:
        return self.records.tobytes()

    def get_record(self, value: int) -> tuple[int, str]:
        """Return the tag and text of the record to which `value` refers."""
        start = value & ~IS_HEAD
        return self._bytes[start], self._bytes[start + 1 : self._bytes.index(0, start + 1)].decode()
