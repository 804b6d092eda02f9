"""Parses JSON, keeping the line of each item and the text of each number."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...core.errors import BynameError
from .rows import ListCell, NumberCell, UnreadableCell, ValidationError, check_count
from .text import Text

MAX_NESTING = 64

_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,:]*")


class JsonArray(list[Any]):
    """An array, with the line on which each item starts."""

    def __init__(self) -> None:
        self.lines: list[int] = []

    def get_numbered_items(self) -> list[tuple[int, Any]]:
        """Return `(line, item)` for each item."""
        return list(zip(self.lines, self, strict=True))


def make_object(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Return the dictionary of `pairs`, in which the value of a repeated key is unreadable."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        members[key] = UnreadableCell("is given twice") if key in members else value
    return members


_DECODER = json.JSONDecoder(
    object_pairs_hook=make_object, parse_int=NumberCell, parse_float=NumberCell, parse_constant=NumberCell, strict=False
)
_VALIDATOR = json.JSONDecoder(object_pairs_hook=len, parse_int=len, strict=False)  # builds no objects


class _Parser:
    """`json` reports no positions. This class steps through arrays, and the objects that contain arrays, of a text
    that `json` has validated; `json` decodes all other values."""

    def __init__(self, path: Path, content: str, line: int) -> None:
        self._path, self._content, self._line, self._line_offset = path, content, line, 0

    def _skip_pattern(self, pattern: re.Pattern[str], offset: int) -> int:
        match = pattern.match(self._content, offset)
        return match.end() if match else offset

    def _append_value(self, items: JsonArray, offset: int, depth: int) -> int:
        self._line += self._content.count("\n", self._line_offset, offset)
        self._line_offset = offset
        line = self._line
        value, end = self._parse_value(offset, depth)
        items.append(value)
        items.lines.append(line)
        return end

    def _parse_value(self, offset: int, depth: int) -> tuple[Any, int]:
        content = self._content
        opener = content[offset]
        if depth > MAX_NESTING:
            return UnreadableCell("is nested, not text"), _VALIDATOR.raw_decode(content, offset)[1]
        if opener != "[":
            value, end = _DECODER.raw_decode(content, offset)
            if opener != "{" or content.find("[", offset, end) < 0:
                return value, end
        items = JsonArray()
        offset = self._skip_pattern(_SPACE, offset + 1)
        while content[offset] not in "]}":
            offset = self._skip_pattern(_SEPARATOR, self._append_value(items, offset, depth + 1))
        check_count(self._path, len(items), "entries")
        return items if opener == "[" else make_object(zip(items[::2], items[1::2], strict=True)), offset + 1

    def parse_into(self, values: JsonArray) -> None:
        """Append the top-level values to `values`. Raise `JSONDecodeError` or `RecursionError` at an invalid one."""
        offset = 0
        while (offset := self._skip_pattern(_SPACE, offset)) < len(self._content):
            _VALIDATOR.raw_decode(self._content, offset)
            offset = self._append_value(values, offset, 0)


def parse_values(text: Text, by_line: bool) -> tuple[JsonArray, list[ValidationError]]:
    """Return the top-level values of `text` and its syntax errors. If `by_line`, each line is parsed independently."""
    content = text.content if "\n" in text.content else text.content.replace("\r", "\n")
    check_count(text.path, content.count("{"), "objects")
    values, errors = JsonArray(), []
    for line, chunk in enumerate(text.split_lines() if by_line else [content], 1):
        try:
            _Parser(text.path, chunk.rstrip(), line).parse_into(values)
        except json.JSONDecodeError as error:
            message = f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
            errors.append((line + error.lineno - 1, message))
        except RecursionError:
            errors.append((line, f"not valid JSON: Nested deeper than the limit of {MAX_NESTING}"))
    return values, errors


def convert_to_cell(value: Any) -> str:
    """Return the JSON `value` as a cell, which is unreadable for a boolean, an object or a nested array."""
    if value is None or isinstance(value, NumberCell | UnreadableCell):
        return value or ""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list) and all(isinstance(item, str | None) for item in value):
        return ListCell(filter(None, value))
    kind = json.dumps(value) if isinstance(value, bool) else "an object" if isinstance(value, dict) else "nested"
    return UnreadableCell(f"is {kind}, not text")


def get_nested_value(value: Any, *keys: str) -> Any:
    """Return `value[keys[0]][keys[1]]...`, or None if any level is missing."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def make_structure_error(text: Text, expected: str) -> BynameError:
    """Return the error for valid JSON that does not have the `expected` structure."""
    return BynameError(f"{text.path}:1: the JSON is not {expected}")
