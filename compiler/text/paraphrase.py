"""Recognizes a mention that has a name's words in another construction: "lamp in the kitchen" for Kitchen
Lamp, "second spotlight" for Spotlight 2, "symphony number five" for Symphony No. 5."""

from collections.abc import Sequence
from typing import NamedTuple

from ..languages.grammar import MIN_PLURAL_LENGTH, PLURAL_SUFFIXES
from ..languages.word_classes import NUMBER_HOMOPHONES, WordClass, has_class
from .match_flags import COVERS_MENTION, EQUIVALENT, INFLECTED, OMITS_NUMBER, SINGLE_WORD, TOKEN_CONFLICT
from .normalize import ORDINAL_MARKER, is_number
from .suffix import strip_quality_suffix

MAX_TOKENS = 8  # a mention with more words is not compared
MIN_COMPOUND_HEAD_LENGTH = 4  # letters of the last part of a compound, such as the "light" of "spotlight"
NUMBER_SYMBOLS = 8  # about how many more symbols a number has when it is spoken than in a key


class Token(NamedTuple):
    """One word of a mention."""

    text: str
    is_optional: bool  # the name need not have it
    is_suffix: bool  # it is part of a quality suffix
    is_ordinal: bool  # it is an ordinal before the name

    @property
    def number(self) -> str:
        """The digits that it may stand for, as a homophone or a leading ordinal; or an empty string."""
        return self.text[:-1] if self.is_ordinal else str(NUMBER_HOMOPHONES.get(self.text, ""))


def _is_number_marker(words: Sequence[str], index: int) -> bool:
    """Return whether word `index` is an optional marker. In a bare "number five" or "no one", it is not."""
    if not index and len(words) < 3:
        return False
    following = words[index + 1] if index + 1 < len(words) else ""
    is_before_number = is_number(following) or following in NUMBER_HOMOPHONES
    return is_before_number and has_class(words[index], WordClass.NUMBER_MARKER)


def read_tokens(key: str) -> list[Token]:
    """Return the words of the mention `key`; or an empty list if it has more than MAX_TOKENS, or all are optional."""
    words = key.split(" ")
    if len(words) > MAX_TOKENS:
        return []
    tokens: list[Token] = []
    suffix_index = strip_quality_suffix(key).count(" ") + 1
    optional_classes, is_leading = int(WordClass.DETERMINER), True
    for index, word in enumerate(words):
        is_last, is_suffix = index + 1 == len(words), index >= suffix_index
        is_optional = is_suffix or (not is_last and has_class(word, optional_classes))
        is_optional |= _is_number_marker(words, index)
        is_ordinal = is_leading and not is_last and is_number(word) and word.endswith(ORDINAL_MARKER)
        tokens.append(Token(word, is_optional, is_suffix, is_ordinal))
        is_leading &= is_optional
        optional_classes = WordClass.PREPOSITION | WordClass.DETERMINER * has_class(word, WordClass.PREPOSITION)
    return [] if is_leading else tokens


def count_optional_symbols(tokens: Sequence[Token]) -> int:
    """Return about how many spoken symbols of the mention an equivalent name may lack."""
    return sum(
        len(token.text) + 1 + NUMBER_SYMBOLS * is_number(token.text)
        if token.is_optional or token.number or has_class(token.text, WordClass.NUMBER_MARKER)
        else token.text.endswith(PLURAL_SUFFIXES)
        for token in tokens
    )


def _is_inflection(word: str, other: str) -> bool:
    """Return whether one word is the plural or possessive of the other."""
    stem, inflected = (word, other) if len(word) < len(other) else (other, word)
    if len(stem) < MIN_PLURAL_LENGTH - 1 or not inflected.startswith(stem):
        return False
    return inflected[len(stem) :] in PLURAL_SUFFIXES or has_class(inflected[len(stem) - 1 :], WordClass.PLURAL_ENDING)


def _compare_token(token: Token, word: str) -> int:
    """Return 0 if `token` cannot stand for the name's `word`; else COVERS, with INFLECTED for an inflection."""
    if word in (token.text, token.number):
        return COVERS_MENTION
    if has_class(token.text, WordClass.NUMBER_MARKER) and has_class(word, WordClass.NUMBER_MARKER):
        return COVERS_MENTION
    return COVERS_MENTION | INFLECTED if _is_inflection(token.text, word) else 0


def _is_compound(word: str, token: Token) -> bool:
    """Return whether `token` is a plural that includes the name's `word`, as "lights" does "spotlight"."""
    head = token.text[:-1]
    return (
        token.text[-1] in PLURAL_SUFFIXES and MIN_COMPOUND_HEAD_LENGTH <= len(head) < len(word) and word.endswith(head)
    )


def compare_tokens(tokens: Sequence[Token], name_key: str) -> int:
    """Pair `tokens` with the words of `name_key`, and return the flags of `match_flags` that this justifies."""
    if not name_key:
        return 0
    words, unpaired = name_key.split(" "), dict(enumerate(tokens))
    flags, order, omitted = 0, [], []
    for word_index, word in enumerate(words):
        for index, token in unpaired.items():
            if token_flags := _compare_token(token, word):
                flags |= token_flags
                order += [] if token.is_ordinal else [index]
                del unpaired[index]
                break
            if _is_compound(word, token):
                flags |= COVERS_MENTION | INFLECTED
                omitted.append(word)  # its first part
                del unpaired[index]
                break
        else:
            if not _is_number_marker(words, word_index) and (word_index or not has_class(word, WordClass.ARTICLE)):
                omitted.append(word)
    omits_number = len(omitted) == 1 and is_number(omitted[0])
    if missing := [token for token in unpaired.values() if not token.is_optional]:
        return (
            TOKEN_CONFLICT if omits_number and len(missing) == 1 and missing[0].number else 0
        )  # "fan to" is not Fan 3
    # Half of "4 k" is not a suffix. A lone preposition between words in the name's order is likelier a syllable.
    splits_suffix = len({index in unpaired for index, token in enumerate(tokens) if token.is_suffix}) > 1
    has_lone_preposition = any(
        has_class(token.text, WordClass.PREPOSITION) and not tokens[index + 1].is_optional
        for index, token in unpaired.items()
    )
    if not flags or splits_suffix or (has_lone_preposition and order == sorted(order)):
        return 0
    flags |= SINGLE_WORD if sum(not token.is_optional for token in tokens) == 1 else OMITS_NUMBER * omits_number
    # A rotation has one descent, counting from the last word to the first. "Paris to London" is not a rotation.
    descent_count = sum(order[index - 1] > order[index] for index in range(len(order)))
    return flags | EQUIVALENT if not omitted and descent_count <= 1 else flags


def simplify_mention(key: str) -> str | None:
    """Return the mention `key` without its optional words, with a leading ordinal or a final homophone as a final
    number, and if one word is left, without its plural suffix. Return None if that changes nothing."""
    tokens = [token for token in read_tokens(key) if not token.is_optional]
    if not tokens:
        return None
    words = [token.text for token in tokens]
    if len(words) == 1:
        if len(words[0]) >= MIN_PLURAL_LENGTH and words[0].endswith(PLURAL_SUFFIXES):
            words[0] = words[0][:-1]
    elif tokens[0].is_ordinal:
        words = [*words[1:], tokens[0].number]
    elif tokens[-1].number:
        words[-1] = tokens[-1].number
    simplified = " ".join(words)
    return simplified if simplified != key else None


def simplify_numbered_mention(key: str) -> str | None:
    """As `simplify_mention`, but return None unless the result ends in a digit."""
    simplified = simplify_mention(key)
    return simplified if simplified and is_number(simplified[-1]) else None
