"""Converts spoken forms to phonemes, and computes the edit distance between phoneme sequences.

The ranker's edit costs depend on the recognizers in the training data. Phonemes do not: "Sean" equals "Shaun".
"""

from ..core.limits import MAX_SYMBOLS
from .pronunciation import LEAVES, MAX_EDGE_DISTANCE, OFFSETS, Pronunciation

_MAX_CACHED_WORDS = 1 << 16


def extract_letter_features(word: str, index: int, previous_phoneme: int) -> list[int]:
    """Return the decision tree features of the letter at `index` of `word`, which is in the letters a to z.
    `previous_phoneme` is the last phoneme of the preceding letter, or 0."""
    letters = (ord(word[index + offset]) & 31 if 0 <= index + offset < len(word) else 0 for offset in OFFSETS)
    return [
        *letters,
        min(index, MAX_EDGE_DISTANCE),
        min(len(word) - 1 - index, MAX_EDGE_DISTANCE),
        min(previous_phoneme, 31),
    ]


def _compute_word_phonemes(table: Pronunciation, word: str) -> bytes:
    roots, nodes, sets, leaves, _ = table.lists
    phonemes, previous_phoneme = b"", 0
    for index, letter in enumerate(word):
        branch, features = roots[ord(letter) - ord("a")], extract_letter_features(word, index, previous_phoneme)
        while branch >= LEAVES:
            node = nodes[branch - LEAVES]
            if not sets[node >> 22 & 63] >> features[node >> 28] & 1:
                branch = node & 0x3FFF
            else:
                branch = branch + 1 if node >> 14 & LEAVES else node >> 14 & 0xFF
        phonemes += leaves[branch]
        previous_phoneme = leaves[branch][-1] if leaves[branch] else 0
    return phonemes


def compute_phonemes(table: Pronunciation, spoken_form: str) -> bytes:
    """Return the phonemes of `spoken_form`, without word separators; none if it has a letter outside a to z."""
    if not (table and spoken_form.isascii() and spoken_form.replace(" ", "").isalpha()):
        return b""
    if len(table.word_cache) > _MAX_CACHED_WORDS:
        table.word_cache.clear()
    words = (
        table.word_cache.get(word) or table.word_cache.setdefault(word, _compute_word_phonemes(table, word))
        for word in spoken_form.split()
    )
    return b"".join(words)[:MAX_SYMBOLS]


def compute_phoneme_distance(table: Pronunciation, mention: bytes, name: bytes, limit: int) -> int:
    """Return the weighted edit distance between the phonemes `mention` and `name`, at most `limit`."""
    costs, row = table.lists[-1], [0]
    for phoneme in mention:
        row.append(row[-1] + costs[0][phoneme])
    for name_phoneme in name:
        substitution_costs, diagonal, left = costs[name_phoneme], row[0], row[0] + costs[name_phoneme][0]
        row[0] = left
        for index, phoneme in enumerate(mention, 1):
            above = row[index]
            left = min(diagonal + substitution_costs[phoneme], above + substitution_costs[0], left + costs[0][phoneme])
            diagonal, row[index] = above, left
        if min(row) >= limit:
            break
    return min(row[-1], limit)
