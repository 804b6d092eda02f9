"""Finds pairs of names that may be confused, without comparing every name with every other."""

import re
from collections.abc import Iterator

import numpy as np

from ...core.limits import CODE_BITS
from ...image.read import Image
from ...languages.confusions import RHYME_GROUP_BY_WORD
from ...text.key_forms import Form
from ...text.key_hash import strip_spaces
from .names import IndexedName, NameIndex

_MAX_EXHAUSTIVE = 4096  # up to this many codes, all pairs are compared
_WINDOW = 512  # otherwise each is compared within this window in the tree's order
_MAX_DISTANCE = 36  # bits


Pair = tuple[IndexedName, IndexedName]


def find_near_pairs(image: Image, names: NameIndex) -> Iterator[Pair]:
    """Yield each name with the name whose code is nearest, in ascending order of distance."""
    keys: dict[str, tuple[int, IndexedName]] = {}
    for key in range(len(image.tree.codes)):
        text, form = image.get_source(key)
        if form == Form.FULL and (name := names.all[text]).key:
            keys.setdefault(strip_spaces(name.key), (key, name))
    unique_names = [name for _, name in keys.values()]
    codes, entry_indexes = (
        image.tree.codes[[key for key, _ in keys.values()]],
        np.array([name.entry_index for name in unique_names]),
    )
    # Names with different numbers never match each other, and a catalog may have thousands of them.
    number_groups: dict[str, int] = {}
    numbers = np.array(
        [number_groups.setdefault(re.sub(r"\D+", " ", name.key).strip(), len(number_groups)) for name in unique_names]
    )

    nearest, distances = np.zeros(len(unique_names), np.int64), np.zeros(len(unique_names), np.int64)
    radius = len(unique_names) if len(unique_names) <= _MAX_EXHAUSTIVE else _WINDOW // 2
    for start in range(0, len(unique_names), _WINDOW):
        rows, first = slice(start, start + _WINDOW), max(start - radius, 0)
        columns = slice(first, start + _WINDOW + radius)
        signs, others = (np.unpackbits(codes[span], axis=1) * np.float32(2) - 1 for span in (rows, columns))
        agreement = signs @ others.T  # Sums of ones are exact, so the result is the same on every host.
        agreement[
            (entry_indexes[rows, None] == entry_indexes[columns]) | (numbers[rows, None] != numbers[columns])
        ] = -CODE_BITS
        nearest[rows], distances[rows] = first + agreement.argmax(axis=1), (CODE_BITS - agreement.max(axis=1)) // 2
    for index in np.argsort(distances, kind="stable")[: np.count_nonzero(distances <= _MAX_DISTANCE)].tolist():
        other = nearest.item(index)
        if nearest[other] != index or index < other:
            yield (
                (unique_names[index], unique_names[other])
                if entry_indexes[index] < entry_indexes[other]
                else (unique_names[other], unique_names[index])
            )


def find_rhyming_groups(names: NameIndex) -> Iterator[list[IndexedName]]:
    """Yield groups of names that differ in one rhyming letter or number: Pump B and Pump D, or Room 15 and Room 50."""
    groups: dict[tuple[str, ...], dict[str, IndexedName]] = {}
    for name in names.all:
        words = name.key.split(" ")
        for index, word in enumerate(words):
            if rhyme := RHYME_GROUP_BY_WORD.get(word):
                groups.setdefault((*words[:index], rhyme, *words[index + 1 :]), {}).setdefault(word, name)
    for group in groups.values():
        if len({name.entry_index for name in group.values()}) > 1:
            yield list(group.values())
