"""Lays the model's tables out as the C reads them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from ..model.ranker import ROW_LIMITS, Ranker
from ..text.folding import Folding
from ..text.lexicon import Lexicon, Word

LANES = 16


def pack_words(values: NDArray[np.integer], dtype: str) -> NDArray[np.uint32]:
    return np.frombuffer(values.astype(dtype).tobytes(), "<u4")


def lay_out_mention_rows(ranker: Ranker) -> NDArray[np.uint32]:
    """Return the mention rows of `ranker` as unsigned bytes, offset so that five rows sum to a score plus 128."""
    offsets = np.array(ROW_LIMITS)
    offsets[0] += 128 - offsets.sum()
    return pack_words(ranker.mention_rows + offsets[:, None, None], "u1")


def compute_ascii_folds(folding: Folding) -> list[int]:
    """Return the folded code unit of each ASCII character, or 0 if it does not fold to exactly one."""
    return [ord(text) if len(text := folding.translation[point]) == 1 else 0 for point in range(128)]


@dataclass(frozen=True)
class LexiconLayout:
    starts: list[int]
    words: bytes
    text_starts: list[int]
    texts: bytes


def lay_out_lexicon(lexicon: Lexicon) -> LexiconLayout:
    used_words = (word for word, (kind, _) in lexicon.words.items() if kind != Word.CONTRAST)
    words = sorted(used_words, key=lambda word: (len(word), word))
    groups = [
        b"".join(bytes([len(word), *lexicon.words[word]]) + word[1:].encode() for word in words if word[0] == first)
        for first in ascii_lowercase
    ]
    texts = [text.encode() + b"\0" for text in lexicon.texts]
    return LexiconLayout(
        [0, *accumulate(map(len, groups))], b"".join(groups), [0, *accumulate(map(len, texts[:-1]))], b"".join(texts)
    )


def lay_out_inflections(inflections: Sequence[str]) -> tuple[list[str], list[int]]:
    """Return `inflections` grouped by last letter, and the 27 indexes at which the groups start and end."""
    starts = [sum(text[-1] < letter for text in inflections) for letter in ascii_lowercase]
    return sorted(inflections, key=lambda text: text[-1]), [*starts, len(inflections)]


def compute_pair_filter(letter_pairs: Iterable[str]) -> int:
    """Return a 32-bit Bloom filter of `letter_pairs`, for `passes_filter` in C."""
    return sum({1 << (ord(pair[0]) + ord(pair[1])) % 32 for pair in letter_pairs})
