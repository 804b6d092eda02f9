"""Parses popularities in the number formats of different locales."""

import math
import re
import unicodedata
from collections.abc import Sequence

from .rows import NumberCell, UnreadableCell


def _compile_pattern(decimal: str, group: str) -> re.Pattern[str]:
    """Return the pattern of a number with these separators. Groups have three digits, or in India two and then
    three."""
    integer_part = (
        rf"\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:{re.escape(group)}\d\d)+{re.escape(group)}\d{{3}}"
    )
    return re.compile(
        rf"\+?(?=[{decimal}]?\d)({integer_part})?(?:[{decimal}](\d*))?(e[-+]?\d+)?", re.IGNORECASE | re.ASCII
    )


_PATTERNS = {".": _compile_pattern(".", ","), ",": _compile_pattern(",", ".")}
_MAX_LENGTH = 64


def _parse_candidates(cell: str) -> dict[str, float]:
    """Return the value of `cell` for each decimal separator with which it is valid."""
    if isinstance(cell, UnreadableCell) or len(cell) > _MAX_LENGTH:
        return {}
    if cell.isascii() and cell.isdigit():
        return dict.fromkeys(_PATTERNS, float(cell))
    text = unicodedata.normalize("NFKC", cell)
    matches = {separator: match for separator, pattern in _PATTERNS.items() if (match := pattern.fullmatch(text))}
    values = {
        separator: float(f"0{re.sub(r'[^0-9]', '', match[1] or '')}.{match[2] or ''}{match[3] or ''}")
        for separator, match in matches.items()
        if separator == "." or not isinstance(cell, NumberCell)
    }
    return {separator: number for separator, number in values.items() if math.isfinite(number)}


def read_numbers(
    cells: Sequence[str], requested_separator: str | None, default_separator: str | None
) -> list[float | UnreadableCell | None]:
    """Return the values of `cells`, None for an empty one. For an ambiguous cell such as 1,234, the decimal separator
    is `requested_separator`, or else the one that other cells imply, or else `default_separator`."""
    candidates = [_parse_candidates(cell) if cell else {} for cell in cells]
    text_candidates = (
        matches for cell, matches in zip(cells, candidates, strict=True) if not isinstance(cell, NumberCell)
    )
    evident_separators = {separator for matches in text_candidates if len(matches) == 1 for separator in matches}
    separator = requested_separator or (
        min(evident_separators) if len(evident_separators) == 1 else None if evident_separators else default_separator
    )

    def select_value(cell: str, matches: dict[str, float]) -> float | UnreadableCell | None:
        if len(set(matches.values())) == 1:
            return min(matches.values())
        if matches and separator:
            return matches[separator]
        if matches:
            return UnreadableCell(
                f"{cell!r} is {matches['.']:g} with --decimal point and {matches[',']:g} with --decimal comma"
            )
        if isinstance(cell, UnreadableCell):
            return cell
        return UnreadableCell(f"{cell[:_MAX_LENGTH]!r} is not a number of zero or more") if cell else None

    return [*map(select_value, cells, candidates)]
