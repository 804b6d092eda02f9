"""A plain list of names, one a line."""

import re

from .delimited import get_delimiters
from .rows import Row, Table
from .text import Text

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def _parse_name(line: str, is_spreadsheet: bool) -> str:
    """Return the name in `line`, without a spreadsheet's quotes and empty cells. A .txt file keeps other quotes."""
    name = line.strip().rstrip(",; \t") if is_spreadsheet else line.strip()
    quoted = _QUOTED.fullmatch(name)
    if quoted and (is_spreadsheet or re.search('[",]', quoted[1])):
        return quoted[1].replace('""', '"').strip()
    return name


def parse_name_list(text: Text) -> Table:
    """Return a table with one row for each non-empty line of `text`."""
    lines, is_spreadsheet = text.split_lines(), text.path.suffix.lower() in (".csv", ".tsv")
    if len(get_delimiters(lines)) == 1:
        lines[0] = ""
    names = ((line_number, _parse_name(line, is_spreadsheet)) for line_number, line in enumerate(lines, 1))
    rows = tuple(Row(line_number, {"name": name}) for line_number, name in names if name)
    return Table(("name",), rows, notes=text.notes, byte_error=text.byte_error)
