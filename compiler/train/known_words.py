"""Selects the words whose presence in a transcript is evidence that they were spoken."""

from collections import Counter

from ..model.confidence import get_word_bits
from ..text.normalize import normalize_text
from ..text.tables import LanguageTables
from .corpus import Corpus

_BITS_PER_WORD = 5  # one word in ten that is not in the filter then passes it
_ERROR_WEIGHT = 0.25  # of a word's frequency among the errors, against its frequency in names


def select_known_words(tables: LanguageTables, corpus: Corpus, filter_size: int) -> bytes:
    """Return a Bloom filter of `filter_size` bytes with the commonest words of names that are rarely errors."""
    name_counts = Counter(word for names in corpus.names for name in names for word in name.split())
    error_counts: Counter[str] = Counter()
    for name, hypotheses in corpus.transcripts:
        spoken_words = normalize_text(tables, name).split()
        error_counts.update(
            word for word in normalize_text(tables, hypotheses[0].text).split() if word not in spoken_words
        )
    scale = _ERROR_WEIGHT * name_counts.total() / max(error_counts.total(), 1)
    gains = Counter({word: count - scale * error_counts[word] for word, count in name_counts.items()})
    bits = bytearray(filter_size)
    for word, _ in gains.most_common(8 * filter_size // _BITS_PER_WORD):
        for bit in get_word_bits(word, filter_size):
            bits[bit >> 3] |= 1 << (bit & 7)
    return bytes(bits)
