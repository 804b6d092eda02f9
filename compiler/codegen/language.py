"""Compiles the language's grammar and word classes into C constants and macros."""

from collections.abc import Sequence

from ..languages import grammar, word_classes

_FLAGS_AND_LENGTHS = "CONJUNCTION_AFTER_TENS ONE_BEFORE_SCALE YEAR_PAIRS DOUBLES_FINAL_LETTER MIN_PLURAL_LENGTH"
_CHARACTERS = "DECIMAL_SEPARATOR GROUP_SEPARATOR DOUBLED_LETTER DOUBLE_LETTER"


def _format_letter_predicate(letters: Sequence[str]) -> str:
    """Return a C expression that is true if `code_unit` is one of `letters`."""
    return "(" + (" || ".join(f"(code_unit) == '{letter}'" for letter in letters) or "(void)(code_unit), 0") + ")"


def _format_word_predicate(words: Sequence[str]) -> str:
    """Return a C expression that is true if the `length` elements of `code_units` are one of `words`."""
    alternatives = (
        " && ".join([f"(length) == {len(word)}", *(f"(code_units)[{i}] == '{char}'" for i, char in enumerate(word))])
        for word in words
    )
    return "(" + (" || ".join(f"({test})" for test in alternatives) or "(void)(code_units), (void)(length), 0") + ")"


def _compute_table_constants(name: str, texts: Sequence[str]) -> dict[str, int]:
    """Return the dimensions of a C array of the NUL-terminated UTF-8 `texts`."""
    return {f"{name}_COUNT": len(texts), f"{name}_SIZE": max(len(text.encode()) for text in texts) + 1}


def collect_language_constants() -> dict[str, int | str]:
    """Return the value or replacement text of each macro by its name, without the BN_ prefix."""
    return {
        **{name: int(getattr(grammar, name)) for name in _FLAGS_AND_LENGTHS.split()},
        **{name: f"'{getattr(grammar, name)}'" for name in _CHARACTERS.split()},
        "IS_ORDINAL_SUFFIX(code_units, length)": _format_word_predicate(grammar.ORDINAL_SUFFIXES),
        "IS_FREQUENCY_WORD(code_units, length)": _format_word_predicate(grammar.FREQUENCY_WORDS),
        "IS_LETTER_WORD(code_unit)": _format_letter_predicate(grammar.LETTER_WORDS),
        "IS_PLURAL_SUFFIX(code_unit)": _format_letter_predicate(grammar.PLURAL_SUFFIXES),
        "IS_POSSESSIVE_SUFFIX(code_unit)": _format_letter_predicate(grammar.POSSESSIVE_SUFFIXES),
        **_compute_table_constants("ARTICLE", grammar.DEFINITE_ARTICLES),
        "ARTICLE_INITIALS": sum({1 << ord(article[0]) - ord("a") for article in grammar.DEFINITE_ARTICLES}),
        **_compute_table_constants("SUBTITLE_DELIMITER", grammar.SUBTITLE_DELIMITERS),
        **{f"WORDCLASS_{member.name}": member.value for member in word_classes.WordClass},
        "HOMOPHONE_FLAG": word_classes.HOMOPHONE_FLAG,
        "MAX_CLASS_WORD_LENGTH": word_classes.MAX_CLASS_WORD_LENGTH,
        "MAX_QUALITY_WORD_LENGTH": word_classes.MAX_QUALITY_WORD_LENGTH,
        "PREPOSITION_SIZE": word_classes.PREPOSITION_SIZE,
    }
