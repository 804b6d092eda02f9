"""The output of every reader: rows of text cells, by heading."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import BynameError
from ...core.limits import MAX_ENTRIES

_MAX_REPORTED_ERRORS = 1000

ValidationError = tuple[int, str]  # the line number and the message


class NumberCell(str):
    """A cell that the file stores as a number, so its decimal separator is a point."""


class RowNumber(str):
    """An id that a reader made from the row's position, so that it changes when rows are inserted or removed."""


class UnreadableCell(str):
    """The reason why a cell has no text. It is an error only in a column that is used."""


class ListCell(str):
    """A cell that the file stores as a list, so an item may contain `|`."""

    items: tuple[str, ...]

    def __new__(cls, items: Iterable[str]) -> "ListCell":
        nonempty_items = tuple(filter(None, map(str.strip, items)))
        cell = super().__new__(cls, ", ".join(nonempty_items))
        cell.items = nonempty_items
        return cell


def split_items(cell: str) -> tuple[str, ...]:
    """Return the synonyms or tags in `cell`, which are separated by `|` or Google's `:::`."""
    return (cell if isinstance(cell, ListCell) else ListCell(cell.replace(":::", "|").split("|"))).items


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by lower-case heading; both are stripped
    stable_id: str = ""  # the file's own identifier, if that is not used as the id

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    errors: tuple[ValidationError, ...] = ()  # of the rows that could not be read
    notes: tuple[str, ...] = ()  # assumptions and omissions, for the user
    name: str = ""  # where the catalog is not named after its file
    decimal: str | None = None  # the format's default decimal separator
    byte_error: str = ""  # see `encoding.Decoded`


def check_count(path: Path, count: int, description: str) -> None:
    """Raise `BynameError` if `count` exceeds `MAX_ENTRIES`. Readers call this before parsing, to fail quickly."""
    if count > MAX_ENTRIES:
        raise BynameError(f"{path}: the file has more {description} than the limit of {MAX_ENTRIES:,}")


def raise_validation_errors(location: object, errors: Iterable[ValidationError]) -> None:
    """Raise one `BynameError` that lists `errors` by line, each prefixed with `location`, if there are any."""
    sorted_errors = sorted(errors, key=lambda error: error[0])
    lines = [f"{location}:{line}: {message}" for line, message in sorted_errors[:_MAX_REPORTED_ERRORS]]
    if len(sorted_errors) > _MAX_REPORTED_ERRORS:
        lines.append(f"{location}: and {len(sorted_errors) - _MAX_REPORTED_ERRORS:,} more errors")
    if lines:
        raise BynameError("\n".join(lines))


def format_omission_note(lines: list[int], description: str) -> tuple[str, ...]:
    """Return a note on the omitted rows at `lines`, or an empty tuple if there are none."""
    line_list = ", ".join(map(str, lines[:5])) + (", ..." if lines[5:] else "")
    return (f"left out {len(lines):,} {description} (line {line_list})",) if lines else ()
