"""Excel workbooks. Each visible sheet that has a header is a catalog."""

import io
import re
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from ...core.errors import BynameError
from ...core.limits import MAX_ENTRIES
from . import ReadOptions
from .address_book import convert_address_book
from .delimited import MAX_HEADER_LINE, find_header_index, make_rows
from .headings import check_is_name_list, format_title_note, get_header_predicates
from .rows import NumberCell, Row, Table, UnreadableCell, check_count
from .text import MAX_FILE_BYTES, read_bytes

_MAX_CELLS = 25 * MAX_ENTRIES
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # how the format writes a control character

Grid = list[list[str]]


def _convert_cell(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return UnreadableCell(f"is the spreadsheet error {value}")
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value).strip()
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return UnreadableCell(
            f"has been turned into a date or time, {value}. Format the column as text and type it again"
        )
    # As the sheet shows it: the id 012 may be the number 12 in the format 000.
    number_format = cell.number_format or ""
    if re.fullmatch("0+", number_format) and float(value).is_integer():
        return NumberCell(f"{int(value):0{len(number_format)}}")
    if re.fullmatch(r"0\.0+", number_format) and float(fixed := f"{value:.{len(number_format) - 2}f}") == value:
        return NumberCell(fixed)
    return NumberCell(value if isinstance(value, int) else f"{value:.15g}")


def _read_sheet(path: Path, sheet: Any, formulas: set[tuple[int, int]]) -> Grid:
    """Return the cells of `sheet`. If it was opened with formulas, add their positions to `formulas`. If it was opened
    with results, a position in `formulas` that has no result is unreadable."""
    sheet.reset_dimensions()  # Some writers state a wrong size, which would lose rows.
    grid, cells = [], 0
    for row_index, row in enumerate(sheet.rows):
        grid.append([""] * len(row))
        for column_index, cell in enumerate(row):
            if cell.data_type == "f":
                formulas.add((row_index, column_index))
            elif cell.value is not None:
                grid[-1][column_index] = _convert_cell(cell)
            elif cell.data_type == "n" and (row_index, column_index) in formulas:
                grid[-1][column_index] = UnreadableCell(
                    "is a formula with no saved result. Open the workbook and save it again"
                )
        check_count(path, row_index, "rows")
        if (cells := cells + len(row)) > _MAX_CELLS:
            raise BynameError(f"{path}: a sheet has more cells than the limit of {_MAX_CELLS:,}")
    return grid


def _read_sheets(path: Path, data: bytes) -> dict[str, Grid]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(item.file_size for item in archive.infolist()) > MAX_FILE_BYTES:
            raise BynameError(f"{path}: unpacked, the workbook is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    grids = {}
    for sheet in load_workbook(io.BytesIO(data), read_only=True, keep_links=False).worksheets:
        formulas: set[tuple[int, int]] = set()
        if sheet.sheet_state == "visible":
            grids[sheet.title] = _read_sheet(path, sheet, formulas)
        if formulas:
            results = load_workbook(io.BytesIO(data), read_only=True, keep_links=False, data_only=True)
            grids[sheet.title] = _read_sheet(path, results[sheet.title], formulas)
    return {title: grid for title, grid in grids.items() if any(map(any, grid))}


def _get_leading_rows(grid: Grid) -> Grid:
    return [[cell for cell in row if cell] for row in grid[:MAX_HEADER_LINE]]


def _parse_table(grid: Grid, options: ReadOptions) -> Table | None:
    for is_header in get_header_predicates(options):
        if (index := find_header_index(_get_leading_rows(grid), is_header)) is not None:
            columns, rows = make_rows(enumerate(grid[index:], index + 1), [])
            return convert_address_book(
                Table(columns, rows, notes=format_title_note(_get_leading_rows(grid)[:index])), options
            )
    return None


def _parse_list(path: Path, grid: Grid, options: ReadOptions) -> Table:
    nonempty_rows = [(line, [cell for cell in row if cell]) for line, row in enumerate(grid, 1) if any(row)]
    has_several_columns = any(cells[1:] for _, cells in nonempty_rows)
    if has_several_columns or options.format != "list":
        check_is_name_list(
            path,
            _get_leading_rows(grid) if any(_get_leading_rows(grid)) else [nonempty_rows[0][1]],
            has_several_columns,
        )
    note = f"no header, so every row is a name, from {nonempty_rows[0][1][0][:80]!r} on"
    return Table(("name",), tuple(Row(line, {"name": cells[0]}) for line, cells in nonempty_rows), notes=(note,))


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    """Return a table for each visible sheet of `path` that has a header, or for every visible sheet if none has."""
    data = read_bytes(path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles and extensions.
            grids = _read_sheets(path, data) if data else {}
    except BynameError:
        raise
    except Exception as error:  # The library lets through whatever its ZIP and XML parsers raise.
        raise BynameError(
            f"{path}: the file is not an xlsx workbook, or is damaged or has a password. Save it again as xlsx or CSV."
        ) from error
    if not grids:
        raise BynameError(f"{path}: the file is empty")
    parsed_sheets = (
        {} if options.format == "list" else {title: _parse_table(grid, options) for title, grid in grids.items()}
    )
    tables = {title: table for title, table in parsed_sheets.items() if table}
    tables = tables or {title: _parse_list(path, grid, options) for title, grid in grids.items()}
    notes = tuple(f"left out the sheet {title!r}, which has no 'name' column" for title in grids if title not in tables)
    return [
        replace(table, name=title if len(tables) > 1 else "", notes=table.notes + (() if index else notes))
        for index, (title, table) in enumerate(tables.items())
    ]
