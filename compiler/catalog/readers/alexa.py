"""Alexa's custom slot types: one alone, or all those of an interaction model."""

from dataclasses import replace
from typing import Any

from .document import JsonArray, convert_to_cell, get_nested_value
from .rows import Row, Table

_TYPES = (("interactionModel", "languageModel", "types"), ("languageModel", "types"), ("types",), ())
# In a model or a catalog's file; and in the interface for shared slot types.
_VALUES = (
    ("values",),
    ("valueSupplier", "values"),
    ("definition", "valueSupplier", "values"),
    ("slotType", "definition", "valueSupplier", "values"),
    (),
)


def _find_values(slot_type: Any) -> JsonArray | None:
    return next(
        (array for keys in _VALUES if isinstance(array := get_nested_value(slot_type, *keys), JsonArray) and array),
        None,
    )


def _is_slot_type(value: Any) -> bool:
    return any(get_nested_value(item, "name", "value") is not None for item in _find_values(value) or ())


def _make_table(values: JsonArray) -> Table:
    """Return the table of `values`. If only some have an id, the others use their text, as in a skill's code."""
    has_ids = any(get_nested_value(value, "id") for value in values)
    rows = []
    for line, value in values.get_numbered_items():
        name = convert_to_cell(value if isinstance(value, str) else get_nested_value(value, "name", "value"))
        cells = {"name": name, "synonyms": convert_to_cell(get_nested_value(value, "name", "synonyms"))}
        rows.append(
            Row(line, cells | {"id": convert_to_cell(get_nested_value(value, "id")) or name} if has_ids else cells)
        )
    return Table(tuple(rows[0].cells), tuple(rows))


def read_slot_types(document: Any) -> list[Table] | None:
    """Return a table for each slot type in `document`, or None if it is not in Alexa's format."""
    model = get_nested_value(document, "interactionModel") or get_nested_value(document, "languageModel")
    lists = (array for keys in _TYPES if isinstance(array := get_nested_value(document, *keys), JsonArray))
    types = next(lists, JsonArray())
    if not model and not any(isinstance(item, dict) and _is_slot_type(item) for item in types):
        values = _find_values(document)
        return [_make_table(values)] if values and _is_slot_type(document) else None
    named_values = [
        (str(convert_to_cell(get_nested_value(slot_type, "name"))), _find_values(slot_type)) for slot_type in types
    ]
    tables = [replace(_make_table(values), name=name) for name, values in named_values if values] or [
        Table(("name",), ())
    ]
    notes = tuple(
        f"left out the type {name!r}, whose values are not in the file" for name, array in named_values if not array
    )
    return [replace(tables[0], notes=notes), *tables[1:]]
