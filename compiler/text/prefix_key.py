"""Folds text for prefix completion. Numbers and abbreviations remain as written."""

import re

from ..core.limits import MAX_KEY
from ..languages.grammar import DEFINITE_ARTICLES
from .tables import LanguageTables

_DELIMITERS = re.compile("[ .,]+")


def _fold_text(tables: LanguageTables, text: str) -> str:
    code_units = _DELIMITERS.sub(" ", text.translate(tables.folding.translation)[:MAX_KEY]).lstrip(" ")
    return (
        code_units
        if code_units.isascii()
        else code_units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    )


def _strip_article(key: str) -> str:
    return key.partition(" ")[2] if key.startswith(DEFINITE_ARTICLES) else key


def fold_prefix(tables: LanguageTables, prefix: str) -> str:
    """Return `prefix` folded, keeping a trailing space. A leading article is removed if text follows it."""
    key = _fold_text(tables, prefix)
    return _strip_article(key) or key


def list_prefix_keys(tables: LanguageTables, name: str, words: bool) -> list[str]:
    """Return the folded `name` from each offset at which a prefix may start: every word if `words` is true, and
    otherwise the first word and the word after a leading article."""
    key = _fold_text(tables, name).rstrip(" ")
    if words:
        return [key, *(key[offset + 1 :] for offset, char in enumerate(key) if char == " ")]
    return [key, _strip_article(key)] if key.startswith(DEFINITE_ARTICLES) else [key]
