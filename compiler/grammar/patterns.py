"""Carrier patterns, such as `turn [the] {devices} (on|off)`: their grammar, and the file that lists them."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from ..catalog.readers.rows import raise_validation_errors
from ..catalog.readers.text import read_text
from ..core.errors import BynameError
from ..core.limits import MAX_GROUPS, MAX_PATTERN_AFFIXES, MAX_TEXT

_PART = re.compile(
    r"\{(?P<slot>[^{}]*)\}|\[(?P<optional>[^][(){}]*)\]|\((?P<group>[^][(){}]*)\)|(?P<words>[^][(){}|]+)"
)

Choices = tuple[int, ...]  # for each group, its alternative's number from 1; or 0 if it was left out


@dataclass(frozen=True)
class Part:
    """Plain words, or a group."""

    texts: dict[int, str]  # by choice
    group: int | None = None


@dataclass(frozen=True)
class Pattern:
    text: str
    catalog: str
    sides: tuple[Sequence[Part], Sequence[Part]]  # before the slot, and after it

    @property
    def affix_count(self) -> int:
        return sum(math.prod(len(part.texts) for part in side) for side in self.sides)

    def expand_affixes(self, side: int) -> Iterator[tuple[str, Choices]]:
        """Yield each variant of one side, with zeros for the other side's groups."""
        parts = self.sides[side]
        for picks in product(*(part.texts for part in parts)):
            chosen = {part.group: pick for part, pick in zip(parts, picks, strict=True)}
            text = "".join(part.texts[pick] for part, pick in zip(parts, picks, strict=True))
            yield text.strip(), tuple(chosen.get(group, 0) for group in range(MAX_GROUPS))

    def get_alternatives(self, choices: Choices) -> tuple[str, ...]:
        """Each group's words, as the pattern writes them."""
        parts = (part for side in self.sides for part in side)
        return tuple(part.texts[choices[part.group]].strip() for part in parts if part.group is not None)


def _parse_group(found: re.Match[str], number: int) -> Part:
    if number == MAX_GROUPS:
        raise BynameError(f"a pattern may have up to {MAX_GROUPS} groups in brackets. Split it in two.")
    texts = dict(enumerate(found[0][1:-1].split("|"), 1))
    return Part(texts if found["optional"] is None else {0: ""} | texts, number)


def parse_pattern(text: str) -> Pattern:
    if len(text.encode()) > MAX_TEXT or "\0" in text:
        raise BynameError(f"a pattern may be up to {MAX_TEXT} bytes long, with no NUL. Split it in two.")
    sides: list[list[Part]] = [[]]
    catalog, groups, offset = "", 0, 0
    while offset < len(text):
        if not (found := _PART.match(text, offset)):
            raise BynameError(
                f"{text[offset]!r} in column {offset + 1} is unexpected. Write alternatives as (a|b), "
                "optional words as [a] and "
                "the slot as {catalog}. Brackets must be closed, and cannot be nested."
            )
        if found["slot"] is not None:
            catalog = found["slot"].strip()
            sides.append([])
        elif found["words"]:
            sides[-1].append(Part({0: found["words"]}))
        else:
            sides[-1].append(_parse_group(found, groups))
            groups += 1
        offset = found.end()
    if len(sides) != 2:
        raise BynameError(
            f"a pattern has one slot that names a catalog, as in 'call {{contacts}}', not {len(sides) - 1}"
        )
    return Pattern(text, catalog, (sides[0], sides[1]))


def read_patterns(path: Path, catalogs: Collection[str], encoding: str | None = None) -> list[Pattern]:
    """One a line. Blank lines, and those that start with #, are ignored."""
    patterns, errors = [], []
    for number, line in enumerate(map(str.strip, read_text(path, encoding).split_lines()), 1):
        try:
            if line and not line.startswith("#"):
                patterns.append(pattern := parse_pattern(line))
                if pattern.catalog not in catalogs:
                    known = ", ".join(map(repr, catalogs))
                    raise BynameError(f"there is no catalog {pattern.catalog!r} in this build, which has {known}")
        except BynameError as error:
            errors.append((number, str(error)))
    raise_validation_errors(path, errors)
    if not patterns:
        raise BynameError(f"{path}: the file has no pattern. Write one a line, as in 'call {{contacts}}'.")
    if (ways := sum(pattern.affix_count for pattern in patterns)) > MAX_PATTERN_AFFIXES:
        raise BynameError(
            f"{path}: the words around the slots have {ways:,} variants, and the limit is "
            f"{MAX_PATTERN_AFFIXES:,}. "
            "Use fewer optional words or alternatives."
        )
    return patterns
