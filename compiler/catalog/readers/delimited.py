"""Reads a CSV or TSV file with a header: catalogs, queries and training data."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import BynameError
from . import normalize_heading
from .rows import Row, Table, UnreadableCell, ValidationError, raise_validation_errors
from .text import MAX_FILE_BYTES, read_text

MAX_HEADER_LINE = 50  # the last line that may be the header
_MAX_TITLE_LINES = 4  # above a header of one column; more are likelier to be names
_NUL = "\ud800"  # replaces NUL, which Python 3.10's csv rejects
_QUOTE_RULE = "a cell that starts with a double quote must end with one, and quotes inside it are doubled"

HeaderPredicate = Callable[[Collection[str]], bool]  # whether these headings are the header

csv.field_size_limit(MAX_FILE_BYTES)  # A description may be of any length.


@dataclass(frozen=True)
class Header:
    index: int
    delimiter: str


def _strip_cells(record: list[str]) -> list[str]:
    return [cell.strip().replace(_NUL, "\0") for cell in record]


def split_nonempty_cells(line: str, delimiter: str) -> list[str]:
    """Return the non-empty cells of `line`, for header detection."""
    reader = csv.reader([line[:100_000].replace("\0", _NUL)], delimiter=delimiter, skipinitialspace=True)
    return [*filter(None, _strip_cells(next(reader, [])))]


def find_header_index(rows: Sequence[Sequence[str]], is_header: HeaderPredicate) -> int | None:
    """Return the index of the first of `rows` that satisfies `is_header`, or None. Preceding rows must be narrower or
    end with an empty row, so that a song called "Name" is not a header. A lower-case "name" is exempt."""
    for index, cells in enumerate(rows):
        if is_header([*map(normalize_heading, cells)]):
            preceding_rows = rows[:index]
            if len(cells) == 1 and sum(map(bool, preceding_rows)) > _MAX_TITLE_LINES:
                return None
            if (
                all(len(title) < len(cells) for title in preceding_rows)
                or not preceding_rows[-1]
                or (index < 3 and "name" in cells)
            ):
                return index
    return None


def get_delimiters(lines: Sequence[str]) -> str:
    """Return the possible delimiters of `lines`: the one in Excel's `sep=` line, or else all three."""
    match = re.fullmatch(r'"?sep=([^"\r\n\0])"?[,;\t]*\s*', lines[0], re.IGNORECASE)
    return match[1] if match else "\t,;"


def find_header(lines: Sequence[str], is_header: HeaderPredicate) -> Header | None:
    """Return the position and delimiter of the first line that satisfies `is_header`, or None."""
    headers, delimiters = [], get_delimiters(lines)
    for delimiter in delimiters:
        rows = [split_nonempty_cells(line, delimiter) for line in lines[:MAX_HEADER_LINE]]
        if len(delimiters) == 1:
            rows[0] = []
        if (index := find_header_index(rows, is_header)) is not None:
            headers.append(Header(index, delimiter))
    # A header of one column has no delimiter. A tab is then the choice that splits no name.
    return min(headers, key=lambda header: (header.index, -lines[header.index].count(header.delimiter)), default=None)


def _split_line(line: str, delimiter: str) -> list[str]:
    """Return the cells of `line`, taken as a complete record. A quote that does not enclose a cell is literal in TSV,
    which need not be quoted, and makes the cell `UnreadableCell` in CSV."""
    separator = re.escape(delimiter)
    cells: list[str] = []
    for match in re.finditer(
        rf' *"((?:[^"]|"")*)" *{separator}|([^{separator}]*){separator}', line.rstrip("\r\n") + delimiter
    ):
        cell = (match[2] if match[1] is None else match[1].replace('""', '"')).strip()
        has_unmatched_quote = match[1] is None and cell.startswith('"') and delimiter != "\t"
        cells.append(UnreadableCell(f"has an unmatched quote: {_QUOTE_RULE}") if has_unmatched_quote else cell)
    return cells


def _get_terminator(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


class _RecordReader:
    """Reads the records from the header on. Two unmatched quotes are valid CSV for one cell of several lines, so a
    record is rejected if each of its lines is a complete row."""

    def __init__(self, lines: Sequence[str], header: Header) -> None:
        self._lines, self._header, self._header_line = lines, header, lines[header.index]
        self._headings = [*map(normalize_heading, _split_line(self._header_line, header.delimiter))]
        # In a multi-line cell of prose, a space follows each comma or semicolon.
        is_spaced = header.delimiter == "\t" or f"{header.delimiter} " in self._header_line
        self._prose_delimiter = "" if is_spaced else f"{header.delimiter} "
        self.errors: list[ValidationError] = []
        self.split_lines: list[int] = []  # where a quote was not allowed to join lines

    def _count_cells(self, line: str) -> int:
        line = line.replace(self._prose_delimiter, " ") if self._prose_delimiter else line
        return len(_split_line(line, self._header.delimiter))

    def _are_rows(self, lines: Sequence[str]) -> bool:
        return all(self._count_cells(line) == len(self._headings) for line in lines if not line.isspace())

    def _is_merged(self, lines: Sequence[str], cells: list[str]) -> bool:
        """Return whether unmatched quotes made one record, `cells`, of the rows in `lines`."""
        if _get_terminator(lines[0]) != _get_terminator(self._header_line):
            return False  # Spreadsheets end rows with CRLF, and lines within a cell with LF.
        name = dict(zip(self._headings, cells, strict=False)).get("name", "")
        return self._are_rows(lines) or (len(name.splitlines()) > 1 and self._count_cells(name) > 1)

    def _can_split(self, lines: Sequence[str], is_valid_csv: bool) -> bool:
        """Return whether `lines` are certainly separate rows. In narrow tables, a multi-line cell can resemble rows."""
        min_column_count = 1 if len(lines) == 1 else 3 if is_valid_csv and self._header.delimiter != "\t" else 2
        return len(self._headings) >= min_column_count and self._are_rows(lines)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the first line number and the cells of each record."""
        delimiter, start = self._header.delimiter, self._header.index
        body = (line.replace("\0", _NUL) for line in self._lines[start:])
        reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
        while start < len(self._lines):
            try:
                cells = _strip_cells(next(reader))
            except csv.Error:
                cells = None
            end = self._header.index + reader.line_num
            lines = self._lines[start:end]
            if cells is not None and (
                len(lines) == 1 or start == self._header.index or not self._is_merged(lines, cells)
            ):
                yield start + 1, cells
            elif self._can_split(lines, cells is not None):
                self.split_lines += [start + 1] if lines[1:] else []
                yield from ((number, _split_line(line, delimiter)) for number, line in enumerate(lines, start + 1))
            elif cells is None:
                self.errors.append((start + 1, _QUOTE_RULE))
            else:
                message = f"double quotes join lines {start + 1} to {end}, which look like separate rows, into one cell"
                self.errors.append(
                    (start + 1, f"{message}. Remove unmatched quotes, or the line breaks: {_QUOTE_RULE}")
                )
            start = end


def make_rows(
    records: Iterable[tuple[int, list[str]]], errors: list[ValidationError], extra_cell_hint: str | None = None
) -> tuple[tuple[str, ...], tuple[Row, ...]]:
    """Return the headings in the first of `records`, and the other records as rows, without empty rows and repeated
    headers. If `extra_cell_hint` is set, a cell without a heading appends an error with that hint to `errors`."""
    records = iter(records)
    _, headings = next(records, (0, []))
    columns, rows = tuple(map(normalize_heading, headings)), []
    for line, cells in records:
        if extra_cell_hint and any(cells[len(columns) :]):
            errors.append((line, f"{len(cells)} cells under {len(columns)} headings. {extra_cell_hint}"))
        elif any(cells) and (cells != headings or len(headings) == 1):
            rows.append(Row(line, dict(zip(columns, cells, strict=False))))
    return columns, tuple(rows)


def parse_table(lines: Sequence[str], header: Header) -> Table:
    """Return the table in `lines` from `header` on. Malformed records are in its `errors`."""
    reader = _RecordReader(lines, header)
    hint = f"Put a cell that contains {header.delimiter!r} in double quotes."
    columns, rows = make_rows(reader, reader.errors, hint)
    notes = tuple(
        f"ignored an unmatched quote on line {line}, which would merge rows" for line in reader.split_lines[:5]
    )
    return Table(columns, rows, tuple(reader.errors), notes)


def check_unique_columns(location: object, table: Table, used: Iterable[str]) -> None:
    """Raise `BynameError` if a column in `used` occurs more than once in `table`."""
    for column in used:
        if table.columns.count(column) > 1:
            raise BynameError(f"{location}: two columns are named {column!r}. Rename one.")


def read_table(path: Path, required: Collection[str], optional: Collection[str] = ()) -> Table:
    """Return the table in `path`, without blank rows and title. Raise `BynameError` if a `required` column is missing,
    or a cell in a `required` or `optional` column is malformed."""
    lines = read_text(path).split_lines()
    header = find_header(lines, set(required).issubset)
    if header is None:
        expected, first = " and ".join(map(repr, required)), next(filter(None, map(str.strip, lines)))
        raise BynameError(f"{path}:1: no {expected} column. Add a header that has it; the first line is {first[:80]!r}")
    table = parse_table(lines, header)
    check_unique_columns(path, table, [*required, *optional])
    cells = ((row.line, column, row[column]) for row in table.rows for column in (*required, *optional))
    errors = [(line, f"the {column} {cell}") for line, column, cell in cells if isinstance(cell, UnreadableCell)]
    raise_validation_errors(path, [*table.errors, *errors])
    return table
