"""Decides whether a mention contradicts a name that it resembles: "unlock front door" and Lock Front Door."""

from dataclasses import dataclass
from itertools import islice, pairwise, product, takewhile
from operator import eq

from ...languages.grammar import POSSESSIVE_SUFFIXES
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
from ...text.signs import NUMBER_HYPHEN, NUMBER_SIGN, POSSESSIVE
from .tokens import Token, TokenList, find_negated_stem, find_terms

MAX_COMPOUND_PAIRS = 6  # pairs of tokens with a common start or end whose other parts are looked up
MAX_SPLIT_SHIFT = 3  # code units by which the common part may be too long: the "st" of "westbound" and "eastbound"
MIN_TAIL_LENGTH = 2


@dataclass(frozen=True)
class _Side:
    """The mention or the name, as compared with the other."""

    text: TokenList
    unshared: list[Token]  # the other lacks these
    joined_words: set[int]  # indexes of the words that the other has as part of one word


def _compare_tokens(text: TokenList, other: TokenList) -> _Side:
    stems, word_stems = {token.stem for token in other.tokens}, {word.stem for word in other.words}
    joined_words = {
        index
        for pair in text.tokens[1::2]
        if pair.stem in word_stems
        for index in (pair.word_index, pair.last_word_index)
    }
    unshared = [
        token
        for token in text.tokens
        if token.stem not in stems and not {token.word_index, token.last_word_index} & joined_words
    ]
    return _Side(text, unshared, joined_words)


def _has_opposite_terms(terms: list[int], other_terms: list[int]) -> bool:
    """Each has a member of one group that the other lacks."""
    groups = {get_group(term) for term in terms if term not in other_terms}
    return any(get_group(term) in groups for term in other_terms if term not in terms)


def _has_negating_affix(contrasts: Contrasts, side: _Side, other: _Side, is_mention: bool) -> bool:
    for token in side.unshared:
        base, flags = find_negated_stem(contrasts, side.text, token, is_mention)
        if not base:
            continue
        is_word = token.word_index == token.last_word_index
        if not is_word and any(is_number(item.text) for item in other.unshared):
            continue  # "relay free" may be Relay 3
        own_count, other_count = (sum(item.stem == base for item in each.text.tokens) for each in (side, other))
        if other_count >= max(own_count + is_word, 1):
            return True
        similar = (item for item in other.unshared if item.stem[:2] == base[:2] and abs(len(item.stem) - len(base)) < 2)
        if flags & Affix.STRONG and any(similar):
            return True
    return False


def _has_opposite_parts(contrasts: Contrasts, part: str, other_part: str, is_head: bool) -> bool:
    shortest = min(len(part), len(other_part))
    if shortest < (1 if is_head else MIN_TAIL_LENGTH):
        return False
    first_term = FIRST_PREFIX_TERM if is_head and shortest < MIN_STEM_LENGTH else 0
    stop_term = 1 << TERM_BITS if is_head else FIRST_PREFIX_TERM
    terms, other_terms = (
        find_values(contrasts.terms, TERM_BITS, strip_inflection(contrasts.inflections, text))
        for text in (part, other_part)
    )
    return _has_opposite_terms([term for term in terms if first_term <= term < stop_term], other_terms)


def _count_common_units(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(eq, one, other))))


def _has_opposite_compounds(contrasts: Contrasts, mention: _Side, name: _Side) -> bool:
    """Two tokens have a common end or start, and the remaining heads or tails are opposites."""
    pairs = (
        (one.stem, other.stem, is_head, common_length)
        for one, other in product(mention.unshared, name.unshared)
        if one.word_index == one.last_word_index or other.word_index == other.last_word_index
        for is_head, step in ((True, -1), (False, 1))
        if (common_length := _count_common_units(one.stem[::step], other.stem[::step])) >= MIN_STEM_LENGTH
    )
    for one, other, is_head, common_length in islice(pairs, MAX_COMPOUND_PAIRS):
        for length in range(max(common_length - MAX_SPLIT_SHIFT, MIN_STEM_LENGTH), common_length + 1):
            part = slice(-length) if is_head else slice(length, None)
            if _has_opposite_parts(contrasts, one[part], other[part], is_head):
                return True
    return False


def _count_units(text: TokenList) -> int:
    return sum(len(word.text) for word in text.words[: text.own_word_count])


def _may_be_misheard(token: Token, side: _Side, other: _Side) -> bool:
    """`other` has extra letters, and a word at about the position of `token` that could have been heard as it:
    "not king cole" may be Nat King Cole."""
    has_extra_units = 2 * _count_units(other.text) + len(token.text) >= 2 * _count_units(side.text)
    return has_extra_units and any(
        word.word_index == word.last_word_index and 0 <= token.word_index - word.word_index <= 2
        for word in other.unshared
        if token.text[0] in word.text
    )


def _find_negations(side: _Side) -> list[Token]:
    return [
        token
        for token in side.text.tokens
        if token.roles & Role.NEGATION
        and (token.word_index != token.last_word_index or token.word_index not in side.joined_words)
    ]


def _is_omitted(token: Token, name: TokenList, mention: TokenList) -> bool:
    """The mention has the words on both sides of the name's `token`, with nothing between them."""
    if token.last_word_index + 1 >= name.own_word_count:
        return False
    name_stems, stems = (["", *(word.stem for word in text.words)] for text in (name, mention))
    return (name_stems[token.word_index], name_stems[token.last_word_index + 2]) in pairwise(stems)


def _has_extra_negation(mention: _Side, name: _Side) -> bool:
    mention_negations, name_negations = _find_negations(mention), _find_negations(name)
    if sum(not _may_be_misheard(token, mention, name) for token in mention_negations) > len(name_negations):
        return True
    return len(mention_negations) < len(name_negations) and any(
        _is_omitted(token, name.text, mention.text) for token in name_negations
    )


def _has_other_relation(side: _Side, other: _Side, is_mention: bool) -> bool:
    """`side` names a relation of `other`: "anna's sister", "sister of anna", or "great aunt" for Aunt."""
    words = side.text.words[: side.text.own_word_count]
    is_after_owner = is_after_s = False
    for index, word in enumerate(words):
        if word.roles & Role.RELATION:
            has_modifier = any(token.roles & Role.RELATION_MODIFIER for token in side.unshared)
            if any(other_word.roles & Role.RELATION for other_word in other.text.words) and has_modifier:
                return True
            is_before_of = index + 1 < len(words) and words[index + 1].roles & Role.OF
            is_likely = is_mention and (is_after_s or is_before_of) and not _may_be_misheard(word, side, other)
            is_other_form = any(token.roles & Role.RELATION for token in other.unshared)  # "mum" for "Mom"
            if word in side.unshared and not is_other_form and (is_after_owner or is_likely):
                return True
        if word.text.endswith(POSSESSIVE_SUFFIXES):
            is_after_s = True
            is_after_owner |= any(word.text[:-1] == other_word.text for other_word in other.text.words)
    return False


def _has_other_possession(mention: _Side, name: _Side) -> bool:
    """The mention has the whole name, as a possessive, and then a word that is not a belonging: "anna's dog"."""
    if not mention.text.symbols & POSSESSIVE or any(word in name.unshared for word in name.text.words[:-1]):
        return False
    owner = name.text.words[-1].text
    return any(
        word.text[:-1] == owner
        and word.text.endswith(POSSESSIVE_SUFFIXES)
        and next_word in mention.unshared
        and not next_word.roles & Role.BELONGING
        for word, next_word in pairwise(mention.text.words)
    )


def _has_other_owner(mention: _Side, name: _Side) -> bool:
    """The only words that differ are possessives at one position: "tim's room" and Tom's Room.

    With the same initial and another length, they are probably spellings of one name: Sara and Sarah.
    """
    words = [token for side in (mention, name) for token in side.unshared if token.word_index == token.last_word_index]
    return (
        bool(mention.text.symbols & name.text.symbols & POSSESSIVE)
        and len(words) == 2
        and words[0].word_index == words[1].word_index
        and all(word.text.endswith(POSSESSIVE_SUFFIXES) for word in words)
        and (words[0].text[0] != words[1].text[0] or len(words[0].text) == len(words[1].text))
    )


def is_contradiction(
    contrasts: Contrasts, mention: TokenList, mention_terms: list[int], name: TokenList, sounds_different: bool
) -> bool:
    """Return true if `mention` cannot mean `name`. `mention_terms` is what `find_terms` returns for `mention`, and
    `sounds_different` means that the two are not homophones."""
    is_negative = mention.symbols & NUMBER_SIGN
    has_other_sign = not name.symbols & (NUMBER_SIGN | NUMBER_HYPHEN) if is_negative else name.symbols & NUMBER_SIGN
    if has_other_sign and all(any(is_number(word.text) for word in text.words) for text in (mention, name)):
        return True
    for word_count in {name.own_word_count, len(name.words)} if mention_terms else ():
        if _has_opposite_terms(mention_terms, find_terms(contrasts, name, word_count)):
            return True
    mention_side, name_side = _compare_tokens(mention, name), _compare_tokens(name, mention)
    for side, other, is_mention in ((mention_side, name_side, True), (name_side, mention_side, False)):
        if _has_negating_affix(contrasts, side, other, is_mention) or _has_other_relation(side, other, is_mention):
            return True
    return (
        _has_extra_negation(mention_side, name_side)
        or _has_other_possession(mention_side, name_side)
        or (sounds_different and _has_other_owner(mention_side, name_side))
        or _has_opposite_compounds(contrasts, mention_side, name_side)
    )
