"""The signature of each description: the hashes of its most distinctive words, or a locality-sensitive hash."""

import math
import struct
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from ..catalog.entries import Entry
from ..core.options import ContextOptions
from ..text.tables import LanguageTables
from ..text.word_hash import hash_text_words, to_keyword
from .container import Section, Sections
from .packed import pack_integers, unpack_integers

_ARRAY_SIZES = (2053, 16411)  # primes; the array must be longer than a signature
_POSITION_DECAY = 0.1  # earlier words of a description weigh more


def create_lsh_array(bits: int) -> NDArray[np.int8]:
    """Return the projection array for signatures of `bits` bits: shuffled normal quantiles, whose mean is zero."""
    size = next(size for size in _ARRAY_SIZES if size > bits)
    half = [round(30 * NormalDist().inv_cdf((index + 0.5) / size)) for index in range(size // 2)]
    order = sorted(range(size), key=lambda index: xxh32_intdigest(index.to_bytes(4, "little")))
    return np.array([*half, 0, *(-value for value in half)], np.int8)[order]


def compute_lsh_signature(array: NDArray[np.int8], words: Sequence[int], bits: int) -> bytes:
    """Return the `bits` sign bits of the projection of `words`. All zeros is reserved for an empty description."""
    if not words:
        return bytes(bits // 8)
    signs = project_words(array, words, bits) >= 0
    signs[0] |= not signs.any()
    return np.packbits(signs, bitorder="little").tobytes()


def compute_keyword_signatures(documents: Sequence[Sequence[int]], count: int) -> list[bytes]:
    """Return for each of `documents` its `count` keywords with the highest TF-IDF, best first, padded with zeros."""
    document_counts = Counter(word for words in documents for word in set(words))
    idf = {word: math.log((len(documents) + 1) / document_count) for word, document_count in document_counts.items()}
    signatures = []
    for words in documents:
        first_positions = {word: index for index, word in reversed(list(enumerate(words)))}
        # Rounded, so that the order does not depend on a logarithm's last bit.
        weights = {
            word: round((1 + math.log(term_count)) * idf[word] / (1 + first_positions[word] * _POSITION_DECAY), 9)
            for word, term_count in Counter(words).items()
        }
        best = list(dict.fromkeys(map(to_keyword, sorted(weights, key=lambda word: -weights[word]))))[:count]
        signatures.append(struct.pack(f"<{len(best)}H", *best).ljust(2 * count, b"\0"))
    return signatures


def write_signatures(tables: LanguageTables, entries: Sequence[Entry], options: ContextOptions) -> Sections:
    documents = [hash_text_words(tables, entry.description) if entry.description else [] for entry in entries]
    if not any(documents):
        return {}
    if options.method == "lsh":
        array = create_lsh_array(options.bits)
        signatures = [compute_lsh_signature(array, words, options.bits) for words in documents]
        min_similarity = math.floor(options.threshold * options.bits) + 1
    else:
        array, min_similarity = np.zeros(0, np.int8), 1
        # Words of the name also distinguish duplicates: the "Florida" of "Melbourne, Florida".
        named = [
            words and hash_text_words(tables, entry.name) + words
            for entry, words in zip(entries, documents, strict=True)
        ]
        signatures = compute_keyword_signatures(named, options.bits // 16)
    return {
        Section.CONTEXT_SETTINGS: pack_integers([options.bits // 8, options.top, min_similarity]),
        Section.CONTEXT_SIGNATURES: b"".join(signatures),
        Section.CONTEXT_ARRAY: array.tobytes(),
    }


class Signatures:
    def __init__(self, sections: Sections) -> None:
        settings: list[int] = unpack_integers(sections[Section.CONTEXT_SETTINGS]).tolist() or [0, 0, 0]
        self.size, self.top, self.min_similarity = settings
        self.array = np.frombuffer(sections[Section.CONTEXT_ARRAY], np.int8)  # empty for keywords
        self._signatures = sections[Section.CONTEXT_SIGNATURES]

    def __bool__(self) -> bool:
        return self.size > 0

    def __getitem__(self, entry: int) -> bytes:
        return self._signatures[entry * self.size : (entry + 1) * self.size]


def project_words(array: NDArray[np.int8], words: Sequence[int], bits: int) -> NDArray[np.int64]:
    """Return the sum of the projection rows of `words`. A word's hash selects its row's start and stride in `array`."""
    hashes, counts = np.unique(np.array(words, np.int64), return_counts=True)
    starts, steps = hashes // len(array) % len(array), hashes % (len(array) - 1) + 1
    sums = np.zeros(bits, np.int64)
    for index in range(0, len(hashes), 256):
        block = slice(index, index + 256)
        sums += counts[block] @ array[(starts[block, None] + steps[block, None] * np.arange(bits)) % len(array)]
    return sums
