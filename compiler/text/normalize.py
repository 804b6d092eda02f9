"""Converts text to its key: folded words separated by single spaces, with numbers as digits.

A key is a `str` of UTF-16 code units. An ordinal has ORDINAL_MARKER after its digits.
"""

import re

from ..core.limits import MAX_KEY
from ..languages import grammar
from .folding import to_code_units
from .lexicon import FIRST_COMPOUND_TEN, HUNDRED, NUMBERS, THOUSAND, Classification, Lexicon, Word
from .tables import LanguageTables

ORDINAL_MARKER = "#"
MIN_CALL_SIGN_LENGTH = 3
_UNCLASSIFIED = (Word.OTHER, 0)
_NUMBER = f"[0-9]+(?:[{grammar.GROUP_SEPARATOR}][0-9]{{3}}(?![0-9])|[{grammar.DECIMAL_SEPARATOR}][0-9]+)*"
_WORD = re.compile(f"({_NUMBER})((?:{'|'.join(grammar.ORDINAL_SUFFIXES)})(?![^ .,0-9]))?|([^ .,0-9]+)")
_KEY_SEPARATORS = str.maketrans(grammar.DECIMAL_SEPARATOR, ".", grammar.GROUP_SEPARATOR)
_MIN_CONJUNCTION_LIMIT = 10 if grammar.CONJUNCTION_AFTER_TENS else 100


def is_number(word: str) -> bool:
    """Return whether `word` starts with a digit."""
    return "0" <= word[:1] <= "9"


def is_letter(word: str) -> bool:
    """Return whether `word` is a single letter from a to z."""
    return len(word) == 1 and "a" <= word <= "z"


def get_spelled_letter(word: str, classification: Classification) -> str:
    """Return the letter that `word` names according to its `classification`, or else `word`."""
    kind, value = classification
    return chr(value) if kind in (Word.LETTER, Word.LETTER_HOMOPHONE) else word


def split_words(folded: str) -> list[str]:
    """Return the words of `folded`, split at punctuation and between letters and digits: "1,200th ave.5" has the
    words 1200#, ave and 5."""
    words = [
        word or number.translate(_KEY_SEPARATORS) + (ORDINAL_MARKER if suffix else "")
        for number, suffix, word in _WORD.findall(folded)
    ]
    return " ".join(words)[:MAX_KEY].split(" ") if words else []


def read_group(classifications: list[Classification], index: int) -> tuple[int, int, bool]:
    """Parse one well-formed number from word `index`, such as "two hundred and six". Return its value, the index
    after it, and whether it is an ordinal."""
    thousands = below_thousand = 0
    next_limit = 100  # the next number word must be below this to belong to the group
    start = index
    while index < len(classifications):
        kind, number_index = classifications[index]
        if kind == Word.CONJUNCTION and next_limit >= _MIN_CONJUNCTION_LIMIT and index + 1 < len(classifications):
            next_kind, number_index = classifications[index + 1]
            if next_kind not in (Word.CARDINAL, Word.ORDINAL) or not 0 < NUMBERS[number_index] < next_limit:
                break
        elif kind not in (Word.CARDINAL, Word.ORDINAL):
            break
        elif number_index == THOUSAND:
            if thousands or below_thousand >= 1000:
                break
            thousands, below_thousand, next_limit = (below_thousand or 1) * 1000, 0, 100
        elif number_index == HUNDRED:
            if below_thousand >= 100:
                break
            below_thousand, next_limit = (below_thousand or 1) * 100, 100
        elif number_index == 0:
            return (thousands + below_thousand, index, False) if index > start else (0, index + 1, kind == Word.ORDINAL)
        elif NUMBERS[number_index] < next_limit:
            below_thousand += NUMBERS[number_index]
            next_limit = 10 if number_index >= FIRST_COMPOUND_TEN else 0
        else:
            break
        index += 1
        if kind == Word.ORDINAL:
            return thousands + below_thousand, index, True
    return thousands + below_thousand, index, False


def read_number(classifications: list[Classification], index: int) -> tuple[str, int]:
    """Parse the groups that are spoken as one number from word `index`: "nineteen eighty four", "one oh one point
    five". Return the digits and the index after them."""
    value, index, is_ordinal = read_group(classifications, index)
    digits = str(value)
    if is_ordinal:
        return digits + ORDINAL_MARKER, index
    while True:
        end, infix = index, ""
        if end < len(classifications) and classifications[end][0] == Word.DECIMAL_POINT:
            end, infix = end + 1, "."
        while end < len(classifications) and classifications[end][0] == Word.ZERO_LETTER:
            end, infix = end + 1, infix + "0"
        if end == len(classifications) or classifications[end][0] != Word.CARDINAL:
            return (digits + infix, end) if infix.startswith(".0") else (digits, index)
        value, end, is_ordinal = read_group(classifications, end)
        if is_ordinal:
            return digits, index
        digits, index = digits + infix + str(value), end


def read_letters(words: list[str], classifications: list[Classification], index: int) -> str:
    """Return the letters that are spelled from word `index` on, as in "k z" or "kay zee"."""
    letters = ""
    for word, (kind, value) in zip(words[index:], classifications[index:], strict=True):
        if kind != Word.LETTER and not is_letter(word):
            break
        letters += chr(value) if kind == Word.LETTER else word
    return letters


def read_call_sign(words: list[str], classifications: list[Classification], index: int) -> tuple[str, int]:
    """Return a call sign spelled from word `index` on, or "", and the index after it. It may include homophones
    ("double you en why see"), so it needs MIN_CALL_SIGN_LENGTH letters and one unambiguous letter name."""
    letters, is_unambiguous = "", False
    while index < len(words):
        (kind, value), word = classifications[index], words[index]
        if kind == Word.DOUBLE:
            if (
                index + 1 == len(words)
                or get_spelled_letter(words[index + 1], classifications[index + 1]) != grammar.DOUBLED_LETTER
            ):
                break
            letters, is_unambiguous, index = letters + grammar.DOUBLE_LETTER, True, index + 1
        elif kind in (Word.LETTER, Word.LETTER_HOMOPHONE, Word.ZERO_LETTER) or is_letter(word):
            letters += chr(value) if value else word
            is_unambiguous = (
                is_unambiguous or kind == Word.LETTER or (is_letter(word) and word not in grammar.LETTER_WORDS)
            )
        else:
            break
        index += 1
    return (letters if is_unambiguous and len(letters) >= MIN_CALL_SIGN_LENGTH else ""), index


def rewrite_words(lexicon: Lexicon, words: list[str]) -> list[str]:
    """Return `words` with numbers as digits, abbreviations expanded and spelled letters joined."""
    classifications = [lexicon.words.get(word, _UNCLASSIFIED) for word in words]
    output: list[str] = []
    index = 0
    while index < len(words):
        word, (kind, value), end = words[index], classifications[index], index + 1
        is_last = index > 0 and end == len(words)
        if kind in (Word.CARDINAL, Word.ORDINAL):
            word, end = read_number(classifications, index)
        elif kind == Word.ROMAN and index > 0:
            word = str(value)
        elif kind == Word.ABBREVIATION:
            word = lexicon.texts[value + (is_last or (index > 0 and is_number(output[-1])))]
        elif (kind or len(word) == 1) and (call_sign := read_call_sign(words, classifications, index))[0]:
            word, end = call_sign
        elif kind == Word.LETTER or is_letter(word):
            letters = read_letters(words, classifications, index)
            if len(letters) > 1 or is_last:
                word, end = letters, index + len(letters)
        output.append(word)
        index = end
    return output


def normalize_text(tables: LanguageTables, text: str) -> str:
    """Return the key of `text`, at most MAX_KEY code units. Text without letters or digits, such as "!!!", keeps its
    symbols."""
    words = split_words(text.translate(tables.folding.translation)[:MAX_KEY])
    words = [word for word in words if word]
    if not words:
        return "".join(to_code_units(ord(char)) for char in text if char > " " and char != "\ufe0f")[:MAX_KEY]
    return " ".join(rewrite_words(tables.lexicon, words))[:MAX_KEY].rstrip(" ")
