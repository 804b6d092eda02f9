"""Maps vCard properties to catalog fields."""

from dataclasses import replace
from pathlib import Path

from vobject.icalendar import stringToTextValues

from . import ReadOptions
from .address_book import Contact, remove_unnamed_contacts
from .rows import ListCell, Row, Table, UnreadableCell
from .vcard_syntax import UNDECODED, Card, read_cards

_IDENTIFYING = ("uid", "tel", "email")  # only hashed, so never decoded
_PHONETIC_NAMES = ("x-phonetic-first-name", "x-phonetic-middle-name", "x-phonetic-last-name")
_KINDS = ("kind", "x-addressbookserver-kind")
_USED_PROPERTIES = ("fn", "n", "nickname", "x-nickname", "x-android-custom", "org", *_KINDS, *_PHONETIC_NAMES)
_ANDROID_NICKNAME = "vnd.android.cursor.item/nickname"  # vCard 2.1 has no property for one


def _split_value(value: str, separator: str | None) -> list[str]:
    """Return the unescaped items of `value`. The library is slow, and only needed for backslash escapes."""
    if "\\" in value:
        return [item.strip() for item in stringToTextValues(value, separator)]
    return [item.strip() for item in (value.split(separator) if separator else [value])]


def _get_components(card: Card, name: str, separator: str | None, count: int) -> list[str]:
    """Return `count` components of the preferred value of the property `name`."""
    return (_split_value(next(iter(card.get_values(name)), ""), separator) + [""] * count)[:count]


def _make_contact(card: Card) -> Contact:
    parts = (" ".join(part.replace(",", " ").split()) for part in _get_components(card, "n", ";", 5))
    family, given, middle, prefix, suffix = parts
    full_name, *synonyms = [_split_value(value, None)[0] for value in card.get_values("fn")] or [""]
    for value in card.get_values("nickname") + card.get_values("x-nickname"):
        synonyms += _split_value(value, ",")
    for value in card.get_values("x-android-custom"):
        kind, *items = _split_value(value, ";")
        synonyms += items[:1] if kind == _ANDROID_NICKNAME else []
    if not card.properties.keys().isdisjoint(_PHONETIC_NAMES):
        phonetic = [_get_components(card, name, None, 1)[0] for name in _PHONETIC_NAMES]
        phonetic = [phonetic[0] or given, phonetic[1], phonetic[2] or family]
        if family and full_name.startswith(family):
            phonetic.insert(0, phonetic.pop())
        synonyms.append(" ".join(filter(None, phonetic)))
    return Contact(
        full_name, (prefix, given, middle, family, suffix), synonyms, _get_components(card, "org", ";", 1)[0]
    )


def _make_row(card: Card, requested_columns: set[str]) -> Row:
    if any(value.lower() == "group" for name in _KINDS for value in card.get_values(name)):
        return Row(card.line, {})
    cells: dict[str, str] = {
        name: ListCell(item for value in card.get_values(name) for item in _split_value(value, ","))
        for name in requested_columns & card.properties.keys()
    }
    cells |= _make_contact(card).make_cells()
    if card.errors:
        error = UnreadableCell(f"is unreadable: {'; '.join(card.errors)}")
        cells = {column: error if UNDECODED in cell else cell for column, cell in cells.items()}
    # These only distinguish contacts of the same name. They are not columns.
    cells |= {f" {name}": ",".join(card.get_raw_values(name)) for name in ("tel", "email")}
    return Row(card.line, cells, stable_id="".join(card.get_raw_values("uid")))


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    """Return the contacts in `path`. Other properties are decoded only if `options` selects them as columns."""
    requested_columns = set(options.fields_by_heading)
    cards, table = read_cards(path, options.encoding, {*_USED_PROPERTIES, *requested_columns}, _IDENTIFYING)
    columns = tuple(sorted({name for card in cards for name in requested_columns & card.properties.keys()}))
    rows = [_make_row(card, requested_columns) for card in cards]
    return [remove_unnamed_contacts(replace(table, columns=columns), rows, options)]
