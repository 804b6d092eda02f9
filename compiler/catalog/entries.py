"""Reads catalog files into validated entries."""

import dataclasses
import os
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import BynameError
from ..core.limits import MAX_CATALOGS, MAX_ENTRIES
from ..core.progress import show_progress
from ..core.validation import find_text_error
from .readers import FIELDS, ReadOptions
from .readers.delimited import check_unique_columns
from .readers.encoding import find_decoding_error
from .readers.formats import find_catalog_file, read_tables
from .readers.headings import find_prefixed_columns
from .readers.numbers import read_numbers
from .readers.rows import (
    ListCell,
    Row,
    RowNumber,
    Table,
    UnreadableCell,
    ValidationError,
    format_omission_note,
    raise_validation_errors,
    split_items,
)

_DEFAULT_OPTIONS = ReadOptions()
_TIEBREAKER_MASK = 0xFFF  # too few bits to reveal a phone number

_Sources = dict[str, list[str]]  # the columns of each field


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    name: str
    synonyms: tuple[str, ...] = ()
    qualifier: str = ""  # the artist, room or company
    tags: tuple[str, ...] = ()
    popularity: float | None = None  # a count or another non-negative weight
    description: str = ""  # of any length
    # For a catalog without ids. Only hashes of these may be stored: a playlist's URI can contain a password.
    stable_id: str = dataclasses.field(default="", repr=False, compare=False)
    tiebreaker: int = dataclasses.field(default=0, repr=False, compare=False)  # distinguishes entries of one name


@dataclass(frozen=True)
class Catalog:
    name: str
    entries: tuple[Entry, ...]
    unused_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what was assumed or left out in reading the file
    has_ids: bool = True  # if false, the ids are row numbers

    @property
    def remarks(self) -> tuple[str, ...]:
        """The notes, and a note that lists up to six of the unused columns."""
        listed_columns, others = self.unused_columns[:6], self.unused_columns[6:]
        unused = f"columns not used: {', '.join(listed_columns)}" + (f" and {len(others)} more" if others else "")
        return (*self.notes, unused) if listed_columns else self.notes

    def to_json(self) -> dict[str, object]:
        unused = self.unused_columns
        return {"name": self.name, "entries": len(self.entries), "unused_columns": unused, "notes": self.notes}


def _find_entry_errors(entry: Entry, line: int, first_lines: dict[str, int]) -> list[str]:
    texts = [("name", entry.name), ("id", entry.id), *(("synonym", text) for text in entry.synonyms)]
    texts += [("qualifier", entry.qualifier), *(("tag", text) for text in entry.tags)]
    errors = [str(error) for field_name, text in texts if text and (error := find_text_error(field_name, text))]
    if entry.description and (error := find_text_error("description", entry.description, None)):
        errors.append(str(error))
    if any("|" in tag for tag in entry.tags):
        errors.append("a tag contains '|', which separates the tags of a query")
    if not entry.name:
        errors.append("the name is empty")
    if not entry.id:
        errors.append("the id is empty. Give every row an id, or number the rows with --column id=")
    elif entry.id in first_lines:
        errors.append(f"id {entry.id!r} is already used on line {first_lines[entry.id]}. Ids must differ.")
    first_lines.setdefault(entry.id, line)
    return errors


def _select_sources(table: Table, options: ReadOptions) -> _Sources:
    """Return each field's columns: those in `options` that `table` has, or else the column of the field's name."""
    sources = {}
    for field in FIELDS:
        requested_columns = options.get_headings(field)
        default_columns = (
            [field] if field in table.columns and (requested_columns or field not in options.columns) else []
        )
        sources[field] = [heading for heading in requested_columns if heading in table.columns] or default_columns
    if not sources["name"]:
        prefixed = find_prefixed_columns(table.columns)
        sources |= {
            field: [column] for field, column in prefixed.items() if field == "name" or field not in options.columns
        }
    return sources


def _remove_footer(table: Table, used_columns: set[str]) -> Table:
    """Remove the last rows of `table` if an empty row precedes them and they have text only in unused columns."""
    row_count = len(table.rows)
    for index in range(row_count - 1, 0, -1):
        row = table.rows[index]
        if any(row[column] for column in used_columns) or not any(row.cells.values()):
            break
        if row.line > table.rows[index - 1].line + 1:
            row_count = index
    notes = format_omission_note([row.line for row in table.rows[row_count:]], "below the table")
    return dataclasses.replace(table, rows=table.rows[:row_count], notes=table.notes + notes)


def _check_decoded(location: object, table: Table, used_columns: set[str]) -> None:
    """Raise `BynameError` for the first undecoded byte in `used_columns`. One option corrects all of them."""
    for row in table.rows if table.byte_error else ():
        for column in sorted(used_columns):
            if message := find_decoding_error(row[column], table.byte_error):
                raise BynameError(f"{location}:{row.line}: {message}")


def _join_cells(row: Row, columns: list[str]) -> str:
    """Return the cells of `row` in `columns`, joined with spaces."""
    if len(columns) < 2:
        return row[columns[0]] if columns else ""
    return " ".join(filter(None, map(row.__getitem__, columns)))


def _collect_items(row: Row, columns: list[str]) -> tuple[str, ...]:
    return tuple(str(item) for column in columns for item in split_items(row[column])) if columns else ()


def _make_entry(row: Row, sources: _Sources, number: int, popularity: float | None) -> Entry:
    name, qualifier, description = (
        str(_join_cells(row, sources[field])) for field in ("name", "qualifier", "description")
    )
    id_ = str(_join_cells(row, sources["id"]) if sources["id"] else number)
    synonyms, tags = _collect_items(row, sources["synonyms"]), _collect_items(row, sources["tags"])
    return Entry(id_, name, synonyms, qualifier, tags, popularity, description, row.stable_id)


def _find_cell_errors(row: Row, sources: _Sources) -> Iterator[str]:
    for field, columns in sources.items():
        for cell in map(row.__getitem__, columns):
            if isinstance(cell, UnreadableCell):
                yield f"the {field} {cell}"
            elif field == "name" and isinstance(cell, ListCell) and cell.items[1:]:
                yield "the name is a list. Give one name, and the others as synonyms."


def _is_total(entries: list[Entry]) -> bool:
    *others, last = entries
    is_named_total = last.name.lower().strip(": ") in ("total", "totals", "grand total", "sum") and len(others) > 1
    return is_named_total and abs(sum(entry.popularity or 0 for entry in others) - (last.popularity or -1)) < 0.5


def _add_tiebreakers(entries: list[Entry], rows: Sequence[Row], used_columns: set[str]) -> None:
    """Give each of `entries` whose name is not unique a short hash of its row's unused cells."""
    name_counts = Counter(entry.name for entry in entries)
    for index, (entry, row) in enumerate(zip(entries, rows, strict=True)):
        if name_counts[entry.name] > 1:
            cells = sorted(cell for column, cell in row.cells.items() if cell and column not in used_columns)
            entries[index] = dataclasses.replace(entry, tiebreaker=zlib.crc32(ascii(cells).encode()) & _TIEBREAKER_MASK)


def _make_catalog(path: Path, table: Table, options: ReadOptions) -> Catalog:
    location = f"{path}[{table.name}]" if table.name and path.suffix.lower() in (".xlsx", ".xlsm") else path
    name = table.name or os.fsencode(path.stem).decode(errors="replace")
    sources = _select_sources(table, options)
    used_columns = {column for columns in sources.values() for column in columns}
    if error := find_text_error("catalog's name", name):
        raise BynameError(f"{location}: {error}")
    check_unique_columns(location, table, sorted(used_columns))
    if not table.rows:
        raise_validation_errors(location, table.errors)
        raise BynameError(f"{location}: the catalog is empty: the file has no entry with a name")
    if not sources["name"]:
        raise BynameError(
            f"{location}:{table.rows[0].line}: no 'name' field among {', '.join(map(repr, table.columns[:12]))}. "
            "Pass --column name=FIELD for the one that contains the names."
        )
    _check_decoded(location, table, used_columns)
    table = _remove_footer(table, used_columns)

    entries: list[Entry] = []
    errors: list[ValidationError] = [*table.errors]
    first_lines: dict[str, int] = {}
    weights = read_numbers(
        [_join_cells(row, sources["popularity"]) for row in table.rows], options.decimal, table.decimal
    )
    text_sources = {field: columns for field, columns in sources.items() if columns and field != "popularity"}
    for number, (row, weight) in enumerate(zip(table.rows, weights, strict=True), 1):
        entries.append(_make_entry(row, sources, number, None if isinstance(weight, UnreadableCell) else weight))
        messages = [*_find_cell_errors(row, text_sources)] or _find_entry_errors(entries[-1], row.line, first_lines)
        messages += [f"the popularity {weight}"] if isinstance(weight, UnreadableCell) else []
        errors += [(row.line, message) for message in messages]
    if _is_total(entries):
        errors.append((table.rows[-1].line, "this row is the total of the others, and no entry. Remove it."))
    raise_validation_errors(location, errors)
    unused = tuple(
        column.encode(errors="replace").decode() for column in table.columns if column and column not in used_columns
    )
    has_ids = bool(sources["id"]) and not isinstance(_join_cells(table.rows[0], sources["id"]), RowNumber)
    if not has_ids:
        _add_tiebreakers(entries, table.rows, used_columns | {"id"})
    notes = table.notes
    if sources["name"] != ["name"] and not set(sources["name"]) <= set(options.get_headings("name")):
        notes += (f"no 'name' column, so the names are from {sources['name'][0]!r}",)
    return Catalog(name, tuple(entries), unused, notes, has_ids)


def _check_options(options: ReadOptions) -> None:
    for field in options.columns:
        if field not in FIELDS:
            raise BynameError(f"there is no field {field!r} to take from a column. Choose from {', '.join(FIELDS)}.")
    if "name" in options.columns and not options.get_headings("name"):
        raise BynameError("the name cannot be left out. Pass its column, as in --column name=Title")
    if options.decimal not in (None, ".", ","):
        raise BynameError(f"decimal must be '.' or ',', got {options.decimal!r}")


@show_progress("Reading the catalogs")
def read_catalogs(paths: Sequence[Path], options: ReadOptions = _DEFAULT_OPTIONS) -> tuple[Catalog, ...]:
    """Return the catalogs in `paths`. Raise one `BynameError` that lists the errors of all the files."""
    if not 0 < len(paths) <= MAX_CATALOGS:
        raise BynameError(f"a build takes 1 to {MAX_CATALOGS} catalog files, not {len(paths)}")
    _check_options(options)
    catalogs: dict[str, tuple[Path, Catalog]] = {}
    errors: list[str] = []
    text_count = 0
    missing_columns = options.fields_by_heading
    for path in map(find_catalog_file, paths):
        try:
            tables = read_tables(path, options)
        except BynameError as error:
            errors.append(str(error))
            continue
        for table in tables:
            missing_columns = {
                heading: field for heading, field in missing_columns.items() if heading not in table.columns
            }
            try:
                catalog = _make_catalog(path, table, options)
            except BynameError as error:
                errors.append(str(error))
                continue
            if catalog.name in catalogs:
                other = catalogs[catalog.name][0]
                errors.append(f"{other} and {path} would both be the catalog {catalog.name!r}. Rename one.")
            catalogs[catalog.name] = path, catalog
            text_count += sum(1 + len(entry.synonyms) for entry in catalog.entries)
            if text_count > MAX_ENTRIES:  # The other files are not read, since each may be as long.
                raise BynameError(
                    f"{path}: this makes {text_count:,} names and synonyms, and the limit is {MAX_ENTRIES:,}"
                )
    errors = errors or [
        f"no file has a column {heading!r} to take the {field} from" for heading, field in missing_columns.items()
    ]
    if errors:
        raise BynameError("\n".join(dict.fromkeys(errors)))
    if not catalogs:
        raise BynameError(f"{paths[0]}: the file contains no names. For Home Assistant, pass core.entity_registry.")
    if len(catalogs) > MAX_CATALOGS:
        raise BynameError(f"the files contain {len(catalogs):,} catalogs, and the limit is {MAX_CATALOGS}")
    return tuple(catalog for _, catalog in catalogs.values())


def read_catalog(path: Path, options: ReadOptions = _DEFAULT_OPTIONS) -> Catalog:
    """Return the catalog in `path`. Raise `BynameError` unless the file contains exactly one."""
    catalog, *others = read_catalogs([path], options)
    if others:
        raise BynameError(f"{path}: the file contains {len(others) + 1} catalogs, expected 1")
    return catalog
