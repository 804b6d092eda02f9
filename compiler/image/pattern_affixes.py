"""The patterns, and the hash of each variant of the text before and after a slot."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from ..core.limits import MAX_GROUPS
from ..grammar.patterns import Choices, Pattern
from ..text.boundaries import find_start_boundaries
from ..text.key_hash import hash_key
from ..text.normalize import normalize_text
from ..text.tables import LanguageTables
from .container import Section, Sections
from .packed import pack_integers, unpack_integers

_RECORD = struct.Struct(f"<IH{MAX_GROUPS}s")  # hash, side << 15 | pattern, choices
AFFIX_RECORD_SIZE = _RECORD.size
SIDE_BIT = 15
_EXTRA_WORD_COUNT = 3  # a sentence may have more words than its pattern: "t v" for "TV"


class PatternAffix(NamedTuple):
    pattern: int
    choices: Choices


def write_pattern_affixes(tables: LanguageTables, patterns: Sequence[Pattern], catalogs: Sequence[str]) -> Sections:
    """Return the pattern sections. The catalog indexes are followed by the maximum word count of each side."""
    if not patterns:
        return {}
    records: dict[tuple[int, int], Choices] = {}
    words = [0, 0]
    for number, pattern in enumerate(patterns):
        for side in (0, 1):
            for text, choices in pattern.expand_affixes(side):
                records.setdefault((hash_key(normalize_text(tables, text)), side << SIDE_BIT | number), choices)
                words[side] = max(
                    words[side], len(find_start_boundaries(text.encode())) + _EXTRA_WORD_COUNT if text else 0
                )
    return {
        Section.PATTERN_TEXTS: b"".join(pattern.text.encode() + b"\0" for pattern in patterns),
        Section.PATTERN_CATALOGS: pack_integers([*(catalogs.index(pattern.catalog) for pattern in patterns), *words]),
        Section.PATTERN_AFFIXES: b"".join(_RECORD.pack(*key, bytes(records[key])) for key in sorted(records)),
    }


class PatternAffixes:
    def __init__(self, sections: Sections) -> None:
        self.texts = sections[Section.PATTERN_TEXTS].decode().split("\0")[:-1]
        values: list[int] = unpack_integers(sections[Section.PATTERN_CATALOGS]).tolist() or [0, 0]
        self.catalogs, self.max_word_counts = values[:-2], values[-2:]
        self._affixes_by_hash: dict[tuple[int, int], list[PatternAffix]] = {}
        for key_hash, side_and_pattern, choices in _RECORD.iter_unpack(sections[Section.PATTERN_AFFIXES]):
            side, pattern = divmod(side_and_pattern, 1 << SIDE_BIT)
            self._affixes_by_hash.setdefault((key_hash, side), []).append(PatternAffix(pattern, tuple(choices)))

    def find_affixes(self, key: str, side: int) -> list[PatternAffix]:
        """Return the affixes of `side` (0 before the slot, 1 after) that match `key`, in pattern order."""
        return self._affixes_by_hash.get((hash_key(key), side), [])
