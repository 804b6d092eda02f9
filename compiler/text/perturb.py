"""Generates synthetic typing and recognition errors, for training and for verifying a device."""

import random
import string

from ..languages.confusions import SPELLING_SWAPS, SPELLING_WORD_BY_LETTER
from ..languages.grammar import DEFINITE_ARTICLES


def perturb_character(text: str, rng: random.Random) -> str:
    """Drop, add, change, double or swap one character."""
    index = rng.randrange(len(text))
    letter = rng.choice(string.ascii_lowercase)
    before, char, after = text[:index], text[index], text[index + 1 :]
    return before + rng.choice(
        (after, letter + char + after, letter + after, char * 2 + after, after[:1] + char + after[1:])
    )


def perturb_spelling(text: str, rng: random.Random) -> str:
    """Replace one spelling by another of the same sound, or change a character if `text` has none."""
    swaps = [pair[::step] for pair in SPELLING_SWAPS for step in (1, -1)]
    applicable = [(old, new) for old, new in swaps if old in text.lower()]
    return text.lower().replace(*rng.choice(applicable), 1) if applicable else perturb_character(text, rng)


def perturb_words(text: str, rng: random.Random) -> str:
    """Drop, move, join or add a word."""
    words = text.split() or [text]
    index = rng.randrange(len(words))
    before, after = words[:index], words[index + 1 :]
    article = DEFINITE_ARTICLES[index % len(DEFINITE_ARTICLES)].rstrip()
    new_words = rng.choice(
        (before + after, [*after, *before, words[index]], [*before, "".join(words[index:])], [article, *words])
    )
    return " ".join(new_words) or text


def spell_text(text: str, rng: random.Random) -> str:
    """Return `text` letter by letter, with some letters as words of the spelling alphabet."""
    word_rate = rng.choice((0, 0, 0.1, 1))
    letters = (letter for letter in text.lower() if letter != " ")
    return " ".join(
        SPELLING_WORD_BY_LETTER.get(letter, letter) if rng.random() < word_rate else letter for letter in letters
    )


def generate_variant(name: str, rng: random.Random) -> str:
    """Return `name` with one or two random perturbations."""
    for perturbation in rng.choices((perturb_character, perturb_spelling, perturb_words), k=rng.randint(1, 2)):
        name = perturbation(name, rng) or name
    return name
