"""JSON and JSON Lines: entries with a table's fields, or one of the documents that have readers of their own."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from . import ReadOptions, normalize_heading
from .address_book import convert_address_book
from .alexa import read_slot_types
from .document import JsonArray, convert_to_cell, make_object, make_structure_error, parse_values
from .home_assistant import is_registry, read_exposed_entities
from .rows import Row, Table, ValidationError, raise_validation_errors
from .text import Text, decode_catalog, read_bytes


def _make_table(items: Iterable[tuple[int, Any]], errors: list[ValidationError], options: ReadOptions) -> Table:
    rows = []
    for line, item in items:
        if isinstance(item, str):
            rows.append(Row(line, {"name": convert_to_cell(item)}))
        elif isinstance(item, dict):
            rows.append(Row(line, make_object((normalize_heading(key), convert_to_cell(item[key])) for key in item)))
        else:
            errors.append((line, 'an entry is an object, such as {"name": "Hall Lamp"}, or just a name in quotes'))
    columns = tuple(dict.fromkeys(column for row in rows for column in row.cells))
    return convert_address_book(Table(columns, tuple(rows), tuple(errors), decimal="."), options)


def _read_document(text: Text, values: JsonArray, options: ReadOptions) -> list[Table]:
    """Return the tables of a file that contains one JSON value."""
    document, name_headings = values[0], {"name", *options.get_headings("name")}
    if is_registry(document):
        return read_exposed_entities(text, document, options)
    if (types := read_slot_types(document)) is not None:
        return types
    if isinstance(document, JsonArray):
        return [_make_table(document.get_numbered_items(), [], options)]
    fields = document if isinstance(document, dict) else {}
    lists = {key: value for key, value in fields.items() if isinstance(value, JsonArray) and value}
    if not name_headings.isdisjoint(map(normalize_heading, fields)):
        # One entry; or else a list's name is beside its entries.
        lists = {key: items for key, items in lists.items() if isinstance(items[0], dict)}
        if not lists:
            return [_make_table(values.get_numbered_items(), [], options)]
    if not lists:
        raise make_structure_error(
            text, "a list of entries, an object that holds such lists, or one of Alexa's slot types"
        )
    return [
        replace(_make_table(items.get_numbered_items(), [], options), name=key if len(lists) > 1 else "")
        for key, items in lists.items()
    ]


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    """Return the tables in the JSON or JSON Lines file `path`."""
    text = decode_catalog(path, read_bytes(path), options)
    by_line = path.suffix.lower() in (".jsonl", ".ndjson") and not re.match(r"\s*(\[|\{\s*\n)", text.content)
    values, errors = parse_values(text, by_line)
    if not by_line:
        raise_validation_errors(path, errors)
    has_several_values = len(values) != 1 or by_line
    tables = (
        [_make_table(values.get_numbered_items(), errors, options)]
        if has_several_values
        else _read_document(text, values, options)
    )
    return [
        replace(table, notes=table.notes + (() if index else text.notes), byte_error=text.byte_error)
        for index, table in enumerate(tables)
    ]
