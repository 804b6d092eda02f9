"""Header detection for CSV files and worksheets."""

from collections.abc import Collection, Sequence

from ...core.errors import BynameError
from . import FIELDS, ReadOptions, normalize_heading
from .address_book import is_address_book
from .delimited import MAX_HEADER_LINE, HeaderPredicate
from .rows import format_omission_note

# A list that starts with one of these may well be a column under its heading.
_LIKELY_HEADINGS = {
    word + plural
    for word in (
        *FIELDS,
        *("title", "artist", "album", "song", "track", "station", "book", "contact", "person", "people", "device"),
        *("entity", "room", "place", "city", "item", "product", "label", "value", "text", "nom", "nombre", "titel"),
    )
    for plural in ("", "s")
}


def get_header_predicates(options: ReadOptions) -> Sequence[HeaderPredicate]:
    """Return the header predicates in order of priority: the name columns in `options`, then the defaults."""
    name_headings = options.get_headings("name")

    def is_default_header(headings: Collection[str]) -> bool:
        return "name" in headings or is_address_book(headings)

    defaults: list[HeaderPredicate] = [is_default_header, lambda headings: bool(find_prefixed_columns(headings))]
    return [set(name_headings).issubset, *defaults] if name_headings else defaults


def find_prefixed_columns(headings: Collection[str]) -> dict[str, str]:
    """Return the columns of the fields `name` and `id` if `headings` has exactly one pair such as GTFS's `stop_name`
    and `stop_id`, and no other heading that could be the name's. Otherwise return an empty dictionary."""
    pairs = [
        {"name": heading, "id": f"{heading[:-4]}id"}
        for heading in headings
        if heading.endswith(("_name", " name")) and f"{heading[:-4]}id" in headings
    ]
    if len(pairs) != 1:
        return {}
    others = set(headings) - {*pairs[0].values(), *FIELDS[2:]}
    return {} if any(map(_is_likely_heading, others)) else pairs[0]


def format_title_note(preceding_rows: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """Return a note on the title lines in `preceding_rows`, the non-empty cells above the header."""
    lines = [line for line, cells in enumerate(preceding_rows, 1) if cells and not cells[0].lower().startswith("sep=")]
    return format_omission_note(lines, "above the header")


def _is_likely_heading(cell: str) -> bool:
    heading = normalize_heading(cell.replace("_", " "))
    return heading in _LIKELY_HEADINGS or (heading.count(" ") == 1 and heading.endswith(" name"))


def check_is_name_list(location: object, rows: Sequence[Sequence[str]], has_several_columns: bool) -> None:
    """Raise `BynameError` unless `rows`, the leading non-empty cells of a file without a header, are a list of
    names."""
    nonempty_rows = [(line, cells) for line, cells in enumerate(rows[:MAX_HEADER_LINE], 1) if cells]
    possible_headings = [
        (line, cell)
        for index, (line, cells) in enumerate(nonempty_rows)
        for cell in cells
        if normalize_heading(cell) == "name"
        or ((index == 0 or (line < 5 and not rows[line - 2])) and _is_likely_heading(cell))
    ]
    list_hint = "or --format list if every line is a name"
    if has_several_columns or (possible_headings and len(rows[possible_headings[0][0] - 1]) > 1):
        line, cells = max(nonempty_rows, key=lambda row: len(row[1]))
        raise BynameError(
            f"{location}:{line}: no 'name' column among {', '.join(repr(cell[:40]) for cell in cells[:12])}. "
            f"Pass --column name=HEADING for the one that contains the names, {list_hint}."
        )
    if possible_headings:
        line, cell = possible_headings[0]
        spacing = "put an empty line above it and " if line > nonempty_rows[0][0] and rows[line - 2] else ""
        raise BynameError(
            f"{location}:{line}: no 'name' column, and {cell!r} could be a heading or a name. "
            f"If it is a heading, {spacing}pass --column {f'name={cell}'!r}; {list_hint}."
        )
