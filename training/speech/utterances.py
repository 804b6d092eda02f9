"""Chooses the names to speak."""

import random
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import cycle

from byname.text.key_forms import strip_brackets
from speech.spelling import INITIALISM, spell_initialisms, spell_name

MAX_NAME_LENGTH = 40
SPELLING_MODES = {"names": spell_name, "initialisms": spell_initialisms}


def _get_spoken_text(name: str) -> str:
    return " ".join(strip_brackets(name).split())


def _is_pronounceable(text: str) -> bool:
    """Whether `text` has an ASCII letter or digit, and no letter that lacks an ASCII base letter."""
    characters = [character for character in unicodedata.normalize("NFKD", text) if character.isalnum()]
    return bool(characters) and all(map(str.isascii, characters))


def filter_names(names: Iterable[str], excluded_names: Iterable[str], spelling_mode: str | None) -> list[str]:
    """Return the names that a voice can speak and that differ from each excluded name, ignoring case and brackets."""
    excluded = {_get_spoken_text(name).casefold() for name in excluded_names}
    return [
        name
        for name in dict.fromkeys(names)
        if len(name) <= MAX_NAME_LENGTH
        and _is_pronounceable(text := _get_spoken_text(name))
        and text.casefold() not in excluded
        and (spelling_mode != "initialisms" or _has_initialism(text))
    ]


def _has_initialism(text: str) -> bool:
    """Several words in capitals are more often a typographic style than initialisms."""
    return len(INITIALISM.findall(text)) == 1 and not (text.isupper() and sum(map(str.isalpha, text)) > 5)


def sample_names(lists: Sequence[Sequence[str]], weights: Sequence[float], count: int, rng: random.Random) -> list[str]:
    """Return `count` names in proportion to `weights`. A list repeats only after all its names were used."""
    iterators = [cycle(rng.sample(names, len(names))) for names in lists]
    return [next(iterator) for iterator in rng.choices(iterators, weights, k=count)]


def build_phrases(name: str, spelling_mode: str | None, rng: random.Random) -> list[str]:
    """Return the phrases to speak for `name`. Brackets are not spoken."""
    text = _get_spoken_text(name)
    return SPELLING_MODES[spelling_mode](text, rng) if spelling_mode else [text]
