"""Splits a key into tokens for the comparison of meanings: each word, and each two adjacent words run together."""

from dataclasses import dataclass

from ...text.contrasts import (
    FIRST_PREFIX_TERM,
    MIN_STEM_LENGTH,
    TERM_BITS,
    Affix,
    Contrasts,
    Role,
    find_values,
    get_group,
    strip_inflection,
)
from ...text.normalize import is_number
from ...text.signs import NUMBER_HYPHEN, NUMBER_SIGN, TRAILING_SIGN, get_roles

LEADING_WORDS = 11  # of a longer key, only so many words at its start,
TRAILING_WORDS = 5  # and so many at its end, are compared
MAX_TERMS = 48


@dataclass(frozen=True)
class Token:
    text: str
    stem: str
    roles: int
    word_index: int
    last_word_index: int  # one more, if the token is two words


@dataclass(frozen=True)
class TokenList:
    words: list[Token]
    tokens: list[Token]  # in order: word 0, words 0 and 1, word 1, ...
    own_word_count: int  # the words before the qualifier
    symbols: int  # the flags of `scan_symbols`


def split_tokens(contrasts: Contrasts, key: str, own_length: int, symbols: int) -> TokenList:
    """The first `own_length` code units of `key` are the name or the mention, and the rest is a qualifier."""
    texts = key.split(" ")
    is_own = [index < len(key[:own_length].split(" ")) for index in range(len(texts))]
    del texts[LEADING_WORDS:-TRAILING_WORDS], is_own[LEADING_WORDS:-TRAILING_WORDS]
    tokens = []
    for position in range(2 * len(texts) - 1):
        first, last = position // 2, (position + 1) // 2
        text = "".join(texts[first : last + 1])
        roles = get_roles(contrasts, text)
        if last + 1 < len(texts) and is_number(texts[last + 1]):
            if roles & Role.NUMBER_LABEL:
                roles &= ~Role.NEGATION
            if roles & Role.MINUS:
                symbols |= NUMBER_SIGN
        stem = text if roles & Role.UNINFLECTED else strip_inflection(contrasts.inflections, text)
        tokens.append(Token(text, stem, roles, first, last))
    return TokenList(tokens[::2], tokens, sum(is_own), symbols)


def find_terms(contrasts: Contrasts, text: TokenList, word_count: int) -> list[int]:
    """Return up to MAX_TERMS terms of the first `word_count` words of `text`. Within a group, two words run together
    override each of them: "north east" is neither north nor east."""
    terms = [contrasts.minus_term] if text.symbols & (NUMBER_SIGN | NUMBER_HYPHEN | TRAILING_SIGN) else []
    token_terms = [find_values(contrasts.terms, TERM_BITS, token.stem) for token in text.tokens[: 2 * word_count - 1]]
    for position, candidates in enumerate(token_terms):
        neighbours = [] if position % 2 else token_terms[max(position - 1, 1 - position) : position + 2 : 2]
        overridden = {get_group(term) for pair_terms in neighbours for term in pair_terms}
        terms += [term for term in candidates if term < FIRST_PREFIX_TERM and get_group(term) not in overridden]
    return terms[:MAX_TERMS]


def find_negated_stem(contrasts: Contrasts, text: TokenList, token: Token, is_mention: bool) -> tuple[str, int]:
    """Return the stem of what remains of `token` without a negating affix, and the `Affix` flags; or `("", 0)`."""
    for affix, flags in contrasts.affixes.items():
        is_suffix = flags & Affix.SUFFIX
        base = token.text.removesuffix(affix) if is_suffix else token.text.removeprefix(affix)
        if not MIN_STEM_LENGTH <= len(base) < len(token.text):
            continue
        if token.word_index != token.last_word_index:
            word = text.words[token.last_word_index if is_suffix else token.word_index]
            if word.text != affix or not (is_suffix or (is_mention and flags & Affix.SEPARABLE)):
                continue
        return strip_inflection(contrasts.inflections, base), flags
    return "", 0
