"""The phrases that a voice speaks to spell a name or an initialism."""

import random
import re
from itertools import groupby

# A word of 2 to 5 capital letters that is not a Roman numeral.
INITIALISM = re.compile(r"\b(?![IVX]+\b)[A-Z]{2,5}\b")

_CODE_WORDS = {
    word[0].upper(): word
    for word in re.findall(
        r"\S+",
        "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa quebec "
        "romeo sierra tango uniform victor whiskey x-ray yankee zulu",
    )
}


def _spell_word(word: str, separator: str, code_word_rate: float, rng: random.Random) -> str:
    items = []
    for letter, run in groupby(filter(str.isalpha, word.upper())):
        run_length = len(list(run))
        if run_length == 2 and rng.random() < 0.5:
            items.append(f" Double {letter}, ")
        elif letter in _CODE_WORDS and rng.random() < code_word_rate:
            items += [f" {letter}, {rng.choice(['as in', 'as in', 'for'])} {_CODE_WORDS[letter]}, "] * run_length
        else:
            items += [letter + (separator if rng.random() < 0.85 else ", ")] * run_length
    return " ".join("".join(items).split()).rstrip(",.") + "."


def spell_name(name: str, rng: random.Random) -> list[str]:
    """Return phrases that spell each word of `name`; in a quarter of the cases, the name is spoken first."""
    separator = rng.choice([", ", ", ", ". ", "."])
    code_word_rate = rng.choices([0, 0.3, 1], [90, 8, 2])[0]
    words = name.split()
    spellings = [_spell_word(word, separator, code_word_rate, rng) for word in words]
    if rng.random() >= 0.25:
        return spellings
    if rng.random() < 0.5:
        return [name, *spellings]
    return [phrase for pair in zip(words, spellings, strict=True) for phrase in pair]


def spell_initialisms(name: str, _rng: random.Random) -> list[str]:
    """Return one phrase: `name` with a full stop after each letter of an initialism."""
    return [INITIALISM.sub(lambda match: ".".join(match[0]) + ".", name)]
