"""The folding table, which maps each code point to its code units in a key.

The table is compiled from `unicodedata` and stored in the model, so keys do not depend on the Unicode version of the
Python that builds a catalog.
"""

import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..languages import load_toml

KIND_BITS = 3
HANGUL_FIRST = 0xAC00


class Fold(IntEnum):
    """The mapping of a run of code points."""

    KEEP = 0  # itself
    SAME = 1  # the run's value, or nothing if that is 0
    SHIFT = 2  # the value, plus the distance from the run's start
    PAIRS = 3  # the value, plus that distance rounded down to even: upper and lower case alternate
    TEXT = 4  # the NUL-terminated text at that offset in the pool
    HANGUL = 5  # the syllable's two or three jamo


@dataclass(frozen=True)
class Folding:
    runs: NDArray[np.uint32]  # first code point << KIND_BITS | kind, ascending from 0
    values: NDArray[np.uint16]
    pool: NDArray[np.uint16]

    @cached_property
    def translation(self) -> dict[int, str]:
        """The table in the form that `str.translate` takes."""
        return _Translation(self)


class _Translation(dict[int, str]):
    def __init__(self, folding: Folding) -> None:
        self._runs: list[int] = folding.runs.tolist()
        self._values: list[int] = folding.values.tolist()
        self._pool = "".join(map(chr, folding.pool.tolist()))

    def __missing__(self, code_point: int) -> str:
        run = bisect_right(self._runs, code_point << KIND_BITS | (1 << KIND_BITS) - 1) - 1
        start, kind = divmod(self._runs[run], 1 << KIND_BITS)
        self[code_point] = _fold_code_point(Fold(kind), self._values[run], start, code_point, self._pool)
        return self[code_point]


def to_code_units(code_point: int) -> str:
    """Return `code_point` as UTF-16 code units, one character each, which is the representation in keys."""
    if code_point < 0x10000:
        return chr(code_point)
    return chr(0xD7C0 + (code_point >> 10)) + chr(0xDC00 + (code_point & 0x3FF))


def _fold_code_point(kind: Fold, value: int, start: int, code_point: int, pool: str) -> str:
    match kind:
        case Fold.KEEP:
            return to_code_units(code_point)
        case Fold.SAME:
            return chr(value) if value else ""
        case Fold.SHIFT:
            return chr(value + code_point - start & 0xFFFF)
        case Fold.PAIRS:
            return chr(value + (code_point - start & ~1) & 0xFFFF)
        case Fold.TEXT:
            return pool[value : pool.index("\0", value)]
        case Fold.HANGUL:
            rest, last = divmod(code_point - HANGUL_FIRST, 28)
            return chr(0x1100 + rest // 21) + chr(0x1161 + rest % 21) + (chr(0x11A7 + last) if last else "")


# Characters that Unicode does not decompose, and symbols that are read as words.
_REPLACEMENTS: dict[str, str] = {
    **dict.fromkeys("'`´‘’‛′ʹʻʼʽʾʿ\u0640", ""),
    **load_toml("lexicon.toml")["transliterations"],
    **{symbol: f" {word} " for symbol, word in load_toml("lexicon.toml")["symbols"].items()},
    ".": ".",
    ",": ",",
    "™": " ",
    "℠": " ",
}
# Marks that are optional in writing: accents, Hebrew points, Arabic vowels, variation selectors.
_OPTIONAL_MARKS = (
    range(0x0300, 0x0370),
    range(0x0483, 0x048A),
    range(0x0591, 0x05C8),
    range(0x064B, 0x0671),
    range(0x1AB0, 0x1B00),
    range(0x1DC0, 0x1E00),
    range(0x20D0, 0x2100),
    range(0xFE00, 0xFE30),
    range(0xE0100, 0xE01F0),
)
# Compatibility forms that keyboards and recognisers do not write, and that would cost a run each.
_UNDECOMPOSED_RANGES = (
    range(0x1D2C, 0x1DC0),
    range(0x2E80, 0x2FE0),
    range(0x3130, 0x3400),
    range(0xF900, 0xFB00),
    range(0xFB1D, 0xFE00),
    range(0xFE70, 0xFEFF),
    range(0x1EE00, 0x1F300),
    range(0x20000, 0xE0000),
)
_EMOJI = range(0x1F000, 0x1FB00)
_MATHEMATICAL = range(0x1D400, 0x1D800)


def _compute_folded_text(code_point: int) -> str | None:
    """Return the folded text of `code_point`, or None if it is unassigned or a surrogate."""
    char = chr(code_point)
    category = unicodedata.category(char)
    if char in _REPLACEMENTS:
        return _REPLACEMENTS[char]
    if code_point in _EMOJI:
        return " "
    if category in ("Cn", "Cs"):
        return None
    if category == "Cf" or (category[0] == "M" and any(code_point in block for block in _OPTIONAL_MARKS)):
        return ""
    if code_point > 0xFFFF and code_point not in _MATHEMATICAL:
        return to_code_units(code_point)
    if category == "Nd":
        return str(unicodedata.decimal(char))
    if not any(code_point in block for block in _UNDECOMPOSED_RANGES):
        decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())
        if decomposed != char:
            return "".join(_compute_folded_text(ord(part)) or "" for part in decomposed)
    return to_code_units(code_point) if category[0] in "LMN" or category == "Co" else " "


def make_folding() -> Folding:
    """Return the folding table, with runs chosen greedily to cover every code point."""
    mappings = [(p, text) for p in range(0x110000) if (text := _compute_folded_text(p)) is not None]
    runs, values, pool = [], [], "\0"
    index = 0
    while index < len(mappings):
        start, text = mappings[index]
        options = [(Fold.KEEP, 0), (Fold.HANGUL, 0)] if start == HANGUL_FIRST else [(Fold.KEEP, 0)]
        if len(text) <= 1:
            options += [(kind, ord(text or "\0")) for kind in (Fold.SAME, Fold.SHIFT, Fold.PAIRS)]
        run_end, kind, value = max(
            ((_find_run_end(mappings, index, k, v), k, v) for k, v in options), key=lambda o: o[0]
        )
        if run_end == index:
            pool += "" if text + "\0" in pool else text + "\0"
            run_end, kind, value = index + 1, Fold.TEXT, pool.index(text + "\0")
        runs.append(start << KIND_BITS | kind)
        values.append(value)
        index = run_end
    return Folding(np.array(runs, np.uint32), np.array(values, np.uint16), np.array([*map(ord, pool)], np.uint16))


def _find_run_end(mappings: list[tuple[int, str]], index: int, kind: Fold, value: int) -> int:
    start = mappings[index][0]
    while index < len(mappings) and _fold_code_point(kind, value, start, mappings[index][0], "") == mappings[index][1]:
        index += 1
    return index
