"""Finds the preposition between a name and its qualifier: the "by" of "hello by adele"."""

from typing import NamedTuple

from ..languages.word_classes import WordClass, has_class


class Preposition(NamedTuple):
    text: str = ""  # with the determiner that follows it
    offset: int = 0  # in the key, in code units; 0 if there is none


def find_preposition(key: str) -> Preposition:
    """Return the last author preposition of `key`, or else its last preposition, excluding the first and last words."""
    words, preposition, offset, required_class = key.split(" "), Preposition(), 0, WordClass.PREPOSITION
    for index, word in enumerate(words[:-1]):
        if index and has_class(word, required_class):
            next_word = words[index + 1]
            preposition = Preposition(
                f"{word} {next_word}" if has_class(next_word, WordClass.DETERMINER) else word, offset
            )
            if has_class(word, WordClass.AUTHOR_PREPOSITION):
                required_class = WordClass.AUTHOR_PREPOSITION
        offset += len(word) + 1
    return preposition
