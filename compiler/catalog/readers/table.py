"""CSV and TSV: a catalog, an address book, or a list with no header."""

from dataclasses import replace
from pathlib import Path

from ...core.errors import BynameError
from . import ReadOptions
from .address_book import convert_address_book
from .delimited import MAX_HEADER_LINE, find_header, get_delimiters, parse_table, split_nonempty_cells
from .headings import check_is_name_list, format_title_note, get_header_predicates
from .plain import parse_name_list
from .rows import Table
from .text import Text, decode_catalog, read_bytes

_SPREADSHEETS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {"BEGIN:VCARD": "vcard", "#EXTM3U": "m3u", '{"': "json", "[{": "json", '["': "json", "[]": "json"}


def _read_headerless(text: Text, lines: list[str]) -> Table:
    """Read `text` as a list of names, unless most lines contain a delimiter. In a .txt file, commas do not count."""
    delimiters = get_delimiters(lines)
    leading_rows = {
        delimiter: [split_nonempty_cells(line, delimiter) for line in lines[:MAX_HEADER_LINE]]
        for delimiter in delimiters
    }
    split_line_counts = {delimiter: sum(len(cells) > 1 for cells in rows) for delimiter, rows in leading_rows.items()}
    delimiter = max(delimiters, key=split_line_counts.__getitem__)
    has_several_columns = 2 * split_line_counts[delimiter] > sum(map(bool, leading_rows[delimiter])) and (
        delimiter != "," or text.path.suffix.lower() != ".txt"
    )
    check_is_name_list(text.path, leading_rows[delimiter], has_several_columns)
    table = parse_name_list(text)
    note = f"no header, so every line is a name, from {table.rows[0]['name'][:80]!r} on" if table.rows else ""
    return table if text.path.suffix.lower() == ".txt" else replace(table, notes=(*table.notes, note))


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    """Return the table or list of names in `path`."""
    data = read_bytes(path)
    if data.startswith(_SPREADSHEETS):
        raise BynameError(f"{path}: the file is a workbook or an archive. Save it as .xlsx or as CSV.")
    text = decode_catalog(path, data, options)
    start = "".join(text.content[:200].upper().split())
    for signature, other_format in _OTHER_FORMATS.items():
        if start.startswith(signature) and options.format is None:
            raise BynameError(
                f"{path}:1: this looks like {other_format}. Pass --format {other_format}, or else --format table."
            )
    lines = text.split_lines()
    header = next(filter(None, (find_header(lines, is_header) for is_header in get_header_predicates(options))), None)
    # --format list applies to every file of a build, so a file with an unambiguous header is still read as a table.
    has_table_header = header and header.index == 0 and (lines[0].strip() == "name" or header.delimiter in lines[0])
    if options.format == "list" and not has_table_header:
        return [parse_name_list(text)]
    if header is None:
        return [_read_headerless(text, lines)]
    notes = text.notes + format_title_note(
        [split_nonempty_cells(line, header.delimiter) for line in lines[: header.index]]
    )
    # Where the comma is the decimal separator, spreadsheets do not use it as the delimiter.
    decimal = "." if header.delimiter == "," else None
    table = parse_table(lines, header)
    return [
        convert_address_book(
            replace(table, notes=notes + table.notes, decimal=decimal, byte_error=text.byte_error), options
        )
    ]
